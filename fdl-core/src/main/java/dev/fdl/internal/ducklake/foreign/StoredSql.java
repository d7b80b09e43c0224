package dev.fdl.internal.ducklake.foreign;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import java.sql.SQLException;
import java.util.List;

/**
 * SQL that a catalog holds in any snapshot, and that a reader's or a writer's DuckDB would run.
 *
 * @param kind such as {@code view}
 * @param query the SQL, as one query
 */
public record StoredSql(String kind, String name, String query) {
  private static final String ALL =
      """
      SELECT 'view', view_name, sql FROM ducklake_view WHERE %1$s
      UNION SELECT 'macro', macro_name, if(type = 'table', sql, 'SELECT ' || sql) FROM ducklake_macro JOIN ducklake_macro_impl USING (macro_id) WHERE %1$s
      UNION SELECT 'default of', column_name, 'SELECT ' || default_value FROM ducklake_column
        WHERE default_value NOT NULL AND default_value_type <> 'literal'
      UNION SELECT 'sort order', expression, 'SELECT ' || expression FROM ducklake_sort_expression
      ORDER BY ALL
      """;

  public static List<StoredSql> in(Db catalog) throws SQLException {
    return read(catalog, "true");
  }

  /** Leaves out the views and macros that have been dropped. */
  static List<StoredSql> liveIn(Db catalog) throws SQLException {
    return read(catalog, "end_snapshot IS NULL");
  }

  private static List<StoredSql> read(Db catalog, String condition) throws SQLException {
    return catalog.list(
        ALL.formatted(condition),
        row ->
            new StoredSql(
                row.getString(1),
                String.valueOf(row.getString(2)),
                requireNonNullElse(row.getString(3), "").replace("{DUCKLAKE_CATALOG}", "lake")));
  }

  /** Whether other SQL can use it by its name. */
  boolean isNamed() {
    return kind.equals("view") || kind.equals("macro");
  }

  @Override
  public String toString() {
    return "the " + kind + " " + Text.quote(name);
  }
}
