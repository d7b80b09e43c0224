package dev.fdl.internal.ducklake.adopt;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.FdlException;
import dev.fdl.Progress;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.NewerFormat;
import dev.fdl.internal.ducklake.freeze.Freeze;
import dev.fdl.internal.ducklake.freeze.Thaw;
import dev.fdl.internal.engine.Databases;
import dev.fdl.internal.engine.Engines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;

/** A private copy of a plain DuckLake's catalog, in the engine that it came in. */
public final class CatalogCopy {
  /** Something to do with the catalog's tables, in SQL that both engines know. */
  public interface Edit<T> {
    T apply(Db catalog) throws SQLException;
  }

  private final Path source;
  private final Scratch scratch;
  private final Path file;
  private final boolean isSqlite;

  public CatalogCopy(Path source, Scratch scratch) throws IOException, SQLException {
    this.source = source;
    this.scratch = scratch;
    this.file = scratch.resolve("lake.db");
    Path whole = scratch.resolve("whole.db");
    this.isSqlite = DatabaseFiles.copy(source, whole);
    if (isSqlite) {
      Files.move(whole, file);
      // SQLite applies a log only under its database's name.
      if (Files.exists(scratch.resolve("whole.db-wal"))) {
        Files.move(scratch.resolve("whole.db-wal"), scratch.resolve("lake.db-wal"));
      }
      dropOtherTables();
    } else {
      extractLake(whole);
    }
  }

  /** A database may hold its owner's other tables too. They are no part of the lake. */
  private void dropOtherTables() throws SQLException {
    try (Db sqlite = Databases.sqlite(file, false)) {
      List<String> tables = tables(sqlite);
      if (!tables.contains("ducklake_metadata")) {
        throw notALake();
      }
      for (String table : tables) {
        if (!table.startsWith("ducklake_") && !table.startsWith("sqlite_")) {
          sqlite.execute("DROP TABLE " + identifier(table));
        }
      }
    }
  }

  /** Takes the lake's tables from whichever schema has them. */
  private void extractLake(Path whole) throws SQLException {
    try (Db duckDb = new Db(Databases.duckDb(Map.of()))) {
      try {
        duckDb.execute("ATTACH %s AS whole (TYPE duckdb)".formatted(literal(whole.toString())));
      } catch (SQLException e) {
        if (Sql.reason(e).contains("version number")) {
          throw newerStorage(e);
        }
        throw e;
      }
      duckDb.execute(
          "ATTACH %s AS lake (STORAGE_VERSION 'v1.5.0')".formatted(literal(file.toString())));
      String tables = " FROM duckdb_tables() WHERE database_name = 'whole' AND ";
      List<String> schemas =
          duckDb.list(
              "SELECT schema_name" + tables + "table_name = 'ducklake_metadata'",
              row -> row.getString(1));
      if (schemas.isEmpty()) {
        throw notALake();
      }
      if (schemas.size() > 1) {
        throw new FdlException(
            source + " holds several lakes, in the schemas " + String.join(", ", schemas),
            "Copy the file, drop all but one of those schemas in the copy, and adopt that.");
      }
      for (String table :
          duckDb.list(
              "SELECT table_name"
                  + tables
                  + "schema_name = ? AND starts_with(table_name, 'ducklake_')",
              row -> identifier(row.getString(1)),
              schemas.get(0))) {
        duckDb.execute(
            "CREATE TABLE lake.%s AS FROM whole.%s.%1$s"
                .formatted(table, identifier(schemas.get(0))));
      }
    }
  }

  /**
   * The hint puts the copy beside the file, so that a relative data path still leads to the data.
   */
  private FdlException newerStorage(SQLException cause) {
    String path = source.toAbsolutePath().toString();
    return new FdlException(
        source
            + " is in the file format of DuckDB 2.0 or later, which fdl's own DuckDB cannot open",
        """
      Copy it by running this in that DuckDB, then give the copy, %s, to --from:
        ATTACH %s AS newer (TYPE duckdb, READ_ONLY);
        ATTACH %s AS older (TYPE duckdb, STORAGE_VERSION 'v1.5.0');
        COPY FROM DATABASE newer TO older;
        DETACH older;"""
            .formatted(path + ".copy", literal(path), literal(path + ".copy")),
        cause);
  }

  private FdlException notALake() {
    return new FdlException(
        source + " is not a DuckLake catalog: it has no table ducklake_metadata",
        "Give the file that follows \"ducklake:\" in the lake's ATTACH.");
  }

  /** Runs in one transaction. */
  public <T> T edit(Edit<T> edit) throws SQLException {
    try (Db db = open()) {
      db.execute("BEGIN");
      T result = edit.apply(db);
      db.execute("COMMIT");
      return result;
    }
  }

