package dev.fdl.spark.internal.write;

import dev.fdl.store.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at a task. Its files have names of their own, so attempts never mix. The rows come
 * sorted by partition, so one file is open at a time.
 */
final class TaskWriter implements DataWriter<InternalRow> {
  /** DuckLake's own default. */
  private static final long FILE_BYTES = 512L << 20;

  private static final int ROWS_PER_LOOK = 4096;

  private final WriteJob job;
  private final List<Key> begun = new ArrayList<>();
  private final List<FileWritten> finished = new ArrayList<>();
  private final @Nullable Object[] partition;
  private @Nullable NewFile file;

  TaskWriter(WriteJob job) {
    this.job = job;
    this.partition = new Object[job.partitioning().size()];
  }

  @Override
  public void write(InternalRow row) throws IOException {
    for (int i = 0; i < partition.length; i++) {
      Object value = job.partitioning().get(i).valueIn(row);
      if (!Objects.equals(value, partition[i])) {
        finishFile();
        partition[i] = value;
      }
    }
    if (file == null) {
      Key key = new Key(job.keyStart() + UUID.randomUUID() + ".parquet");
      begun.add(key);
      file = new NewFile(job, key);
    }
    file.write(row);
    if (file.rows() == job.rowsPerFile()
        || (file.rows() % ROWS_PER_LOOK == 0 && file.bytesSoFar() >= FILE_BYTES)) {
      finishFile();
    }
  }

  private void finishFile() throws IOException {
    if (file != null) {
      List<@Nullable String> texts = new ArrayList<>();
      for (int i = 0; i < partition.length; i++) {
        texts.add(job.partitioning().get(i).text(partition[i]));
      }
      finished.add(file.finish(texts));
      file = null;
    }
  }

  @Override
  public WriterCommitMessage commit() throws IOException {
    finishFile();
    return new FileWritten.OfTask(finished);
  }

  @Override
  public void abort() throws IOException {
    // Spark interrupts an attempt that it no longer needs, which would stop the deletes too.
    boolean wasInterrupted = Thread.interrupted();
    try {
      if (file != null) {
        file.discard();
      }
    } finally {
      job.location().store().delete(begun);
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void close() {}
}
