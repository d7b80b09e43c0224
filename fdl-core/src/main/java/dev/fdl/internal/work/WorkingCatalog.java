package dev.fdl.internal.work;

import static java.util.Objects.requireNonNull;

import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.UnresolvedMergeException;
import dev.fdl.VersionId;
import dev.fdl.common.files.ExclusiveLock;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.freeze.CachedIds;
import dev.fdl.internal.ducklake.freeze.ChangeLog;
import dev.fdl.internal.ducklake.freeze.Thaw;
import dev.fdl.internal.ducklake.freeze.WrittenFiles;
import dev.fdl.internal.engine.AttachSql;
import dev.fdl.internal.engine.Databases;
import dev.fdl.internal.engine.SqliteDb;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A working catalog, locked against other fdl commands. DuckDB may still read and write it. */
public final class WorkingCatalog implements Closeable {
  /** What a working catalog is to hold next: a frozen file in a draft or version folder. */
  public record Replacement(Path catalog, WorkState state) {}

  /** Decides on the next contents while no one else can write. */
  @FunctionalInterface
  public interface Plan {
    /**
     * Returns nothing to leave the file as it is.
     *
     * @param sqlite the present contents, for {@link #freeze(Db, Catalogs)}
     */
    Optional<Replacement> next(Db sqlite) throws IOException, SQLException;
  }

  private final Storage repo;
  private final WorkFolder folder;
  private final ExclusiveLock lock;
  private final SqliteFile.Found found;
  private @Nullable WorkState state;
  private Versions versions;

  /** The list of unpushed files that the state called for when it was opened. */
  private Optional<Key> unpushedList = Optional.empty();

  private WorkingCatalog(
      Storage repo, WorkFolder folder, ExclusiveLock lock, SqliteFile.Found found) {
    this.repo = repo;
    this.folder = folder;
    this.lock = lock;
    this.found = found;
    this.versions = repo.versions();
  }

  /** Opens a whole working catalog of this repository. */
  public static WorkingCatalog open(Storage repo, Path path) throws IOException, SQLException {
    WorkFolder folder = WorkFolder.of(path);
    if (!folder.hasState()) {
      throw folder.notAWorkingCatalog();
    }
    WorkingCatalog work = lock(repo, folder, false);
    try {
      work.requireWhole();
      return work;
    } catch (RuntimeException e) {
      work.close();
      throw e;
    }
  }

  /** Opens a path that may hold anything, except someone's other file. */
  public static WorkingCatalog openForCheckout(Storage repo, Path path, boolean force)
      throws IOException, SQLException {
    WorkFolder folder = WorkFolder.of(path);
    SqliteFile.Kind kind = SqliteFile.inspect(folder.file()).kind();
    if (kind == SqliteFile.Kind.OTHER_DATABASE
        || (kind == SqliteFile.Kind.NO_DATABASE && !folder.hasState())) {
      throw new FdlException(
          folder.file() + " already exists, and is not a working catalog of fdl",
          "Use another path. fdl never overwrites such a file, even when forced.");
    }
    return lock(repo, folder, force);
  }

