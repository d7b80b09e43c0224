package dev.fdl.internal.ops;

import dev.fdl.Change;
import dev.fdl.Conflict;
import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.MergeResult;
import dev.fdl.NoBranchException;
import dev.fdl.OpenMerge;
import dev.fdl.Resolution;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.json.JsonObject;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.merge.CatalogMerge;
import dev.fdl.internal.merge.MergeRules;
import dev.fdl.internal.merge.Merged;
import dev.fdl.internal.merge.WorkReplay;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Publishes a three-way merge on a branch: of another version, or as the pick or the undo of one.
 */
public final class Merge {
  private record Result(
      String branch,
      Optional<Version> version,
      boolean moved,
      List<Change> changes,
      List<Conflict> conflicts,
      boolean upToDate,
      Optional<String> note)
      implements MergeResult {}

  private final Storage repo;

  /** Empty for a merge straight into a branch. */
  private final Optional<WorkingCatalog> work;

  private final Stage stage;
  private final Versions versions;
  private final MergeOptions options;
  private final RefName branch;
  private final Incoming wanted;

  private Merge(
      OpenMerge.Kind kind,
      Optional<WorkingCatalog> work,
      RefName branch,
      Stage stage,
      MergeOptions options)
      throws IOException {
    this.stage = stage;
    this.versions = stage.versions();
    this.repo = versions.repo();
    this.work = work;
    this.options = options;
    this.branch = branch;
    this.wanted = new Incoming(kind, new Resolver(versions).version(options.source()), versions);
  }

