package dev.fdl.internal.ops;

import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.EncryptedLakeException;
import dev.fdl.NoBranchException;
import dev.fdl.PushOptions;
import dev.fdl.PushResult;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.threads.Background;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.replay.LastSnapshot;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.statistics.UnsafeWork;
import dev.fdl.internal.format.Assurance;
import dev.fdl.internal.format.CommitNote;
import dev.fdl.internal.format.Provenance;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.merge.Rebuilds;
import dev.fdl.internal.merge.RebuiltTables;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.publish.StatisticsAudit;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.WorkContents;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Freezes a working catalog into a version beside it. It writes to the SQLite file only if the
 * version is to hold other files or snapshots than that does.
 */
public final class Commit {
  private final WorkingCatalog work;
  private final Versions versions;
  private final Stage stage;
  private final Catalogs catalogs;
  private final CommitOptions options;
  private final WorkState state;
  private final Watcher watcher;
  private final List<VersionRecord> parents;
  private Optional<VersionRecord> made = Optional.empty();
  private boolean isHeadFalse;

  /** The uuids that the rebuilt tables had. */
  private List<String> rebuilt = List.of();

  /** Learns of the new version before it is pushed. */
  @FunctionalInterface
  interface Watcher {
    /** {@code patches} are the data files that the commit itself puts into the repository. */
    void staged(Versions versions, VersionRecord version, Set<Key> patches) throws IOException;
  }

  private Commit(WorkingCatalog work, Stage stage, CommitOptions options, Watcher watcher)
      throws IOException {
    this.work = work;
    this.versions = work.versions();
    this.stage = stage;
    this.catalogs = stage.catalogs();
    this.options = options;
    this.state = work.state();
    this.watcher = watcher;
    this.parents = state.head().isEmpty() ? List.of() : List.of(versions.get(state.head().get()));
  }

  public static CommitResult run(Storage repo, Path path, CommitOptions options)
      throws IOException, SQLException {
    return run(repo, path, options, (versions, version, patches) -> {}, Push.Guard.NONE);
  }

  static CommitResult run(
      Storage repo, Path path, CommitOptions options, Watcher watcher, Push.Guard guard)
      throws IOException, SQLException {
    options.requireValid();
    options.push().flatMap(PushOptions::newBranch).ifPresent(RefName::branch);
    try (Background<?, ?> unused = repo.engines().warmUp();
        WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      if (options.push().isPresent()) {
        Pull.beforeRebase(work, options.push().get());
      }
      Optional<Version> made;
      try (Stage stage = Stage.of(work)) {
        made = new Commit(work, stage, options, watcher).run().map(Version.class::cast);
      }
      if (options.push().isEmpty()) {
        return new CommitResult(made, Optional.empty());
      }
      PushResult push = Push.run(work, options.push().get(), guard);
      // A push may have to give a version a new id.
      return new CommitResult(
          made.map(v -> push.published().get(push.published().size() - 1)), Optional.of(push));
    }
  }

  private Optional<VersionRecord> run() throws IOException, SQLException {
    versions.repo().requireWritable(parents);
    if (options.ifChanged() || options.forgetSnapshots() || !stageWhole()) {
      work.rewrite(catalogs, sqlite -> stageReduced(checked(work.freeze(sqlite, catalogs))));
    }
    return made;
  }

  /** Returns false, with nothing done, if the version will differ from the working catalog. */
  private boolean stageWhole() throws IOException, SQLException {
    WorkContents frozen = checked(freeze());
    if (!frozen.changed()) {
      return !headMisleads() && !options.allowEmpty();
    }
    WorkState next;
    try {
      next = add(start(frozen.catalog()).withoutRewrites(), frozen.catalog());
    } catch (NewVersion.MustRewrite e) {
      return false;
    }
    VersionRecord.Part catalog = made.orElseThrow().catalog();
    work.save(
        next.withBaseline(work.folder().nameOf(work.folder().catalogOf(made.get().id())), false)
            .withCheckpoint(
                frozen.mark().map(at -> new WorkState.Checkpoint(at, catalog.digest().sha256()))));
    return true;
  }

  /**
   * Also notes what was rebuilt. A merge's changes to rows are fdl's own, and rest on no filter.
   */
  private WorkContents checked(WorkContents frozen) throws IOException, SQLException {
    if (frozen.changed() && state.merge().isEmpty() && versions.repo().runsChecks()) {
      UnsafeWork.refuse(
          frozen.catalog(), parents.isEmpty() ? -1 : parents.get(0).snapshotId().orElse(-1));
    }
    Optional<Catalog> head = frozen.changed() ? work.head(catalogs) : Optional.empty();
    if (head.isPresent()) {
      rebuilt =
          RebuiltTables.between(versions.repo(), head.get(), frozen.catalog()).stream()
              .map(pair -> pair.before().uuid())
              .toList();
    }
    return frozen;
  }

