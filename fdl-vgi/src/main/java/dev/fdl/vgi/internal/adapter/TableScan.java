package dev.fdl.vgi.internal.adapter;

import static dev.fdl.internal.sql.Sql.identifier;
import static java.util.Objects.requireNonNullElse;

import dev.fdl.VersionId;
import dev.fdl.vgi.internal.protocol.Scanning;
import dev.fdl.vgi.internal.wire.Batches;
import dev.fdl.vgi.internal.wire.ProtocolException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Runs a table's scan in the worker's DuckDB, with the client's projection and filters. */
final class TableScan {
  /** A batch is held whole, and a value that has no fixed size may be large. */
  private static final int FIXED_SIZE_ROWS = 16384;

  private static final int ANY_SIZE_ROWS = 2048;

  private TableScan() {}

  static Batches open(
      Source source, VersionId version, Contents.Table table, Scanning.InitRequest request)
      throws IOException, SQLException {
    List<Long> projection =
        requireNonNullElse(
            request.projectionIds(), LongStream.range(0, table.columns().size()).boxed().toList());
    StringJoiner select = new StringJoiner(", ");
    boolean fixedSize = true;
    for (long index : projection) {
      Contents.Column column = columnAt(table.columns(), index);
      select.add(column.expression() + " AS " + identifier(column.name()));
      ArrowType type = table.arrow().getFields().get((int) index).getType();
      fixedSize &=
          !type.isComplex()
              && !(type instanceof ArrowType.Utf8 || type instanceof ArrowType.Binary);
    }
    Engine.Session session = source.connect(version);
    try {
      Filter filter = Filter.of(session, table.columns(), request.pushdownFilters());
      String query =
          "SELECT " + select + " FROM " + table.in(version.text()) + " AS t WHERE " + filter.sql();
      // Unlike the driver's own result set, its Arrow stream reports an error in mid-result.
      session.execute("SET SESSION jdbc_stream_results = true");
      return ArrowExport.of(
          session,
          query,
          filter.parameters(),
          fixedSize ? FIXED_SIZE_ROWS : ANY_SIZE_ROWS,
          session::close);
    } catch (IOException | SQLException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  static Contents.Column columnAt(List<Contents.Column> columns, long index) {
    if (index < 0 || index >= columns.size()) {
      throw new ProtocolException("The table has no column " + index);
    }
    return columns.get((int) index);
  }
}
