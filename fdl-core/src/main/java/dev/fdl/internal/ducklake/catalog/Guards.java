package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.common.sql.Db;
import java.sql.SQLException;

/**
 * What a working catalog has that a version does not. DuckLake takes a file that its catalog does
 * not need for garbage, but other versions may need it.
 */
public final class Guards {
  /** Where triggers note each row that is written. */
  public static final String LOG_TABLE = "fdl_change_log";

  private static final String KEEP = "delete_older_than";
  private static final String INLINE = "data_inlining_row_limit";
  private static final String SCHEDULED = CatalogTable.FILES_SCHEDULED_FOR_DELETION.sqlName();

  /**
   * DuckLake reads the files that are scheduled for deletion before it deletes any file. This text
   * stands there in place of a boolean, so the read fails, and its error quotes the text.
   */
  private static final String REFUSAL =
      "fdl stopped DuckLake's clean-up, which would delete the files of other versions. Nothing is"
          + " damaged. Use fdl prune to delete files, and fdl compact in place of CHECKPOINT.";

  private Guards() {}

  /** A WHERE clause, if the table needs one, that leaves out the rows which {@link #add} writes. */
  public static String versionedOnly(CatalogTable table) {
    return table == CatalogTable.METADATA
        ? " WHERE (scope IS NOT NULL OR key NOT IN ('data_path', '%s', '%s')) AND NOT (%s)"
            .formatted(KEEP, INLINE, PlainNames.DEFAULT_ROW)
        : "";
  }

  public static boolean isTrigger(String name) {
    return name.equals("fdl_keep_files") || name.startsWith("fdl_guard_");
  }

  public static void add(Db sqlite, String dataPath) throws SQLException {
    sqlite.execute(
        "INSERT INTO ducklake_metadata (key, value)"
            + " VALUES ('data_path', ?), (?, '1000 years'), (?, '0')",
        dataPath,
        KEEP,
        INLINE);
    stopCleanUp(sqlite);
    PlainNames.turnOn(sqlite);
    StatisticsGuards.add(sqlite);
    refuse(sqlite, "insert", "NEW.key = " + literal(KEEP));
    refuse(sqlite, "update", literal(KEEP) + " IN (OLD.key, NEW.key)");
    refuse(sqlite, "delete", "OLD.key = " + literal(KEEP));
  }

  /**
   * Gives a working catalog the guards that it lacks, as one from an earlier release does.
   *
   * @param sqlite in no transaction
   */
  public static void complete(Db sqlite) throws SQLException {
    if (!sqlite.exists("SELECT 1 FROM " + SCHEDULED + " WHERE path_is_relative = ?", REFUSAL)) {
      sqlite.execute("BEGIN IMMEDIATE");
      stopCleanUp(sqlite);
      PlainNames.turnOn(sqlite);
      StatisticsGuards.add(sqlite);
      sqlite.execute("COMMIT");
    }
  }

  private static void stopCleanUp(Db sqlite) throws SQLException {
    sqlite.execute("DROP TRIGGER IF EXISTS fdl_keep_files");
    sqlite.execute("DELETE FROM " + SCHEDULED);
    sqlite.execute("INSERT INTO " + SCHEDULED + " VALUES (-1, 'fdl', ?, NULL)", REFUSAL);
    sqlite.execute(
        "CREATE TRIGGER fdl_keep_files BEFORE INSERT ON %s BEGIN SELECT RAISE(IGNORE); END"
            .formatted(SCHEDULED));
  }

  private static void refuse(Db sqlite, String event, String condition) throws SQLException {
    String why = KEEP + " protects the files of other versions. Use fdl prune to delete files.";
    sqlite.execute(
        "CREATE TRIGGER fdl_guard_%s BEFORE %1$s ON ducklake_metadata WHEN %s"
                .formatted(event, condition)
            + " BEGIN SELECT RAISE(ABORT, %s); END".formatted(literal(why)));
  }
}
