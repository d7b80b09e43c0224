package dev.fdl.vgi.internal.adapter;

import static java.util.Objects.requireNonNull;

import dev.fdl.Author;
import dev.fdl.FdlException;
import dev.fdl.Revision;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Named;
import dev.fdl.store.StoreException;
import dev.fdl.vgi.internal.protocol.Attaching.AttachReply;
import dev.fdl.vgi.internal.protocol.Attaching.AttachRequest;
import dev.fdl.vgi.internal.protocol.Attaching.CatalogInfo;
import dev.fdl.vgi.internal.protocol.Browsing.CatalogRequest;
import dev.fdl.vgi.internal.protocol.Browsing.MacroInfo;
import dev.fdl.vgi.internal.protocol.Browsing.ScanBranch;
import dev.fdl.vgi.internal.protocol.Browsing.ScanFunction;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaInfo;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaRequest;
import dev.fdl.vgi.internal.protocol.Browsing.TableInfo;
import dev.fdl.vgi.internal.protocol.Browsing.TableRequest;
import dev.fdl.vgi.internal.protocol.Browsing.ViewInfo;
import dev.fdl.vgi.internal.protocol.Bytes;
import dev.fdl.vgi.internal.protocol.Copying.CopyTarget;
import dev.fdl.vgi.internal.protocol.Copying.ExecutionRequest;
import dev.fdl.vgi.internal.protocol.Copying.FormatInfo;
import dev.fdl.vgi.internal.protocol.Copying.ProcessRequest;
import dev.fdl.vgi.internal.protocol.FunctionInfo;
import dev.fdl.vgi.internal.protocol.Scanning.BindRequest;
import dev.fdl.vgi.internal.protocol.Scanning.Cardinality;
import dev.fdl.vgi.internal.protocol.Scanning.InitRequest;
import dev.fdl.vgi.internal.wire.Batches;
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

/** A repository as a VGI catalog. */
public final class RepoService implements Service {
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
  public List<CatalogInfo> catalogs() {
    return List.of(new Attacher(worker, root).describe());
  }

  @Override
  public AttachReply attach(AttachRequest request) {
    return new Attacher(worker, root).attach(request);
  }

  @Override
  public List<SchemaInfo> schemas(CatalogRequest request) {
    return listings(request.attachOpaqueData()).schemas(request.attachOpaqueData());
  }

  @Override
  public List<TableInfo> tables(SchemaRequest request) {
    return listings(request.attachOpaqueData()).tables(request.schema());
  }

  @Override
  public List<ViewInfo> views(SchemaRequest request) {
    return listings(request.attachOpaqueData()).views(request.schema());
  }

  @Override
  public List<MacroInfo> macros(SchemaRequest request) {
    return listings(request.attachOpaqueData())
        .macros(request.schema(), "TABLE_MACRO".equals(request.type()));
  }

  @Override
  public List<FunctionInfo> functions(SchemaRequest request) {
    return "TABLE_FUNCTION".equals(request.type())
        ? ScanTarget.functions(request.schema())
        : List.of();
  }

  private Listings listings(Bytes opaque) {
    AttachState state = AttachState.of(opaque);
    return new Listings(current(state), state.alias());
  }

  private ClientCatalog current(AttachState state) {
    return state.current().isEmpty() ? ClientCatalog.NONE : worker.contents(state.current().get());
  }

  @Override
  public Optional<TableInfo> table(TableRequest request) throws IOException {
    Optional<HistoryTable> history = HistoryTable.find(request.schema(), request.name());
    if (history.isPresent()) {
      return history.map(HistoryTable::info);
    }
    Optional<VersionId> at = at(request);
    if (at.isPresent()) {
      ClientCatalog.Table table = tableIn(at.get(), request.schema(), request.name());
      // The scan is sent with the columns, so that both are of one version even if the branch
      // moves.

      ScanFunction scan =
          SoleFile.scan(worker, root, at.get(), table)
              .orElseGet(new ScanTarget(at.get().text(), table.schema(), table.name())::call);
      return Optional.of(Listings.describe(table, Optional.of(scan)));
    }
    ClientCatalog contents = current(AttachState.of(request.attachOpaqueData()));
    return Named.find(contents.tables(), request.schema(), request.name()).map(Listings::describe);
  }

  @Override
  public Optional<ViewInfo> view(TableRequest request) {
    AttachState state = AttachState.of(request.attachOpaqueData());
    ClientCatalog contents = current(state);
    return Named.find(contents.views(), request.schema(), request.name())
        .map(new Listings(contents, state.alias())::describe);
  }

