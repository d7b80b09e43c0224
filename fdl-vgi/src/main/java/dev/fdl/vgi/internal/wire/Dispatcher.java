package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Attaching.AttachRequest;
import dev.fdl.vgi.internal.protocol.Browsing.CatalogRequest;
import dev.fdl.vgi.internal.protocol.Browsing.Items;
import dev.fdl.vgi.internal.protocol.Browsing.ScanBranches;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaRequest;
import dev.fdl.vgi.internal.protocol.Browsing.TableRequest;
import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.protocol.Copying.CombineReply;
import dev.fdl.vgi.internal.protocol.Copying.ExecutionRequest;
import dev.fdl.vgi.internal.protocol.Copying.ProcessReply;
import dev.fdl.vgi.internal.protocol.Copying.ProcessRequest;
import dev.fdl.vgi.internal.protocol.Scanning.BindReply;
import dev.fdl.vgi.internal.protocol.Scanning.BindRequest;
import dev.fdl.vgi.internal.protocol.Scanning.CardinalityRequest;
import dev.fdl.vgi.internal.protocol.Scanning.InitRequest;
import dev.fdl.vgi.internal.protocol.Scanning.Profile;
import java.util.List;
import java.util.regex.Pattern;

/** Routes a request to a service's method. It knows no transport. */
public final class Dispatcher {
  static final String PROTOCOL = "vgi.v2";
  private static final Pattern CHANGE =
      Pattern.compile(
          "catalog_\\w+_(create|drop|rename|add|set|change|(insert|update|delete)_\\w+)");

  /** Most requests that are not about the catalog's contents come inside this one. */
  private record Wrapper(Bytes request) {}

  private final Service service;

  public Dispatcher(Service service) {
    this.service = service;
  }

  Reply dispatch(Envelope request) {
    try {
      String protocol = request.metadata().getOrDefault("vgi_rpc.protocol", "an older protocol");
      if (!protocol.equals(PROTOCOL)) {
        return otherProtocol(protocol);
      }
      return call(request.metadata().getOrDefault("vgi_rpc.method", ""), request);
    } catch (Exception | OutOfMemoryError | LinkageError e) {
      return failure(e);
    }
  }

  static Reply.Failure otherProtocol(String protocol) {
    return new Reply.Failure(
        "This worker speaks %s, but the client speaks %s. Load build 8f9571b of the vgi extension, in DuckDB 1.5.5."
            .formatted(PROTOCOL, protocol),
        false);
  }

  Reply.Failure failure(Throwable cause) {
    return new Reply.Failure(
        cause instanceof ProtocolException
            ? String.valueOf(cause.getMessage())
            : service.explain(cause),
        false);
  }

  private Reply call(String method, Envelope request) throws Exception {
    return switch (method) {
      case "catalog_catalogs" -> items(service.catalogs());
      case "catalog_attach" -> value(service.attach(unwrap(request, AttachRequest.class)));
      case "catalog_detach", "table_function_statistics" -> new Reply.Value(null);
      case "catalog_schemas" -> items(service.schemas(request.as(CatalogRequest.class)));
      case "catalog_schema_contents_tables" ->
          items(service.tables(request.as(SchemaRequest.class)));
      case "catalog_schema_contents_views" -> items(service.views(request.as(SchemaRequest.class)));
      case "catalog_schema_contents_macros" ->
          items(service.macros(request.as(SchemaRequest.class)));
      case "catalog_schema_contents_functions" ->
          items(service.functions(request.as(SchemaRequest.class)));
      case "catalog_schema_contents_indexes" -> items(List.of());
      case "catalog_table_get" ->
          items(service.table(request.as(TableRequest.class)).stream().toList());
      case "catalog_view_get" ->
          items(service.view(request.as(TableRequest.class)).stream().toList());
      case "catalog_table_scan_branches_get" ->
          value(
              new ScanBranches(List.of(service.source(request.as(TableRequest.class))), List.of()));
      case "bind" -> value(BindReply.of(service.bind(unwrap(request, BindRequest.class))));
      case "table_function_cardinality" ->
          value(service.cardinality(unwrap(request, CardinalityRequest.class).bindCall()));
      case "table_function_dynamic_to_string" -> value(new Profile(List.of(), List.of()));
      case "init" -> service.init(unwrap(request, InitRequest.class));
      case "catalog_copy_from_formats" -> items(service.copyFormats());
      case "table_buffering_process" -> {
        ProcessRequest rows = unwrap(request, ProcessRequest.class);
        service.takeRows(rows);
        yield value(new ProcessReply(rows.executionId()));
      }
      case "table_buffering_combine" -> {
        service.finishCopy(unwrap(request, ExecutionRequest.class));
        yield value(new CombineReply(List.of()));
      }
      case "table_buffering_destructor" -> {
        service.discardCopy(unwrap(request, ExecutionRequest.class));
        yield new Reply.Value(null);
      }
      default ->
          method.length() < 100 && CHANGE.matcher(method).matches()
              ? new Reply.Failure(service.readOnlyReason(), false)
              : new Reply.Failure("This worker has no method " + method, true);
    };
  }

  private static <T extends Record> T unwrap(Envelope request, Class<T> type) {
    return Records.decode(type, request.as(Wrapper.class).request());
  }

  private static Reply value(Record result) {
    return new Reply.Value(Records.encode(result));
  }

  private static Reply items(List<? extends Record> items) {
    return value(new Items(items));
  }
}
