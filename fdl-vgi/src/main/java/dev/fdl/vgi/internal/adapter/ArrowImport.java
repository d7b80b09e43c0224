package dev.fdl.vgi.internal.adapter;

import dev.fdl.common.sql.Db;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBConnection;

/** Shows Arrow batches to a DuckDB connection as a view, for one query. */
final class ArrowImport implements AutoCloseable {
  static final String VIEW = "temp.main.fdl_arrow_rows";

  private final ArrowArrayStream stream;

  /** Takes over the reader. */
  ArrowImport(Db db, ArrowReader reader, BufferAllocator allocator) {
    stream = ArrowArrayStream.allocateNew(allocator);
    Data.exportArrayStream(allocator, reader, stream);
    ((DuckDBConnection) db.connection()).registerArrowStream("fdl_arrow_rows", stream);
  }

  @Override
  public void close() {
    try (stream) {
      // A query that got as far as reading the stream has released it.
      if (stream.snapshot().release != 0) {
        stream.release();
      }
    }
  }
}
