package dev.fdl.internal.ducklake.replay;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import java.sql.SQLException;
import java.time.Instant;

/** Keeps the old catalog that a revert brings back from giving out ids a second time. */
public final class SpentIds {
  private SpentIds() {}

  /**
   * Other branches may still use the ids that the undone versions gave out. A column id that was
   * given out again would show their values under the new column, once merged.
   */
  public static void carryOver(Catalog now, Catalog next, Instant time) throws SQLException {
    Snapshot snapshot = Snapshot.last(next).after(Snapshot.last(now));
    snapshot.insert(next, time, "");
    String sameTable =
        """
        (SELECT DISTINCT ours.table_id AS our_id, theirs.table_id AS their_id
         FROM ducklake_table AS ours JOIN %s.ducklake_table AS theirs USING (table_uuid))
        """
            .formatted(now.alias());
    next.execute(
        """
        INSERT INTO ducklake_column BY NAME
        SELECT c.* REPLACE (our_id AS table_id, %1$d AS begin_snapshot, %1$d AS end_snapshot)
        FROM %2$s.ducklake_column AS c JOIN %3$s ON c.table_id = their_id
        WHERE column_id > (SELECT max(column_id) FROM ducklake_column WHERE table_id = our_id)
        QUALIFY row_number() OVER (PARTITION BY our_id, column_id ORDER BY c.begin_snapshot) = 1
        """
            .formatted(snapshot.id(), now.alias(), sameTable));
    next.execute(
        """
        UPDATE ducklake_table_stats AS ours SET next_row_id = theirs.next_row_id
        FROM %s.ducklake_table_stats AS theirs JOIN %s ON theirs.table_id = their_id
        WHERE ours.table_id = our_id AND theirs.next_row_id > ours.next_row_id
        """
            .formatted(now.alias(), sameTable));
  }
}
