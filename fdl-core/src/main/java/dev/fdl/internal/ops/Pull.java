package dev.fdl.internal.ops;

import dev.fdl.PullResult;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.catalog.Catalogs;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.merge.Replay;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.work.Frozen;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Brings a working catalog up to a version of its branch, keeping all its own work. */
public final class Pull {
  private Pull() {}

  public static PullResult run(Repository repo, Path path) throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      Versions versions = work.versions();
      Optional<VersionId> tip = tipOf(work, versions);
      boolean behind = tip.isPresent() && !tip.equals(work.state().base());
      if (behind) {
        VersionRecord version = versions.get(tip.get());
        try (Catalogs catalogs = Catalogs.open()) {
          moveTo(work, versions, catalogs, version);
        } catch (Replay.Conflicts e) {
          throw e.explain("This work conflicts with " + version.label(), Rebase.WAY_OUT);
        }
      }
      List<Version> unpushed = new ArrayList<>();
      work.pending().forEach(staged -> unpushed.add(staged.record()));
      return new PullResult(
          tip.isEmpty() ? Optional.empty() : Optional.of(versions.get(tip.get())),
          behind,
          List.copyOf(unpushed));
    }
  }

  /** The tip of the working catalog's branch; empty if the branch has never had one. */
  static Optional<VersionId> tipOf(WorkingCatalog work, Versions versions) throws IOException {
    RefName branch = work.state().branch().orElseThrow(NoBranchException::new);
    Optional<VersionId> tip = Push.settle(work, versions, Optional.of(branch));
    if (tip.isEmpty() && work.state().base().isPresent()) {
      throw Refusals.deleted(branch);
    }
    Push.requireBaseIsThere(work.state(), versions.repo(), tip);
    return tip;
  }

  /**
   * After a publish, whose result stands even if DuckDB has since written something that clashes.
   */
  static void catchUp(WorkingCatalog work, Versions versions, Catalogs catalogs, VersionRecord tip)
      throws IOException, SQLException {
    try {
      moveTo(work, versions, catalogs, tip);
    } catch (Replay.Conflicts e) {
      throw e.explain(
          tip.label() + " is published, but the changes not yet committed here conflict with it",
          "Commit them to a new branch, or force a checkout to discard them.");
    }
  }

  private static void moveTo(
      WorkingCatalog work, Versions versions, Catalogs catalogs, VersionRecord tip)
      throws IOException, SQLException {
    WorkState state = work.state();
    Rebase rebase = new Rebase(work, versions, catalogs);
    LocalCopies.fetch(work.folder(), versions, tip);
    List<VersionId> waiting = Rebase.waiting(state, versions, Optional.of(tip.id()));
    List<VersionId> copies =
        rebase.commits(waiting, tip).stream().map(s -> s.record().id()).toList();
    VersionId head = copies.isEmpty() ? tip.id() : copies.get(copies.size() - 1);
    // A rebase onto this same tip may be on its way still.
    List<WorkState.Attempt> undecided =
        state.attempts().stream()
            .filter(a -> a.onto().equals(tip.id()) && waiting.contains(a.original()))
            .map(
                a ->
                    new WorkState.Attempt(
                        copies.get(waiting.indexOf(a.original())), a.copy(), a.onto()))
            .toList();
    WorkState next =
        state
            .withRemote(work.remote())
            .withHistory(Optional.of(tip.id()), copies)
            .withAttempts(undecided);
    work.rewrite(
        catalogs,
        sqlite -> {
          Frozen frozen = work.freeze(sqlite, catalogs);
          Path contents =
              frozen.changed() ? rebase.uncommitted(frozen, head) : work.folder().catalogOf(head);
          return Optional.of(
              new WorkingCatalog.Contents(contents, next.withBaseline("", frozen.changed())));
        });
  }
}
