package dev.fdl.internal.ducklake.state;

import dev.fdl.common.errors.Errors;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.DataFile.Deletes;
import dev.fdl.lake.DataFile.PartitionValue;
import dev.fdl.lake.DataFile.SourceName;
import dev.fdl.lake.DataFile.Statistics;
import dev.fdl.lake.FileGroup;
import dev.fdl.lake.PartitionKey;
import dev.fdl.store.Key;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.OptionalLong;

/** Reads a table's live files a page at a time, so that no query stays open between steps. */
public final class FilePages implements Iterator<DataFile> {
  private static final int VALUES_PER_PAGE = 50_000;

  private final Catalog catalog;
  private final String root;
  private final String dataDir;
  private final long table;
  private final List<Long> statisticsOf;
  private final int pageSize;
  private final Deque<DataFile> page = new ArrayDeque<>();
  private long lastId = Long.MIN_VALUE;
  private long endId = Long.MAX_VALUE;
  private boolean ended;

  /** {@code root} is where the repository is now, which the catalog may not know. */
  public FilePages(
      Catalog catalog, String root, String dataDir, long table, Collection<Long> statisticsOf) {
    this.catalog = catalog;
    this.root = root;
    this.dataDir = dataDir;
    this.table = table;
    this.statisticsOf = List.copyOf(statisticsOf);
    this.pageSize = Math.max(16, VALUES_PER_PAGE / (statisticsOf.size() + 4));
  }

  /** Leaves out the files of other groups. Call it before the first is read. */
  public FilePages within(FileGroup group) {
    lastId = group.firstId() - 1;
    endId = group.lastId();
    return this;
  }

  /**
   * Groups are of 1,024 ids, but the newest ids go by 32, so that an append changes a small group.
   */
  public static List<FileGroup> groups(Catalog catalog, long table) throws SQLException {
    return catalog.list(
        """
      SELECT min(data_file_id), max(data_file_id), hex(bit_xor(md5_number(concat_ws(chr(0), data_file_id,
        f.location, f.file, f.file_size_bytes, f.footer_size, record_count, names, d.location, d.file, delete_count)))),
          bool_or(mapping_id IS NOT NULL AND f.path IN (SELECT path FROM ducklake_data_file
            WHERE table_id = $1 AND end_snapshot IS NULL AND mapping_id IS NOT NULL GROUP BY path HAVING count(*) > 1))
      FROM %s
      LEFT JOIN (SELECT mapping_id, list((target_field_id, source_name, is_partition) ORDER BY column_id)::VARCHAR AS names
        FROM ducklake_name_mapping GROUP BY mapping_id) USING (mapping_id)
      WHERE f.table_id = $1
      GROUP BY if(data_file_id >> 10 < (SELECT max(data_file_id) >> 10 FROM ducklake_data_file WHERE table_id = $1),
        data_file_id >> 10 << 10, data_file_id >> 5 << 5)
      ORDER BY 1
      """
            .formatted(LakeFiles.live(catalog)),
        row -> new FileGroup(row.getLong(1), row.getLong(2), row.getString(3), row.getBoolean(4)),
        table);
  }

  @Override
  public boolean hasNext() {
    if (page.isEmpty() && !ended) {
      synchronized (catalog) {
        Errors.run(this::readPage);
      }
    }
    return !page.isEmpty();
  }

