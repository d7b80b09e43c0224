package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.fdl.VersionId;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.vgi.internal.protocol.Scanning.InitRequest;
import dev.fdl.vgi.internal.wire.Batches;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** Runs a table's scan in the worker's DuckDB, with the client's projection and filters. */
final class TableScan {
  static final int LONG_TABLE_ROWS = 200_000;
  private static final int FEWEST_BATCH_ROWS = 2048;
  private static final int BATCH_BYTES = 2 << 20;
  private static final Duration CHEAP_TO_REPEAT = Duration.ofSeconds(1);

  private TableScan() {}

  static Batches open(WorkerRepo worker, VersionId version, ClientTable table, InitRequest request)
      throws IOException, SQLException {
    List<Long> all = LongStream.range(0, table.stored().fields().size()).boxed().toList();
    String columns =
        requireNonNullElse(request.projectionIds(), all).stream()
            .map(index -> table.expression(index) + " AS " + identifier(table.column(index).name()))
            .collect(joining(", "));
    ScanEngine.Session session = worker.connect(version);
    try {
      Filter filter = Filter.of(session, table, request.pushdownFilters());
      String from = ClientCatalog.qualified(version.text(), table);
      String query = "SELECT " + columns + " FROM " + from + " AS t WHERE " + filter.sql();
      // Unlike the driver's own result set, its Arrow stream reports an error in mid-result.
      session.execute("SET SESSION jdbc_stream_results = true; SET streaming_buffer_size = '8MB'");
      return start(session, query, filter.parameters(), table.stored().size().rows())
          .alsoClosing(session);
    } catch (SQLException e) {
      session.close();
      // DuckDB reads ahead, so a fault anywhere in the table may show before the first row.
      throw ArrowExport.scanFailure(Sql.reason(e), e);
    } catch (IOException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  /**
   * Small batches make a long scan slow, and large ones of wide rows fill the memory. DuckDB sets
   * the size of a batch when the scan starts, so a scan whose first rows prove narrow starts again.
   */
  private static ArrowExport start(Db db, String query, List<String> parameters, long tableRows)
      throws SQLException {
    long started = System.nanoTime();
    ArrowExport scan = ArrowExport.of(db, query, parameters, FEWEST_BATCH_ROWS);
    if (tableRows < LONG_TABLE_ROWS) {
      return scan;
    }
    long fitting = 0;
    try {
      ArrowRecordBatch first = scan.peek();
      if (first != null && first.getLength() == FEWEST_BATCH_ROWS) {
        fitting = BATCH_BYTES / (1 + first.computeBodyLength() / FEWEST_BATCH_ROWS);
      }
    } catch (RuntimeException e) {
      scan.close();
      throw e;
    }
    if (fitting < 4 * FEWEST_BATCH_ROWS
        || System.nanoTime() - started > CHEAP_TO_REPEAT.toNanos()) {
      return scan;
    }
    scan.close();
    // The size is capped, since later rows may be much wider.
    return ArrowExport.of(db, query, parameters, (int) Math.min(fitting, 32 * FEWEST_BATCH_ROWS));
  }
}
