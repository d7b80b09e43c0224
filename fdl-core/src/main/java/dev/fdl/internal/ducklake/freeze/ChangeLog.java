package dev.fdl.internal.ducklake.freeze;

import static dev.fdl.common.sql.Sql.identifier;
import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Guards;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Triggers in a working catalog note each row that any program writes, so that a freeze can copy
 * only those. Wherever the notes might be incomplete, they are not used.
 */
public final class ChangeLog {
  static final String TABLE = Guards.LOG_TABLE;

  /**
   * A moment in a working catalog's life.
   *
   * @param entry the last entry's number
   * @param nonce its random value, which a file restored from a backup would not repeat
   * @param schema SQLite's count of changes to tables and triggers. A VACUUM raises it too.
   * @param rows of all tables that a freeze copies, but the settings. A REPLACE can delete a row
   *     with no trigger firing.
   */
  public record Mark(long entry, long nonce, long schema, long rows) {}

  /**
   * What was written between two marks.
   *
   * @param altered those of the tables in which a row was updated or deleted
   */
  public record Changes(Mark from, Mark to, Set<CatalogTable> tables, Set<CatalogTable> altered) {}

  private ChangeLog() {}

  /** Starts an empty log. */
  static void add(Db sqlite) throws SQLException {
    sqlite.execute(
        "CREATE TABLE "
            + TABLE
            + " (entry INTEGER PRIMARY KEY, nonce BIGINT, tbl VARCHAR,"
            + " id BIGINT, new_row BIGINT)");
    sqlite.execute("INSERT INTO " + TABLE + " (nonce) VALUES (random())");
    try (Statement statement = sqlite.connection().createStatement()) {
      statement.executeUpdate(String.join(";", triggers()));
    }
  }

  /** An entry has the row's first column, and its rowid if the row was inserted. */
  private static List<String> triggers() {
    List<String> triggers = new ArrayList<>();
    for (CatalogTable table : CatalogTable.values()) {
      if (table.isVersioned()) {
        String values = "(NULL, random(), " + literal(table.sqlName()) + ", ";
        String id = identifier(table.columns().get(0).name());
        String old = values + "OLD." + id + ", NULL)";
        triggers.add(trigger("insert", table, values + "NEW." + id + ", NEW.rowid)"));
        triggers.add(trigger("update", table, old + ", " + values + "NEW." + id + ", NULL)"));
        triggers.add(trigger("delete", table, old));
      }
    }
    for (String event : List.of("update", "delete")) {
      triggers.add(
          "CREATE TRIGGER fdl_log_"
              + event
              + " BEFORE "
              + event
              + " ON "
              + TABLE
              + " BEGIN SELECT RAISE(ABORT, 'fdl needs this log. A checkout empties it.'); END");
    }
    return triggers;
  }

  private static String trigger(String event, CatalogTable table, String entries) {
    return "CREATE TRIGGER fdl_log_"
        + event
        + "_"
        + table.sqlName()
        + " AFTER "
        + event
        + " ON "
        + table.sqlName()
        + " BEGIN INSERT INTO "
        + TABLE
        + " VALUES "
        + entries
        + "; END";
  }

  /** This moment; nothing if the triggers are not exactly those that {@link #add} made. */
  public static Optional<Mark> mark(Db sqlite) throws SQLException {
    Set<String> found = new HashSet<>();
    sqlite.forEach(
        "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'",
        row -> {
          if (!Guards.isTrigger(row.getString(1))) {
            found.add(row.getString(2));
          }
        });
    if (!found.equals(new HashSet<>(triggers()))) {
      return Optional.empty();
    }
    long schema = sqlite.number("PRAGMA schema_version");
    long rows = countRows(sqlite);
    return sqlite
        .list(
            "SELECT entry, nonce FROM " + TABLE + " ORDER BY entry DESC LIMIT 1",
            row -> new Mark(row.getLong(1), row.getLong(2), schema, rows))
        .stream()
        .findFirst();
  }

  static long countRows(Db catalog) throws SQLException {
    StringJoiner sum = new StringJoiner(" + ", "SELECT ", "");
    for (CatalogTable table : CatalogTable.values()) {
      if (table.isVersioned()
          && table != CatalogTable.METADATA
          && table != CatalogTable.TABLE_COLUMN_STATS) {
        sum.add("(SELECT count(*) FROM " + table.sqlName() + ")");
      }
    }
    return catalog.number(sum.toString());
  }

  /** Nothing if the log cannot tell. */
  public static Optional<Changes> between(Db sqlite, Mark from, Mark to) throws SQLException {
    if (from.schema() != to.schema()
        || (from.entry() == to.entry() && !from.equals(to))
        || !sqlite.exists(
            "SELECT 1 FROM " + TABLE + " WHERE entry = ? AND nonce = ?",
            from.entry(),
            from.nonce())) {
      return Optional.empty();
    }
    Changes changes =
        new Changes(
            from, to, EnumSet.noneOf(CatalogTable.class), EnumSet.noneOf(CatalogTable.class));
    sqlite.forEach(
        "SELECT tbl, max(new_row IS NULL) FROM " + TABLE + " WHERE entry > ? GROUP BY tbl",
        row -> {
          for (CatalogTable table : CatalogTable.values()) {
            if (table.sqlName().equals(row.getString(1))) {
              changes.tables().add(table);
              if (row.getBoolean(2)) {
                changes.altered().add(table);
              }
            }
          }
        },
        from.entry());
    return Optional.of(changes);
  }

  /** A query for one column of a table's entries. */
  static String entries(String column, CatalogTable table, Changes changes) {
    return "SELECT %s FROM %s WHERE entry > %d AND tbl = '%s'"
        .formatted(column, TABLE, changes.from().entry(), table.sqlName());
  }
}