  @Override
  public DataFile next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return page.remove();
  }

  private void readPage() throws SQLException {
    String rest =
        "table_id = %d AND data_file_id > %d AND data_file_id <= %d"
            .formatted(table, lastId, endId);
    List<Long> bound =
        catalog.list(
            "SELECT data_file_id FROM ducklake_data_file WHERE end_snapshot IS NULL AND %s ORDER BY 1 LIMIT 1 OFFSET %d"
                .formatted(rest, pageSize - 1),
            row -> row.getLong(1));
    ended = bound.isEmpty();
    lastId = ended ? Long.MAX_VALUE : bound.get(0);
    String range = rest + " AND data_file_id <= " + lastId;
    Map<Long, Map<Long, SourceName>> names = names(range);
    Map<Long, List<PartitionValue>> partitions = partitions(range);
    Map<Long, Map<Long, Statistics>> statistics = statistics(range);
    catalog.forEach(
        """
        SELECT data_file_id, f.location, f.file, f.file_size_bytes, f.footer_size, record_count, row_id_start,
          f.partial_max, f.encryption_key <> '' OR d.encryption_key <> '', mapping_id,
          d.location, d.file, d.file_size_bytes, d.footer_size, delete_count, coalesce(d.format, 'parquet')
        FROM %s WHERE f.%s ORDER BY data_file_id
        """
            .formatted(LakeFiles.live(catalog), range),
        row -> {
          Key key = LakeFiles.key(dataDir, row, 2);
          Optional<Map<Long, SourceName>> mapping = Optional.ofNullable(names.get(row.getLong(10)));
          boolean mapped = row.getObject(10) != null;
          if (mapped && mapping.isEmpty()) {
            throw new SQLException("it lacks the name mapping of " + key);
          }
          page.add(
              new DataFile(
                  key,
                  root + key,
                  row.getLong(4),
                  row.getLong(5),
                  row.getLong(6),
                  number(row, 7),
                  number(row, 8),
                  row.getBoolean(9),
                  deletes(row),
                  mapping.filter(unused -> mapped).map(Collections::unmodifiableMap),
                  List.copyOf(partitions.getOrDefault(row.getLong(1), List.of())),
                  Map.copyOf(statistics.getOrDefault(row.getLong(1), Map.of()))));
        });
  }

  private Optional<Deletes> deletes(ResultSet row) throws SQLException {
    if (row.getString(11) == null) {
      return Optional.empty();
    }
    Key key = LakeFiles.key(dataDir, row, 11);
    return Optional.of(
        new Deletes(
            key, root + key, row.getLong(13), row.getLong(14), row.getLong(15), row.getString(16)));
  }

  private Map<Long, Map<Long, SourceName>> names(String range) throws SQLException {
    Map<Long, Map<Long, SourceName>> byMapping = new HashMap<>();
    catalog.forEach(
        "SELECT mapping_id, target_field_id, source_name, is_partition FROM ducklake_name_mapping"
            + " WHERE mapping_id IN (SELECT mapping_id FROM ducklake_data_file WHERE "
            + range
            + ")",
        row ->
            byMapping
                .computeIfAbsent(row.getLong(1), id -> new HashMap<>())
                .put(row.getLong(2), new SourceName(row.getString(3), row.getBoolean(4))));
    return byMapping;
  }

  private Map<Long, List<PartitionValue>> partitions(String range) throws SQLException {
    Map<Long, List<PartitionValue>> byFile = new HashMap<>();
    catalog.forEach(
        """
        SELECT data_file_id, column_id, transform, partition_value
        FROM ducklake_data_file JOIN ducklake_partition_column USING (table_id, partition_id)
        JOIN ducklake_file_partition_value USING (table_id, data_file_id, partition_key_index)
        WHERE %s ORDER BY partition_key_index
        """
            .formatted(range),
        row ->
            byFile
                .computeIfAbsent(row.getLong(1), id -> new ArrayList<>())
                .add(
                    new PartitionValue(
                        new PartitionKey(row.getLong(2), row.getString(3)),
                        Optional.ofNullable(row.getString(4)))));
    return byFile;
  }

  private Map<Long, Map<Long, Statistics>> statistics(String range) throws SQLException {
    Map<Long, Map<Long, Statistics>> byFile = new HashMap<>();
    if (!statisticsOf.isEmpty()) {
      catalog.forEach(
          """
          SELECT data_file_id, column_id, min_value, max_value, null_count, contains_nan
          FROM ducklake_file_column_stats SEMI JOIN (FROM ducklake_data_file WHERE end_snapshot IS NULL) USING (data_file_id)
          WHERE %s AND column_id IN %s
          """
              .formatted(range, statisticsOf),
          row ->
              byFile
                  .computeIfAbsent(row.getLong(1), id -> new HashMap<>())
                  .put(
                      row.getLong(2),
                      new Statistics(
                          Optional.ofNullable(row.getString(3)),
                          Optional.ofNullable(row.getString(4)),
                          number(row, 5),
                          Optional.ofNullable((Boolean) row.getObject(6)))));
    }
    return byFile;
  }

  static OptionalLong number(ResultSet row, int column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? OptionalLong.empty() : OptionalLong.of(value);
  }
}
