package dev.fdl.spark.internal;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A live Parquet file of a table.
 *
 * @param rows those that are not deleted
 * @param hasLaterRows whether a compaction merged in rows of snapshots after the version's last
 * @param sourceNames for an added file, each column's name in it by column id; otherwise null
 * @param pathValues by column id, the values that an added file has only in its folders' names
 */
public record DataFile(
    Stored data,
    @Nullable Stored deletes,
    boolean deletesArePuffin,
    long rows,
    boolean hasLaterRows,
    @Nullable Map<Long, String> sourceNames,
    Map<Long, @Nullable Object> pathValues)
    implements Serializable {

  /** An object in the store. */
  public record Stored(String key, long bytes, long footerBytes) implements Serializable {}
}
