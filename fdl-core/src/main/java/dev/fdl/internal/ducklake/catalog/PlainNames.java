package dev.fdl.internal.ducklake.catalog;

import dev.fdl.common.sql.Db;
import java.sql.SQLException;

/**
 * Has DuckLake write a partition's files straight into the table's folder. It would otherwise name
 * a folder {@code city=New%20York}, for which a static host answers 404. This is fdl's default, so
 * every catalog that is written to has the option, and no version does.
 */
public final class PlainNames {
  private static final String OPTION = "key = 'hive_file_pattern' AND scope IS NULL";

  /** Picks the option's row, unless the lake's owner has asked for folders. */
  static final String DEFAULT_ROW = OPTION + " AND value = 'false'";

  private PlainNames() {}

  public static void turnOn(Db catalog) throws SQLException {
    catalog.execute(
        "INSERT INTO ducklake_metadata (key, value) SELECT 'hive_file_pattern', 'false'"
            + " WHERE NOT EXISTS (SELECT 1 FROM ducklake_metadata WHERE %s)".formatted(OPTION));
  }

  /** Undoes {@link #turnOn} in a catalog that is to become a version. */
  public static void forget(Db catalog) throws SQLException {
    catalog.execute("DELETE FROM ducklake_metadata WHERE " + DEFAULT_ROW);
  }
}
