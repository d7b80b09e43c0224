package dev.fdl.freeze;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.testing.Duck;
import java.util.ArrayList;
import java.util.List;

/** All that a reader can learn of the lake in use, apart from ids, times and paths. */
final class LakeContents {
  private static final String HERE = " WHERE database_name = 'lake'";
  private static final String LIVE = " WHERE t.end_snapshot IS NULL AND i.end_snapshot IS NULL";
  private static final List<String> QUERIES =
      List.of(
          "SELECT schema_name FROM duckdb_schemas()" + HERE,
          "SELECT sql, comment FROM duckdb_tables()" + HERE,
          "SELECT schema_name, view_name, sql FROM duckdb_views()" + HERE,
          "SELECT table_name, column_index, column_name, data_type, column_default, is_nullable,"
              + " comment FROM duckdb_columns()"
              + HERE,
          "SELECT option_name, value, scope, scope_entry FROM lake.options() WHERE option_name"
              + " NOT IN ('created_by', 'data_path', 'delete_older_than', 'data_inlining_row_limit')"
              + " AND (option_name, value, scope) <> ('hive_file_pattern', 'false', 'GLOBAL')",
          "SELECT table_name, file_count, delete_file_count FROM ducklake_table_info('lake')",
          "SELECT table_name, partition_key_index, column_id, transform FROM @table t"
              + " JOIN @partition_info i USING (table_id)"
              + " JOIN @partition_column USING (table_id, partition_id)"
              + LIVE,
          "SELECT table_name, sort_key_index, expression, sort_direction, null_order FROM @table t"
              + " JOIN @sort_info i USING (table_id) JOIN @sort_expression USING (table_id, sort_id)"
              + LIVE);

  private LakeContents() {}

  static List<String> of(Duck lake) {
    List<String> lines = rows(lake, "", tables(lake));
    for (String query : QUERIES) {
      lines.addAll(sorted(lake, query.replace("@", "__ducklake_metadata_lake.ducklake_")));
    }
    lines.add(outcome(lake, "SELECT plus(1)"));
    lines.add(outcome(lake, "FROM upto(1)"));
    return lines;
  }

  static List<String> tables(Duck lake) {
    return lake
        .rows("SELECT schema_name, table_name FROM duckdb_tables()" + HERE + " ORDER BY ALL")
        .stream()
        .map(row -> identifier(row.get(0)) + "." + identifier(row.get(1)))
        .toList();
  }

  /** The tables' rows, at the snapshot of an {@code AT} clause or, if that is empty, now. */
  static List<String> rows(Duck lake, String at, List<String> tables) {
    List<String> lines = new ArrayList<>();
    for (String table : tables) {
      sorted(lake, "SELECT t::VARCHAR FROM (FROM %s %s) t".formatted(table, at))
          .forEach(row -> lines.add(table + row));
    }
    return lines;
  }

  private static List<String> sorted(Duck lake, String query) {
    return lake.rows(query).stream().map(String::valueOf).sorted().toList();
  }

  private static String outcome(Duck lake, String query) {
    try {
      return lake.rows(query).toString();
    } catch (IllegalStateException e) {
      if (!e.getMessage().contains("does not exist")) {
        throw e;
      }
      return "no macro for " + query;
    }
  }
}
