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
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.json.JsonObject;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.merge.CatalogMerge;
import dev.fdl.internal.merge.MergeRules;
import dev.fdl.internal.merge.Merged;
import dev.fdl.internal.merge.WorkReplay;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.publish.Race;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Probe;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.LocalCopies;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Files;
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

  /** An undo can do without. */
  private final Optional<WorkingCatalog> work;

  private final Versions versions;
  private final MergeOptions options;
  private final RefName branch;
  private final Incoming wanted;

  private Merge(
      OpenMerge.Kind kind,
      Optional<WorkingCatalog> work,
      RefName branch,
      Versions versions,
      MergeOptions options)
      throws IOException {
    this.repo = versions.repo();
    this.work = work;
    this.versions = versions;
    this.options = options;
    this.branch = branch;
    this.wanted = new Incoming(kind, new Resolver(versions).version(options.source()), versions);
  }

  /** Makes no version if the branch already has all of it, as it does when this is repeated. */
  public static MergeResult run(Storage repo, Path path, OpenMerge.Kind kind, MergeOptions options)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      RefName branch = work.state().branch().orElseThrow(NoBranchException::new);
      Merge merge = new Merge(kind, Optional.of(work), branch, work.versions(), options);
      work.requireNoOpenMerge();
      return merge.run();
    }
  }

  /** Takes back a version's changes on a branch, with no working catalog. */
  public static MergeResult undo(Storage repo, RefName branch, MergeOptions options)
      throws IOException, SQLException {
    if (options.mode() == MergeOptions.Mode.NO_COMMIT) {
      throw new FdlException(
          "An undo that is not committed needs a working catalog to wait in",
          "Check one out, and give that instead of the repository.");
    }
    return new Merge(OpenMerge.Kind.UNDO, Optional.empty(), branch, repo.versions(), options).run();
  }

  private MergeResult run() throws IOException, SQLException {
    for (Race race = new Race(); ; ) {
      VersionRecord tip = tip();
      try (OpenVersions open = OpenVersions.start(versions);
          RowEngine engine = new RowEngine(repo, open.catalogs())) {
        if (work.isPresent() && hasOwnWork(work.get(), open, tip)) {
          throw ownWork(work.get());
        }
        Optional<Incoming> missing = wanted.missingFrom(tip, branch);
        return missing.isEmpty() ? upToDate(open, tip) : attempt(open, engine, tip, missing.get());
      } catch (StaleBaseException lost) {
        race.backOff(lost);
      } catch (CatalogMerge.Conflicts e) {
        throw e.explain(
            "%s conflicts with %s at %s"
                .formatted(wanted.describe(), branch, versions.label(tip, branch)),
            "Nothing has changed. Choose whose side wins where they conflict, or merge without committing and correct the result with SQL.");
      }
    }
  }

  private VersionRecord tip() throws IOException {
    if (work.isEmpty()) {
      return new Resolver(versions).version(Revision.of(branch.key().path()));
    }
    return versions.get(
        new Upstream(work.get(), versions)
            .tip()
            .orElseThrow(
                () ->
                    new FdlException(
                        "The " + branch + " has no version to merge into",
                        "Create it at the other version instead.")));
  }

  private boolean hasOwnWork(WorkingCatalog work, OpenVersions open, VersionRecord tip)
      throws IOException, SQLException {
    return !new Upstream(work, versions).waiting(work.state(), Optional.of(tip.id())).isEmpty()
        || work.freeze(open.catalogs()).changed();
  }

  private static FdlException ownWork(WorkingCatalog work) {
    return new FdlException(
        work.folder().file() + " has uncommitted or unpushed work, which a merge would publish",
        "Commit and push it first.");
  }

  private MergeResult attempt(
      OpenVersions open, RowEngine engine, VersionRecord tip, Incoming incoming)
      throws IOException, SQLException {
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
    CatalogMerge merge = incoming.onto(tip, open, engine, rules);
    rules.requireAmong(merge.names());
    if (merge.bringsNothing()) {
      return upToDate(open, tip);
    }
    Path folder =
        work.isPresent() ? work.get().folder().draft() : Files.createDirectory(open.scratch("new"));
    Merged merged = merge.run(folder.resolve(Layout.CATALOG));
    boolean joins = incoming.kind() == OpenMerge.Kind.MERGE;
    List<Change> changes =
        publishes && joins
            ? List.of()
            : Comparison.of(
                    repo.config().dataDir(), Optional.of(open.catalog(tip)), merged.catalog())
                .changes();
    if (!joins && changes.isEmpty() && merged.conflicts().isEmpty()) {
      return upToDate(open, tip);
    }
    JsonObject note = incoming.note(tip, merge, merged);
    version.after(tip, open.catalog(tip)).withFilesOf(theirs).noting(note).withDrafts(engine);
    if (joins) {
      version.merging(theirs);
    }
    if (publishes) {
      VersionRecord made = publish(version.build(merged.catalog()), engine, merged);
      return finish(open, made, Optional.of(made), made.changes());
    }
    if (options.mode() == MergeOptions.Mode.NO_COMMIT) {
      leaveOpen(
          work.orElseThrow(),
          engine,
          merged,
          tip,
          new WorkState.Merging(theirs.id(), merged.conflictCount(), note));
    } else if (merged.conflicts().isEmpty()) {
      // So that a dry run fails wherever the merge would.
      version.asTrial().build(merged.catalog());
    }
    return new Result(
        branch.name(),
        Optional.empty(),
        options.mode() == MergeOptions.Mode.NO_COMMIT,
        changes,
        merged.conflicts(),
        false,
        Optional.empty());
  }

  private VersionRecord publish(Staged built, RowEngine engine, Merged merged)
      throws IOException, SQLException {
    Staged staged = built;
    if (work.isPresent()) {
      staged = work.get().keep(built, merged.catalog().file(), versions);
      new Upstream(work.get(), versions).probeOnce();
    } else {
      Probe.run(repo);
    }
    engine.drafts().store(merged.written());
    Publish.move(versions, branch, staged.record(), List.of(staged));
    return staged.record();
  }

  private void leaveOpen(
      WorkingCatalog work,
      RowEngine engine,
      Merged merged,
      VersionRecord tip,
      WorkState.Merging merging)
      throws IOException, SQLException {
    merged.saveConflicts(engine, work.folder().conflicts());
    merged.catalog().finish();
    LocalCopies.fetch(work.folder(), versions, tip);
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

  private MergeResult upToDate(OpenVersions open, VersionRecord tip) throws IOException {
    return finish(open, tip, Optional.empty(), List.of());
  }

  /** Even with nothing to merge, the working catalog catches up with its branch. */
  private MergeResult finish(
      OpenVersions open, VersionRecord now, Optional<Version> made, List<Change> changes)
      throws IOException {
    Optional<VersionId> before = base();
    Optional<String> note = Optional.empty();
    if (work.isPresent()
        && options.mode() != MergeOptions.Mode.DRY_RUN
        && !before.equals(Optional.of(now.id()))) {
      try (WorkReplay replay =
          new WorkReplay(work.get(), versions, open.catalogs(), Resolution.none())) {
        note = replay.catchUp(now);
      }
    }
    return new Result(
        branch.name(), made, !base().equals(before), changes, List.of(), made.isEmpty(), note);
  }

  private Optional<VersionId> base() {
    return work.flatMap(catalog -> catalog.state().base());
  }
}