  private static WorkingCatalog lock(Storage repo, WorkFolder folder, boolean force)
      throws IOException, SQLException {
    ExclusiveLock lock = folder.lock();
    try {
      WorkingCatalog work =
          new WorkingCatalog(repo, folder, lock, SqliteFile.inspect(folder.file()));
      if (work.found.kind() == SqliteFile.Kind.WORKING_CATALOG) {
        SqliteFile.guard(folder.file());
      }
      try {
        work.state = folder.recover(work.found.token()).orElse(null);
        work.unpushedList = work.savedState().flatMap(UnpushedFiles::keyOf);
      } catch (DamageException e) {
        if (!force) {
          throw e;
        }
      }
      return work;
    } catch (IOException | SQLException | RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  private void requireWhole() {
    if (found.kind() == SqliteFile.Kind.ABSENT || state == null) {
      throw folder.notAWorkingCatalog();
    }
    if (!isWhole()) {
      throw damaged(null);
    }
    if (!belongsHere()) {
      throw new FdlException(
          "%s was checked out from another repository than the one now at %s"
              .formatted(folder.file(), repo.store().location()),
          "Use the repository that it came from, or check out a new working catalog.");
    }
  }

  private FdlException damaged(@Nullable SQLException cause) {
    return new FdlException(
        folder.file() + " is damaged, or is not the file that fdl checked out there",
        "Put the right file back, or force a new checkout to discard this one.",
        cause);
  }

  /** Read-only where fdl would refuse the commit, since DuckDB writes its files straight away. */
  public String attachSql(Optional<VersionRecord> base) {
    boolean readOnly =
        repo.config().readOnly() || base.filter(VersionRecord::isPythonLayout).isPresent();
    return AttachSql.working(folder.file(), repo.dataPath(), readOnly);
  }

  public boolean exists() {
    return found.kind() != SqliteFile.Kind.ABSENT;
  }

  /** Whether the file and the state are both there, and belong together. */
  public boolean isWhole() {
    return state != null && found.token().equals(OptionalInt.of(state.token()));
  }

  public boolean belongsHere() {
    // A repair cannot always recover a repository's id.
    return repo.config().id().isEmpty()
        ? state().remote().id().isEmpty()
            || state().remote().location().equals(repo.store().location())
        : state().remote().id().equals(repo.config().id());
  }

  public WorkFolder folder() {
    return folder;
  }

  public Optional<WorkState> savedState() {
    return Optional.ofNullable(state);
  }

  public WorkState state() {
    return requireNonNull(state);
  }

  public void requireNoOpenMerge() {
    Optional<WorkState.Merging> merge = state().merge();
    if (merge.isPresent()) {
      throw new UnresolvedMergeException(
          folder().file(), state().branch().orElseThrow().name(), merge.get().conflicts());
    }
  }

  /** This repository as a state records it. */
  public WorkState.Remote remote() {
    WorkState.Remote here = new WorkState.Remote(repo.store().location(), repo.config().id(), true);
    boolean probed = state != null && state.remote().equals(here);
    return new WorkState.Remote(here.location(), here.id(), probed);
  }

  /** Changes the state alone, atomically. */
  public void save(WorkState next) throws IOException {
    WorkState tied = next.withToken(state().token());
    if (!tied.equals(state)) {
      folder.save(tied);
      state = tied;
    }
  }

  /** A reader that takes the base and the pending versions from their local copies. */
  public Versions versions() throws IOException {
    if (state().base().filter(id -> !versions.isLocal(id)).isPresent()) {
      Optional<Staged> copy = folder.copyOf(state().base().get());
      // The store has the base too, so a damaged copy need not stop anything.
      if (copy.isPresent() && folder.hasRightHashes(copy.get().record())) {
        versions.remember(copy.get());
      }
    }
    if (!state().pending().stream().allMatch(versions::isLocal)) {
      pending().forEach(versions::remember);
    }
    return versions;
  }

  /** Keeps a version that was just built around a catalog in a draft folder, durably. */
  public Staged keep(Path catalog, VersionId id) throws IOException {
    Staged kept = folder.keep(LocalFiles.parent(catalog), id);
    versions.remember(kept);
    return kept;
  }

  public List<Staged> pending() throws IOException {
    List<Staged> pending = new ArrayList<>();
    for (VersionId id : state().pending()) {
      pending.add(folder.copyOf(id).orElseThrow(() -> damagedCopy(id)));
    }
    return pending;
  }

  public FdlException damagedCopy(VersionId id) {
    return folder.damage(
        "The unpushed version in " + LocalFiles.parent(folder.catalogOf(id)) + " is damaged");
  }

  /** Whether each unpushed version matches its record. */
  public boolean hasSoundCommits() throws IOException {
    for (VersionId id : state().pending()) {
      Optional<Staged> copy = folder.copyOf(id);
      if (copy.isEmpty() || !folder.hasRightHashes(copy.get().record())) {
        return false;
      }
    }
    return true;
  }

  /**
   * Writes a new state, on no branch, in which all that the SQLite file has beyond a version is
   * uncommitted.
   */
  public void restart(Optional<VersionId> base) throws IOException {
    int token = found.token().orElseThrow(folder::notAWorkingCatalog);
    Path old = folder.resolve("state.json");
    if (Files.exists(old)) {
      Files.copy(old, folder.resolve("state.damaged.json"), StandardCopyOption.REPLACE_EXISTING);
    }
    state =
        new WorkState(
            remote(),
            Optional.empty(),
            token,
            base,
            List.of(),
            base.map(folder::catalogOf).map(folder::nameOf).orElse("none"),
            true,
            List.of(),
            Optional.empty(),
            Optional.empty());
    folder.save(state);
  }

  /** Freezes what DuckDB has committed so far. */
  public WorkContents freeze(Catalogs catalogs) throws IOException, SQLException {
    try (Db sqlite = Databases.sqlite(folder.file(), false)) {
      sqlite.execute("BEGIN");
      return freeze(sqlite, catalogs);
    } catch (SQLException e) {
      if (isDamage(e)) {
        throw damaged(e);
      }
      throw e;
    }
  }

  public WorkContents freeze(Db sqlite, Catalogs catalogs) throws IOException, SQLException {
    return new WorkReader(repo, folder, state(), sqlite, catalogs).run();
  }

  /**
   * Makes a finished catalog in a draft folder the baseline, and leaves the SQLite file as it is.
   */
  public void saveBaseline(Path catalog, boolean uncommitted) throws IOException {
    LocalFiles.sync(catalog);
    LocalFiles.syncFolder(LocalFiles.parent(catalog));
    save(state().withBaseline(folder.nameOf(catalog), uncommitted));
  }

  /** What the working catalog holds now, be it committed or not. */
  public Catalog current(Catalogs catalogs) throws IOException, SQLException {
    WorkContents frozen = freeze(catalogs);
    if (frozen.changed()) {
      return frozen.catalog();
    }
    Optional<Catalog> head = head(catalogs);
    return head.isPresent() ? head.get() : catalogs.read(folder.resolve(state().baseline()));
  }

  /** The catalog of the version that the next commit will follow, if there is one. */
  public Optional<Catalog> head(Catalogs catalogs) throws IOException, SQLException {
    Optional<VersionId> id = state().head();
    return id.isEmpty() ? Optional.empty() : Optional.of(catalogOf(id.get(), catalogs));
  }

  /** Opens the local copy of a version's catalog, which is fetched if need be. */
  public Catalog catalogOf(VersionId id, Catalogs catalogs) throws IOException, SQLException {
    if (!versions().isLocal(id) || !Files.exists(folder.catalogOf(id))) {
      folder.fetch(versions, versions.get(id));
    }
    return catalogs.read(folder.catalogOf(id));
  }

  /**
   * Starts noting the files that DuckLake writes. Returns the mark for {@link #filesWrittenSince}.
   */
  public long watchFiles() throws IOException, SQLException {
    try (Db sqlite = Databases.sqlite(folder.file(), false)) {
      sqlite.execute("BEGIN IMMEDIATE");
      Optional<ChangeLog.Mark> before = ChangeLog.mark(sqlite);
      long entry = WrittenFiles.watch(sqlite);
      // New triggers would otherwise make the next freeze a full one.
      Optional<ChangeLog.Mark> after = ChangeLog.mark(sqlite);
      sqlite.execute("COMMIT");
      save(
          state()
              .withCheckpoint(
                  state()
                      .checkpoint()
                      .filter(old -> before.equals(Optional.of(old.mark())))
                      .flatMap(
                          old -> after.map(mark -> new WorkState.Checkpoint(mark, old.sha256())))));
      return entry;
    }
  }

  public Set<Key> filesWrittenSince(long mark) throws SQLException {
    try (Db sqlite = Databases.sqlite(folder.file(), false)) {
      return WrittenFiles.since(sqlite, mark, repo.config().dataDir());
    }
  }

  /** Makes the SQLite file anew, over whatever is there. */
  public void create(Catalogs catalogs, Replacement contents) throws IOException, SQLException {
    int token = newToken();
    Path draft = folder.draft().resolve("work.sqlite");
    Catalog catalog = catalogs.read(contents.catalog());
    SqliteFile.build(
        draft, token, sqlite -> Thaw.run(catalog, sqlite, repo.dataPath(), repo.progress()));
    WorkState next;
    try (Db sqlite = Databases.sqlite(draft, false)) {
      next = withNewBaseline(contents.state(), contents.catalog(), sqlite).withToken(token);
    }
    folder.prepare(next);
    SqliteFile.install(draft, folder.file());
    promote(next);
  }

  /**
   * Replaces the contents in place and in one transaction, so that an attached DuckDB can go on.
   *
   * @return whether the plan asked for it
   */
  public boolean rewrite(Catalogs catalogs, Plan plan) throws IOException, SQLException {
    try (SqliteDb sqlite = Databases.sqlite(folder.file(), false)) {
      sqlite.execute("BEGIN IMMEDIATE");
      Optional<Replacement> contents = plan.next(sqlite);
      if (contents.isEmpty()) {
        return false;
      }
      Path baseline = folder.draft().resolve(Layout.CATALOG);
      Catalog catalog = catalogs.copy(contents.get().catalog(), baseline);
      cachedIds(sqlite).applyTo(catalog, repo.options().clock().instant());
      Thaw.run(catalog, sqlite, repo.dataPath(), repo.progress());
      catalog.finish();
      WorkState next =
          withNewBaseline(contents.get().state(), baseline, sqlite).withToken(newToken());
      SqliteFile.mark(sqlite, next.token());
      folder.prepare(next);
      sqlite.requireUndisturbed();
      sqlite.execute("COMMIT");
      promote(next);
      return true;
    }
  }

  private static CachedIds cachedIds(Db sqlite) throws SQLException {
    try {
      return CachedIds.from(sqlite);
    } catch (SQLException e) {
      if (SqliteFile.isDamage(e)) {
        throw e;
      }
      // No DuckDB can be using a catalog that lacks these tables.
      return new CachedIds(new Snapshot(0, 0, 0, 0), List.of(), Map.of());
    }
  }

  /** Whether only {@link #create} can replace the file, judging by a failed rewrite. */
  public static boolean isDamage(SQLException failure) {
    return SqliteFile.isDamage(failure);
  }

  /** Makes a frozen file the baseline of the database that was just thawed from it. */
  private WorkState withNewBaseline(WorkState next, Path baseline, Db sqlite)
      throws IOException, SQLException {
    LocalFiles.sync(baseline);
    LocalFiles.syncFolder(LocalFiles.parent(baseline));
    String sha256 = folder.digest(baseline).sha256();
    return next.withBaseline(folder.nameOf(baseline), next.uncommitted())
        .withCheckpoint(ChangeLog.mark(sqlite).map(mark -> new WorkState.Checkpoint(mark, sha256)));
  }

  private static int newToken() {
    return ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE);
  }

  private void promote(WorkState next) throws IOException {
    state = next;
    folder.promote();
  }

  /** Deletes the drafts and copies that the state does not name. None of them may be open. */
  public void tidy() throws IOException {
    folder.tidy(state());
    versions = repo.versions();
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      // After a failure, only the SQLite file can tell whether a prepared state took effect.
      if (state != null && !folder.isRewriting()) {
        if (belongsHere()) {
          UnpushedFiles.update(repo, this, unpushedList);
        }
        folder.tidy(folder.peek());
      } else if (!folder.hasState()) {
        folder.deleteDrafts();
      }
    } catch (IOException leftForNextTime) {
      // Leftovers take up space, and do no other harm.
    }
  }
}
