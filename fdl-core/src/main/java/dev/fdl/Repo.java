package dev.fdl;

import dev.fdl.common.errors.Errors;
import dev.fdl.internal.engine.AttachSql;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Origin;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.HistoryReader;
import dev.fdl.internal.history.MergeBase;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.ops.Attachments;
import dev.fdl.internal.ops.Check;
import dev.fdl.internal.ops.Checkout;
import dev.fdl.internal.ops.Commit;
import dev.fdl.internal.ops.Compact;
import dev.fdl.internal.ops.Connect;
import dev.fdl.internal.ops.Declare;
import dev.fdl.internal.ops.Host;
import dev.fdl.internal.ops.Init;
import dev.fdl.internal.ops.Inputs;
import dev.fdl.internal.ops.Load;
import dev.fdl.internal.ops.Log;
import dev.fdl.internal.ops.Merge;
import dev.fdl.internal.ops.OpenConflicts;
import dev.fdl.internal.ops.OpenTransaction;
import dev.fdl.internal.ops.Pull;
import dev.fdl.internal.ops.Push;
import dev.fdl.internal.ops.RefChanges;
import dev.fdl.internal.ops.Revert;
import dev.fdl.internal.ops.Run;
import dev.fdl.internal.ops.Show;
import dev.fdl.internal.ops.WorkStatus;
import dev.fdl.internal.reading.VersionView;
import dev.fdl.internal.repair.Repair;
import dev.fdl.internal.retention.Planner;
import dev.fdl.internal.retention.Sweep;
import dev.fdl.internal.review.Blame;
import dev.fdl.internal.review.Compare;
import dev.fdl.internal.sheets.Export;
import dev.fdl.internal.sheets.Import;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Names;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.transfer.adopt.Adopt;
import dev.fdl.internal.transfer.fork.Fetch;
import dev.fdl.internal.transfer.mirror.Clone;
import dev.fdl.internal.transfer.mirror.Mirror;
import dev.fdl.internal.transfer.sync.Sync;
import dev.fdl.internal.verify.Verify;
import dev.fdl.internal.work.WorkFolder;
import dev.fdl.lake.Declarations;
import dev.fdl.lake.LakeView;
import dev.fdl.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A repository of lake versions. Safe to share between threads, and with other processes.
 *
 * <p>Every method reports failure with an {@link FdlException}. A call that fails or is killed
 * leaves every ref whole and loses no work, and is safe to repeat.
 */
public final class Repo implements AutoCloseable {
  private final Storage repo;

  /** Shared with the views of this repository. */
  private final AtomicBoolean isClosed;

  /** How many are open on the store. */
  private final AtomicInteger handles;

  private Repo(Storage repo, AtomicBoolean isClosed, AtomicInteger handles) {
    this.handles = handles;
    this.repo = repo;
    this.isClosed = isClosed;
  }

  /** Starts a repository in an empty store, or opens the one that is there. */
  public static Repo init(Store store) {
    return init(store, RepoOptions.defaults());
  }

  public static Repo init(Store store, RepoOptions options) {
    return own(store, options, () -> Init.run(store, options));
  }

  /**
   * Starts a repository whose first version is a copy of a DuckLake, snapshots included. The lake
   * is only read. Inlined rows or an older format need DuckDB's {@code ducklake} extension.
   *
   * @throws RefusedException if the repository has other versions
   */
  public static Repo adopt(Store store, RepoOptions options, AdoptOptions lake) {
    return own(store, options, () -> Adopt.run(store, options, lake));
  }

  /** Opens a repository, which takes over the store and closes it. */
  public static Repo open(Store store) {
    return open(store, RepoOptions.defaults());
  }

  public static Repo open(Store store, RepoOptions options) {
    return own(store, options, () -> Storage.open(store, options));
  }

