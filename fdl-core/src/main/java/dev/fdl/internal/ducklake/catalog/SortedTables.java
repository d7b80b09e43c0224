package dev.fdl.internal.ducklake.catalog;

import dev.fdl.store.Key;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * DuckLake's compaction of a sorted table looks for the sort columns in old files at their present
 * places. It fails once a column has been dropped.
 */
public final class SortedTables {
  private SortedTables() {}

  /**
   * By table UUID, the files of sorted tables that are older than a dropped column, among those
   * below a size or with at least this share of their rows deleted.
   */
  public static Map<String, Set<Key>> outdatedFiles(
      Catalog catalog, String dataDir, long smallBytes, double deleted) throws SQLException {
    Map<String, Set<Key>> files = new LinkedHashMap<>();
    catalog.forEach(
        """
        SELECT table_uuid::VARCHAR, f.location, f.file FROM %s
        JOIN ducklake_table AS t ON t.table_id = f.table_id AND t.end_snapshot IS NULL
        WHERE t.table_id IN (SELECT table_id FROM ducklake_sort_info WHERE end_snapshot IS NULL)
          AND (f.file_size_bytes < %d OR delete_count >= %s * record_count)
          AND EXISTS (FROM (SELECT table_id, max(end_snapshot) AS dropped FROM ducklake_column
              GROUP BY table_id, column_id HAVING count(end_snapshot) = count(*)) AS c
            WHERE c.table_id = t.table_id AND dropped >= f.begin_snapshot)
        """
            .formatted(LakeFiles.live(catalog), smallBytes, deleted),
        row ->
            files
                .computeIfAbsent(row.getString(1), table -> new HashSet<>())
                .add(LakeFiles.key(dataDir, row, 2)));
    return files;
  }
}
