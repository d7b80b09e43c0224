package dev.fdl.internal.ops;

import static java.util.Objects.requireNonNull;

import dev.fdl.CheckResult;
import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.FdlException;
import dev.fdl.Lake;
import dev.fdl.LakeDiff;
import dev.fdl.LoadOptions;
import dev.fdl.PushOptions;
import dev.fdl.Revision;
import dev.fdl.Transaction;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.append.PlainFile;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.review.Compare;
import dev.fdl.internal.storage.Storage;
import dev.fdl.lake.EngineEdits;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * A transaction. It starts as a {@link QuickAppend}, and moves into a temporary working catalog at
 * the first step that needs DuckLake.
 */
public final class OpenTransaction implements Transaction {

  private interface Step {
    void run(TableLoad table, Db db) throws IOException, SQLException;
  }

  private final Storage repo;
  private final Resolver.Target start;
  private final TransactionFiles files;
  private final BranchCommit direct;
  private @Nullable QuickAppend quick;
  private @Nullable EngineChange engine;
  private @Nullable PendingChange change;
  private @Nullable Lake lake;
  private boolean mayRebase = true;
  private boolean isCommitted;
  private boolean isBroken;
  private boolean isClosed;

  private OpenTransaction(Storage repo, Resolver.Target start) throws IOException {
    this.repo = repo;
    this.start = start;
    this.files = new TransactionFiles(repo);
    this.direct = new BranchCommit(repo, start.branch().orElseThrow(), start.version());
    if (start.version().filter(NewVersion::vouchesForAppends).isPresent()) {
      quick = new QuickAppend(repo, direct, start.version().get());
    }
  }

  public static OpenTransaction begin(Storage repo, String branch) throws IOException {
    Resolver.Target start =
        new Resolver(repo.versions()).resolveLive(Revision.of(RefName.branch(branch).key().path()));
    repo.requireWritable(start.version().stream().toList());
    return new OpenTransaction(repo, start);
  }

  @Override
  public Optional<Version> base() {
    return start.version().map(Version.class::cast);
  }

  @Override
  public Connection connection() {
    return step(() -> lake().connection());
  }

  @Override
  public String fileLocation(String table) {
    return step(() -> files.location(table, folderOf(table)));
  }

  @Override
  public void addFiles(String table, List<Path> given) {
    step(() -> append(table, files.bringIn(table, folderOf(table), given)));
  }

  @Override
  public void addWrittenFiles(String table, List<String> names) {
    step(() -> append(table, files.written(table, names)));
  }

  @Override
  public void createTable(String table, List<Path> given) {
    step(
        () ->
            load(
                table,
                (load, db) ->
                    load.create(db, locate(files.bringIn(table, load.folder(), given)), false)));
  }

  @Override
  public void replaceTable(String table, List<Path> given) {
    step(
        () ->
            load(
                table,
                (load, db) ->
                    load.create(db, locate(files.bringIn(table, load.folder(), given)), true)));
  }

  @Override
  public void dropTable(String table) {
    step(() -> load(table, TableLoad::drop));
  }

  @Override
  public EngineEdits forEngine(Optional<Version> read) {
    return step(
        () -> {
          if (change != null || (quick != null && !quick.steps().isEmpty())) {
            throw mixedSteps();
          }
          engine =
              new EngineChange(
                  repo,
                  read,
                  files,
                  () -> {
                    requireOpen();
                    if (direct.isUnsettled()) {
                      throw alreadyTried();
                    }
                  });
          return engine;
        });
  }

  private static FdlException mixedSteps() {
    return new FdlException(
        "A transaction takes either an engine's steps or others", "Use one transaction for each.");
  }

  @Override
  public void declare(String toml) {
    step(() -> Declare.set(repo, work(), toml));
  }

  @Override
  public LakeDiff changes() {
    return step(() -> Compare.uncommitted(repo, work()));
  }

  @Override
  public List<CheckResult> check() {
    return step(() -> Check.ofWork(repo, work()));
  }

  @Override
  public void requireUnmoved() {
    mayRebase = false;
  }

  @Override
  public void requireUnchanged(String table) {
    step(() -> change().requireUnchanged(table));
  }

  /** Stages all of a {@link Load}. */
  void load(LoadOptions options) throws IOException, SQLException {
    String table = options.table();
    List<Path> file = List.of(TransactionFiles.requireFile(options.file()));
    Optional<String> plain = quick == null ? Optional.empty() : quick.folderOf(table);
    List<Key> copied = plain.isEmpty() ? List.of() : files.bringIn(table, plain.get(), file);
    if (copied.isEmpty() || !requireNonNull(quick).append(table, copied)) {
      load(
          table,
          (load, db) ->
              load.load(
                  db,
                  options,
                  () ->
                      locate(
                          copied.isEmpty() ? files.bringIn(table, load.folder(), file) : copied)));
    }
  }

