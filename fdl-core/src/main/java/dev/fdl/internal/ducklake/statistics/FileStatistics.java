package dev.fdl.internal.ducklake.statistics;

import dev.fdl.internal.ducklake.catalog.Catalog;
import java.sql.SQLException;
import java.util.List;

/** Leaves out what a catalog says of a data file, unless the file's own footer says so too. */
final class FileStatistics {
  /**
   * A text's bound may be wider than its values. Any other must be exact, since DuckDB answers
   * {@code max()} from it. The value of a column that comes from the file's path is its own proof.
   * A footer leaves out an infinite bound, so a float's is not false for lack of one. DuckDB leaves
   * out both bounds of a row group that has a NaN.
   */
  private static final String JUDGE =
      """
      CREATE OR REPLACE TEMP TABLE verdicts AS
      WITH compared AS (
        SELECT s.*, total, nulls, low, high, type, %2$s AS claimed_low, %3$s AS claimed_high,
          coalesce(min_value, max_value) IS NOT NULL AS has_bounds,
          CASE WHEN contains_nan OR type NOT LIKE 'float%%' THEN contains_nan
            WHEN ((low IS NOT NULL AND high IS NOT NULL) OR nulls = total)
              AND (NOT contains_nan OR (is_duckdbs AND d.mapping_id IS NULL)) THEN false END AS has_nan,
          (d.mapping_id, column_id) IN (SELECT (mapping_id, target_field_id) FROM ducklake_name_mapping WHERE is_partition) AS is_in_path
        FROM (FROM ducklake_file_column_stats WHERE data_file_id IN (%1$s)) AS s
        JOIN ducklake_data_file AS d USING (data_file_id) LEFT JOIN footers USING (data_file_id, column_id)),
      judged AS (
        SELECT *,
          (null_count IS NULL OR null_count = nulls) AND (value_count IS NULL OR value_count = total - nulls) AS counts_hold,
          (min_value IS NULL OR claimed_low = low OR (type = 'varchar' AND claimed_low < low))
            AND (max_value IS NULL OR claimed_high = high OR (type = 'varchar' AND claimed_high > high)) AS bounds_hold,
          has_bounds AND (type LIKE 'float%%' AND has_nan IS NOT FALSE
            OR regexp_matches(concat(min_value, max_value), '\\\\x|\\x00')) AS may_mislead
        FROM compared WHERE is_in_path IS NOT TRUE)
      SELECT data_file_id, table_id, column_id, has_nan, counts_hold IS TRUE AS keeps_counts,
        bounds_hold IS TRUE AND may_mislead IS NOT TRUE AS keeps_bounds,
        NOT counts_hold OR value_count + null_count <> total OR (has_bounds AND contains_nan)
          OR (NOT contains_nan AND coalesce(low, high) IS NULL AND nulls < total
            AND concat(min_value, max_value) NOT LIKE '%%inf%%')
          OR (coalesce(claimed_low, claimed_high) IS NOT NULL AND coalesce(NOT bounds_hold, type NOT LIKE 'float%%')) AS is_false
      FROM judged WHERE NOT keeps_counts OR NOT keeps_bounds OR has_nan IS DISTINCT FROM contains_nan
      """;

  private static final String LEAVE_OUT =
      """
      UPDATE ducklake_file_column_stats AS s SET
        value_count = if(keeps_counts, value_count, NULL), null_count = if(keeps_counts, null_count, NULL),
        min_value = if(keeps_bounds, min_value, NULL), max_value = if(keeps_bounds, max_value, NULL),
        contains_nan = has_nan
      FROM verdicts AS v WHERE s.data_file_id = v.data_file_id AND s.column_id = v.column_id
      """;

  /** A zoned time's parts depend on the writer's zone, and a bucket's number on all the values. */
  private static final String FALSE_PARTITIONS =
      """
      CREATE OR REPLACE TEMP TABLE verdicts AS
      SELECT DISTINCT data_file_id, table_id, column_id, true AS is_false
      FROM ducklake_file_partition_value JOIN ducklake_data_file USING (data_file_id, table_id)
      JOIN ducklake_partition_column USING (table_id, partition_id, partition_key_index)
      JOIN footers USING (data_file_id, table_id, column_id)
      WHERE CASE
        WHEN partition_value IS NULL THEN nulls < total
        WHEN nulls > 0 THEN true
        WHEN transform = 'identity' THEN NOT %s BETWEEN low AND high OR (is_exact AND low <> high)
        WHEN transform IN ('year', 'month', 'day', 'hour') AND type <> 'timestamptz' THEN
          date_part(transform, TRY_CAST(least AS TIMESTAMP))::VARCHAR <> partition_value
          OR date_part(transform, TRY_CAST(greatest AS TIMESTAMP))::VARCHAR <> partition_value END
      """;

  private static final String UNPARTITION =
      """
      DELETE FROM ducklake_file_partition_value WHERE data_file_id IN (SELECT data_file_id FROM verdicts);
      UPDATE ducklake_data_file SET partition_id = NULL WHERE data_file_id IN (SELECT data_file_id FROM verdicts)
      """;

  private static final String DEFAULTED =
      "ducklake_column WHERE end_snapshot IS NULL AND initial_default IS NOT NULL";

  private FileStatistics() {}

  /**
   * Gives each file an empty row for each column that was added after it with a default. DuckDB
   * 1.5.2 takes a missing row to mean that all values are null.
   */
  static List<String> describeDefaults(Catalog catalog) throws SQLException {
    if (!catalog.exists("FROM " + DEFAULTED)) {
      return List.of();
    }
    catalog.execute(
        """
        CREATE OR REPLACE TEMP TABLE verdicts AS SELECT data_file_id, table_id, column_id, true AS is_false
        FROM ducklake_data_file JOIN (FROM %s) USING (table_id) ANTI JOIN ducklake_file_column_stats USING (data_file_id, column_id)"""
            .formatted(DEFAULTED));
    return carryOut(
        catalog,
        "INSERT INTO ducklake_file_column_stats BY NAME SELECT * EXCLUDE (is_false) FROM verdicts");
  }

  /**
   * Corrects the bounds and counts of the files whose {@link Footers} are loaded.
   *
   * @param files a query for their ids
   * @return the columns that had a false one, and not merely one that cannot be checked
   */
  static List<String> correctBounds(Catalog catalog, Columns columns, String files)
      throws SQLException {
    catalog.execute(JUDGE.formatted(files, columns.rank("min_value"), columns.rank("max_value")));
    return carryOut(catalog, LEAVE_OUT);
  }

  /** Takes each of those files out of its partition if its footer puts it in another. */
  static List<String> correctPartitions(Catalog catalog, Columns columns) throws SQLException {
    catalog.execute(FALSE_PARTITIONS.formatted(columns.rank("partition_value")));
    return carryOut(catalog, UNPARTITION);
  }

  private static List<String> carryOut(Catalog catalog, String correction) throws SQLException {
    if (!catalog.exists("FROM verdicts")) {
      return List.of();
    }
    catalog.execute(correction);
    return catalog.list(
        "SELECT %s FROM (SELECT DISTINCT table_id, column_id FROM verdicts WHERE is_false) AS v"
            .formatted(Columns.nameOf("v")),
        row -> row.getString(1));
  }
}
