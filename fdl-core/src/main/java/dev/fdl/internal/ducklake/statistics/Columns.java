package dev.fdl.internal.ducklake.statistics;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.Types;
import java.sql.SQLException;
import java.util.Map;
import java.util.TreeMap;

/** SQL on a catalog's columns, and on the bounds that it keeps as text for them. */
public final class Columns {
  /** By DuckLake's name, the SQL type of each type in use whose values have an order. */
  private final Map<String, String> ordered = new TreeMap<>();

  public Columns(Catalog catalog) throws SQLException {
    for (String type :
        catalog.list(
            "SELECT DISTINCT column_type FROM ducklake_column WHERE column_type IS NOT NULL",
            row -> row.getString(1))) {
      Types.forComparing(type).ifPresent(sql -> ordered.put(type, sql));
    }
  }

  /** A subquery for each column that a catalog ever had, with its last {@code type}. */
  static String of(Catalog catalog) {
    return """
        (SELECT table_id, column_id, arg_max(column_type, begin_snapshot) AS type,
           min(column_type) <> max(column_type) AS is_retyped, bool_and(parent_column IS NULL) AS is_top
         FROM %s.ducklake_column GROUP BY ALL)"""
        .formatted(catalog.alias());
  }

  /** An expression for what to call the column with the ids in {@code row}. */
  static String nameOf(String row) {
    return """
        (SELECT arg_max(table_name, begin_snapshot) FROM ducklake_table WHERE table_id = %1$s.table_id)
        || coalesce('.' || (SELECT arg_max(column_name, begin_snapshot) FROM ducklake_column
                            WHERE table_id = %1$s.table_id AND column_id = %1$s.column_id), '')"""
        .formatted(row);
  }

  /**
   * An expression for bytes that sort as the value does which a text stands for, in the row's
   * {@code type}. It is null if the text is no such value, or the type has no order.
   */
  String rank(String text) {
    // With no text beside it, the key of a small type would be a number.
    StringBuilder cases = new StringBuilder("CASE WHEN false THEN NULL::BLOB");
    ordered.forEach(
        (type, sql) ->
            cases.append(
                " WHEN type = %s AND TRY_CAST(%s AS %s) IS NOT NULL THEN create_sort_key(TRY_CAST(%2$s AS %3$s), 'asc nulls last', '', 'asc nulls last')"
                    .formatted(literal(type), text, sql)));
    return cases + " END";
  }
}
