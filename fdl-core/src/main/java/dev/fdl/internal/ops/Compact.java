package dev.fdl.internal.ops;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.Objects.requireNonNull;

import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.Job;
import dev.fdl.Lake;
import dev.fdl.PushOptions;
import dev.fdl.RefusedException;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.RunResult;
import dev.fdl.Version;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.catalog.PartitionFolders;
import dev.fdl.internal.ducklake.catalog.SortedTables;
import dev.fdl.internal.ducklake.replay.LastSnapshot;
import dev.fdl.internal.ducklake.replay.ReservedNames;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.Setting;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.engine.Databases;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.rows.DroppedColumns;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.TableDiff;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.work.WorkContents;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Publishes the same rows in fewer files. It is a run whose job is DuckLake's own compaction. */
public final class Compact {
  /**
   * Larger files are left alone, so a daily compaction does not rewrite a growing table each time.
   */
  private static final long SMALL_BYTES = 32 << 20;

  private static final double MANY_DELETED = 0.1;
  private static final int ATTEMPTS = 5;

  /** Ends a run that would gain nothing. */
  private static final class NotWorthIt extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  /** The arguments of DuckLake's compaction that pick the tables, and a test of a table's UUID. */
  private record Scope(String arguments, Predicate<String> covers) {}

  /** Picks data files, by their table's UUID. */
  private interface FileChoice {
    Map<String, Set<Key>> of(RowEngine engine, CatalogState lake) throws IOException, SQLException;
  }

  private final Storage repo;
  private final CompactOptions options;

  private Compact(Storage repo, CompactOptions options) {
    this.repo = repo;
    this.options = options;
  }

  public static Optional<Version> run(Storage repo, CompactOptions options)
      throws IOException, SQLException {
    // An encrypted lake's keys are published already.
    CommitOptions commit =
        CommitOptions.of("Compact" + options.table().map(table -> " " + table).orElse(""))
            .withAuthor(options.author())
            .withForgetSnapshots(true)
            .withAllowEncrypted(true)
            .withPush(PushOptions.defaults().withRebase(true));
    RunOptions run =
        RunOptions.of(commit)
            .withRevision(
                options
                    .branch()
                    .map(name -> Revision.of(RefName.branch(name).key().path()))
                    .orElse(Revision.head()));
    Optional<Version> made = Optional.empty();
    for (int attempt = 1; ; attempt++) {
      try {
        RunResult done = Run.run(repo, run, commit, new Compact(repo, options)::compact);
        made = done.version();
        // A writer that got in first may have kept the old files, deleted rows and all.
        if (!options.all() || done.push().rebases() == 0) {
          return made;
        }
      } catch (NotWorthIt nothingToDo) {
        return made;
      } catch (ConflictException e) {
        if (attempt == ATTEMPTS && made.isEmpty()) {
          throw new RefusedException(
              "Other writers kept changing the files that were being compacted",
              "Run it again when the branch is less busy.");
        }
      }
      if (attempt == ATTEMPTS) {
        repo.progress()
            .note(
                "Other writers kept getting in first, so some deleted rows may still be stored. Run it again until it finds nothing to do.");
        return made;
      }
    }
  }

  private void compact(Job.Workspace workspace) throws IOException, SQLException {
    Path path = workspace.catalog();
    Scope scope = scope(path);
    double deleted = options.all() ? 0 : MANY_DELETED;
    repo.progress().update("Compacting", 0, 0);
    rewrite(
        path,
        scope,
        (engine, lake) ->
            PartitionFolders.mixed(lake.catalog(), repo.config().dataDir(), SMALL_BYTES, deleted));
    rewrite(
        path,
        scope,
        (engine, lake) ->
            SortedTables.outdatedFiles(
                lake.catalog(), repo.config().dataDir(), SMALL_BYTES, deleted));
    write(
        path,
        ReservedNames.STORED,
        List.of(
            "CALL ducklake_rewrite_data_files('lake'%s, delete_threshold => %s)"
                .formatted(scope.arguments(), deleted),
            "CALL ducklake_merge_adjacent_files('lake'%s, max_file_size => %d)"
                .formatted(scope.arguments(), SMALL_BYTES)));
    if (options.all()) {
      // DuckLake's compaction writes a file with the columns that the table had back then.
      rewrite(path, scope, (engine, lake) -> droppedValues(engine, lake, scope));
    }
    requireWorthwhileAndRight(path, scope);
  }

