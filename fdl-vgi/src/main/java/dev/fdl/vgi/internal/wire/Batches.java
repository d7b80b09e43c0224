package dev.fdl.vgi.internal.wire;

import java.util.List;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The rows of a scan. They may be read by one thread after another, and fail unchecked. */
public interface Batches extends AutoCloseable {
  Schema schema();

  /** A batch for the caller to close, or null after the last one. */
  @Nullable ArrowRecordBatch next();

  @Override
  void close();

  /** Records as rows. */
  static Batches of(Class<? extends Record> type, List<? extends Record> rows) {
    return new RecordBatches(type, rows);
  }

  /** No rows and no columns. */
  static Batches none() {
    record Nothing() {}
    return of(Nothing.class, List.of());
  }
}
