package dev.fdl.lake;

import dev.fdl.store.Key;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The steps of a transaction for an engine that writes a table's Parquet files itself, with their
 * field ids and partitions. They need no DuckDB extension, and read only the files' footers.
 *
 * <p>If the branch has moved on from the version that the engine read, the commit repeats them on
 * its tip. It throws {@code StaleBaseException} if others have changed a table that loses rows
 * here, or the columns or partitioning of one that gains them.
 */
public interface EngineEdits {
  void createSchema(String name);

  /**
   * Makes an empty table. The name must be free.
   *
   * @param fields numbered from 1, each before those that are nested in it. Only their names,
   *     types, comments and whether they take a null count.
   */
  Table createTable(
      String schema,
      String name,
      Optional<String> comment,
      List<Field> fields,
      List<PartitionKey> partitioning);

  void dropTable(Table table);

  /** Takes whole files out of a table. If they are all that it has, it counts as rebuilt. */
  void removeFiles(Table table, Set<Key> files);

  /**
   * What the keys of a table's new files must start with. No prune takes such a file while the
   * transaction is open, and closing it removes those that it has not published.
   */
  String keyStart(Table table);

  /** Appends files whose keys have the table's {@link #keyStart}. */
  void addFiles(Table table, List<WrittenFile> files);

  /**
   * A Parquet file as its writer describes it. The hash and the buckets are taken on trust. Other
   * statistics are kept only if the footer bears them out.
   *
   * @param partition its value for each of the table's partition keys, as DuckDB would print it
   * @param statistics by field id
   */
  record WrittenFile(
      Key key,
      long bytes,
      long footerBytes,
      long rows,
      String sha256,
      List<Optional<String>> partition,
      Map<Long, DataFile.Statistics> statistics) {}
}
