package dev.fdl.internal.ops;

import dev.fdl.CheckResult;
import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.FdlException;
import dev.fdl.Lake;
import dev.fdl.LakeDiff;
import dev.fdl.PushOptions;
import dev.fdl.Revision;
import dev.fdl.Transaction;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.review.Compare;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A transaction, kept in a temporary working catalog. */
public final class OpenTransaction implements Transaction {
  private interface Step {
    void run(TableLoad table) throws IOException, SQLException;
  }

  private final Storage repo;
  private final PendingChange change;

  /** Holds the files that DuckLake did not write. No other writer knows its name. */
  private final String folder;

  private @Nullable Lake lake;
  private boolean isCommitted;
  private boolean isClosed;

  private OpenTransaction(Storage repo, PendingChange change) {
    this.repo = repo;
    this.change = change;
    this.folder = repo.config().dataDir() + "added-" + repo.ids().next() + "/";
  }

  public static Transaction begin(Storage repo, String branch) throws IOException, SQLException {
    Revision tip = Revision.of(RefName.branch(branch).key().path());
    return new OpenTransaction(repo, PendingChange.begin(repo, tip, Optional.empty()));
  }

  @Override
  public Optional<Version> base() {
    return change.start().version();
  }

  @Override
  public Connection connection() {
    return whileOpen(
        () -> {
          if (lake == null) {
            lake = Connect.working(repo, change.path());
          }
          return lake.connection();
        });
  }

  @Override
  public String fileLocation() {
    return whileOpen(
        () -> {
          Optional<Path> root = repo.store().folder();
          if (root.isPresent()) {
            Files.createDirectories(root.get().resolve(folder));
          }
          return repo.store().location() + folder;
        });
  }

  @Override
  public void addFiles(String table, List<Path> files) {
    change(table, load -> load.append(bringIn(files)));
  }

  @Override
  public void addWrittenFiles(String table, List<String> names) {
    change(table, load -> load.append(requireSome(names).stream().map(this::locate).toList()));
  }

  @Override
  public void createTable(String table, List<Path> files) {
    change(table, load -> load.create(bringIn(files), false));
  }

  @Override
  public void replaceTable(String table, List<Path> files) {
    change(table, load -> load.create(bringIn(files), true));
  }

  @Override
  public void dropTable(String table) {
    change(table, TableLoad::drop);
  }

  @Override
  public void declare(String toml) {
    whileOpen(() -> Declare.set(repo, change.path(), toml));
  }

  @Override
  public LakeDiff changes() {
    return whileOpen(() -> Compare.uncommitted(repo, change.path()));
  }

  @Override
  public List<CheckResult> check() {
    return whileOpen(() -> Check.ofWork(repo, change.path()));
  }

  @Override
  public Optional<Version> commit(CommitOptions options) {
    PushOptions push =
        options
            .push()
            .orElseThrow(
                () ->
                    new FdlException(
                        "A transaction cannot be committed without a push",
                        "Commit it to a new branch, or check out a working catalog."));
    CommitResult done = whileOpen(() -> change.commit(options.withPush(push.withRebase(true))));
    isCommitted = true;
    // An earlier try may have made the version, so that this one only pushed it.
    return done.push().orElseThrow().published().stream().reduce((earlier, later) -> later);
  }

  @Override
  public void close() {
    if (!isClosed) {
      isClosed = true;
      try (change) {
        if (lake != null) {
          lake.close();
        }
        change.own(repo.keys(folder));
      } catch (IOException e) {
        repo.progress().note("Files may be left for a prune in " + folder + ": " + e.getMessage());
      }
    }
  }

  private <T> T whileOpen(Errors.Call<T> call) {
    if (isCommitted || isClosed) {
      throw new FdlException(
          "The transaction is already " + (isCommitted ? "committed" : "closed"), "Begin another.");
    }
    return Errors.call(call);
  }

  /** Runs a step as one DuckLake transaction, on a connection of its own. */
  private void change(String table, Step step) {
    DuckDBConnection shared = (DuckDBConnection) connection();
    Errors.run(
        () -> {
          try (Db db = new Db(shared.duplicate())) {
            TableLoad load = load(db, table);
            // A lake may require a message.
            db.execute("BEGIN");
            db.execute("CALL ducklake_set_commit_message('lake', 'fdl', 'Change a table')");
            step.run(load);
            db.execute("COMMIT");
          } catch (SQLException e) {
            throw new FdlException(
                "The table " + Text.quote(table) + " was not changed: " + Sql.reason(e),
                "Give Parquet files with the table's columns. SQL can load any other file.",
                e);
          }
        });
  }

  private TableLoad load(Db db, String table) throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, change.path());
        Catalogs catalogs = repo.catalogs()) {
      Catalog now = work.current(catalogs);
      LakeState state = CatalogState.read(repo.config().dataDir(), now).get(0).state();
      return new TableLoad(db, state, now.isEncrypted(), table);
    }
  }

  /** Returns where the repository has each file. */
  private List<String> bringIn(List<Path> files) throws IOException {
    Optional<Path> own = repo.store().folder().map(root -> root.resolve(folder));
    List<String> locations = new ArrayList<>();
    for (Path given : requireSome(files)) {
      Path file = given.toAbsolutePath().normalize();
      if (!Files.isRegularFile(file)) {
        throw new FdlException(given + " is not a file", "Give the paths of Parquet files.");
      }
      if (own.filter(file::startsWith).isPresent()) {
        locations.add(file.toString());
      } else {
        String name = "ducklake-" + repo.ids().next() + ".parquet";
        repo.put(new Key(folder + name), Body.of(file));
        locations.add(locate(name));
      }
    }
    return locations;
  }

  private String locate(String name) {
    if (!Key.isValid(name)) {
      throw new FdlException(
          Text.quote(name) + " is not the name of a file below the transaction's location",
          "Give a name such as part-0.parquet.");
    }
    return repo.locate(new Key(folder + name));
  }

  private static <T> List<T> requireSome(List<T> files) {
    if (files.isEmpty()) {
      throw new FdlException("No file was given", "Give at least one Parquet file.");
    }
    return files;
  }
}
