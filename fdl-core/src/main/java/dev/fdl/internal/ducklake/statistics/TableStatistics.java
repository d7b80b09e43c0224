package dev.fdl.internal.ducklake.statistics;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.StatisticsGuards;
import java.sql.SQLException;
import java.util.List;

/**
 * Works out the statistics of whole tables from those of their files. They serve every snapshot, so
 * they cover the files that are no longer live too.
 */
final class TableStatistics {
  /**
   * A column has bounds only if every file has both, or no value. An older type could not parse the
   * bounds of a newer one, so a column that changed its type has none.
   */
  private static final String DERIVE =
      """
      INSERT INTO ducklake_table_column_stats
      WITH files AS (SELECT data_file_id, table_id FROM ducklake_data_file
                     WHERE record_count > 0 AND (table_id NOT IN (FROM grown) OR data_file_id IN (FROM unproved))),
      parts AS (
        SELECT s.table_id, column_id, null_count > 0 AS has_null, value_count = 0 AS is_empty, contains_nan, min_value, max_value
        FROM ducklake_file_column_stats AS s SEMI JOIN files USING (data_file_id)
        UNION ALL
        SELECT table_id, column_id, contains_null, false, contains_nan, min_value, max_value
        FROM %1$s.ducklake_table_column_stats WHERE table_id IN (FROM grown)),
      expected AS (SELECT table_id, count(*) AS parts FROM (SELECT table_id FROM files UNION ALL FROM grown) GROUP BY ALL),
      summed AS (
        SELECT table_id, column_id, count(*) AS parts, bool_or(has_null IS NOT FALSE) AS has_null,
          if(bool_and(contains_nan IS FALSE OR is_empty IS TRUE), false, NULL) AS has_nan,
          bool_and((low IS NOT NULL AND high IS NOT NULL AND NOT is_retyped) OR is_empty IS TRUE) AS is_bounded,
          arg_min(min_value, low) AS min_value, arg_max(max_value, high) AS max_value
        FROM (SELECT *, %3$s AS low, %4$s AS high FROM parts JOIN %2$s USING (table_id, column_id)) GROUP BY ALL)
      SELECT table_id, column_id, coalesce(has_null, true), if(is_bounded, has_nan, NULL),
        if(is_bounded, min_value, NULL), if(is_bounded, max_value, NULL), NULL
      FROM (%5$s) LEFT JOIN (FROM summed JOIN expected USING (table_id, parts)) USING (table_id, column_id)
      ORDER BY table_id, column_id
      """;

  /** DuckDB takes the bounds for exact if this count is that of the live rows. */
  private static final String COUNT =
      """
      UPDATE ducklake_table_stats AS s SET record_count = stored, file_size_bytes = bytes FROM (
        SELECT table_id, coalesce(sum(f.record_count), 0) AS stored, coalesce(sum(f.file_size_bytes), 0) AS bytes
        FROM ducklake_table_stats LEFT JOIN ducklake_data_file AS f USING (table_id) GROUP BY ALL) AS c
      WHERE s.table_id = c.table_id AND (record_count, file_size_bytes) IS DISTINCT FROM (stored, bytes)
      """;

  /** DuckDB 1.5.2 and 1.5.3 can read no table at all if one has no row of statistics. */
  private static final String FALSE =
      """
      WITH live AS (
        SELECT f.table_id, sum(record_count - coalesce(delete_count, 0)) AS record_count
        FROM ducklake_data_file AS f LEFT JOIN (FROM ducklake_delete_file WHERE end_snapshot IS NULL) USING (data_file_id)
        WHERE f.end_snapshot IS NULL GROUP BY ALL),
      compared AS (
        SELECT table_id, column_id, s.contains_null IS FALSE AND d.contains_null AS hides_null,
          (s.contains_nan IS FALSE AND d.min_value IS NOT NULL) OR type NOT LIKE 'float%%' AS is_comparable,
          %3$s AS claimed_low, %4$s AS claimed_high, %5$s AS low, %6$s AS high,
          type <> 'varchar' AND table_id IN (SELECT table_id FROM %1$s.ducklake_table_stats JOIN live USING (table_id, record_count)) AS must_be_exact
        FROM %1$s.ducklake_table_column_stats AS s JOIN ducklake_table_column_stats AS d USING (table_id, column_id)
        JOIN %2$s USING (table_id, column_id)
        WHERE NOT is_retyped AND table_id IN (SELECT table_id FROM ducklake_data_file WHERE record_count > 0))
      SELECT %7$s FROM (
        SELECT table_id, column_id FROM compared WHERE is_comparable AND (hides_null
          OR (claimed_low IS NOT NULL AND (claimed_low = low OR (claimed_low < low AND NOT must_be_exact)) IS NOT TRUE)
          OR (claimed_high IS NOT NULL AND (claimed_high = high OR (claimed_high > high AND NOT must_be_exact)) IS NOT TRUE))
        UNION ALL
        SELECT table_id, NULL FROM %1$s.ducklake_table_stats ANTI JOIN %1$s.ducklake_table_column_stats USING (table_id)) AS v
      """;

  private TableStatistics() {}

  /**
   * Replaces them all. Those of a table in the temporary table {@code grown} start from what {@code
   * earlier} has, and take in only the files in {@code unproved}.
   */
  static void derive(Catalog catalog, Columns columns, Catalog earlier) throws SQLException {
    catalog.execute("TRUNCATE ducklake_table_column_stats");
    catalog.execute(
        DERIVE.formatted(
            earlier.alias(),
            Columns.of(catalog),
            columns.rank("min_value"),
            columns.rank("max_value"),
            StatisticsGuards.DESCRIBED_COLUMNS));
    catalog.execute(COUNT);
  }

  /** The columns of which a stored catalog claims more than its corrected copy does. */
  static List<String> falseIn(Catalog stored, Catalog corrected, Columns columns)
      throws SQLException {
    return corrected.list(
        FALSE.formatted(
            stored.alias(),
            Columns.of(corrected),
            columns.rank("s.min_value"),
            columns.rank("s.max_value"),
            columns.rank("d.min_value"),
            columns.rank("d.max_value"),
            Columns.nameOf("v")),
        row -> row.getString(1));
  }
}
