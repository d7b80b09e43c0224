package dev.fdl.internal.ducklake.catalog;

import dev.fdl.store.Key;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * DuckLake's compaction fails on files of one partition that lie in different folders. They do
 * after the partition column was renamed, or the option {@code hive_file_pattern} changed. It also
 * writes into the folder that it read, even one for which a static host answers 404.
 */
public final class PartitionFolders {
  private PartitionFolders() {}

  /**
   * Such files, by their table's UUID, among those that a compaction would take. A table's other
   * files in folders come along, since rewritten rows may join their partitions.
   *
   * @param smallBytes it takes the files below this size
   * @param deleted and those in which at least this share of the rows is deleted. With 0, it takes
   *     every file in a folder that a static host fails on.
   */
  public static Map<String, Set<Key>> mixed(
      Catalog catalog, String dataDir, long smallBytes, double deleted) throws SQLException {
    Map<String, Set<Key>> files = new LinkedHashMap<>();
    catalog.forEach(
        """
        SELECT uuid, location, file FROM (
          SELECT table_uuid::VARCHAR AS uuid, f.location, f.file, contains(f.path, '/') AS in_folder,
            count(DISTINCT regexp_replace(f.file, '[^/]*$', '')) OVER part > 1
              OR escaped AND (count(*) OVER part > 1 OR coalesce(delete_count, 0) >= %3$s * record_count) AS troubled
          FROM %1$s
          JOIN ducklake_table AS t ON t.table_id = f.table_id AND t.end_snapshot IS NULL
          JOIN (SELECT data_file_id, list(partition_value ORDER BY partition_key_index) AS part
            FROM ducklake_file_partition_value GROUP BY data_file_id) USING (data_file_id),
          LATERAL (SELECT regexp_matches(f.path, '%%.*/') AND count(*) = 0 AS escaped FROM ducklake_metadata
            WHERE key = 'hive_file_pattern' AND value = 'true' AND (scope IS NULL OR scope_id IN (t.table_id, t.schema_id)))
          WHERE f.file_size_bytes < %2$d OR delete_count >= %3$s * record_count OR (%3$s = 0 AND escaped)
          WINDOW part AS (PARTITION BY f.table_id, partition_id, part))
        QUALIFY troubled OR (in_folder AND bool_or(troubled) OVER (PARTITION BY uuid))
        """
            .formatted(LakeFiles.live(catalog), smallBytes, deleted),
        row ->
            files
                .computeIfAbsent(row.getString(1), table -> new HashSet<>())
                .add(LakeFiles.key(dataDir, row, 2)));
    return files;
  }
}
