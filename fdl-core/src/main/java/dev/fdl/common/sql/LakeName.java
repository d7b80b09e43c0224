package dev.fdl.common.sql;

import java.util.regex.Pattern;

/**
 * Finds stored SQL that works only in a database called {@code lake}, as a working catalog is.
 *
 * <p>In a view, DuckLake replaces each "lake." with a placeholder, for which a reader puts in its
 * own database's name. It does so in {@code snowflake.orders} too, and for an alias or a struct.
 */
public final class LakeName {
  private static final String PLACEHOLDER = "{DUCKLAKE_CATALOG}.";

  /** The name {@code lake} written out. An alias with that name also matches. */
  private static final Pattern SPELT_OUT =
      Pattern.compile("(?i)(?<![\\w.\"])\"?lake\"?\\.|\\bducklake_\\w+\\('lake'");

  /** A placeholder that follows part of a name, and so is not the database. */
  private static final Pattern MISPLACED =
      Pattern.compile("(?<=[\\w.])" + Pattern.quote(PLACEHOLDER));

  /**
   * A placeholder that surely stands for the database. DuckDB stores a comma between tables with a
   * space before it.
   */
  private static final Pattern DATABASE =
      Pattern.compile(
          "((?<!DISTINCT) FROM | JOIN | , |[ (](?=%1$smain\\.))%1$s"
              .formatted(Pattern.quote(PLACEHOLDER)));

  private LakeName() {}

  public static boolean isNeededBy(String sql) {
    return SPELT_OUT.matcher(sql).find()
        || DATABASE.matcher(sql).replaceAll("$1database.").contains(PLACEHOLDER);
  }

  /** Restores names such as {@code snowflake}, whose end DuckLake replaced by the placeholder. */
  public static String mend(String sql) {
    return MISPLACED.matcher(sql).replaceAll("lake.");
  }

  /** The SQL as a person would write it in the lake. */
  public static String readable(String sql) {
    return sql.replace(PLACEHOLDER, isNeededBy(sql) ? "lake." : "");
  }
}
