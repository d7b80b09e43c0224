package dev.fdl.internal.ducklake.replay;

import dev.fdl.internal.ducklake.catalog.Catalog;
import java.sql.SQLException;
import java.util.List;

/** Keeps a table's counters through a replay. A new version derives the rest from its files. */
final class TableStats {
  private TableStats() {}

  /** Leaves room for the row ids of files that were copied in. */
  static void reserveRowIds(Edit edit, String table, long nextRowId) throws SQLException {
    long id = edit.id(table);
    if (edit.target.exists("SELECT 1 FROM ducklake_table_stats WHERE table_id = ?", id)) {
      edit.target.execute(
          "UPDATE ducklake_table_stats SET next_row_id = greatest(next_row_id, ?) WHERE table_id = ?",
          nextRowId,
          id);
    } else {
      edit.target.execute("INSERT INTO ducklake_table_stats VALUES (?, 0, ?, 0)", id, nextRowId);
    }
  }

  /**
   * The live tables whose statistics still count a file that has gone, and so may hold its values.
   */
  static List<Long> outliving(Catalog catalog) throws SQLException {
    return catalog.list(
        """
      SELECT table_id FROM ducklake_table_stats AS s LEFT JOIN ducklake_data_file AS f USING (table_id)
      WHERE table_id IN (SELECT table_id FROM ducklake_table WHERE end_snapshot IS NULL) GROUP BY table_id
      HAVING count(f.end_snapshot) > 0 OR any_value(s.record_count) <> coalesce(sum(f.record_count), 0)
      """,
        row -> row.getLong(1));
  }
}