  @Override
  public Optional<Version> commit(CommitOptions options) {
    requireOpen();
    options.requireValid();
    PushOptions push =
        options
            .push()
            .orElseThrow(
                () ->
                    new FdlException(
                        "A transaction cannot be committed without a push",
                        "Commit it to a new branch, or check out a working catalog."));
    Optional<Version> made =
        Errors.call(
            () -> {
              boolean isPlain = push.newBranch().isEmpty() && !options.forgetSnapshots();
              if (engine != null) {
                if (!isPlain) {
                  throw new FdlException(
                      "An engine's transaction cannot make a branch or forget snapshots",
                      "Do that in a step of its own.");
                }
                return engine.commit(direct, options, mayRebase);
              }
              if (quick != null && isPlain && quick.steps().isEmpty()) {
                return Optional.empty();
              }
              if (quick != null && (isPlain || quick.isUnsettled())) {
                Optional<Version> appended = quick.commit(options, mayRebase);
                if (appended.isPresent()) {
                  return appended;
                }
              }
              CommitResult done = change().commit(options.withPush(push.withRebase(mayRebase)));
              // An earlier try may have made the version, so that this one only pushed it.
              return done.push().orElseThrow().published().stream()
                  .reduce((earlier, later) -> later);
            });
    isCommitted = true;
    return made;
  }

  @Override
  public void close() {
    if (isClosed) {
      return;
    }
    isClosed = true;
    try (PendingChange pending = change;
        QuickAppend appends = quick;
        EngineChange edits = engine) {
      if (lake != null) {
        lake.close();
      }
      if (edits != null) {
        edits.stopRenewing();
      }
      Set<Key> own = files.all();
      if (appends != null && (isCommitted || appends.isUnsettled())) {
        appends.steps().forEach(step -> step.files().forEach(file -> own.remove(file.key())));
      }
      if (edits != null && (isCommitted || direct.isUnsettled())) {
        own.removeAll(edits.hashes().keySet());
      }
      if (pending == null) {
        repo.tidy(own);
      } else {
        pending.own(own);
      }
    } catch (IOException | SQLException e) {
      repo.progress()
          .note("Some of the transaction's files may be left for a prune: " + e.getMessage());
    }
  }

  private void requireOpen() {
    if (isCommitted || isClosed || isBroken) {
      throw new FdlException(
          "The transaction "
              + (isCommitted
                  ? "is already committed"
                  : isClosed ? "is already closed" : "has failed"),
          "Begin another.");
    }
  }

  private <T> T step(Errors.Call<T> call) {
    requireOpen();
    if (engine != null) {
      throw mixedSteps();
    }
    if (quick == null ? change != null && change.hasVersion() : quick.isUnsettled()) {
      throw alreadyTried();
    }
    return Errors.call(call);
  }

  static FdlException alreadyTried() {
    return new FdlException(
        "The transaction cannot change, since it may already be published",
        "Commit it again as it was, which finds out. Or begin another.");
  }

  private String folderOf(String table) throws IOException, SQLException {
    Optional<String> plain = quick == null ? Optional.empty() : quick.folderOf(table);
    return plain.isPresent() ? plain.get() : TableLoad.of(repo, work(), table).folder();
  }

  private boolean append(String table, List<Key> keys) throws IOException, SQLException {
    return (quick != null && quick.append(table, keys))
        || load(table, (load, db) -> load.append(db, locate(keys)));
  }

  /** Runs a step as one DuckLake transaction, on a connection of its own. */
  private boolean load(String table, Step step) throws IOException, SQLException {
    DuckDBConnection shared = (DuckDBConnection) lake().connection();
    TableLoad load = TableLoad.of(repo, work(), table);
    try (Db db = new Db(shared.duplicate())) {
      // A lake may require a message.
      db.execute("BEGIN");
      db.execute("CALL ducklake_set_commit_message('lake', 'fdl', 'Change a table')");
      step.run(load, db);
      db.execute("COMMIT");
      return true;
    } catch (SQLException e) {
      throw new FdlException(
          "The table " + Text.quote(table) + " was not changed: " + Sql.reason(e),
          "Give Parquet files with the table's columns. SQL can load any other file.",
          e);
    }
  }

  private List<String> locate(List<Key> keys) {
    return keys.stream().map(repo::locate).toList();
  }

  private Path work() throws IOException, SQLException {
    return change().path();
  }

  private Lake lake() throws IOException, SQLException {
    Path work = work();
    if (lake == null) {
      lake = Connect.working(repo, work);
    }
    return lake;
  }

  /** Checks out the base when it is first needed, and repeats the quick steps there. */
  private PendingChange change() throws IOException, SQLException {
    if (change == null) {
      change = PendingChange.begin(repo, start, Optional.empty());
    }
    if (quick != null) {
      try (QuickAppend appends = quick) {
        quick = null;
        // If one fails, a commit must not publish the others without it.
        isBroken = true;
        for (QuickAppend.Step step : appends.steps()) {
          load(
              step.table(),
              (load, db) ->
                  load.append(db, locate(step.files().stream().map(PlainFile::key).toList())));
        }
        isBroken = false;
      }
    }
    return requireNonNull(change);
  }
}
