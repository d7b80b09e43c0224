package dev.fdl.internal.ducklake.catalog;

import dev.fdl.store.Key;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * DuckLake's compaction fails on files of one partition that lie in different folders. They do
 * after the partition column was renamed, or the option {@code hive_file_pattern} changed.
 */
public final class PartitionFolders {
  private PartitionFolders() {}

  /**
   * Such files, by their table's UUID, among those that a compaction would take.
   *
   * @param smallBytes it takes the files below this size
   * @param deleted and those in which at least this share of the rows is deleted
   */
  public static Map<String, Set<Key>> mixed(
      Catalog catalog, String dataDir, long smallBytes, double deleted) throws SQLException {
    Map<String, Set<Key>> files = new LinkedHashMap<>();
    catalog.forEach(
        """
        SELECT table_uuid::VARCHAR, f.location, f.file FROM %s
        JOIN ducklake_table AS t ON t.table_id = f.table_id AND t.end_snapshot IS NULL
        JOIN (SELECT data_file_id, list(partition_value ORDER BY partition_key_index) AS part
          FROM ducklake_file_partition_value GROUP BY data_file_id) USING (data_file_id)
        WHERE f.file_size_bytes < %d OR delete_count >= %s * record_count
        QUALIFY count(DISTINCT regexp_replace(f.file, '[^/]*$', '')) OVER (PARTITION BY f.table_id, partition_id, part) > 1
        """
            .formatted(LakeFiles.live(catalog), smallBytes, deleted),
        row ->
            files
                .computeIfAbsent(row.getString(1), table -> new HashSet<>())
                .add(LakeFiles.key(dataDir, row, 2)));
    return files;
  }
}
