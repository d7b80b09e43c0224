package dev.fdl.vgi.internal.adapter;

import dev.fdl.FdlException;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.LostError;
import dev.fdl.common.sql.Sql;
import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.wire.Batches;
import dev.fdl.vgi.internal.wire.Records;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** A query's result, as DuckDB lays it out for Arrow. Java copies no value. */
final class ArrowExport implements Batches {
  private final BufferAllocator allocator = new RootAllocator();
  private final PreparedStatement statement;
  private final ArrowReader reader;
  private final UnaryOperator<String> cause;
  private @Nullable ArrowRecordBatch peeked;
  private @Nullable Db connection;

  private ArrowExport(PreparedStatement statement, int batchRows, UnaryOperator<String> cause)
      throws SQLException {
    this.statement = statement;
    this.cause = cause;
    DuckDBResultSet result = (DuckDBResultSet) statement.executeQuery();
    this.reader = (ArrowReader) result.arrowExportStream(allocator, batchRows);
  }

  /** Without this, UUID, JSON, HUGEINT and TIMETZ would reach the client as other types. */
  static void configure(Db db) throws SQLException {
    db.execute("SET GLOBAL arrow_lossless_conversion = true");
  }

  static ArrowExport of(Db db, String query, List<String> parameters, int batchRows)
      throws SQLException {
    PreparedStatement statement = db.connection().prepareStatement(query);
    try {
      for (int i = 0; i < parameters.size(); i++) {
        statement.setString(i + 1, parameters.get(i));
      }
      return new ArrowExport(
          statement, batchRows, reason -> LostError.recover(reason, db, query, parameters));
    } catch (SQLException | RuntimeException e) {
      statement.close();
      throw e;
    }
  }

  /** Takes over the connection. */
  ArrowExport alsoClosing(Db db) {
    connection = db;
    return this;
  }

  /** The next batch, as a whole IPC stream. */
  Bytes encodeNext() {
    return Errors.call(
        () -> {
          reader.loadNextBatch();
          return Records.encode(reader.getVectorSchemaRoot(), reader);
        });
  }

  @Override
  public Schema schema() {
    return Errors.call(() -> reader.getVectorSchemaRoot().getSchema());
  }

  /** The batch that {@link #next} will give. */
  @Nullable ArrowRecordBatch peek() {
    if (peeked == null) {
      peeked = fetch();
    }
    return peeked;
  }

  @Override
  public @Nullable ArrowRecordBatch next() {
    ArrowRecordBatch batch = peek();
    peeked = null;
    return batch;
  }

  private @Nullable ArrowRecordBatch fetch() {
    try {
      return reader.loadNextBatch()
          ? new VectorUnloader(reader.getVectorSchemaRoot()).getRecordBatch()
          : null;
    } catch (IOException e) {
      // Arrow wraps DuckDB's message in one of its own.
      String reason =
          String.valueOf(e.getMessage())
              .replaceFirst("(?s).*?CDataJniException\\{.*?message=(.*)}", "$1");
      throw scanFailure(cause.apply(Sql.withoutTrace(reason)), e);
    }
  }

  static FdlException scanFailure(String reason, Exception cause) {
    return new FdlException(
        "The scan failed: " + reason,
        "If a file is missing or damaged, verify the repository.",
        cause);
  }

  @Override
  public void close() {
    Errors.run(
        () -> {
          try (Db unused = connection;
              allocator;
              statement;
              reader) {
            if (peeked != null) {
              peeked.close();
            }
          }
        });
  }
}
