package dev.fdl.internal.ops;

import dev.fdl.ExpiredException;
import dev.fdl.NoBranchException;
import dev.fdl.PushOptions;
import dev.fdl.PushResult;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.errors.Failures;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.merge.CatalogMerge;
import dev.fdl.internal.merge.WorkReplay;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkContents;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Publishes a working catalog's pending versions: as they are, or as copies on a newer tip. */
public final class Push {
  /** Throws if the work must not be carried onto a newer tip. */
  interface Guard {
    Guard NONE = (stage, tip) -> {};

    void check(Stage stage, VersionRecord tip) throws IOException, SQLException;
  }

  private final WorkingCatalog work;
  private final Guard guard;
  private final RefName branch;
  private final PushOptions options;
  private final boolean askedForNew;
  private int rebases;

  private Push(WorkingCatalog work, RefName branch, PushOptions options, Guard guard) {
    this.work = work;
    this.guard = guard;
    this.branch = branch;
    this.options = options;
    this.askedForNew = options.newBranch().isPresent();
  }

  public static PushResult run(Storage repo, Path path, PushOptions options)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      return run(work, options, Guard.NONE);
    }
  }

  static PushResult run(WorkingCatalog work, PushOptions options, Guard guard)
      throws IOException, SQLException {
    WorkState state = work.state();
    Optional<RefName> named = options.newBranch().map(RefName::branch);
    if (state.pending().isEmpty() && (named.isEmpty() || state.base().isEmpty())) {
      return new PushResult(
          state.branch().map(RefName::name), List.of(), false, 0, Optional.empty());
    }
    Push push =
        new Push(work, named.or(state::branch).orElseThrow(NoBranchException::new), options, guard);
    try {
      return CommitLoop.run(work, push::stage);
    } catch (ExpiredException e) {
      if (work.state().pending().isEmpty() || push.rebases > 0) {
        throw e;
      }
      push.reissue();
      return CommitLoop.run(work, push::stage);
    }
  }

  private Errors.Call<PushResult> stage(Stage stage) throws IOException, SQLException {
    Versions versions = stage.versions();
    Upstream upstream = new Upstream(work);
    // An earlier push may turn out to have published some of them.
    List<Version> published = work.pending().stream().<Version>map(Staged::record).toList();
    Optional<VersionId> tip = upstream.settleAndProbe(branch);
    WorkState state = work.state();
    boolean followed = state.branch().equals(Optional.of(branch));
    if (state.pending().isEmpty() && tip.isPresent() && (followed || tip.equals(state.base()))) {
      work.save(state.withBranch(branch));
      return () -> result(published, false, Optional.empty());
    }
    upstream.requireBaseIsThere(tip);
    if (tip.isEmpty()) {
      if (!askedForNew && state.base().isPresent()) {
        throw Refusals.deleted(branch);
      }
    } else if (!followed) {
      throw Refusals.exists(versions, branch, versions.get(tip.get()));
    } else if (!state.base().equals(tip)) {
      return rebase(stage, versions.get(tip.get()));
    }
    if (state.pending().isEmpty()) {
      Publish.name(versions, branch, versions.get(state.base().orElseThrow()));
    } else {
      for (Staged staged : work.pending()) {
        if (!work.folder().hasRightHashes(staged.record())) {
          throw work.damagedCopy(staged.record().id());
        }
      }
      stage.addBuilt(work.pending());
      stage.publishOn(branch, tip);
    }
    return () -> result(published, askedForNew && tip.isEmpty(), recordPush());
  }

  /** The working catalog changes only once the copies are published, so a conflict leaves it be. */
  private Errors.Call<PushResult> rebase(Stage stage, VersionRecord tip)
      throws IOException, SQLException {
    Versions versions = stage.versions();
    WorkState state = work.state();
    Upstream upstream = new Upstream(work);
    WorkReplay replay = new WorkReplay(work, stage, options.resolution());
    Optional<WorkState.Attempt> landed = upstream.landed(state, Optional.of(tip.id()));
    List<VersionId> waiting = upstream.waiting(state, Optional.of(tip.id()));
    if (waiting.isEmpty()) {
      // A rebase that was cut short after it had published only has to be finished.
      rebases = Math.max(1, rebases);
      return () ->
          result(List.of(versions.get(landed.orElseThrow().copy())), false, replay.catchUp(tip));
    }
    if (!options.rebase()) {
      throw Refusals.stale(versions, branch, tip);
    }
    guard.check(stage, tip);
    versions.repo().progress().update("Rebasing, try", ++rebases, 0);
    try {
      List<VersionRecord> copies = replay.commits(waiting, tip);
      VersionRecord last = copies.get(copies.size() - 1);
      WorkContents frozen = work.freeze(stage.catalogs());
      if (frozen.changed()) {
        // Only to learn of a conflict while nothing is published yet.
        replay.uncommitted(frozen, last.id());
      }
      List<WorkState.Attempt> attempts = new ArrayList<>(landed.stream().toList());
      state.attempts().stream().filter(a -> a.onto().equals(tip.id())).forEach(attempts::add);
      attempts.add(new WorkState.Attempt(waiting.get(waiting.size() - 1), last.id(), tip.id()));
      // Noted first, so that after a crash the same changes are not carried over twice.
      stage.publishOn(
          branch, Optional.of(tip.id()), () -> work.save(work.state().withAttempts(attempts)));
      return () -> result(List.copyOf(copies), false, replay.catchUp(last));
    } catch (CatalogMerge.Conflicts e) {
      throw WorkReplay.explain(e, versions, tip);
    }
  }

  private PushResult result(List<Version> published, boolean created, Optional<String> note) {
    return new PushResult(Optional.of(branch.name()), published, created, rebases, note);
  }

  /** The push stands even if this fails, and repeating it finds that out. */
  private Optional<String> recordPush() {
    try {
      work.save(work.state().withHistory(work.state().head(), List.of()).withBranch(branch));
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(
          "The work is published, but the working catalog could not record that: %s\nFix that cause, then push to the %s again."
              .formatted(Failures.explain(e).getMessage(), branch));
    }
  }

  /**
   * Gives the pending versions new ids, after a prune expired an upload that no ref had reached.
   */
  private void reissue() throws IOException {
    Versions versions = work.versions();
    WorkState state = work.state();
    Map<VersionId, VersionRecord> reissued = new LinkedHashMap<>();
    for (Staged old : work.pending()) {
      VersionRecord record = old.record();
      List<VersionRecord> parents = new ArrayList<>();
      for (VersionId parent : record.parents()) {
        parents.add(reissued.getOrDefault(parent, versions.get(parent)));
      }
      Path catalog = work.folder().draft().resolve(Layout.CATALOG);
      Files.copy(work.folder().catalogOf(record.id()), catalog);
      VersionRecord copy = NewVersion.reissue(versions, record, parents, catalog).record();
      work.keep(catalog, copy.id());
      reissued.put(record.id(), copy);
    }
    work.save(
        state.withHistory(state.base(), reissued.values().stream().map(Version::id).toList()));
  }
}
