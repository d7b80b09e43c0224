package dev.fdl.vgi.internal.protocol;

import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The messages that tell what a catalog holds. */
public final class Browsing {
  private Browsing() {}

  /** The reply of every listing and lookup. Empty also means "not found". */
  public record Items(List<? extends Record> items) {}

  /** Asks about a whole catalog. */
  public record CatalogRequest(Bytes attachOpaqueData) {}

  /** Asks for a schema's objects. Functions and macros are asked for one type at a time. */
  public record SchemaRequest(Bytes attachOpaqueData, List<String> path, @Nullable String type) {
    public String schema() {
      return String.join(".", path);
    }
  }

  /** Asks for a table or a view, with the unit and the text of any {@code AT} clause. */
  public record TableRequest(
      Bytes attachOpaqueData,
      List<String> schemaPath,
      String name,
      @Nullable String atUnit,
      @Nullable String atValue) {
    public String schema() {
      return String.join(".", schemaPath);
    }
  }

  /** A count of zero spares the calls for that kind of object. */
  public record SchemaInfo(
      Bytes attachOpaqueData, List<String> path, Map<String, Long> estimatedObjectCount) {}

  /** A table's definition. With a scan function, the client asks for no {@link ScanBranch}. */
  public record TableInfo(
      List<String> schemaPath,
      String name,
      @Nullable String comment,
      Schema columns,
      List<Integer> notNullConstraints,
      @Nullable ScanFunction scanFunction) {}

  /**
   * A call that reads a table. The client looks for the function in the table's schema, then among
   * its own.
   *
   * @param arguments one row, with the columns {@code arg_0}, {@code arg_1} and so on
   */
  public record ScanFunction(String functionName, Bytes arguments) {}

  /** The definition is a {@code SELECT} that the client runs. */
  public record ViewInfo(
      List<String> schemaPath, String name, @Nullable String comment, String definition) {}

  /**
   * One overload of a macro.
   *
   * @param macroType {@code TABLE} if the definition is a {@code SELECT}, or else {@code SCALAR}
   * @param parameterDefaultValues one row, with a column for each parameter that has a default
   */
  public record MacroInfo(
      List<String> schemaPath,
      String name,
      String macroType,
      List<String> parameters,
      @Nullable Bytes parameterDefaultValues,
      String definition) {}

  /** A table function of the worker's. It must apply exactly what it lets the client push down. */
  public record FunctionInfo(
      List<String> schemaPath,
      String name,
      String description,
      Schema arguments,
      Schema outputSchema,
      boolean projectionPushdown,
      boolean filterPushdown,
      List<String> filterSemanticProfiles) {}

  /** Where a table's rows come from. */
  public record ScanBranches(List<ScanBranch> branches, List<String> requiredExtensions) {}

  /** One source of rows: a function, or a companion's table. */
  public record ScanBranch(
      @Nullable String functionName,
      @Nullable Bytes arguments,
      @Nullable List<String> schemaPath,
      @Nullable String sourceCatalog,
      @Nullable List<String> sourceSchemaPath,
      @Nullable String sourceTable) {
    public static ScanBranch companion(String alias, String schema, String table) {
      return new ScanBranch(null, null, null, alias, List.of(schema), table);
    }

    public static ScanBranch function(String schema, ScanFunction call) {
      return new ScanBranch(
          call.functionName(), call.arguments(), List.of(schema), null, null, null);
    }
  }
}
