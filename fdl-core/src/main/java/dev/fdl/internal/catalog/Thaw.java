package dev.fdl.internal.catalog;

import static dev.fdl.internal.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.fdl.Progress;
import dev.fdl.internal.sql.Db;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.UUID;

/** Copies a frozen catalog into a working one, and guards it. */
public final class Thaw {
  private static final int CHARS_PER_INSERT = 30_000;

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
  }

  /** Where the repository's data was when a working catalog got its contents. */
  public static Optional<String> dataPathOf(Db sqlite) throws SQLException {
    return sqlite.text(
        "SELECT value FROM ducklake_metadata WHERE key = 'data_path' AND scope IS NULL");
  }

  /** DuckDB writes each row as SQL, since passing values one by one costs two native calls each. */
  private static void copy(Catalog frozen, Db sqlite, CatalogTable table) throws SQLException {
    String values =
        table.columns().stream()
            .map(column -> "coalesce(" + asSqlite(column) + ", 'NULL')")
            .collect(joining(", "));
    String insert = "INSERT INTO " + table.sqlName() + " VALUES ";
    StringBuilder rows = new StringBuilder();
    try (Statement statement = sqlite.connection().createStatement()) {
      frozen.forEach(
          "SELECT concat_ws(',', " + values + ") FROM (" + frozen.versionedRows(table) + ")",
          row -> {
            rows.append(rows.isEmpty() ? insert : ",").append('(');
            rows.append(row.getString(1)).append(')');
            if (rows.length() > CHARS_PER_INSERT) {
              statement.executeUpdate(rows.toString());
              rows.setLength(0);
            }
          });
      if (!rows.isEmpty()) {
        statement.executeUpdate(rows.toString());
      }
    }
  }

  /** Each value is cast to its proper type first, so no other text can reach SQLite unquoted. */
  private static String asSqlite(Column column) {
    String value = identifier(column.name()) + "::" + column.type();
    return switch (column.type()) {
      case BIGINT -> value + "::VARCHAR";
      case BOOLEAN -> value + "::INTEGER::VARCHAR";
      case UUID -> quoted(value + "::VARCHAR");
      case TIMESTAMPTZ -> quoted("make_timestamp(epoch_us(" + value + "))::VARCHAR || '+00'");
      case VARCHAR ->
          "CASE WHEN contains(%s, chr(0)) THEN 'CAST(x''' || hex(%1$s) || ''' AS TEXT)' ELSE %s END"
              .formatted(value, quoted("replace(" + value + ", '''', '''''')"));
    };
  }

  private static String quoted(String expression) {
    return "'''' || " + expression + " || ''''";
  }
}
