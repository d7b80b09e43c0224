package dev.fdl.iceberg.internal;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * A node of a Parquet file's schema.
 *
 * @param type as DuckDB reads it; empty for a group
 * @param stored its physical, converted and logical types
 */
record ParquetColumn(
    String name,
    OptionalLong id,
    String type,
    String stored,
    boolean isRepeated,
    List<ParquetColumn> children) {
  private record Row(ParquetColumn column, int children) {}

  /** The root of each file's schema, by its location. */
  static Map<String, ParquetColumn> rootsOf(Db db, Collection<String> locations)
      throws SQLException {
    Map<String, Deque<Row>> rows = new HashMap<>();
    db.forEach(
        """
        SELECT file_name, name, field_id, coalesce(duckdb_type, ''), concat_ws(' ', type, converted_type, logical_type),
          repetition_type = 'REPEATED', num_children
        FROM parquet_schema(%s) ORDER BY column_id
        """
            .formatted(files(locations)),
        row -> {
          OptionalLong id =
              row.getObject(3) == null ? OptionalLong.empty() : OptionalLong.of(row.getLong(3));
          rows.computeIfAbsent(row.getString(1), file -> new ArrayDeque<>())
              .add(
                  new Row(
                      new ParquetColumn(
                          row.getString(2),
                          id,
                          row.getString(4),
                          row.getString(5),
                          row.getBoolean(6),
                          new ArrayList<>()),
                      row.getInt(7)));
        });
    Map<String, ParquetColumn> roots = new HashMap<>();
    rows.forEach((file, depthFirst) -> roots.put(file, tree(depthFirst)));
    return roots;
  }

  /** Those of these files that hold DuckDB's infinity, which other readers take for a real time. */
  static List<String> withInfiniteTimes(Db db, Collection<String> locations) throws SQLException {
    return db.list(
        "SELECT DISTINCT file_name FROM parquet_metadata(%s) WHERE type LIKE 'INT%%' AND (stats_min_value = '-infinity' OR stats_max_value = 'infinity')"
            .formatted(files(locations)),
        row -> row.getString(1));
  }

  private static String files(Collection<String> locations) {
    return Sql.list(locations.stream().distinct().map(Sql::withoutWildcards).toList());
  }

  private static ParquetColumn tree(Deque<Row> depthFirst) {
    Row row = depthFirst.remove();
    for (int i = 0; i < row.children(); i++) {
      row.column().children().add(tree(depthFirst));
    }
    return row.column();
  }

  boolean hasIds() {
    return children.stream().anyMatch(child -> child.id.isPresent() || child.hasIds());
  }
}
