package dev.fdl.spark.internal.write;

import dev.fdl.lake.DataFile;
import dev.fdl.lake.EngineEdits;
import dev.fdl.store.Key;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/** What an executor tells the driver of a file. The statistics are by field id. */
public record FileWritten(
    String key,
    long bytes,
    long footerBytes,
    long rows,
    String sha256,
    List<@Nullable String> partition,
    Map<Long, Column> statistics)
    implements Serializable {
  record Column(@Nullable String min, @Nullable String max, long nulls, @Nullable Boolean hasNan)
      implements Serializable {}

  /** All the files of one attempt at a task. Spark passes on just one attempt's. */
  public record OfTask(List<FileWritten> files) implements WriterCommitMessage {}

  public EngineEdits.WrittenFile describe() {
    Map<Long, DataFile.Statistics> known = new TreeMap<>();
    statistics.forEach(
        (id, column) ->
            known.put(
                id,
                new DataFile.Statistics(
                    Optional.ofNullable(column.min),
                    Optional.ofNullable(column.max),
                    column.nulls < 0 ? OptionalLong.empty() : OptionalLong.of(column.nulls),
                    Optional.ofNullable(column.hasNan))));
    return new EngineEdits.WrittenFile(
        new Key(key),
        bytes,
        footerBytes,
        rows,
        sha256,
        partition.stream().map(Optional::<String>ofNullable).toList(),
        known);
  }
}
