package dev.fdl.spark.internal.read;

import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.Location;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What all the tasks of a scan share. */
public record ReadPlan(
    Location location, long snapshot, List<LakeColumn> columns, Condition condition, int batchRows)
    implements PartitionReaderFactory {
  @Override
  public boolean supportColumnarReads(InputPartition task) {
    return true;
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition task) {
    return new TaskReader(this, (Task) task);
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition task) {
    throw new UnsupportedOperationException("fdl's scans are always columnar");
  }
}
