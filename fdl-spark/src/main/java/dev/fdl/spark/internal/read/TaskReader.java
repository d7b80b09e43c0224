package dev.fdl.spark.internal.read;

import static java.util.Objects.requireNonNull;

import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.Iterator;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads a task's splits one after another. */
final class TaskReader implements PartitionReader<ColumnarBatch> {
  private final ReadPlan plan;
  private final Iterator<Task.Split> splits;
  private @Nullable SplitReader reader;
  private @Nullable ColumnarBatch batch;
  private String file = "";

  TaskReader(ReadPlan plan, Task task) {
    this.plan = plan;
    this.splits = task.splits().iterator();
  }

  @Override
  public boolean next() {
    try {
      batch = reader == null ? null : reader.next();
      while (batch == null && splits.hasNext()) {
        close();
        Task.Split split = splits.next();
        file = plan.location().store().location() + split.file().data().key();
        // For input_file_name().
        InputFileBlockHolder.set(file, split.start(), split.length());
        reader = new SplitReader(plan, split);
        batch = reader.next();
      }
      return batch != null;
    } catch (IOException | RuntimeException e) {
      throw explain(e);
    }
  }

  private RuntimeException explain(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof QueryFailure explained) {
        return explained;
      }
      if (cause instanceof StoreException store) {
        return new QueryFailure(String.valueOf(store.getMessage()), store.hint(), failure);
      }
    }
    return new QueryFailure(
        "Spark cannot read " + file + ": " + failure.getMessage(),
        "Check the repository with verify --deep. If it is whole, the file uses a Parquet encoding"
            + " or compression that this Spark lacks.",
        failure);
  }

  @Override
  public ColumnarBatch get() {
    return requireNonNull(batch);
  }

  @Override
  public void close() throws IOException {
    SplitReader last = reader;
    reader = null;
    if (last != null) {
      last.close();
    }
  }
}
