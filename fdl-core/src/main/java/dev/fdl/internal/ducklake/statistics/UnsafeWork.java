package dev.fdl.internal.ducklake.statistics;

import dev.fdl.FdlException;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import java.sql.SQLException;
import java.util.Optional;

/**
 * After some changes to a table, DuckDB's filters {@link Misread misread} its older files until a
 * commit has rewritten them. Work that may rest on such a filter is refused.
 */
public final class UnsafeWork {
  /**
   * Finds a table that got such a change after a snapshot, and from then on had rows deleted or
   * updated, or may have had them copied into another table.
   */
  private static final String FIND =
      """
      WITH altered AS (
        SELECT table_id, begin_snapshot AS since FROM ducklake_column
        JOIN (SELECT table_id, column_id, column_type AS name, end_snapshot AS begin_snapshot FROM ducklake_column)
          USING (table_id, column_id, begin_snapshot) WHERE %s
        UNION SELECT table_id, begin_snapshot FROM ducklake_partition_info JOIN ducklake_partition_column USING (table_id, partition_id)
        WHERE transform LIKE 'bucket%%'),
      changes AS (SELECT snapshot_id, unnest(string_split(changes_made, ',')) AS change FROM ducklake_snapshot_changes)
      SELECT table_name FROM altered AS a JOIN changes ON snapshot_id >= since JOIN ducklake_table AS t USING (table_id)
      WHERE since > ? AND snapshot_id < coalesce(t.end_snapshot, snapshot_id + 1)
        AND (change = 'deleted_from_table:' || table_id OR change LIKE 'inserted_into_table:%%' AND change <> 'inserted_into_table:' || table_id)
        AND EXISTS (FROM ducklake_data_file AS f WHERE f.table_id = a.table_id AND f.begin_snapshot < since AND coalesce(f.end_snapshot >= snapshot_id, true))
      """
          .formatted(Misread.ROUNDS);

  private UnsafeWork() {}

  /** Looks at the snapshots of a frozen working catalog that follow the last committed one. */
  public static void refuse(Catalog work, long committed) throws SQLException {
    Optional<String> table =
        work.exists(
                "FROM ducklake_snapshot_changes WHERE snapshot_id > ? AND contains(changes_made, 'altered_table:')",
                committed)
            ? work.text(FIND, committed)
            : Optional.empty();
    if (table.isPresent()) {
      throw new FdlException(
          "This work changed rows after table %s got a new column type or bucket partitions. Until that is committed, DuckDB's filters on the column can pick the wrong rows"
              .formatted(Text.quote(table.get())),
          "Nothing was published. If no later statement filtered or joined on that column, skip the checks. Otherwise do the work again in a new checkout, and commit straight after the ALTER TABLE.");
    }
  }
}
