package dev.fdl.internal.catalog;

import static dev.fdl.internal.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.fdl.Progress;
import dev.fdl.internal.io.Ahead;
import dev.fdl.internal.sql.Db;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Copies a frozen catalog into a working one, and guards it. */
public final class Thaw {
  private static final int ROWS_PER_INSERT = 32;
  private static final int ROWS_PER_READ = 128 * ROWS_PER_INSERT;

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

  /** Reading a value costs about as much as writing it, so the two go side by side. */
  private static void copy(Catalog frozen, Db sqlite, CatalogTable table) throws SQLException {
    int width = table.columns().size();
    String columns = table.columns().stream().map(Thaw::asSqlite).collect(joining(", "));
    String query = "SELECT " + columns + " FROM (" + frozen.versionedRows(table) + ")";
    try (PreparedStatement select = frozen.connection().prepareStatement(query);
        ResultSet rows = select.executeQuery()) {
      List<@Nullable Object> values = read(rows, width);
      while (values.size() == ROWS_PER_READ * width) {
        try (Ahead<List<@Nullable Object>, SQLException> next =
            Ahead.start(() -> read(rows, width))) {
          write(sqlite, table, values);
          values = next.get();
        }
      }
      write(sqlite, table, values);
    }
  }

  private static List<@Nullable Object> read(ResultSet rows, int width) throws SQLException {
    List<@Nullable Object> values = new ArrayList<>();
    for (int row = 0; row < ROWS_PER_READ && rows.next(); row++) {
      for (int column = 1; column <= width; column++) {
        values.add(rows.getObject(column));
      }
    }
    return values;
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
