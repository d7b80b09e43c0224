package dev.fdl.internal.ops;

import dev.fdl.PushResult;
import dev.fdl.Resolution;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.merge.CatalogMerge;
import dev.fdl.internal.merge.WorkReplay;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.publish.Race;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkContents;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Publishes copies of the pending versions on a branch that has moved. The working catalog changes
 * only once they are published, so a conflict at any try leaves it as it was.
 */
final class Rebase {
  private final WorkingCatalog work;
  private final RefName branch;
  private int rebases;
  private Optional<String> note = Optional.empty();

  private final Resolution resolution;

  private Rebase(WorkingCatalog work, RefName branch, Resolution resolution) {
    this.resolution = resolution;
    this.work = work;
    this.branch = branch;
  }

  static PushResult run(WorkingCatalog work, RefName branch, Resolution resolution)
      throws IOException, SQLException {
    Rebase push = new Rebase(work, branch, resolution);
    List<Version> published = push.run();
    return new PushResult(
        Optional.of(branch.name()), published, false, Math.max(1, push.rebases), push.note);
  }

  private List<Version> run() throws IOException, SQLException {
    for (Race race = new Race(); ; ) {
      // A new reader each time, since the copies that the last one knew are gone.
      Versions versions = work.versions();
      VersionRecord tip = versions.get(new Upstream(work, versions).tip().orElseThrow());
      try (Catalogs catalogs = versions.repo().catalogs();
          WorkReplay replay = new WorkReplay(work, versions, catalogs, resolution)) {
        return attempt(versions, catalogs, replay, tip);
      } catch (StaleBaseException lost) {
        work.tidy();
        race.backOff(lost);
      } catch (CatalogMerge.Conflicts e) {
        throw WorkReplay.explain(e, versions, tip);
      }
    }
  }

  private List<Version> attempt(
      Versions versions, Catalogs catalogs, WorkReplay replay, VersionRecord tip)
      throws IOException, SQLException {
    WorkState state = work.state();
    Upstream upstream = new Upstream(work, versions);

    Optional<WorkState.Attempt> landed = upstream.landed(state, Optional.of(tip.id()));
    List<VersionId> waiting = upstream.waiting(state, Optional.of(tip.id()));
    if (waiting.isEmpty()) {
      note = replay.catchUp(tip);
      return landed.isEmpty() ? List.of() : List.of(versions.get(landed.get().copy()));
    }
    rebases++;
    versions.repo().progress().update("Rebasing, try", rebases, 0);
    List<Staged> copies = replay.commits(waiting, tip);
    VersionRecord last = copies.get(copies.size() - 1).record();
    WorkContents frozen = work.freeze(catalogs);
    if (frozen.changed()) {
      // Only to learn of a conflict while nothing is published yet.
      replay.uncommitted(frozen, last.id());
    }
    // A lost race would leave its upload behind.
    Optional<VersionId> now = versions.repo().refs().read(branch).map(Refs.Tip::id);
    if (now.isPresent() && !now.get().equals(tip.id())) {
      throw Refusals.stale(versions, branch, versions.get(now.get()));
    }
    // Noted first, so that after a crash the same changes are not carried over twice.
    List<WorkState.Attempt> attempts = new ArrayList<>(landed.stream().toList());
    state.attempts().stream().filter(a -> a.onto().equals(tip.id())).forEach(attempts::add);
    attempts.add(new WorkState.Attempt(waiting.get(waiting.size() - 1), last.id(), tip.id()));
    replay.storeFiles();
    work.save(state.withAttempts(attempts));
    Publish.move(versions, branch, last, copies);
    note = replay.catchUp(last);
    return copies.stream().<Version>map(Staged::record).toList();
  }
}
