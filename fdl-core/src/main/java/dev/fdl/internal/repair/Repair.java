package dev.fdl.internal.repair;

import dev.fdl.DamageException;
import dev.fdl.RepairOptions;
import dev.fdl.RepairResult;
import dev.fdl.RepoOptions;
import dev.fdl.common.text.Malformed;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.SweepState;
import dev.fdl.internal.storage.HistoryIndex;
import dev.fdl.internal.storage.Ids;
import dev.fdl.internal.storage.Probe;
import dev.fdl.internal.storage.SeenFile;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Sweeps;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/**
 * Mends a repository from the bottom up, so that each step can rely on the earlier ones. A plan is
 * the same run on a store that only pretends to change. No step deletes a data file.
 */
public final class Repair {
  private Repair() {}

  public static RepairResult run(Store real, RepoOptions repoOptions, RepairOptions options)
      throws IOException, SQLException {
    real.requireWritable();
    Store store = options.dryRun() ? new PlannedStore(real) : real;
    Edits edits = new Edits(store, new Ids(repoOptions).next());
    Storage repo = ConfigRepair.run(store, repoOptions, edits);
    repo.requireWritable(List.of());
    if (!options.dryRun()) {
      Probe.run(repo);
    }
    // Read the history index now, to keep a copy from before a salvaged version is added to it.
    SeenFile index = edits.look(Layout.HISTORY);
    SeenFile recentIndex = edits.look(Layout.RECENT_HISTORY);
    mendSweep(repo, edits);
    if (options.work().isPresent()) {
      WorkRepair.run(repo, options.work().get(), edits, options.dryRun());
    }
    PinRepair pins = new PinRepair(repo, edits);
    pins.restore(index, recentIndex);
    new RecordRepair(repo, edits).run();
    pins.markTheRest();
    RefRepair refs = new RefRepair(repo, edits);
    List<RepairResult.Choice> undecided = refs.run(options.refs());
    if (undecided.isEmpty()) {
      new Retirement(repo, edits, options.dryRun()).run();
      refs.mendIndex();
    }
    if (!edits.result(undecided).steps().isEmpty()) {
      // The index may hold a record from before its repair, or call a retired version live.
      edits.keepCopy(index);
      edits.keepCopy(recentIndex);
      new HistoryIndex(repo).discard();
    }
    return edits.result(undecided);
  }

  /**
   * Resets a sweep that cannot be read, and removes the other unreadable files that stop one. The
   * next sweep finds whatever this one had left to delete.
   */
  private static void mendSweep(Storage repo, Edits edits) throws IOException {
    SeenFile sweep = edits.look(Layout.SWEEP);
    try {
      new Sweeps(repo).requireReadable();
    } catch (DamageException e) {
      edits.replace(
          sweep,
          Body.of(new SweepState(SweepState.Phase.IDLE, repo.ids().next()).toBytes()),
          "Set it to idle: it, or its list, cannot be read");
    }
    try {
      repo.origin();
    } catch (Malformed e) {
      edits.remove(
          edits.look(Layout.ORIGIN),
          "Remove it: it cannot be read. Give the origin to the next sync");
    }
    for (Key hold : repo.keys(Layout.HOLDS)) {
      try {
        repo.refs().read(hold);
      } catch (Malformed e) {
        edits.remove(edits.look(hold), "Remove it: it holds no version id");
      }
    }
  }
}
