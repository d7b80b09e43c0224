package dev.fdl.internal.sql;

/** Quotes text for DuckDB and SQLite. */
public final class Sql {
  private Sql() {}

  public static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
