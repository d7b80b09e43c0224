package dev.fdl.internal.ducklake.catalog;

import dev.fdl.common.sql.Db;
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

  /**
   * DuckDB reports the NaNs of a file's last row group only. A commit finds out from the footer.
   */
  private static final String MAY_HIDE_NAN =
      "NEW.contains_nan = 0 AND NEW.value_count + NEW.null_count > 2048";

  private StatisticsGuards() {}

  static void add(Db sqlite) throws SQLException {
    sqlite.execute("DELETE FROM ducklake_table_column_stats");
    sqlite.execute(
        "INSERT INTO ducklake_table_column_stats (table_id, column_id, contains_null) SELECT *, 1 FROM (%s)"
            .formatted(DESCRIBED_COLUMNS));
    sqlite.execute(UNKNOWN_TO_FILE + MISLEADS.replace("@", ""));
    addTrigger(
        sqlite, "new_table_bounds", "INSERT ON ducklake_table_column_stats", UNKNOWN_TO_TABLE);
    addTrigger(sqlite, "table_bounds", "UPDATE ON ducklake_table_column_stats", UNKNOWN_TO_TABLE);
    String newFile = "INSERT ON ducklake_file_column_stats WHEN ";
    addTrigger(
        sqlite,
        "file_bounds",
        newFile + MISLEADS.replace("@", "NEW."),
        UNKNOWN_TO_FILE + "rowid = NEW.rowid");
    addTrigger(
        sqlite,
        "nan",
        newFile + MAY_HIDE_NAN,
        "UPDATE ducklake_file_column_stats SET contains_nan = NULL WHERE rowid = NEW.rowid");
  }

  private static void addTrigger(Db sqlite, String name, String event, String action)
      throws SQLException {
    sqlite.execute(
        "CREATE TRIGGER IF NOT EXISTS fdl_guard_%s AFTER %s BEGIN %s; END"
            .formatted(name, event, action));
  }
}
