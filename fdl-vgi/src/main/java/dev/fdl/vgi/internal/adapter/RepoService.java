package dev.fdl.vgi.internal.adapter;

import dev.fdl.Author;
import dev.fdl.FdlException;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Sql;
import dev.fdl.store.StoreException;
import dev.fdl.vgi.internal.protocol.Attaching.AttachRequest;
import dev.fdl.vgi.internal.protocol.Browsing.CatalogRequest;
import dev.fdl.vgi.internal.protocol.Browsing.Items;
import dev.fdl.vgi.internal.protocol.Browsing.ScanBranches;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaRequest;
import dev.fdl.vgi.internal.protocol.Browsing.TableRequest;
import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.protocol.Copying.ExecutionRequest;
import dev.fdl.vgi.internal.protocol.Copying.ProcessRequest;
import dev.fdl.vgi.internal.protocol.Scanning.BindReply;
import dev.fdl.vgi.internal.protocol.Scanning.BindRequest;
import dev.fdl.vgi.internal.protocol.Scanning.CardinalityRequest;
import dev.fdl.vgi.internal.protocol.Scanning.InitRequest;
import dev.fdl.vgi.internal.protocol.Scanning.Profile;
import dev.fdl.vgi.internal.wire.Batches;
import dev.fdl.vgi.internal.wire.Dialect;
import dev.fdl.vgi.internal.wire.Envelope;
import dev.fdl.vgi.internal.wire.Reply;
import dev.fdl.vgi.internal.wire.Service;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.pojo.Schema;

/** Answers VGI's methods from a repository. */
public final class RepoService implements Service {
  private static final Pattern CHANGE =
      Pattern.compile(
          "catalog_\\w+_(create|drop|rename|add|set|change|apply|(alter|insert|update|delete)_\\w+)");

  /** An absolute path or a URL. A server's clients must not learn of its folders and buckets. */
  private static final Pattern LOCATION =
      Pattern.compile("(?<![\\w./])/[^\\s/]|(?<!fdl)://|\\b[A-Za-z]:[/\\\\]");

  private final WorkerRepo worker;
  private final String root;
  private final Optional<Supplier<Author>> writer;

  /**
   * Serves one kind of client.
   *
   * @param root where that client finds the repository's files
   * @param writer the default author, if it may commit
   */
  public RepoService(WorkerRepo worker, String root, Optional<Supplier<Author>> writer) {
    this.worker = worker;
    this.root = root;
    this.writer = writer;
  }

  @Override
  public Record answer(String method, Envelope request, Dialect dialect)
      throws IOException, SQLException {
    return switch (method) {
      case "catalog_catalogs" -> new Items(List.of(new Attacher(worker, root).describe()));
      case "catalog_attach" ->
          new Attacher(worker, root)
              .attach(request.unwrap(AttachRequest.class), writer.isPresent());
      case "catalog_detach", "table_function_statistics" -> new Reply.Nothing(null);
      case "catalog_schemas" -> new Items(listings(request).schemas());
      case "catalog_schema_contents_tables" ->
          new Items(listings(request).tables(request.as(SchemaRequest.class)));
      case "catalog_schema_contents_views" ->
          new Items(listings(request).views(request.as(SchemaRequest.class)));
      case "catalog_schema_contents_macros" ->
          new Items(
              dialect.takesMacros()
                  ? listings(request).macros(request.as(SchemaRequest.class))
                  : List.of());
      case "catalog_schema_contents_functions" ->
          new Items(ScanTarget.functions(request.as(SchemaRequest.class)));
      case "catalog_schema_contents_indexes" -> new Items(List.of());
      case "catalog_table_get" ->
          new Items(
              listings(request).table(request.as(TableRequest.class), root).stream().toList());
      case "catalog_view_get" ->
          new Items(listings(request).view(request.as(TableRequest.class)).stream().toList());
      case "catalog_table_scan_branches_get" ->
          new ScanBranches(
              List.of(listings(request).source(request.as(TableRequest.class))), List.of());
      case "bind" -> new BindReply(bind(request.unwrap(BindRequest.class)));
      case "table_function_cardinality" ->
          ScanTarget.of(request.unwrap(CardinalityRequest.class).bindCall()).cardinality(worker);
      case "table_function_dynamic_to_string" -> new Profile(List.of(), List.of());
      case "init" -> init(request.unwrap(InitRequest.class));
      // A read-only worker offers the format too, since its refusal says what to do.
      case "catalog_copy_from_formats" -> new Items(List.of(CopyOrder.format()));
      case "table_buffering_process" -> copyTo().take(request.unwrap(ProcessRequest.class));
      case "table_buffering_combine" -> copyTo().finish(request.unwrap(ExecutionRequest.class));
      case "table_buffering_destructor" -> copyTo().discard(request.unwrap(ExecutionRequest.class));
      default ->
          method.length() < 100 && CHANGE.matcher(method).matches()
              ? Reply.Failure.of(
                  "This catalog is read-only. Commit with COPY … TO 'fdl://<branch>/<table>', or in a working catalog.")
              : Reply.Failure.noMethod(method);
    };
  }

  private Listings listings(Envelope request) {
    return new Listings(worker, request.as(CatalogRequest.class).attachOpaqueData());
  }

  private Schema bind(BindRequest request) {
    if (request.copyTo() == null) {
      return ScanTarget.of(request).columns(worker);
    }
    copyTo().accept(request);
    return new Schema(List.of());
  }

  private Reply.Scan init(InitRequest request) throws IOException, SQLException {
    return request.bindCall().copyTo() == null
        ? new Reply.Scan(
            Bytes.of(UUID.randomUUID().toString()),
            ScanTarget.of(request.bindCall()).rows(worker, request))
        : new Reply.Scan(copyTo().start(request), Batches.none());
  }

  private CopyTo copyTo() {
    if (writer.isEmpty()) {
      // The client keeps a format's first LOCATION, even after DETACH.
      throw new FdlException(
          "This worker is read-only",
          "Attach with LOCATION 'fdl vgi <repo> --writable', under another name or in a new DuckDB session.");
    }
    return new CopyTo(worker, writer.get());
  }

  @Override
  public String explain(Throwable failure) {
    String told = worker.withoutSecrets(describe(failure));
    // A store's failure may also name its host.
    boolean isOfStore =
        failure instanceof IOException || failure.getCause() instanceof StoreException;
    Matcher location = LOCATION.matcher(told);
    if (worker.isAt(root) || !(isOfStore || location.find())) {
      return told;
    }
    worker.options().progress().note("Cannot answer a VGI call: " + told);
    return (isOfStore
            ? "The repository cannot be read"
            : told.substring(0, location.start()) + "...")
        + "\nhint: The server's log says why.";
  }

  private static String describe(Throwable failure) {
    if (failure instanceof FdlException known) {
      return known.getMessage() + "\nhint: " + known.hint();
    }
    if (failure instanceof IOException io) {
      return describe(Errors.explain(io));
    }
    if (failure instanceof SQLException sql) {
      return Sql.reason(sql);
    }
    return failure instanceof OutOfMemoryError
        ? "The worker ran out of memory\nhint: Give it more, as in FDL_JAVA_OPTS=-Xmx4g."
        : "Unexpected failure: " + failure;
  }
}
