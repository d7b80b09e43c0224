package dev.fdl.internal.ducklake.statistics;

import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/**
 * A data file in which DuckDB's filters miss rows whatever its statistics say, in the snapshots
 * from {@code begin} up to {@code end}. Only a rewrite of the file makes them right.
 *
 * @param table its uuid
 * @param column the name of the column that the filters are on, with its table's
 */
public record Misread(
    String table, String tableInSql, String column, long file, long begin, long end) {
  private static final long NO_END = Long.MAX_VALUE;

  /**
   * Whether a constant of {@code column_type} is rounded for a file that has the type {@code name}.
   */
  static final String ROUNDS =
      """
      name <> column_type AND CASE
        WHEN column_type = 'float32' THEN name <> 'float'
        WHEN column_type = 'float64' THEN name <> 'double'
        WHEN column_type LIKE 'decimal%' THEN split_part(name, ',', 2) <> split_part(column_type, ',', 2)
        WHEN column_type = 'timestamptz' THEN name <> 'timestamp with time zone'
        WHEN column_type LIKE 'timestamp%' THEN name <> 'timestamp' END""";

  /**
   * DuckDB rounds a filter's constant to the type that the file has. So {@code x = 0.6} finds the 1
   * of a column that was widened from an integer. An encrypted footer cannot be read, and the type
   * that the column had when the file was added stands in. This also finds the files that have
   * misleading {@link BloomFilters}.
   */
  private static final String RETYPED =
      """
      WITH written AS (
        SELECT data_file_id, column_id, unnest(written) AS name, has_blob_filter FROM footers
        UNION ALL
        SELECT data_file_id, column_id, column_type, false FROM ducklake_data_file AS f JOIN ducklake_column AS c USING (table_id)
        WHERE encryption_key <> '' AND data_file_id IN (%s) AND c.begin_snapshot <= f.begin_snapshot
          AND (c.end_snapshot IS NULL OR c.end_snapshot > f.begin_snapshot))
      SELECT data_file_id, c.* FROM written JOIN ducklake_data_file USING (data_file_id)
      JOIN ducklake_column AS c USING (table_id, column_id)
      WHERE (has_blob_filter AND c.column_type <> 'geometry') OR %s
      """;

  /**
   * DuckLake takes each file's partition value for its bucket, however the file was partitioned.
   * Nothing vouches for the bucket of a file that a user added.
   */
  private static final String UNBUCKETED =
      """
      SELECT data_file_id, table_id, k.column_id, p.begin_snapshot, p.end_snapshot
      FROM ducklake_partition_info AS p JOIN ducklake_partition_column AS k USING (table_id, partition_id)
      JOIN ducklake_data_file AS f USING (table_id)
      WHERE k.transform LIKE 'bucket%' AND (f.mapping_id IS NOT NULL OR NOT EXISTS (
        FROM ducklake_partition_column AS own WHERE own.table_id = f.table_id AND own.partition_id = f.partition_id
          AND own.partition_key_index = k.partition_key_index AND own.column_id = k.column_id AND own.transform = k.transform))
      """;

  /** Whether the last snapshot is among them. */
  public boolean isLive() {
    return end == NO_END;
  }

  /**
   * Looks at the files whose {@link Footers} are loaded. {@code files} is a query for their ids.
   */
  static List<Misread> ofRetyped(Catalog catalog, String files) throws SQLException {
    return find(catalog, RETYPED.formatted(files, ROUNDS));
  }

  static List<Misread> ofUnbucketed(Catalog catalog) throws SQLException {
    return catalog.exists("FROM ducklake_partition_column WHERE transform LIKE 'bucket%'")
        ? find(catalog, UNBUCKETED)
        : List.of();
  }

  /** {@code suspects} gives files, each with a column and the snapshots that do not suit it. */
  private static List<Misread> find(Catalog catalog, String suspects) throws SQLException {
    if (!catalog.exists(suspects)) {
      return List.of();
    }
    return catalog.list(
        """
        SELECT owner, schema_name, name, %s, data_file_id, since, until
        FROM (SELECT data_file_id, f.table_id, column_id, greatest(f.begin_snapshot, s.begin_snapshot) AS since,
                least(f.end_snapshot, s.end_snapshot, %d,
                  (SELECT max(coalesce(end_snapshot, %2$d)) FROM ducklake_table WHERE table_id = f.table_id)) AS until
              FROM (%s) AS s JOIN ducklake_data_file AS f USING (data_file_id) WHERE record_count > 0) AS m
        JOIN (SELECT table_id, any_value(table_uuid)::VARCHAR AS owner, any_value(schema_name) AS schema_name,
                arg_max(table_name, t.begin_snapshot) AS name
              FROM ducklake_table AS t JOIN ducklake_schema USING (schema_id) GROUP BY ALL) USING (table_id)
        WHERE EXISTS (FROM ducklake_snapshot WHERE snapshot_id >= since AND snapshot_id < until)
        """
            .formatted(Columns.nameOf("m"), NO_END, suspects),
        row ->
            new Misread(
                row.getString(1),
                Sql.identifier(row.getString(2)) + "." + Sql.identifier(row.getString(3)),
                row.getString(4),
                row.getLong(5),
                row.getLong(6),
                row.getLong(7)));
  }

  /** Forgets the snapshots that have any of these, none of which may be the last. */
  public static void forgetSnapshots(Catalog catalog, Collection<Misread> misreads)
      throws SQLException {
    for (String range :
        misreads.stream()
            .map(file -> "snapshot_id >= %d AND snapshot_id < %d".formatted(file.begin, file.end))
            .distinct()
            .toList()) {
      catalog.execute("DELETE FROM ducklake_snapshot WHERE " + range);
      catalog.execute("DELETE FROM ducklake_snapshot_changes WHERE " + range);
    }
  }
}
