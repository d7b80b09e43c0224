package dev.fdl.internal.ops;

import dev.fdl.Change;
import dev.fdl.Conflict;
import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.MergeResult;
import dev.fdl.NoBranchException;
import dev.fdl.OpenMerge;
import dev.fdl.RefusedException;
import dev.fdl.Resolution;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Text;
import dev.fdl.internal.checks.Checks;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.Declared;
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
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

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

  /** Set if a job is to finish the merge. */
  private Optional<MergeRules> jobRules = Optional.empty();

  private Set<String> derived = Set.of();
  private Set<Key> stored = Set.of();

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

  /**
   * A merge that is open in a working catalog. It lacks the {@code derived} tables, and has put
   * some files into the repository.
   */
  record ForJob(List<Conflict> conflicts, Set<String> derived, Set<Key> stored) {}

  static ForJob forJob(Storage repo, Path path, MergeOptions options, Optional<Declared> declared)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      RefName branch = work.state().branch().orElseThrow(NoBranchException::new);
      return CommitLoop.run(
          work,
          stage -> {
            Merge merge =
                new Merge(
                    OpenMerge.Kind.MERGE,
                    Optional.of(work),
                    branch,
                    stage,
                    options.withMode(MergeOptions.Mode.NO_COMMIT));
            merge.jobRules =
                Optional.of(
                    new MergeRules(MergeRules.Purpose.BEFORE_JOB, options.resolution(), declared));
            Errors.Call<MergeResult> result = merge.stage();
            return () -> new ForJob(result.call().conflicts(), merge.derived, merge.stored);
          });
    }
  }

  private Errors.Call<MergeResult> stage() throws IOException, SQLException {
    VersionRecord tip = tip();
    if (work.isPresent() && hasOwnWork(work.get(), tip)) {
      throw ownWork(work.get());
    }
    try {
      Optional<Incoming> missing = wanted.missingFrom(tip, branch);
      if (missing.isEmpty()) {
        return upToDate(tip);
      }
      return options.fastForwardOnly() && movesStraight(tip)
          ? fastForward(tip)
          : stage(tip, missing.get());
    } catch (CatalogMerge.Conflicts e) {
      throw e.explain(
          "%s conflicts with %s at %s"
              .formatted(wanted.describe(), branch, versions.label(tip, branch)),
          "Nothing has changed. Choose whose side wins where they conflict, or merge without committing and correct the result with SQL.");
    }
  }

  /**
   * Refuses a branch that has moved. False if its tip is only a second parent in the source: to
   * move there would renumber its versions, so a merge brings the same rows instead.
   */
  private boolean movesStraight(VersionRecord tip) throws IOException {
    if (wanted.kind() != OpenMerge.Kind.MERGE || options.mode() == MergeOptions.Mode.NO_COMMIT) {
      throw new FdlException(
          "Only a merge that is published can be a fast-forward",
          "Leave one of the two options out.");
    }
    Ancestry history = new Ancestry(versions);
    if (!history.reaches(wanted.version().id(), tip.id())) {
      throw new RefusedException(
          "The %s has %s that %s lacks, so it cannot be fast-forwarded"
              .formatted(
                  branch,
                  Text.count(history.onlyIn(tip.id(), wanted.version().id()).size(), "version"),
                  Text.oneLine(options.source().text())),
          "Merge the branch into that one and look at the result, or leave --ff-only out.");
    }
    return history.leadsStraight(tip, wanted.version());
  }

  private Errors.Call<MergeResult> fastForward(VersionRecord tip) throws IOException, SQLException {
    VersionRecord source = wanted.version();
    Comparison compared =
        Comparison.of(
            repo.config().dataDir(),
            Optional.of(stage.open().catalog(tip)),
            stage.open().catalog(source));
    if (repo.runsChecks()) {
      new Checks(stage.rows(), compared).require(Checks.passedBy(tip), true);
    }
    List<Change> changes = compared.changes();
    if (options.mode() == MergeOptions.Mode.DRY_RUN) {
      return () ->
          new Result(
              branch.name(), Optional.empty(), false, changes, List.of(), false, Optional.empty());
    }
    repo.progress().publishing(source.id());
    RefChanges.set(versions, branch, tip.id(), source);
    return () -> finish(source, Optional.of(source), changes);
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
        jobRules.orElse(
            new MergeRules(
                publishes ? MergeRules.Purpose.MERGE : MergeRules.Purpose.PREVIEW,
                options.resolution()));
    CatalogMerge merge = incoming.onto(tip, open, stage.rows(), rules);
    rules.requireAmong(merge.names());
    if (merge.bringsNothing()) {
      return upToDate(tip);
    }
    Merged merged = merge.run(stage.newCatalog());
    derived = merge.derived();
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
          stored = merged.written();
          engine.drafts().store(stored);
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
