package dev.fdl.internal.ducklake.freeze;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.fdl.Progress;
import dev.fdl.common.sql.Db;
import dev.fdl.common.threads.Background;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogCheck;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Column;
import dev.fdl.internal.ducklake.catalog.Guards;
import dev.fdl.internal.ducklake.catalog.InlinedData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/** Copies a frozen catalog into a working one, and guards it. */
public final class Thaw {
  private static final int ROWS_PER_INSERT = 32;

  private Thaw() {}

  /**
   * Replaces all that a SQLite database holds.
   *
   * @param sqlite in a write transaction
   */
  public static void run(Catalog frozen, Db sqlite, String dataPath, Progress progress)
      throws SQLException {
    for (String table : CatalogCheck.tablesOf(sqlite)) {
      // An attached DuckDB remembers that a table for inlined rows exists.
      String verb = InlinedData.isTable(table) ? "DELETE FROM " : "DROP TABLE ";
      sqlite.execute(verb + identifier(table));
    }
    CatalogTable[] tables = CatalogTable.values();
    for (int i = 0; i < tables.length; i++) {
      sqlite.execute(tables[i].create(Column.Type::inSqlite));
      if (tables[i].isVersioned()) {
        copy(frozen, sqlite, tables[i]);
      }
      progress.update("Thawing catalog tables", i + 1, tables.length);
    }
    // A commit cannot write here, so they would go out of date. The baseline has them.
    sqlite.execute("DELETE FROM ducklake_metadata WHERE key GLOB 'fdl.*'");
    Guards.add(sqlite, dataPath);
    ChangeLog.add(sqlite);
  }

  /** Where the repository's data was when a working catalog got its contents. */
  public static Optional<String> dataPathOf(Db sqlite) throws SQLException {
    return sqlite.text(
        "SELECT value FROM ducklake_metadata WHERE key = 'data_path' AND scope IS NULL");
  }

  /** Reading values and writing them go side by side. */
  private static void copy(Catalog frozen, Db sqlite, CatalogTable table) throws SQLException {
    String from = " FROM (" + frozen.versionedRows(table) + ")";
    long left = frozen.number("SELECT count(*)" + from) * table.columns().size();
    if (left == 0) {
      return;
    }
    String columns = table.columns().stream().map(Thaw::asSqlite).collect(joining(", "));
    try (PreparedStatement select =
            frozen.connection().prepareStatement("SELECT " + columns + from);
        DuckDBChunkedResult chunks = ((DuckDBPreparedStatement) select).query()) {
      List<@Nullable Object> values = read(chunks, table);
      for (left -= values.size(); left > 0; left -= values.size()) {
        try (Background<List<@Nullable Object>, SQLException> next =
            Background.start(() -> read(chunks, table))) {
          write(sqlite, table, values);
          values = next.get();
        }
      }
      write(sqlite, table, values);
    }
  }

  /** The values of one chunk of rows, row by row. There must be one. */
  private static List<@Nullable Object> read(DuckDBChunkedResult chunks, CatalogTable table)
      throws SQLException {
    // The driver takes an error in mid-result for the end.
    if (!chunks.nextChunk()) {
      throw new SQLException("DuckDB could not read all of " + table.sqlName());
    }
    int width = table.columns().size();
    int rows = Math.toIntExact(chunks.chunk().rowCount());
    @Nullable Object[] values = new Object[rows * width];
    for (int column = 0; column < width; column++) {
      DuckDBReadableVector vector = chunks.chunk().vector(column);
      boolean number = vector.getType() == DuckDBColumnType.BIGINT;
      for (int row = 0; row < rows; row++) {
        if (!vector.isNull(row)) {
          values[row * width + column] =
              number ? (Object) vector.getLong(row) : vector.getString(row);
        }
      }
    }
    return Arrays.asList(values);
  }

  /** Many rows go into each statement, since running one costs more than binding a row. */
  private static void write(Db sqlite, CatalogTable table, List<@Nullable Object> values)
      throws SQLException {
    int width = table.columns().size();
    int step = width * ROWS_PER_INSERT;
    int done = 0;
    if (values.size() >= step) {
      try (PreparedStatement insert =
          sqlite.connection().prepareStatement(insert(table, ROWS_PER_INSERT))) {
        for (; done + step <= values.size(); done += step) {
          for (int i = 0; i < step; i++) {
            insert.setObject(i + 1, values.get(done + i));
          }
          insert.executeUpdate();
        }
      }
    }
    List<@Nullable Object> rest = values.subList(done, values.size());
    if (!rest.isEmpty()) {
      sqlite.execute(insert(table, rest.size() / width), rest.toArray());
    }
  }

  private static String insert(CatalogTable table, int rows) {
    String row = "(?" + ",?".repeat(table.columns().size() - 1) + ")";
    return "INSERT INTO " + table.sqlName() + " VALUES " + row + ("," + row).repeat(rows - 1);
  }

  /** A number or text, as DuckDB itself would store the value in SQLite. */
  private static String asSqlite(Column column) {
    String value = identifier(column.name()) + "::" + column.type();
    return switch (column.type()) {
      case BIGINT, VARCHAR -> value;
      case BOOLEAN -> value + "::BIGINT";
      case UUID -> value + "::VARCHAR";
      case TIMESTAMPTZ -> "make_timestamp(epoch_us(" + value + "))::VARCHAR || '+00'";
    };
  }
}