  private Db open() throws SQLException {
    if (isSqlite) {
      return Databases.sqlite(file, false);
    }
    Db duckDb = new Db(Databases.duckDb(Map.of()));
    try {
      duckDb.execute("ATTACH " + literal(file.toString()) + " AS lake; USE lake");
      return duckDb;
    } catch (SQLException e) {
      duckDb.close();
      throw e;
    }
  }

  public Optional<String> setting(String key) throws SQLException {
    // The first format has no scopes, and none of the settings asked for here can have one.
    return edit(db -> db.text("SELECT value FROM ducklake_metadata WHERE key = ?", key));
  }

  public boolean isEncrypted() throws SQLException {
    return setting("encrypted").filter("true"::equalsIgnoreCase).isPresent();
  }

  /** A text that two copies share only if the lake has not changed between them. */
  public String fingerprint() throws SQLException {
    String time = isSqlite ? "snapshot_time" : "epoch_us(snapshot_time::TIMESTAMPTZ)";
    List<String> queries =
        List.of(
            "SELECT snapshot_id, " + time + " FROM ducklake_snapshot ORDER BY 1",
            "SELECT schema_id, schema_uuid FROM ducklake_schema ORDER BY 1",
            "SELECT key, value FROM ducklake_metadata ORDER BY 1, 2");
    return edit(
        db -> {
          List<String> rows = new ArrayList<>();
          for (String query : queries) {
            rows.addAll(db.list(query, row -> row.getString(1) + " " + row.getString(2)));
          }
          return DigestUtils.sha256Hex(String.join("\n", rows));
        });
  }

  /** Brings the copy to format 1.0, from an older one or from 1.1. */
  public void migrate(Engines engines) throws IOException, SQLException {
    String format = setting("version").orElse("unknown");
    if (format.equals(CatalogTable.FORMAT)) {
      return;
    }
    if (format.startsWith("0.")) {
      raise(engines, format);
    } else if (!format.equals(NewerFormat.FORMAT)) {
      throw new FdlException(
          "%s has DuckLake format %s, and fdl knows only %s and older"
              .formatted(source, format, NewerFormat.FORMAT),
          "Export its tables to Parquet and load them into a new repository, or use a newer fdl.");
    }
    // DuckDB 2.0's extension raises an older format past 1.0.
    try (Db db = open()) {
      if (NewerFormat.isFormatOf(db)) {
        NewerFormat.lower(db, "The lake");
      }
    }
  }

  private void raise(Engines engines, String format) throws IOException, SQLException {
    try (Db catalog = open()) {
      OldCompactions.refuseIfHistoryWouldChange(catalog);
    }
    try (Db lake = attach(engines, scratch.resolve("unused") + "/", ", AUTOMATIC_MIGRATION true")) {
      lake.execute("DETACH lake");
    } catch (SQLException e) {
      throw new FdlException(
          "DuckLake cannot migrate a copy of %s from format %s: %s"
              .formatted(source, format, Sql.reason(e)),
          "Attach a copy with AUTOMATIC_MIGRATION true in DuckDB, fix what it reports, and adopt that copy.",
          e);
    }
  }

  /** A DuckDB that has the copy attached through the extension, as {@code lake}. */
  Db attach(Engines engines, String dataPath, String moreOptions) throws IOException, SQLException {
    // Encrypting a file needs httpfs, which a writer's DuckDB has.
    Db lake = engines.forUser(isSqlite || isEncrypted());
    try {
      lake.execute(
          "ATTACH %s AS lake (DATA_PATH %s, OVERRIDE_DATA_PATH true%s)"
              .formatted(
                  literal((isSqlite ? "ducklake:sqlite:" : "ducklake:") + file),
                  literal(dataPath),
                  moreOptions));
      return lake;
    } catch (SQLException | RuntimeException e) {
      lake.close();
      throw e;
    }
  }

  /** Freezes the copy, by the same route and with the same checks as a commit. */
  public Catalog freeze(Catalogs catalogs, Path frozen, String dataPath, Progress progress)
      throws SQLException {
    try (Db sqlite = Databases.sqlite(isSqlite ? file : scratch.resolve("thawed.db"), !isSqlite)) {
      sqlite.execute("BEGIN");
      if (!isSqlite) {
        Thaw.run(catalogs.read(file), sqlite, dataPath, progress);
      }
      return Freeze.run(sqlite, catalogs, frozen, dataPath, progress);
    }
  }

  List<String> tables(Db catalog) throws SQLException {
    return catalog.list(
        isSqlite ? "SELECT name FROM sqlite_master WHERE type = 'table'" : "SHOW TABLES",
        row -> row.getString(1));
  }
}
