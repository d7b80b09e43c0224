package dev.fdl.spark.internal.write;

import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.Location;
import java.util.List;
import java.util.Set;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;

/**
 * What each executor needs to write a table's files.
 *
 * @param keyStart what their keys start with
 * @param notNull the ids of the fields that take no null
 * @param rowsPerFile zero for no limit
 */
public record WriteJob(
    Location location,
    String keyStart,
    List<LakeColumn> columns,
    Set<Long> notNull,
    List<Partitioner> partitioning,
    CompressionCodecName codec,
    long rowsPerFile)
    implements DataWriterFactory {
  /** Refuses a column whose type Spark cannot write. */
  public static void requireWritable(List<LakeColumn> columns) {
    columns.stream()
        .flatMap(LakeColumn::flatten)
        .filter(column -> column.children().isEmpty())
        .forEach(Leaf::new);
  }

  @Override
  public DataWriter<InternalRow> createWriter(int partition, long attempt) {
    return new TaskWriter(this);
  }
}
