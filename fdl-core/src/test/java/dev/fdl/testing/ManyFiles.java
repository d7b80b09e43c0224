package dev.fdl.testing;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Fabricates a table of very many files, far faster than DuckDB could write them. DuckDB writes the
 * first file; the others are copies of it with catalog rows of their own, so the table reads.
 */
public final class ManyFiles {
  public static final int COLUMNS = 10;

  private ManyFiles() {}

  /** Creates {@code main.<table>} in a lake's working catalog, with one row in each file. */
  public static void create(TestLake lake, String table, int files) {
    String columns =
        IntStream.range(0, COLUMNS)
            .mapToObj(i -> (i % 2 == 0 ? i + "000::BIGINT" : "'value " + i + "'") + " AS c" + i)
            .collect(Collectors.joining(", "));
    lake.sql("CREATE TABLE main.%s AS SELECT %s".formatted(table, columns)).detach();
    try (Db sqlite = Databases.sqlite(lake.work(), false)) {
      sqlite.execute("BEGIN IMMEDIATE");
      long first = sqlite.number("SELECT max(data_file_id) FROM ducklake_data_file");
      copyRows(sqlite, first, files - 1);
      List<String> names =
          sqlite.list(
              "SELECT path FROM ducklake_data_file WHERE data_file_id >= ? ORDER BY data_file_id",
              row -> row.getString(1),
              first);
      Path folder = lake.root().resolve("data/main").resolve(table);
      byte[] content = Files.readAllBytes(folder.resolve(names.get(0)));
      for (String name : names.subList(1, names.size())) {
        Files.write(folder.resolve(name), content);
      }
      sqlite.execute("COMMIT");
    } catch (IOException | SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Names and statistics vary, or the frozen catalog would compress unlike a real one. The bounds
   * stay true, since a text's may be wide.
   */
  private static void copyRows(Db sqlite, long first, int copies) throws SQLException {
    String numbers =
        "WITH RECURSIVE n(i) AS (SELECT 1 WHERE %d > 0 UNION ALL SELECT i + 1 FROM n WHERE i < %<d) "
            .formatted(copies);
    sqlite.execute(
        numbers
            + """
            INSERT INTO ducklake_data_file
            SELECT data_file_id + i, table_id, begin_snapshot, end_snapshot, file_order,
              substr(path, 1, 28) || printf('%04x-%012x.parquet', i * 40503 % 65536,
                i * 2654435761 * 1021 % 281474976710656),
              path_is_relative, file_format, record_count, file_size_bytes, footer_size,
              row_id_start + i, partition_id, encryption_key, mapping_id, partial_max
            FROM n CROSS JOIN ducklake_data_file WHERE data_file_id = ?""",
        first);
    sqlite.execute(
        numbers
            + """
            , model AS MATERIALIZED (SELECT * FROM ducklake_file_column_stats WHERE data_file_id = ?)
            INSERT INTO ducklake_file_column_stats
            SELECT data_file_id + i, table_id, column_id, column_size_bytes + i * 7919 % 10007, value_count, null_count,
              min_value, max_value || iif(column_id % 2 = 0, i * 7919 * column_id % 1000003, ''), contains_nan, extra_stats
            FROM n CROSS JOIN model""",
        first);
    sqlite.execute(
        """
        UPDATE ducklake_table_stats SET record_count = ?1, next_row_id = ?1,
          file_size_bytes = file_size_bytes * ?1
        WHERE table_id = (SELECT table_id FROM ducklake_data_file WHERE data_file_id = ?2)""",
        copies + 1,
        first);
    sqlite.execute(
        "UPDATE ducklake_snapshot SET next_file_id = next_file_id + ?"
            + " WHERE snapshot_id = (SELECT max(snapshot_id) FROM ducklake_snapshot)",
        copies);
  }
}
