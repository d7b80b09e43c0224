package dev.fdl.spark.internal.scan;

import dev.fdl.common.text.Text;
import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.FileToRead;
import dev.fdl.spark.internal.Kind;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.spark.internal.lake.LakeTable;
import dev.fdl.spark.internal.read.ReadPlan;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A read of some columns of a table, from the files that a condition leaves. */
final class TableScan implements SupportsReportStatistics, Batch {
  private final LakeTable table;
  private final List<LakeColumn> columns;
  private final Condition condition;
  private final LakeTable.Selection selection;

  TableScan(LakeTable table, List<LakeColumn> columns, Condition condition) {
    this.table = table;
    this.columns = columns;
    this.condition = condition;
    this.selection = table.select(condition);
  }

  @Override
  public StructType readSchema() {
    return LakeColumn.schema(columns);
  }

  @Override
  public String description() {
    return "fdl %s at %s, %s of %s"
        .formatted(
            table.name(),
            table.lake().version().label(),
            selection.files().size(),
            Text.count(selection.total(), "file"));
  }

  /**
   * Gives the size in memory. By the size of the compressed files, Spark would broadcast too much.
   */
  @Override
  public Statistics estimateStatistics() {
    long rows = selection.files().stream().mapToLong(FileToRead::rows).sum();
    return new Estimate(
        OptionalLong.of(rows * Math.max(1, readSchema().defaultSize())), OptionalLong.of(rows));
  }

  private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  /**
   * Unsupported columns fail only here, since DESCRIBE builds a scan of them all but never runs it.
   */
  @Override
  public Batch toBatch() {
    for (LakeColumn column : columns.stream().flatMap(LakeColumn::flatten).toList()) {
      if (column.kind() == Kind.UNSUPPORTED) {
        throw new QueryFailure(
            "Column %s of %s has the type %s, which Spark cannot hold"
                .formatted(Text.quote(column.path()), table.name(), column.type().name()),
            "Select the other columns by name, or store this one as another type.");
      }
    }
    return this;
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return ColumnarSupportMode.SUPPORTED;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return Packing.of(SparkSession.active()).pack(selection.files()).toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    int batchRows = SparkSession.active().sessionState().conf().parquetVectorizedReaderBatchSize();
    return new ReadPlan(table.lake().location(), table.snapshot(), columns, condition, batchRows);
  }

  /** Lets Spark run equal parts of a query once. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TableScan that
        && table.equals(that.table)
        && readSchema().equals(that.readSchema())
        && condition.equals(that.condition);
  }

  @Override
  public int hashCode() {
    return Objects.hash(table, condition);
  }
}
