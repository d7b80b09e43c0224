package dev.fdl.vgi.internal.adapter;

import dev.fdl.FdlException;
import dev.fdl.Revision;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Named;
import dev.fdl.vgi.internal.protocol.Browsing.FunctionInfo;
import dev.fdl.vgi.internal.protocol.Browsing.ScanFunction;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaRequest;
import dev.fdl.vgi.internal.protocol.Scanning.BindRequest;
import dev.fdl.vgi.internal.protocol.Scanning.Cardinality;
import dev.fdl.vgi.internal.protocol.Scanning.InitRequest;
import dev.fdl.vgi.internal.wire.Batches;
import dev.fdl.vgi.internal.wire.Records;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A table that the worker reads: the arguments of its two functions.
 *
 * @param version an id, so that a branch that moves cannot change a scan's columns. Empty for a
 *     history table with no {@code AT}.
 */
record ScanTarget(String version, String schema, String table) {
  private static final String LAKE_FUNCTION = "fdl_scan";
  private static final String HISTORY_FUNCTION = "fdl_history";

  /** The arguments as they are sent to the client. */
  private record Given(String arg_0, String arg_1, String arg_2) {}

  /** The arguments as the client sends them back. */
  private record Bound(Positional args) {}

  private record Positional(String positional_0, String positional_1, String positional_2) {}

  /**
   * Every schema lists both, since the client pushes nothing down to a function in another schema.
   */
  static List<FunctionInfo> functions(SchemaRequest request) {
    return "TABLE_FUNCTION".equals(request.type())
        ? List.of(
            describe(request.schema(), LAKE_FUNCTION, "Reads a table for AT", true),
            describe(request.schema(), HISTORY_FUNCTION, "Reads a table of this schema", false))
        : List.of();
  }

  private static FunctionInfo describe(
      String schema, String name, String description, boolean pushdown) {
    Schema arguments = Records.schemaOf(ScanTarget.class);
    Schema unknown = new Schema(List.of());
    List<String> profiles = pushdown ? List.of("vgi.duckdb.standard.v1") : List.of();
    return new FunctionInfo(
        List.of(schema), name, description, arguments, unknown, pushdown, pushdown, profiles);
  }

  static ScanTarget of(BindRequest request) {
    Positional args = Records.decode(Bound.class, request.arguments()).args();
    ScanTarget target =
        new ScanTarget(args.positional_0(), args.positional_1(), args.positional_2());
    // Only one of the two promises to apply filters.
    if (!target.function().equals(request.functionName())) {
      throw new FdlException(
          request.functionName() + " cannot read that table", "Query the table by its name.");
    }
    return target;
  }

  Optional<HistoryTable> history() {
    return HistoryTable.find(schema, table);
  }

  private String function() {
    return history().isPresent() ? HISTORY_FUNCTION : LAKE_FUNCTION;
  }

  ScanFunction call() {
    return new ScanFunction(function(), Records.encode(new Given(version, schema, table)));
  }

  /** For a table of the lake, not of the history. */
  ClientTable find(WorkerRepo worker) {
    VersionId id = new VersionId(version);
    ClientCatalog contents = worker.contents(id);
    Optional<ClientTable> found = Named.find(contents.tables(), schema, table);
    if (found.isPresent()) {
      return found.get();
    }
    String quoted = Text.quote(schema + "." + table);
    if (Named.find(contents.views(), schema, table).isPresent()) {
      throw new FdlException(
          quoted + " is a view, and AT reads only tables",
          "Query it in that version's companion: fdl.versions has the alias.");
    }
    String label = worker.repo().names().label(worker.repo().resolve(Revision.of(id)));
    throw new FdlException(
        "Version " + label + " has no table " + quoted,
        "Check the name, or choose another version from fdl.versions.");
  }

  Schema columns(WorkerRepo worker) {
    return history().map(HistoryTable::columns).orElseGet(() -> find(worker).arrow());
  }

  Cardinality cardinality(WorkerRepo worker) {
    return history().isPresent()
        ? new Cardinality(null, null)
        : new Cardinality(find(worker).stored().size().rows(), null);
  }

  Batches rows(WorkerRepo worker, InitRequest request) throws IOException, SQLException {
    if (history().isEmpty()) {
      return TableScan.open(worker, new VersionId(version), find(worker), request);
    }
    AttachState state = AttachState.of(request.bindCall().attachOpaqueData());
    Optional<VersionId> at = Optional.of(version).filter(id -> !id.isEmpty()).map(VersionId::new);
    return history().get().rows(worker, state, at);
  }
}
