package dev.fdl.vgi.internal.adapter;

import dev.fdl.FdlException;
import dev.fdl.vgi.internal.protocol.Browsing;
import dev.fdl.vgi.internal.protocol.FunctionInfo;
import dev.fdl.vgi.internal.protocol.Scanning;
import dev.fdl.vgi.internal.protocol.Struct;
import dev.fdl.vgi.internal.wire.Records;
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
  static final String LAKE_FUNCTION = "fdl_scan";
  static final String HISTORY_FUNCTION = "fdl_history";

  /** The arguments as a branch gives them. */
  private record Given(String arg_0, String arg_1, String arg_2) {}

  /** The arguments as the client sends them back. */
  private record Bound(Positional args) {}

  @Struct
  private record Positional(String positional_0, String positional_1, String positional_2) {}

  /** Every schema has them: the client pushes nothing down to a function in another schema. */
  static List<FunctionInfo> functions(String schema) {
    Schema arguments = Records.schemaOf(ScanTarget.class);
    return List.of(
        FunctionInfo.table(schema, LAKE_FUNCTION, "Reads a table for AT", arguments, true),
        FunctionInfo.table(
            schema, HISTORY_FUNCTION, "Reads a table of this schema", arguments, false));
  }

  static ScanTarget of(Scanning.BindRequest request) {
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

  Browsing.ScanFunction call() {
    return Browsing.ScanFunction.of(function(), Records.encode(new Given(version, schema, table)));
  }

  Browsing.ScanBranch branch() {
    return Browsing.ScanBranch.function(schema, function(), call().arguments());
  }
}
