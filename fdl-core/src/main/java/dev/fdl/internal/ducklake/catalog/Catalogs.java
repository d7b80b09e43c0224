package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.fdl.internal.engine.Engines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** The frozen catalogs that one operation has open, as the plain DuckDB databases they are. */
public final class Catalogs implements AutoCloseable {
  /** A draft is of no use until it is finished, so it needs no log. */
  private static final String NO_LOG = "RECOVERY_MODE no_wal_writes";

  /**
   * Adding a row rewrites its row group, so small ones keep a commit quick. The setting is not
   * stored, and does not suit a file with larger groups, so a comment marks the files that have it.
   */
  public static final String SMALL_GROUPS = "ROW_GROUP_SIZE 16384";

  private static final AtomicLong ALIASES = new AtomicLong();

  private final Engines engines;
  private final List<Catalog> attached = new ArrayList<>();
  private Engines.@Nullable Lease root;

  /** DuckDB starts with the first catalog, as a command may turn out to need none. */
  public Catalogs(Engines engines) {
    this.engines = engines;
  }

  private Engines.Lease root() throws SQLException {
    if (root == null) {
      try {
        root = engines.forCatalogs();
      } catch (SQLException | RuntimeException | Error e) {
        throw new SQLException("DuckDB cannot start: " + e, e);
      }
    }
    return root;
  }

  /** Opens a catalog, or gives the open one. Refuses a format, table or column that is unknown. */
  public Catalog read(Path file) throws SQLException {
    for (Catalog catalog : attached) {
      if (catalog.isOpen() && catalog.file().equals(file)) {
        return catalog;
      }
    }
    Catalog catalog = attach(file, "READ_ONLY");
    try {
      return CatalogCheck.frozen(catalog);
    } catch (SQLException | RuntimeException e) {
      // Left open, it would be given to the next caller unchecked.
      catalog.finish();
      throw e;
    }
  }

  /** Opens a copy of a catalog for changing. */
  public Catalog copy(Path source, Path file) throws IOException, SQLException {
    boolean small = hasSmallGroups(read(source));
    Files.copy(source, file);
    return edit(file, small);
  }

  /** Opens a private catalog again for changing. */
  public Catalog edit(Path file, boolean smallGroups) throws SQLException {
    return attach(file, forChanging(smallGroups));
  }

  static String forChanging(boolean smallGroups) {
    return smallGroups ? NO_LOG + ", " + SMALL_GROUPS : NO_LOG;
  }

  public static boolean hasSmallGroups(Catalog catalog) throws SQLException {
    return Listings.list(
        () ->
            catalog.exists(
                "SELECT 1 FROM duckdb_tables() WHERE database_name = current_database() AND comment = ?",
                SMALL_GROUPS));
  }

  /** Makes a catalog whose tables have no rows, inside a transaction that the caller commits. */
  public Catalog begin(Path file) throws SQLException {
    // Small blocks keep an attach over HTTP small.
    Catalog catalog =
        attach(file, NO_LOG + ", STORAGE_VERSION 'v1.5.0', BLOCK_SIZE 16384, " + SMALL_GROUPS);
    StringJoiner script = new StringJoiner(";").add("BEGIN");
    for (CatalogTable table : CatalogTable.values()) {
      script.add(table.create(Column.Type::name));
    }
    script.add("COMMENT ON TABLE ducklake_metadata IS " + literal(SMALL_GROUPS));
    catalog.execute(script.toString());
    return catalog;
  }

  /**
   * Makes a catalog of those rows of another that meet each table's condition, and leaves it open
   * for changing.
   */
  public Catalog copyRows(Catalog source, Path file, Function<CatalogTable, String> condition)
      throws SQLException {
    // Another connection does the reading, and the two may not both write.
    source.seal();

    Catalog copy = begin(file);
    StringJoiner script = new StringJoiner(";");
    for (CatalogTable table : CatalogTable.values()) {
      if (table.isVersioned()) {
        script.add(
            "INSERT INTO %1$s SELECT %2$s FROM %3$s.%1$s WHERE %4$s ORDER BY rowid"
                .formatted(
                    table.sqlName(), table.columnList(), source.alias(), condition.apply(table)));
      }
    }
    copy.execute(script.toString());

    copy.execute("COMMIT");
    return copy;
  }

  /** Makes the catalog of a lake that has nothing in it but the schema {@code main}. */
  public Catalog createEmpty(Path file, String dataPath, Instant now, String schemaUuid)
      throws SQLException {
    Catalog catalog = begin(file);
    catalog.execute(
        "INSERT INTO ducklake_metadata (key, value) VALUES ('version', ?), ('created_by', 'fdl'),"
            + " ('data_path', ?), ('encrypted', 'false')",
        CatalogTable.FORMAT,
        dataPath);
    catalog.execute(
        "INSERT INTO ducklake_schema VALUES (0, ?::UUID, 0, NULL, 'main', 'main/', true)",
        schemaUuid);
    new Snapshot(0, 0, 1, 0).insert(catalog, now, "created_schema:\"main\"");
    catalog.execute("COMMIT");
    return catalog;
  }

  private Catalog attach(Path file, String options) throws SQLException {
    Catalog catalog =
        new Catalog(
            this,
            ((DuckDBConnection) root().connection()).duplicate(),
            "c" + ALIASES.getAndIncrement(),
            file);
    try {
      catalog.attach(options);
    } catch (SQLException e) {
      catalog.close();
      throw e;
    }
    attached.add(catalog);
    return catalog;
  }

  /**
   * Closes all its catalogs. One that was changed must be {@link Catalog#finish finished} first.
   */
  @Override
  public void close() throws SQLException {
    if (root == null) {
      return;
    }
    try (Engines.Lease duckDb = root()) {
      root = null;
      for (Catalog catalog : attached) {
        catalog.close();
      }
      try {
        Listings.detach(
            duckDb,
            "SELECT 1"
                + attached.stream()
                    .map(catalog -> "; DETACH DATABASE IF EXISTS " + catalog.alias())
                    .collect(joining()));
      } catch (SQLException damagedFile) {
        duckDb.spoil();
      }
    }
  }
}