  /** Every query asks this, so for a current table it reads nothing. */
  @Override
  public ScanBranch source(TableRequest request) {
    Optional<VersionId> at = at(request);
    ScanTarget target =
        new ScanTarget(at.map(VersionId::text).orElse(""), request.schema(), request.name());
    return at.isPresent() || target.history().isPresent()
        ? target.branch()
        : ScanBranch.companion(
            AttachState.of(request.attachOpaqueData()).alias(), request.schema(), request.name());
  }

  private Optional<VersionId> at(TableRequest request) {
    String unit = request.atUnit();
    if (unit == null || unit.isEmpty()) {
      return Optional.empty();
    }
    AttachState state = AttachState.of(request.attachOpaqueData());
    return Optional.of(
        Revisions.at(worker.repo(), worker.clock(), state, unit, request.atValue()).id());
  }

  private ClientCatalog.Table tableIn(VersionId id, String schema, String name) {
    ClientCatalog contents = worker.contents(id);
    Optional<ClientCatalog.Table> table = Named.find(contents.tables(), schema, name);
    if (table.isPresent()) {
      return table.get();
    }
    String quoted = Text.quote(schema + "." + name);
    if (Named.find(contents.views(), schema, name).isPresent()) {
      throw new FdlException(
          quoted + " is a view, and AT reads only tables",
          "Query it in that version's companion: fdl.versions has the alias.");
    }
    throw new FdlException(
        "Version "
            + worker.repo().names().label(worker.repo().resolve(Revision.of(id)))
            + " has no table "
            + quoted,
        "Check the name, or choose another version from fdl.versions.");
  }

  private ClientCatalog.Table tableOf(ScanTarget target) {
    return tableIn(new VersionId(target.version()), target.schema(), target.table());
  }

  private static Optional<VersionId> seenBy(BindRequest request) {
    return AttachState.of(request.attachOpaqueData()).current();
  }

  @Override
  public Schema bind(BindRequest request) {
    CopyTarget copy = request.copyTo();
    if (copy != null) {
      CopyCommit.accept(
          worker.repo(),
          CopyOrder.of(copy.filePath(), request.arguments(), requireWriter()),
          seenBy(request));
      return new Schema(List.of());
    }
    ScanTarget target = ScanTarget.of(request);
    return target.history().isPresent()
        ? target.history().get().columns()
        : tableOf(target).arrow();
  }

  @Override
  public Cardinality cardinality(BindRequest request) {
    ScanTarget target = ScanTarget.of(request);
    return new Cardinality(
        target.history().isPresent() ? null : Long.valueOf(tableOf(target).rows()), null);
  }

  @Override
  public Reply.Scan init(InitRequest request) throws IOException, SQLException {
    BindRequest bind = request.bindCall();
    CopyTarget copy = bind.copyTo();
    if (copy != null) {
      Supplier<Author> author = requireWriter();
      Bytes id = request.executionId();
      if (id == null) {
        CopyOrder order = CopyOrder.of(copy.filePath(), bind.arguments(), author);
        id =
            Spool.create(
                    CopyCommit.accept(worker.repo(), order, seenBy(bind)),
                    requireNonNull(bind.inputSchema()))
                .id();
      }
      return new Reply.Scan(id, Batches.none());
    }
    ScanTarget target = ScanTarget.of(bind);
    Optional<VersionId> at =
        Optional.of(target.version()).filter(text -> !text.isEmpty()).map(VersionId::new);
    Batches rows =
        target.history().isPresent()
            ? target
                .history()
                .get()
                .rows(worker.repo(), AttachState.of(bind.attachOpaqueData()), at)
            : TableScan.open(worker, new VersionId(target.version()), tableOf(target), request);
    return new Reply.Scan(Bytes.of(UUID.randomUUID().toString()), rows);
  }

  /** Offered even if it will be refused, since the refusal says what to do. */
  @Override
  public List<FormatInfo> copyFormats() {
    return List.of(CopyOrder.format());
  }

  @Override
  public void takeRows(ProcessRequest request) throws IOException {
    spool(request.executionId()).append(request.inputBatch());
  }

  @Override
  public void finishCopy(ExecutionRequest request) throws IOException, SQLException {
    CopyCommit.run(worker.repo(), spool(request.executionId()));
  }

  @Override
  public void discardCopy(ExecutionRequest request) throws IOException {
    spool(request.executionId()).delete();
  }

  private Spool spool(Bytes executionId) {
    requireWriter();
    return Spool.of(executionId);
  }

  private Supplier<Author> requireWriter() {
    // The client keeps a format's first LOCATION, even after DETACH.
    return writer.orElseThrow(
        () ->
            new FdlException(
                "This worker is read-only",
                "Attach with LOCATION 'fdl vgi <repo> --writable', under another name or in a new DuckDB session."));
  }

  @Override
  public String readOnlyReason() {
    return "This catalog is read-only. Commit with COPY … TO 'fdl://<branch>/<table>', or in a working catalog.";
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
    worker.note("Cannot answer a VGI call: " + told);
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