  /** Makes no version if the branch already has all of it, as it does when this is repeated. */
  public static MergeResult run(Storage repo, Path path, OpenMerge.Kind kind, MergeOptions options)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      RefName branch = work.state().branch().orElseThrow(NoBranchException::new);
      work.requireNoOpenMerge();
      return CommitLoop.run(
          work, stage -> new Merge(kind, Optional.of(work), branch, stage, options).stage());
    }
  }

  public static MergeResult onBranch(
      Storage repo, OpenMerge.Kind kind, RefName branch, MergeOptions options)
      throws IOException, SQLException {
    if (options.mode() == MergeOptions.Mode.NO_COMMIT) {
      throw new FdlException(
          (kind == OpenMerge.Kind.UNDO ? "An undo" : "A merge")
              + " that is not committed needs a working catalog to wait in",
          "Check one out, and give that instead of the repository.");
    }
    return CommitLoop.run(
        repo, stage -> new Merge(kind, Optional.empty(), branch, stage, options).stage());
  }

  private Errors.Call<MergeResult> stage() throws IOException, SQLException {
    VersionRecord tip = tip();
    if (work.isPresent() && hasOwnWork(work.get(), tip)) {
      throw ownWork(work.get());
    }
    try {
      Optional<Incoming> missing = wanted.missingFrom(tip, branch);
      return missing.isEmpty() ? upToDate(tip) : stage(tip, missing.get());
    } catch (CatalogMerge.Conflicts e) {
      throw e.explain(
          "%s conflicts with %s at %s"
              .formatted(wanted.describe(), branch, versions.label(tip, branch)),
          "Nothing has changed. Choose whose side wins where they conflict, or merge without committing and correct the result with SQL.");
    }
  }

  private VersionRecord tip() throws IOException {
    if (work.isEmpty()) {
      return new Resolver(versions).version(Revision.of(branch.key().path()));
    }
    return versions.get(
        new Upstream(work.get())
            .tip()
            .orElseThrow(
                () ->
                    new FdlException(
                        "The " + branch + " has no version to merge into",
                        "Create it at the other version instead.")));
  }

  private boolean hasOwnWork(WorkingCatalog work, VersionRecord tip)
      throws IOException, SQLException {
    return !new Upstream(work).waiting(work.state(), Optional.of(tip.id())).isEmpty()
        || work.freeze(stage.catalogs()).changed();
  }

  private static FdlException ownWork(WorkingCatalog work) {
    return new FdlException(
        work.folder().file() + " has uncommitted or unpushed work, which a merge would publish",
        "Commit and push it first.");
  }

  private Errors.Call<MergeResult> stage(VersionRecord tip, Incoming incoming)
      throws IOException, SQLException {
    OpenVersions open = stage.open();
    VersionRecord theirs = incoming.theirs();
    repo.requireWritable(List.of(tip, theirs));
    NewVersion version =
        new NewVersion(
            versions,
            incoming.author(options),
            options.message().orElseGet(() -> incoming.message(options.source(), branch)));
    boolean publishes = options.mode() == MergeOptions.Mode.PUBLISH;
    MergeRules rules =
        new MergeRules(
            publishes ? MergeRules.Purpose.MERGE : MergeRules.Purpose.PREVIEW,
            options.resolution());
    CatalogMerge merge = incoming.onto(tip, open, stage.rows(), rules);
    rules.requireAmong(merge.names());
    if (merge.bringsNothing()) {
      return upToDate(tip);
    }
    Merged merged = merge.run(stage.newCatalog());
    boolean joins = incoming.kind() == OpenMerge.Kind.MERGE;
    List<Change> changes =
        publishes && joins
            ? List.of()
            : Comparison.of(
                    repo.config().dataDir(), Optional.of(open.catalog(tip)), merged.catalog())
                .changes();
    if (!joins && changes.isEmpty() && merged.conflicts().isEmpty()) {
      return upToDate(tip);
    }
    JsonObject note = incoming.note(tip, merge, merged);
    version.after(tip, open.catalog(tip)).withFilesOf(theirs).noting(note);
    if (joins) {
      version.merging(theirs);
    }
    if (publishes) {
      VersionRecord made = stage.add(version, merged.catalog());
      stage.publishOn(branch, Optional.of(tip.id()));
      return () -> finish(made, Optional.of(made), made.changes());
    }
    if (options.mode() == MergeOptions.Mode.NO_COMMIT) {
      leaveOpen(
          work.orElseThrow(),
          merged,
          tip,
          new WorkState.Merging(theirs.id(), merged.conflictCount(), note));
    } else if (merged.conflicts().isEmpty()) {
      // So that a dry run fails wherever the merge would.
      stage.add(version, merged.catalog());
    }
    return () ->
        new Result(
            branch.name(),
            Optional.empty(),
            options.mode() == MergeOptions.Mode.NO_COMMIT,
            changes,
            merged.conflicts(),
            false,
            Optional.empty());
  }

  private void leaveOpen(
      WorkingCatalog work, Merged merged, VersionRecord tip, WorkState.Merging merging)
      throws IOException, SQLException {
    RowEngine engine = stage.rows();
    merged.saveConflicts(engine, work.folder().conflicts());
    merged.catalog().finish();
    work.folder().fetch(versions, tip);
    WorkState next =
        work.state()
            .withRemote(work.remote())
            .withHistory(Optional.of(tip.id()), List.of())
            .withBaseline("", true)
            .withMerge(Optional.of(merging));
    work.rewrite(
        engine.catalogs(),
        sqlite -> {
          if (work.freeze(sqlite, engine.catalogs()).changed()) {
            throw ownWork(work);
          }
          engine.drafts().store(merged.written());
          return Optional.of(new WorkingCatalog.Replacement(merged.catalog().file(), next));
        });
  }

  private Errors.Call<MergeResult> upToDate(VersionRecord tip) {
    return () -> finish(tip, Optional.empty(), List.of());
  }

  /** Even with nothing to merge, the working catalog catches up with its branch. */
  private MergeResult finish(VersionRecord now, Optional<Version> made, List<Change> changes) {
    Optional<VersionId> before = base();
    Optional<String> note = Optional.empty();
    if (work.isPresent()
        && options.mode() != MergeOptions.Mode.DRY_RUN
        && !before.equals(Optional.of(now.id()))) {
      note = new WorkReplay(work.get(), stage, Resolution.none()).catchUp(now);
    }
    return new Result(
        branch.name(), made, !base().equals(before), changes, List.of(), made.isEmpty(), note);
  }

  private Optional<VersionId> base() {
    return work.flatMap(catalog -> catalog.state().base());
  }
}
