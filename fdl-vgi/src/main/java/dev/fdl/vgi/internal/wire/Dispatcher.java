package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Attaching.AttachRequest;
import dev.fdl.vgi.internal.protocol.Browsing.CatalogRequest;
import dev.fdl.vgi.internal.protocol.Browsing.Items;
import dev.fdl.vgi.internal.protocol.Browsing.ScanBranches;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaRequest;
import dev.fdl.vgi.internal.protocol.Browsing.TableRequest;
import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.protocol.Copying.CombineReply;
import dev.fdl.vgi.internal.protocol.Copying.DiscardReply;
import dev.fdl.vgi.internal.protocol.Copying.ExecutionRequest;
import dev.fdl.vgi.internal.protocol.Copying.ProcessReply;
import dev.fdl.vgi.internal.protocol.Copying.ProcessRequest;
import dev.fdl.vgi.internal.protocol.Scanning.BindReply;
import dev.fdl.vgi.internal.protocol.Scanning.BindRequest;
import dev.fdl.vgi.internal.protocol.Scanning.CardinalityRequest;
import dev.fdl.vgi.internal.protocol.Scanning.InitRequest;
import dev.fdl.vgi.internal.protocol.Scanning.Profile;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Routes a request to a service's method. It knows no transport. */
public final class Dispatcher {

  private static final Pattern CHANGE =
      Pattern.compile(
          "catalog_\\w+_(create|drop|rename|add|set|change|apply|(alter|insert|update|delete)_\\w+)");

  /** Most requests that are not about the catalog's contents come inside this one. */
  private record Wrapper(Bytes request) {}

  private final Service service;

  public Dispatcher(Service service) {
    this.service = service;
  }

  Reply dispatch(Envelope request) {
    try {
      if (Reflection.PROTOCOL.equals(request.metadata().get(Negotiation.PROTOCOL_KEY))) {
        return Reflection.answer(methodOf(request));
      }
      Optional<Dialect> dialect = Negotiation.dialect(request.metadata());
      return dialect.isPresent()
          ? call(dialect.get(), request)
          : Negotiation.refusal(request.metadata());
    } catch (Exception | OutOfMemoryError | LinkageError e) {
      return failure(e);
    }
  }

  Reply.Failure failure(Throwable cause) {
    return Reply.Failure.of(
        cause instanceof ProtocolException
            ? String.valueOf(cause.getMessage())
            : service.explain(cause));
  }

  private Reply call(Dialect dialect, Envelope request) throws Exception {
    String method = methodOf(request);
    Record result =
        switch (method) {
          case "catalog_catalogs" -> new Items(service.catalogs());
          case "catalog_attach" -> service.attach(unwrap(request, AttachRequest.class));
          case "catalog_detach", "table_function_statistics" -> new Reply.Nothing(null);
          case "catalog_schemas" -> new Items(service.schemas(request.as(CatalogRequest.class)));
          case "catalog_schema_contents_tables" ->
              new Items(service.tables(request.as(SchemaRequest.class)));
          case "catalog_schema_contents_views" ->
              new Items(service.views(request.as(SchemaRequest.class)));
          case "catalog_schema_contents_macros" ->
              new Items(
                  dialect.takesMacros()
                      ? service.macros(request.as(SchemaRequest.class))
                      : List.of());
          case "catalog_schema_contents_functions" ->
              new Items(service.functions(request.as(SchemaRequest.class)));
          case "catalog_schema_contents_indexes" -> new Items(List.of());
          case "catalog_table_get" ->
              new Items(service.table(request.as(TableRequest.class)).stream().toList());
          case "catalog_view_get" ->
              new Items(service.view(request.as(TableRequest.class)).stream().toList());
          case "catalog_table_scan_branches_get" ->
              new ScanBranches(List.of(service.source(request.as(TableRequest.class))), List.of());
          case "bind" -> BindReply.of(service.bind(unwrap(request, BindRequest.class)));
          case "table_function_cardinality" ->
              service.cardinality(unwrap(request, CardinalityRequest.class).bindCall());
          case "table_function_dynamic_to_string" -> new Profile(List.of(), List.of());
          case "init" -> service.init(unwrap(request, InitRequest.class));
          case "catalog_copy_from_formats" -> new Items(service.copyFormats());
          case "table_buffering_process" -> {
            ProcessRequest rows = unwrap(request, ProcessRequest.class);
            service.takeRows(rows);
            yield new ProcessReply(rows.executionId());
          }
          case "table_buffering_combine" -> {
            service.finishCopy(unwrap(request, ExecutionRequest.class));
            yield new CombineReply(List.of());
          }
          case "table_buffering_destructor" -> {
            service.discardCopy(unwrap(request, ExecutionRequest.class));
            yield new DiscardReply();
          }
          default ->
              method.length() < 100 && CHANGE.matcher(method).matches()
                  ? Reply.Failure.of(service.readOnlyReason())
                  : Reply.Failure.noMethod(method);
        };
    return result instanceof Reply reply ? reply : new Reply.Value(Records.encode(dialect, result));
  }

  private static String methodOf(Envelope request) {
    return request.metadata().getOrDefault("vgi_rpc.method", "");
  }

  private static <T extends Record> T unwrap(Envelope request, Class<T> type) {
    return Records.decode(type, request.as(Wrapper.class).request());
  }
}
