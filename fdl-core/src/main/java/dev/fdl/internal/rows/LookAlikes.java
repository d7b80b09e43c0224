package dev.fdl.internal.rows;

import dev.fdl.common.Db;
import dev.fdl.common.Sql;
import dev.fdl.internal.ducklake.state.Shape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds values that SQL calls equal though they are not, such as 0.0 and -0.0, or 1 month and 30
 * days. DuckDB's Parquet writer may store the first of them for all, so they must go to different
 * files.
 */
final class LookAlikes {
  private LookAlikes() {}

  /** An expression on the cells of a table, which is equal for rows that may share a file. */
  static String fileKey(Db db, Cells cells, List<Integer> written, String table)
      throws SQLException {
    List<String> leaves =
        written.stream()
            .flatMap(i -> cells.shape().tree(cells.column(i)).stream())
            .filter(field -> field.type().startsWith("float") || field.type().equals("interval"))
            .map(field -> suspects(cells, field))
            .toList();
    List<String> parts = new ArrayList<>(List.of("''"));
    for (String leaf : leaves) {
      List<String> texts =
          db.list(
              "SELECT unnest(list(DISTINCT v::VARCHAR)) FROM (SELECT unnest(%s) AS v FROM %s) GROUP BY v HAVING count(DISTINCT v::VARCHAR) > 1"
                  .formatted(leaf, table),
              row -> row.getString(1));
      if (!texts.isEmpty()) {
        parts.add(
            "list_sort(list_intersect(%s::VARCHAR[], %s))::VARCHAR"
                .formatted(leaf, Sql.list(texts)));
      }
    }
    return "concat(" + String.join(", ", parts) + ")";
  }

  /** The list of those of a row's values for a field that may have look-alikes. */
  private static String suspects(Cells cells, Shape.Field field) {
    return field.type().equals("interval")
        ? cells.valuesOf(field)
        : "list_filter(%s, lambda v: v = 0)".formatted(cells.valuesOf(field));
  }
}
