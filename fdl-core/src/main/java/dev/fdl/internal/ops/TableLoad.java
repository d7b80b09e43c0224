package dev.fdl.internal.ops;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.common.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import dev.fdl.LoadOptions;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The statements that fill or drop one table of an attached working catalog. */
final class TableLoad {
  private static final Pattern NAME =
      Pattern.compile("(?s)(?:(\"(?:[^\"]|\"\")++\"|[^.\"]+)\\.)?(.+)");

  private final LakeState lake;
  private final boolean isEncrypted;
  private final String typed;
  private final String folder;
  private final List<String> declaredKey;

  private TableLoad(CatalogState state, String typed) throws SQLException {
    this.lake = state.state();
    this.isEncrypted = state.catalog().isEncrypted();
    this.typed = typed;
    Optional<String> uuid = TableNames.find(lake, typed);
    this.declaredKey = uuid.map(state::table).map(TableState::key).orElse(List.of());
    // Any folder would do, but a file outside its table's makes a commit rewrite all their paths.
    this.folder =
        uuid.isPresent()
            ? LakeFiles.of(state.catalog()).folderOfTable(state.id(uuid.get()))
            : typed.matches("(\\w+\\.)?\\w+")
                ? (typed.contains(".") ? "" : "main/") + typed.replace('.', '/') + "/"
                : "";
  }

  /** Looks a table up in a working catalog. It need not exist. */
  static TableLoad of(Storage repo, Path path, String typed) throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs()) {
      return new TableLoad(
          CatalogState.read(repo.config().dataDir(), work.current(catalogs)).get(0), typed);
    }
  }

  /** The folder for its files, below the data folder. */
  String folder() {
    return folder;
  }

  void append(Db db, List<String> locations) throws SQLException {
    String uuid = existing();
    LakeState.Name name = requireNonNull(lake.tables().get(uuid));
    fill(db, lake.schemaOf(name), name.name(), Optional.of(lake.shape(uuid)), locations);
  }

  void create(Db db, List<String> locations, boolean replaces) throws SQLException {
    Matcher parts = NAME.matcher(typed);
    if (!parts.matches()) {
      throw new FdlException("The table's name is empty", "Give one such as towns.");
    }
    String schema = TableNames.unquoted(requireNonNullElse(parts.group(1), "main"));
    String table = TableNames.unquoted(parts.group(2));
    db.execute("CREATE SCHEMA IF NOT EXISTS lake." + identifier(schema));
    db.execute(
        "CREATE %sTABLE %s AS FROM %s LIMIT 0"
            .formatted(replaces ? "OR REPLACE " : "", inSql(schema, table), rowsOf(locations)));
    fill(db, schema, table, Optional.empty(), locations);
  }

  /** {@code stored} puts the file into the repository, if the table can take it as it is. */
  void load(Db db, LoadOptions options, Errors.Call<List<String>> stored)
      throws IOException, SQLException {
    FileRows rows = new FileRows(db, options.file());
    Optional<LakeState.Name> name = TableNames.find(lake, typed).map(lake.tables()::get);
    boolean upserts = options.mode() == LoadOptions.Mode.UPSERT;
    List<String> key = options.key().isEmpty() ? declaredKey : options.key();
    if (upserts && key.isEmpty()) {
      throw new FdlException(
          "The table " + Text.quote(typed) + " has no declared key",
          "Say by which columns to find its rows.");
    }
    if (name.isEmpty()) {
      if (upserts) {
        rows.requireDistinct(key);
      }
      create(db, stored.call(), false);
      return;
    }
    String table = inSql(lake.schemaOf(name.get()), name.get().name());
    if (options.mode() == LoadOptions.Mode.OVERWRITE) {
      db.execute("DELETE FROM " + table);
    }
    if (upserts) {
      rows.upsertInto(table, key);
    } else if (rows.hasColumnsOf(table) && !rows.isEmpty()) {
      append(db, stored.call());
    } else {
      rows.insertInto(table);
    }
  }

  void drop(Db db) throws SQLException {
    LakeState.Name name = requireNonNull(lake.tables().get(existing()));
    db.execute("DROP TABLE " + inSql(lake.schemaOf(name), name.name()));
  }

  private void fill(
      Db db, String schema, String table, Optional<Shape> shape, List<String> locations)
      throws SQLException {
    // Only DuckLake's own writer sorts rows into partitions, and encrypts them.
    if (isEncrypted || shape.filter(old -> !old.partition().isEmpty()).isPresent()) {
      requireSameColumns(db, inSql(schema, table), locations);
      db.execute("INSERT INTO " + inSql(schema, table) + " BY NAME FROM " + rowsOf(locations));
      return;
    }
    db.execute(
        "CALL ducklake_add_data_files('lake', %s, %s, schema => %s, hive_partitioning => false)"
            .formatted(literal(table), patterns(locations), literal(schema)));
    // DuckLake does not hold an added file to NOT NULL.
    for (Shape.Field column : shape.map(old -> old.children(Shape.TOP)).orElse(List.of())) {
      if (!column.nullable()
          && db.exists(
              "FROM %s WHERE %s IS NULL".formatted(rowsOf(locations), identifier(column.name())))) {
        throw new FdlException(
            "The column %s of %s is NOT NULL, but the files have a null there"
                .formatted(Text.quote(column.name()), Text.quote(typed)),
            "Correct the files, or drop the constraint.");
      }
    }
  }

  /** An INSERT would round values, and fill in for a missing column. */
  private void requireSameColumns(Db db, String table, List<String> locations) throws SQLException {
    for (String location : locations) {
      Optional<String> odd =
          db.text(
              """
              SELECT column_name FROM (FROM (DESCRIBE FROM %s) UNION ALL FROM (DESCRIBE FROM %s))
              QUALIFY count(*) OVER (PARTITION BY lower(column_name), column_type) = 1"""
                  .formatted(table, rowsOf(List.of(location))));
      if (odd.isPresent()) {
        throw new FdlException(
            "The table %s and a file do not both have the column %s, with one type"
                .formatted(Text.quote(typed), Text.quote(odd.get())),
            "Correct the file, or insert its rows with SQL.");
      }
    }
  }

  private String existing() {
    return TableNames.find(lake, typed)
        .orElseThrow(
            () ->
                new FdlException(
                    "There is no table " + Text.quote(typed), TableNames.hint(typed, lake)));
  }

  private static String inSql(String schema, String table) {
    return "lake." + identifier(schema) + "." + identifier(table);
  }

  /** By name, so that no file's values land in another file's columns. */
  private static String rowsOf(List<String> locations) {
    return "read_parquet(%s, hive_partitioning = false, union_by_name = true)"
        .formatted(patterns(locations));
  }

  private static String patterns(List<String> locations) {
    return Sql.list(locations.stream().map(Sql::withoutWildcards).toList());
  }
}
