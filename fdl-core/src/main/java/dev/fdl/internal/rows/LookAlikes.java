package dev.fdl.internal.rows;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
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
    List<String> zeros = new ArrayList<>();
    List<String> intervals = new ArrayList<>();
    for (int index : written) {
      for (Shape.Field field : cells.shape().tree(cells.column(index))) {
        if (field.type().startsWith("float")) {
          zeros.add("list_filter(%s, lambda v: v = 0)".formatted(cells.valuesOf(field)));
        } else if (field.type().equals("interval")) {
          intervals.add(cells.valuesOf(field));
        }
      }
    }
    List<String> parts = new ArrayList<>(List.of("''"));
    parts.addAll(keyParts(db, zeros, table));
    parts.addAll(keyParts(db, intervals, table));
    return "concat(" + String.join(", ", parts) + ")";
  }

  /**
   * For each Parquet column that has look-alikes, an expression for those that one row has.
   *
   * @param leaves for each column of one type, an expression for the list of a row's values there
   */
  private static List<String> keyParts(Db db, List<String> leaves, String table)
      throws SQLException {
    if (leaves.isEmpty()) {
      return List.of();
    }
    return db.list(
        """
        SELECT leaf, flatten(list(texts)) AS texts FROM (
          SELECT leaf, list(DISTINCT v::VARCHAR) AS texts
          FROM (SELECT leaf, unnest(vs) AS v FROM (SELECT unnest(range(%d)) AS leaf, unnest([%s]) AS vs FROM %s))
          GROUP BY leaf, v HAVING len(texts) > 1)
        GROUP BY leaf ORDER BY leaf
        """
            .formatted(leaves.size(), String.join(", ", leaves), table),
        row ->
            "list_sort(list_intersect(%s::VARCHAR[], %s))::VARCHAR"
                .formatted(
                    leaves.get(row.getInt("leaf")),
                    Sql.list(Pages.texts(row, "texts").stream().map(String::valueOf).toList())));
  }
}
