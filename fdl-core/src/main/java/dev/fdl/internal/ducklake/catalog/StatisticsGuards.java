package dev.fdl.internal.ducklake.catalog;

import dev.fdl.common.Db;
import java.sql.SQLException;

/**
 * Keeps DuckLake's false statistics out of a working catalog, where they would make a publisher's
 * own queries miss rows. It has no bounds for whole tables: each version derives its own.
 */
public final class StatisticsGuards {
  /**
   * A query, for SQLite too, for the columns that have a row of table statistics. DuckLake needs
   * one for {@code SET NOT NULL}, but takes a geometry's row with no box for an empty column. Older
   * readers need a row for each table, so one with no other gets the column 0, which no table has.
   */
  public static final String DESCRIBED_COLUMNS =
      """
      SELECT table_id, coalesce(column_id, 0) AS column_id FROM ducklake_table_stats LEFT JOIN (
        SELECT table_id, column_id FROM ducklake_column WHERE end_snapshot IS NULL AND parent_column IS NULL
          AND column_type NOT IN ('geometry', 'struct', 'list', 'map')) USING (table_id)""";

  private static final String UNKNOWN_TO_TABLE =
      """
      UPDATE ducklake_table_column_stats SET contains_null = 1, contains_nan = NULL, min_value = NULL, max_value = NULL
      WHERE rowid = NEW.rowid""";

  /** Bounds leave out NaN, and an interval or a zoned time is counted as neither null nor not. */
  private static final String MISLEADS = "(@contains_nan = 1 OR @value_count + @null_count = 0)";

  private static final String UNKNOWN_TO_FILE =
      """
      UPDATE ducklake_file_column_stats SET min_value = NULL, max_value = NULL,
        value_count = nullif(value_count, 0), null_count = nullif(null_count, -value_count) WHERE\s""";

  private StatisticsGuards() {}

  static void add(Db sqlite) throws SQLException {
    sqlite.execute("DELETE FROM ducklake_table_column_stats");
    sqlite.execute(
        "INSERT INTO ducklake_table_column_stats (table_id, column_id, contains_null) SELECT *, 1 FROM (%s)"
            .formatted(DESCRIBED_COLUMNS));
    sqlite.execute(UNKNOWN_TO_FILE + MISLEADS.replace("@", ""));
    after(sqlite, "insert", "ducklake_table_column_stats", "true", UNKNOWN_TO_TABLE);
    after(sqlite, "update", "ducklake_table_column_stats", "true", UNKNOWN_TO_TABLE);
    after(
        sqlite,
        "insert",
        "ducklake_file_column_stats",
        MISLEADS.replace("@", "NEW."),
        UNKNOWN_TO_FILE + "rowid = NEW.rowid");
  }

  private static void after(Db sqlite, String event, String table, String condition, String action)
      throws SQLException {
    sqlite.execute(
        "CREATE TRIGGER IF NOT EXISTS fdl_guard_%s_%s AFTER %1$s ON %2$s WHEN %s BEGIN %s; END"
            .formatted(event, table, condition, action));
  }
}
