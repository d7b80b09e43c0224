package dev.fdl.internal.ducklake.freeze;

import dev.fdl.Progress;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Column;
import dev.fdl.internal.ducklake.catalog.Listings;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Set;

/** Brings a copy of the last frozen catalog up to date, by the rows that the log names. */
public final class IncrementalFreeze {
  /** The tables that grow with the lake. The others are copied whole, which keeps their order. */
  private static final Set<CatalogTable> LARGE =
      EnumSet.of(
          CatalogTable.SNAPSHOT,
          CatalogTable.SNAPSHOT_CHANGES,
          CatalogTable.DATA_FILE,
          CatalogTable.DELETE_FILE,
          CatalogTable.FILE_COLUMN_STATS,
          CatalogTable.FILE_VARIANT_STATS,
          CatalogTable.FILE_PARTITION_VALUE);

  private IncrementalFreeze() {}

  /**
   * Whether a catalog is a good start: laid out as a full freeze has it, and with little waste. A
   * full freeze now and then is what keeps the file from growing.
   */
  public static boolean suits(Catalog baseline, ChangeLog.Changes changes) throws SQLException {
    long rows = changes.from().rows();
    return changes.to().entry() - changes.from().entry() <= rows / 2 + 1000
        && Listings.list(
            () ->
                baseline.exists(
                    """
            SELECT 1 FROM pragma_database_size() AS file, (
              SELECT count(*) AS tables, sum(estimated_size) AS stored,
                sum(estimated_size) FILTER (table_name IN (?, ?)) AS unversioned
              FROM duckdb_tables() WHERE database_name = current_database())
            WHERE file.database_name = current_database() AND block_size = 16384
              AND free_blocks <= total_blocks // 4 + 32
              AND tables = ? AND unversioned = 0 AND stored <= ?
            """,
                    CatalogTable.FILES_SCHEDULED_FOR_DELETION.sqlName(),
                    CatalogTable.INLINED_DATA_TABLES.sqlName(),
                    CatalogTable.values().length,
                    rows + rows / 4 + 1000));
  }

  /**
   * Applies the changes to a copy of the catalog that was frozen at their start.
   *
   * @return false if the result is not known to equal a full freeze; the copy is then of no use
   */
  public static boolean apply(Db sqlite, Catalog copy, ChangeLog.Changes changes, Progress progress)
      throws SQLException {
    Freeze freeze = new Freeze(sqlite, copy, progress);
    // Its data path may be out of date, and so may the bounds that it derived.
    Set<CatalogTable> tables = EnumSet.of(CatalogTable.METADATA, CatalogTable.TABLE_COLUMN_STATS);
    tables.addAll(changes.tables());
    for (CatalogTable table : tables) {
      if (!hasOwnLayout(copy, table)) {
        return false;
      }
      if (!LARGE.contains(table)) {
        copy.execute("TRUNCATE " + table.sqlName());
        freeze.copyWhole(table);
      } else if (!changes.altered().contains(table) && isAppendOnly(sqlite, copy, table, changes)) {
        freeze.copy(
            table, " WHERE rowid IN (" + ChangeLog.entries("new_row", table, changes) + ")");
      } else if (!replaceById(sqlite, copy, freeze, table, changes)) {
        return false;
      }
    }
    return ChangeLog.countRows(copy) == changes.to().rows();
  }

  /** Another tool's catalog may have its columns in another order. */
  private static boolean hasOwnLayout(Catalog copy, CatalogTable table) throws SQLException {
    try (PreparedStatement query = copy.connection().prepareStatement("FROM " + table.sqlName())) {
      ResultSetMetaData columns = query.getMetaData();
      for (int i = 0; i < table.columns().size(); i++) {
        if (!columns.getColumnName(i + 1).equals(table.columns().get(i).name())) {
          return false;
        }
      }
      return true;
    }
  }

  /** An INSERT OR REPLACE is logged as an insert, but takes the place of the row with its key. */
  private static boolean isAppendOnly(
      Db sqlite, Catalog copy, CatalogTable table, ChangeLog.Changes changes) throws SQLException {
    Column id = table.columns().get(0);
    return id.constraint().isEmpty()
        || sqlite.number(ChangeLog.entries("min(id)", table, changes))
            > copy.number("SELECT max(" + id.name() + ") FROM " + table.sqlName());
  }

  /** Replaces all the rows that share their first column with a changed one. */
  private static boolean replaceById(
      Db sqlite, Catalog copy, Freeze freeze, CatalogTable table, ChangeLog.Changes changes)
      throws SQLException {
    if (sqlite.exists(ChangeLog.entries("1", table, changes) + " AND typeof(id) <> 'integer'")) {
      return false;
    }
    String id = table.columns().get(0).name();
    String ids = ChangeLog.entries("DISTINCT id", table, changes);
    copy.execute(
        "DELETE FROM " + table.sqlName() + " WHERE " + id + " IN (SELECT unnest(?::BIGINT[]))",
        sqlite.list(ids, row -> row.getLong(1)).toString());
    freeze.copy(table, " WHERE " + id + " IN (" + ids + ")");
    return true;
  }
}