  private static Repo own(Store store, RepoOptions options, Errors.Call<Storage> opening) {
    try {
      Storage repo = Errors.call(opening);
      repo.engines().retain();
      return new Repo(repo, new AtomicBoolean(), new AtomicInteger(1));
    } catch (RuntimeException e) {
      try {
        if (!options.keepStoreOpen()) {
          store.close();
        }
      } catch (IOException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
  }

  /**
   * Opens this repository again for a caller who has a listener of its own. The two share their
   * store and their warm engines, until both are closed.
   */
  public Repo reopen(Progress progress) {
    Storage again = Errors.call(() -> repo.reopen(progress));
    handles.incrementAndGet();
    return new Repo(again, new AtomicBoolean(), handles);
  }

  /** The location of the repository that a working catalog was checked out from. */
  public static String locationOf(Path work) {
    return Errors.call(() -> WorkFolder.of(work).peek().remote().location());
  }

  /**
   * Finds a way out of damage that needs no backup. It reads every file, deletes no data file, and
   * keeps a copy of whatever it replaces. It takes a store, which the caller closes, since a
   * damaged repository may not open. Safe to repeat.
   */
  public static RepairResult repair(Store store, RepoOptions options, RepairOptions repair) {
    return Errors.call(() -> Repair.run(store, options, repair));
  }

  /**
   * The folder for pages that show values of these versions. Expiry of any of them deletes its
   * files.
   */
  public static String pagesFolder(List<VersionId> versions) {
    return Layout.pagesFolder(versions);
  }

  /** What a server needs to hand this repository to readers. */
  public Hosting hosting() {
    return new Host(repo);
  }

  /** The root, as an absolute path or a URL that ends in {@code /}. */
  public String location() {
    return repo.store().location();
  }

  /** Starts a change to a branch, from its tip. Close it, whether or not you commit it. */
  public Transaction begin(String branch) {
    return Errors.call(() -> OpenTransaction.begin(repo.inWritableStore(), branch));
  }

  /**
   * Publishes the rows of a Parquet file in a table, which is made if need be. A value that its
   * column cannot hold exactly is refused. It lands beside other writers, except that an overwrite
   * is refused if one of them changed the table.
   *
   * @return the new version; empty if nothing changed
   */
  public Optional<Version> load(LoadOptions options) {
    return Errors.call(() -> Load.run(repo.inWritableStore(), options));
  }

  /** Writes a table to a workbook, a CSV or a Parquet file, for editing. */
  public ExportResult exportTable(ExportOptions options) {
    return Errors.call(() -> Export.run(repo, options));
  }

  /**
   * Publishes what an edited file changed since its base, by key, and keeps what others have
   * changed since. A table that does not exist is made.
   *
   * @throws ConflictException if the file and the branch gave a cell different values
   */
  public ImportResult importTable(ImportOptions options) {
    return Errors.call(() -> Import.run(repo.inWritableStore(), options));
  }

  /** Makes a working catalog of the default branch. */
  public CheckoutResult checkout(Path work) {
    return checkout(work, CheckoutOptions.of(Revision.head()));
  }

  /**
   * Makes a working catalog, or gives an existing one another version's contents.
   *
   * @throws UnsavedWorkException if that would discard work
   */
  public CheckoutResult checkout(Path work, CheckoutOptions options) {
    return Errors.call(() -> Checkout.run(repo.inWritableStore(), work, options));
  }

  /**
   * Replaces a working catalog's declarations with those in a TOML text. The next commit publishes
   * them. An error names the line. An empty text is refused: {@code none = true} removes them all.
   */
  public Declarations declare(Path work, String toml) {
    return Errors.call(() -> Declare.set(repo.inWritableStore(), work, toml));
  }

  /** A working catalog's declarations. {@link #read} gives those of a version. */
  public Declarations declarations(Path work) {
    return Errors.call(() -> Declare.read(repo, work));
  }

  /**
   * Runs the declared checks on what a working catalog holds. A failure is a result, not an
   * exception.
   */
  public List<CheckResult> check(Path work) {
    return Errors.call(() -> Check.ofWork(repo, work));
  }

  public List<CheckResult> check(Version version) {
    return Errors.call(() -> Check.ofVersion(repo.versions(), record(version)));
  }

  /**
   * A view of this repository whose new versions skip the declared checks, and say so in their
   * records. Closing it closes this one too.
   */
  public Repo withoutChecks() {
    return new Repo(repo.withoutChecks(), isClosed, handles);
  }

  /** Commits and pushes. */
  public CommitResult commit(Path work, String message) {
    return commit(work, CommitOptions.of(message));
  }

  /**
   * Freezes what DuckDB has committed to a working catalog into a version. If the push then fails,
   * the version waits beside the working catalog, and the next commit or push takes it along.
   *
   * <p>A DuckDB in this process may have the catalog attached, but must not be in a transaction on
   * it: two copies of SQLite in one process cannot see each other's locks.
   *
   * @throws StaleBaseException if the branch has moved
   * @throws OutcomeUnknownException if the store stopped answering at the last step
   */
  public CommitResult commit(Path work, CommitOptions options) {
    return Errors.call(() -> Commit.run(repo.inWritableStore(), work, options));
  }

  /**
   * Checks out a temporary working catalog, runs a job on it, and publishes what that changed: all
   * or nothing. The data files that the job wrote and no version needs are deleted.
   *
   * @throws OutcomeUnknownException naming the working catalog to push, since repeating the call
   *     would run the job again
   */
  public RunResult run(RunOptions options, Job job) {
    return Errors.call(() -> Run.run(repo.inWritableStore(), options, job));
  }

  /**
   * A version of this repository, for another's job to read as the database {@code name}. Keep this
   * open until that has run.
   */
  public Input.Attached input(String name, Revision revision) {
    return Errors.call(() -> Inputs.attach(repo, name, revision));
  }

  /**
   * Publishes a version with the same rows in fewer files, and without DuckLake's old snapshots. It
   * lands beside other writers. Empty if nothing was worth doing. This needs DuckDB's {@code
   * ducklake} extension.
   */
  public Optional<Version> compact(CompactOptions options) {
    return Errors.call(() -> Compact.run(repo.inWritableStore(), options));
  }

  public PushResult push(Path work) {
    return push(work, PushOptions.defaults());
  }

  /** Publishes the versions that wait beside a working catalog. It fails as a commit does. */
  public PushResult push(Path work, PushOptions options) {
    return Errors.call(() -> Push.run(repo.inWritableStore(), work, options));
  }

  /**
   * Brings a working catalog up to its branch's tip, keeping its uncommitted and unpushed work.
   *
   * @throws ConflictException if that work does not combine with the tip; nothing has changed then
   */
  public PullResult pull(Path work) {
    return pull(work, Resolution.none());
  }

  /**
   * Pulls, and settles conflicts by a resolution. Where it names a side, rows combine as in a
   * merge.
   */
  public PullResult pull(Path work, Resolution resolution) {
    return Errors.call(() -> Pull.run(repo.inWritableStore(), work, resolution));
  }

  /**
   * All conflicts of the merge that is open in a working catalog. The query's columns are {@code
   * table}, {@code kind}, {@code key} as JSON, {@code column}, {@code base}, {@code ours}, {@code
   * theirs} and, for a conflict of definitions, {@code detail}.
   */
  public RowDiff conflicts(Path work) {
    return Errors.call(() -> OpenConflicts.of(repo, work));
  }

  /**
   * Publishes a version with two parents on a working catalog's branch, and leaves the catalog at
   * it. The catalog must have no work of its own.
   *
   * @throws ConflictException if the changes do not combine; nothing has changed then
   */
  public MergeResult merge(Path work, MergeOptions options) {
    return Errors.call(
        () -> Merge.run(repo.inWritableStore(), work, OpenMerge.Kind.MERGE, options));
  }

  /** Merges into a branch with no working catalog, and so without {@code Mode.NO_COMMIT}. */
  public MergeResult merge(String branch, MergeOptions options) {
    return Errors.call(
        () ->
            Merge.onBranch(
                repo.inWritableStore(), OpenMerge.Kind.MERGE, RefName.branch(branch), options));
  }

  /** Picks onto a branch with no working catalog. */
  public MergeResult cherryPick(String branch, MergeOptions options) {
    return Errors.call(
        () ->
            Merge.onBranch(
                repo.inWritableStore(), OpenMerge.Kind.PICK, RefName.branch(branch), options));
  }

  /**
   * Like {@link #merge}, but brings only what the source changed since its parent. The new version
   * has one parent, and by default the source's message. A later merge does not bring those changes
   * again.
   */
  public MergeResult cherryPick(Path work, MergeOptions options) {
    return Errors.call(() -> Merge.run(repo.inWritableStore(), work, OpenMerge.Kind.PICK, options));
  }

  /**
   * Like {@link #merge}, but takes back what the source changed since its first parent, and keeps
   * all later changes. <i>Theirs</i> is the state before the source.
   */
  public MergeResult undo(Path work, MergeOptions options) {
    return Errors.call(() -> Merge.run(repo.inWritableStore(), work, OpenMerge.Kind.UNDO, options));
  }

  /**
   * Takes back a version's changes on a branch, with no working catalog, and so without {@code
   * Mode.NO_COMMIT}.
   */
  public MergeResult undo(String branch, MergeOptions options) {
    return Errors.call(
        () ->
            Merge.onBranch(
                repo.inWritableStore(), OpenMerge.Kind.UNDO, RefName.branch(branch), options));
  }

  /** The refs as they are now, and a walk of their versions that goes on past damage. */
  public History history() {
    return Errors.call(() -> new HistoryReader(repo.indexedVersions()));
  }

  /**
   * Opens what a version holds: its tables, their fields and their files. This needs no extension.
   *
   * @throws ExpiredException if the version has expired
   */
  public LakeView read(Version version) {
    return Errors.call(() -> VersionView.open(repo.versions(), version));
  }

  /** The history of the default branch, newest first, expired versions included. */
  public List<Version> log() {
    return Errors.call(() -> List.<Version>copyOf(Log.versions(repo, Revision.head())));
  }

  /** History, with each version before its parents. */
  public List<LogEntry> log(LogOptions options) {
    return Errors.call(() -> Log.entries(repo, options));
  }

  /** What a working catalog has not committed or pushed, and whether its branch has moved. */
  public Status status(Path work) {
    return Errors.call(() -> WorkStatus.run(repo, work));
  }

  /** All branches, then all tags, each sorted by name. */
  public List<Ref> refs() {
    return Errors.call(() -> repo.refs().list());
  }

  /** The name of the branch that {@code HEAD} names. It may have no version yet. */
  public String defaultBranch() {
    return Errors.call(() -> repo.refs().head().name());
  }

  /**
   * Makes a branch or a tag.
   *
   * @throws RefusedException if it exists and names another version
   */
  public Ref createRef(Ref.Kind kind, String name, Revision revision) {
    return Errors.call(
        () -> RefChanges.create(repo.inWritableStore(), new RefName(kind, name), revision));
  }

  /** Sets a branch to any version that has not expired, and returns the branch as it was. */
  public Ref moveBranch(String name, Revision revision) {
    return Errors.call(
        () -> RefChanges.move(repo.inWritableStore(), RefName.branch(name), revision));
  }

  /** Deletes a tag, or a branch other than the default one, and returns it as it was. */
  public Ref deleteRef(Ref.Kind kind, String name) {
    return Errors.call(() -> RefChanges.delete(repo.inWritableStore(), new RefName(kind, name)));
  }

  /** Publishes an old version's contents as a new one; nothing if the branch already has them. */
  public Optional<Version> revert(RevertOptions options) {
    return Errors.call(() -> Revert.run(repo.inWritableStore(), options));
  }

  /** A version's tables, sorted by name, from its catalog alone. */
  public List<TableInfo> tables(Version version) {
    return Errors.call(() -> Show.tables(repo.versions(), version));
  }

  /** What a version changed since its first parent, worked out if its record does not say. */
  public List<Change> changes(Version version) {
    return Errors.call(() -> Show.changes(repo.versions(), record(version)));
  }

  /** What differs between any two versions, from their catalogs alone. */
  public List<Change> diff(Version from, Version to) {
    return Errors.call(() -> Show.diff(repo.versions(), Optional.of(record(from)), record(to)));
  }

  /**
   * The rows that a table lost and gained, compared by value under its later columns. Only the
   * files that differ are read. This needs DuckDB's {@code ducklake} extension.
   */
  public RowDiff diffRows(Version from, Version to, String table) {
    return Compare.rows(compare(from, to), table);
  }

  /**
   * For each chosen cell of a version, the version that gave it its value. Close the stream. This
   * needs DuckDB's {@code ducklake} extension.
   */
  public Stream<CellOrigin> blame(Version version, BlameOptions options) {
    return Errors.call(() -> Blame.run(repo.versions(), record(version), options));
  }

  /** Compares any two versions, down to their cells. */
  public LakeDiff compare(Version from, Version to) {
    return Errors.call(() -> Compare.versions(repo.versions(), record(from), record(to)));
  }

  /** What a version changed since its first parent. All that a first version has is new. */
  public LakeDiff compare(Version version) {
    return Errors.call(() -> Compare.withParent(repo.versions(), record(version)));
  }

  /** What a working catalog has not committed. */
  public LakeDiff compare(Path work) {
    return Errors.call(() -> Compare.uncommitted(repo, work));
  }

  /**
   * What a version changed since its merge base with another, leaving out what the other changed.
   */
  public MergePreview compareSinceMergeBase(Version other, Version version) {
    return Errors.call(
        () -> Compare.sinceMergeBase(repo.versions(), record(other), record(version)));
  }

  /**
   * The versions that make up the merge base of two: usually one, and none if they are unrelated.
   */
  public List<VersionId> mergeBase(Version one, Version other) {
    return Errors.call(
        () ->
            List.copyOf(
                MergeBase.find(new Ancestry(repo.versions()), one.id(), other.id()).versions()));
  }

  /** The version that a revision names. It may have expired. */
  public Version resolve(Revision revision) {
    return Errors.call(() -> new Resolver(repo.indexedVersions()).version(revision));
  }

  /** Names for versions, each of which {@link #resolve} turns back into its version. */
  public VersionNames names() {
    return new Names(repo.indexedVersions(), Optional.empty());
  }

  /**
   * Names for versions as seen from a working catalog, whose unpushed versions get the names that
   * they will have.
   */
  public VersionNames names(Path work) {
    return Errors.call(() -> new Names(repo.versions(), WorkFolder.of(work).peek().branch()));
  }

  /** Like {@link #resolve}, but empty for the default branch while it has no version. */
  public Optional<Version> find(Revision revision) {
    return Errors.call(
        () -> new Resolver(repo.versions()).resolve(revision).version().map(Version.class::cast));
  }

  /**
   * The path or URL of a version's catalog.
   *
   * @throws ExpiredException if the version has expired
   */
  public String url(Version version) {
    return Errors.call(
        () -> repo.locate(repo.versions().requireLive(record(version)).catalog().key()));
  }

  /** A read-only {@code ATTACH} of a version, for any DuckDB, under the given database name. */
  public String attach(Version version, String name) {
    return AttachSql.readOnly(url(version), repo.dataPath(), name);
  }

  /**
   * Like {@link #attach(Version, String)}, also for readers at another address, or who follow a
   * branch.
   */
  public Attachment attachment(AttachOptions options) {
    return Errors.call(() -> Attachments.of(repo, options));
  }

  /** SQL that a user's own DuckDB needs before an {@code ATTACH}, if any. It holds no secret. */
  public Optional<String> accessNote() {
    return repo.store().access().duckDbNote();
  }

  /** Opens a version for reading. This needs DuckDB's {@code ducklake} extension. */
  public Lake connect(Version version) {
    return Errors.call(() -> Connect.version(repo, version));
  }

  /** Opens a working catalog for writing. This needs DuckDB's {@code ducklake} extension. */
  public Lake connect(Path work) {
    return Errors.call(() -> Connect.working(repo.inWritableStore(), work));
  }

  /** Works out which versions fall outside the options. It changes nothing. */
  public SweepPlan planExpire(RetentionOptions options) {
    return Errors.call(() -> Planner.expire(repo.inWritableStore(), options));
  }

  /**
   * Plans to expire just these versions, or to discard those of them that a repair has retired. It
   * changes nothing.
   *
   * @throws RefusedException if a ref names one, or it is the merge base of two branches
   */
  public SweepPlan planExpire(List<Revision> versions) {
    return Errors.call(() -> Planner.expire(repo.inWritableStore(), versions));
  }

  /** Expires a plan's versions for good, and deletes their catalogs. It leaves their data files. */
  public SweepResult expire(SweepPlan plan) {
    return Errors.call(() -> Sweep.expire(repo.inWritableStore(), plan));
  }

  /**
   * Works out which versions fall outside the options, and which of their data files can go. It
   * changes nothing, and fails if a ref or a kept version cannot be read.
   */
  public SweepPlan planPrune(RetentionOptions options) {
    return Errors.call(() -> Planner.prune(repo.inWritableStore(), options));
  }

  /**
   * Expires a plan's versions and deletes its files, sparing whatever has come into use since. A
   * file that cannot be deleted is no exception: see {@link SweepResult#failures}.
   */
  public SweepResult prune(SweepPlan plan) {
    return Errors.call(() -> Sweep.prune(repo.inWritableStore(), plan));
  }

  /** Checks refs, records, catalogs and data files. Damage is a result, not an exception. */
  public VerifyResult verify(VerifyOptions options) {
    return Errors.call(() -> Verify.run(repo, options));
  }

  /**
   * Copies all that the refs reach to an empty store or an earlier mirror, which the caller closes.
   * It sends only what is missing, checks each hash, and moves refs last.
   *
   * @throws RefusedException if the target is unrelated or has diverged
   */
  public MirrorResult mirror(Store target) {
    return Errors.call(() -> Mirror.run(repo, target));
  }

  /**
   * Makes a mirror in an empty store, which remembers this repository as its origin. The caller
   * closes the store.
   */
  public MirrorResult cloneTo(Store target, CloneOptions options) {
    return Errors.call(() -> Clone.run(repo, target, options));
  }

  /** The location that this repository was cloned from, or last synced with. */
  public Optional<String> origin() {
    return Errors.call(() -> repo.origin().map(Origin::location));
  }

  /**
   * Brings another copy's changes in, merges the branches that both have moved, and sends ours
   * back. That copy becomes the {@link #origin}. The caller closes its store.
   *
   * @throws ConflictException if a branch does not merge; none has changed then
   */
  public SyncResult sync(Store origin, SyncOptions options) {
    return Errors.call(
        () -> Sync.run(repo.inWritableStore(), Storage.open(origin, repo.options()), options));
  }

  /**
   * How far each branch is ahead of another copy's and behind it, and which tags differ. It changes
   * nothing.
   */
  public List<Standing> standing(Store origin) {
    return Errors.call(() -> Sync.standing(repo, Storage.open(origin, repo.options())));
  }

  /**
   * Takes one branch from another copy, whose store the caller closes. Unless that is the origin,
   * nothing is stored until every new version has been checked as a stranger's.
   *
   * @throws RefusedException if one is unsafe, or is not what its record says
   */
  public FetchResult fetch(Store from, FetchOptions options) {
    return Errors.call(
        () -> Fetch.run(repo.inWritableStore(), Storage.open(from, repo.options()), options));
  }

  private VersionRecord record(Version version) throws IOException {
    return repo.versions().recordOf(version);
  }

  @Override
  public void close() {
    if (!isClosed.getAndSet(true) && handles.decrementAndGet() == 0) {
      Errors.run(repo.engines()::release);
      if (!repo.options().keepStoreOpen()) {
        Errors.run(repo.store()::close);
      }
    }
  }
}