  /** False statistics in the last version are worth a commit with no other change. */
  private boolean headMisleads() throws IOException, SQLException {
    boolean hasBranch =
        state.branch().isPresent() || options.push().flatMap(PushOptions::newBranch).isPresent();
    if (parents.isEmpty() || !hasBranch || Assurance.of(parents.get(0)).hasTrueStatistics()) {
      return false;
    }
    if (!isHeadFalse) {
      try (StatisticsAudit audit = new StatisticsAudit(versions)) {
        isHeadFalse = !audit.falseColumns(parents.get(0)).isEmpty();
      }
    }
    return isHeadFalse;
  }

  /**
   * The working catalog must stop naming what the version leaves out, or the next commit would
   * bring that back.
   */
  private Optional<WorkingCatalog.Replacement> stageReduced(WorkContents frozen)
      throws IOException, SQLException {
    Optional<Catalog> head = work.head(catalogs);
    Optional<Catalog> contents;
    if (!frozen.changed()) {
      boolean onlyForgets =
          options.forgetSnapshots()
              && !options.ifChanged()
              && head.isPresent()
              && LastSnapshot.hasMore(head.get());
      contents = onlyForgets ? head : Optional.empty();
    } else if (options.ifChanged() && state.merge().isEmpty()) {
      contents =
          Rebuilds.reduce(
              stage.rows(),
              head,
              parents.isEmpty() ? Optional.empty() : versions.manifest(parents.get(0)),
              frozen.catalog(),
              stage.newCatalog());
    } else {
      contents = Optional.of(frozen.catalog());
    }
    if (contents.isEmpty() && head.isPresent() && (options.allowEmpty() || headMisleads())) {
      contents = Optional.of(stage.copy(head.orElseThrow()));
    }
    if (contents.isEmpty()) {
      return head.filter(same -> frozen.changed())
          .map(same -> new WorkingCatalog.Replacement(same.file(), state.withBaseline("", false)));
    }
    Catalog catalog = contents.get();
    if (options.forgetSnapshots()) {
      catalog = LastSnapshot.copy(catalog, stage.newCatalog());
      catalog.setDataPath(versions.repo().dataPath());
    }
    WorkState next = add(start(catalog), catalog).withBaseline("", false);
    return Optional.of(
        new WorkingCatalog.Replacement(work.folder().catalogOf(made.orElseThrow().id()), next));
  }

  private NewVersion start(Catalog catalog) throws IOException, SQLException {
    if (options.push().filter(push -> push.newBranch().isEmpty()).isPresent()
        && state.branch().isEmpty()) {
      throw new NoBranchException();
    }
    if (!options.allowEncrypted() && catalog.isEncrypted()) {
      throw new EncryptedLakeException();
    }
    NewVersion version =
        new NewVersion(versions, options.author(), options.message())
            .noting(CommitNote.of(options).withRebuilt(keptOf(catalog)));
    if (state.merge().isPresent()) {
      WorkState.Merging merge = state.merge().get();
      if (merge.conflicts() > 0 && !options.resolved()) {
        work.requireNoOpenMerge();
      }
      VersionRecord source = versions.get(merge.source());
      version.withFilesOf(source).noting(merge.note());
      if (!Provenance.of(merge.note()).isReplay()) {
        version.merging(source);
      }
    }
    work.head(catalogs).ifPresent(head -> version.after(parents.get(0), head));
    return version;
  }

  /**
   * The rebuilt tables that keep their uuids and have changed. The catalog itself shows the others.
   */
  private List<String> keptOf(Catalog catalog) throws IOException, SQLException {
    if (rebuilt.isEmpty()) {
      return rebuilt;
    }
    List<CatalogState> states =
        CatalogState.read(
            versions.repo().config().dataDir(), work.head(catalogs).orElseThrow(), catalog);
    return rebuilt.stream()
        .filter(
            uuid ->
                states.get(1).state().tables().containsKey(uuid)
                    && !states.get(0).table(uuid).files().equals(states.get(1).table(uuid).files()))
        .toList();
  }

  /** Returns the state in which the version waits to be pushed. */
  private WorkState add(NewVersion version, Catalog catalog) throws IOException, SQLException {
    VersionRecord record = stage.add(version, catalog);
    made = Optional.of(record);
    watcher.staged(versions, record, stage.unstoredFiles());
    stage.storeFiles();
    List<VersionId> pending = new ArrayList<>(state.pending());
    pending.add(record.id());
    return state
        .withRemote(work.remote())
        .withHistory(state.base(), pending)
        .withMerge(Optional.empty());
  }

  /** Meanwhile the parent's manifest, which is long in a large lake, gets into the cache. */
  private WorkContents freeze() throws IOException, SQLException {
    if (parents.isEmpty() || !versions.isLocal(parents.get(0).id())) {
      return work.freeze(catalogs);
    }
    Background<?, IOException> manifest = Background.start(() -> versions.manifest(parents.get(0)));
    try (manifest) {
      return work.freeze(catalogs);
    }
  }
}
