package dev.fdl.internal.catalog;

import static dev.fdl.internal.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.fdl.Progress;
import dev.fdl.internal.sql.Db;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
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
    Guards.add(sqlite, dataPath);
    ChangeLog.add(sqlite);
  }

  /** Where the repository's data was when a working catalog got its contents. */
  public static Optional<String> dataPathOf(Db sqlite) throws SQLException {
    return sqlite.text(
        "SELECT value FROM ducklake_metadata WHERE key = 'data_path' AND scope IS NULL");
  }

  /** Many rows go into each statement, since running one costs more than binding a row. */
  private static void copy(Catalog frozen, Db sqlite, CatalogTable table) throws SQLException {
    int width = table.columns().size();
    String columns = table.columns().stream().map(Thaw::asSqlite).collect(joining(", "));
    String query = "SELECT " + columns + " FROM (" + frozen.versionedRows(table) + ")";
    @Nullable Object[] values = new Object[width * ROWS_PER_INSERT];
    int held = 0;
    try (PreparedStatement select = frozen.connection().prepareStatement(query);
        ResultSet rows = select.executeQuery();
        PreparedStatement insert =
            sqlite.connection().prepareStatement(insert(table, ROWS_PER_INSERT))) {
      while (rows.next()) {
        for (int column = 1; column <= width; column++) {
          values[held++] = rows.getObject(column);
        }
        if (held == values.length) {
          for (int i = 0; i < held; i++) {
            insert.setObject(i + 1, values[i]);
          }
          insert.executeUpdate();
          held = 0;
        }
      }
    }
    if (held > 0) {
      sqlite.execute(insert(table, held / width), Arrays.copyOf(values, held));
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