  /**
   * Updates all rows of some files to the values that they have. That writes them with the table's
   * present columns and partitioning, and keeps their ids.
   */
  private void rewrite(Path path, Scope scope, FileChoice choice) throws IOException, SQLException {
    List<String> updates = new ArrayList<>();
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs();
        RowEngine engine = new RowEngine(repo, catalogs)) {
      CatalogState state = current(work, catalogs);
      LakeState lake = state.state();
      for (Map.Entry<String, Set<Key>> chosen : choice.of(engine, state).entrySet()) {
        String table = chosen.getKey();
        if (scope.covers().test(table) && allowsCompaction(lake, table)) {
          LakeState.Name name = requireNonNull(lake.tables().get(table));
          String column = lake.shape(table).children(Shape.TOP).get(0).name();
          updates.add(
              "UPDATE lake.%s.%s SET %s = %3$s WHERE filename IN (SELECT unnest(%s))"
                  .formatted(
                      identifier(lake.schemaOf(name)),
                      identifier(name.name()),
                      identifier(ReservedNames.ALL.standIn(column)),
                      Sql.list(chosen.getValue().stream().map(repo::locate).toList())));
        }
      }
    }
    if (!updates.isEmpty()) {
      write(path, ReservedNames.ALL, updates);
    }
  }

  /** DuckLake's option, for which the table comes first, then its schema, then the lake. */
  private static boolean allowsCompaction(LakeState lake, String table) {
    return Stream.of(table, requireNonNull(lake.tables().get(table)).schema(), "")
        .map(owner -> new Setting(Setting.Kind.OPTION, owner, 0, "auto_compact"))
        .flatMap(option -> Stream.ofNullable(lake.settings().get(option)))
        .findFirst()
        .map(Boolean::parseBoolean)
        .orElse(true);
  }

  /** Runs each statement as a transaction on the working catalog. */
  private void write(Path path, ReservedNames names, List<String> statements)
      throws IOException, SQLException {
    try (Db sqlite = Databases.sqlite(path, false)) {
      names.free(sqlite);
    }
    try (Lake lake = Connect.working(repo, path)) {
      Db db = new Db(lake.connection());
      // A macro of the lake's must not stand in for one of DuckDB's functions.
      db.execute("USE memory.main");
      for (String statement : statements) {
        // The driver would plan a call in one transaction and run it in the next, which DuckLake
        // refuses.
        db.execute("BEGIN");
        db.execute("CALL ducklake_set_commit_message('lake', 'fdl', 'Compact')");
        db.execute(statement);
        db.execute("COMMIT");
      }
    }
    try (Db sqlite = Databases.sqlite(path, false)) {
      names.restore(sqlite);
    }
  }

  private CatalogState current(WorkingCatalog work, Catalogs catalogs)
      throws IOException, SQLException {
    Catalog catalog = work.current(catalogs);
    catalog.seal();
    return CatalogState.read(repo.config().dataDir(), catalog).get(0);
  }

  /** By table, the files that hold values of a dropped column. */
  private static Map<String, Set<Key>> droppedValues(
      RowEngine engine, CatalogState lake, Scope scope) throws IOException, SQLException {
    Map<String, Set<Key>> files = new LinkedHashMap<>();
    for (String table : lake.state().tables().keySet().stream().filter(scope.covers()).toList()) {
      files.put(table, DroppedColumns.filesHolding(engine, lake, table));
    }
    files.values().removeIf(Set::isEmpty);
    return files;
  }

  /** Whoever erases values must not be told that they are gone while they are not. */
  private void requireNothingErasedLeft(RowEngine engine, Catalog result, Scope scope)
      throws IOException, SQLException {
    CatalogState lake = CatalogState.read(repo.config().dataDir(), result).get(0);
    Optional<String> skipped =
        Stream.concat(
                LakeFiles.tablesWithDeletedRows(result).keySet().stream().filter(scope.covers()),
                droppedValues(engine, lake, scope).keySet().stream())
            .flatMap(table -> lake.state().nameOf(table).stream())
            .findFirst();
    if (skipped.isPresent()) {
      throw new FdlException(
          "DuckLake left deleted rows or dropped columns of "
              + Text.quote(skipped.get())
              + " in its files, so nothing was published",
          "It skips a table whose option auto_compact is off. In a working catalog, FROM lake.options() shows where."
              + " Set it to true there with lake.set_option, commit, and run this again.");
    }
  }

  private Scope scope(Path path) throws IOException, SQLException {
    if (options.table().isEmpty()) {
      return new Scope("", uuid -> true);
    }
    String typed = options.table().get();
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs()) {
      LakeState lake = current(work, catalogs).state();
      String uuid =
          TableNames.find(lake, typed)
              .orElseThrow(
                  () ->
                      new FdlException(
                          "There is no table " + Text.quote(typed), TableNames.hint(typed, lake)));
      LakeState.Name name = requireNonNull(lake.tables().get(uuid));
      return new Scope(
          ", %s, schema => %s"
              .formatted(Sql.literal(name.name()), Sql.literal(lake.schemaOf(name))),
          uuid::equals);
    }
  }

  /** A prune will delete the old files, so DuckLake's work is not taken on trust. */
  private void requireWorthwhileAndRight(Path path, Scope scope) throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs();
        RowEngine engine = new RowEngine(repo, catalogs)) {
      Catalog head = work.head(catalogs).orElseThrow(NotWorthIt::new);
      WorkContents frozen = work.freeze(catalogs);
      Catalog result = frozen.changed() ? frozen.catalog() : head;
      result.seal();
      if (options.all()) {
        requireNothingErasedLeft(engine, result, scope);
      }
      if (!frozen.changed()) {
        if (!LastSnapshot.holdsDeadRows(head)) {
          throw new NotWorthIt();
        }
        return;
      }
      List<CatalogState> both = CatalogState.read(repo.config().dataDir(), head, result);
      for (TablePair pair : TablePair.all(both.get(0), both.get(1))) {
        if (!TableDiff.of(engine, pair, () -> IdMap.NONE).hasSameChecksum()) {
          throw new FdlException(
              "DuckLake's compaction changed the rows of "
                  + Text.quote(pair.after().qualifiedName())
                  + ", so nothing was published",
              "Compact the other tables one by one. Rebuild this one instead, with CREATE OR REPLACE TABLE and a plain commit.");
        }
      }
    }
  }
}
