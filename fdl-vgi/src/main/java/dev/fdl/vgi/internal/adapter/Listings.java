package dev.fdl.vgi.internal.adapter;

import static java.util.stream.Collectors.joining;

import dev.fdl.FdlException;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Times;
import dev.fdl.lake.Named;
import dev.fdl.lake.View;
import dev.fdl.vgi.internal.protocol.Browsing.MacroInfo;
import dev.fdl.vgi.internal.protocol.Browsing.ScanBranch;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaInfo;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaRequest;
import dev.fdl.vgi.internal.protocol.Browsing.TableInfo;
import dev.fdl.vgi.internal.protocol.Browsing.TableRequest;
import dev.fdl.vgi.internal.protocol.Browsing.ViewInfo;
import dev.fdl.vgi.internal.protocol.Bytes;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Tells a client what its attached catalog holds. Views and macros only call the companion's. */
final class Listings {
  private final WorkerRepo worker;
  private final Bytes opaque;
  private final AttachState state;

  Listings(WorkerRepo worker, Bytes opaque) {
    this.worker = worker;
    this.opaque = opaque;
    this.state = AttachState.of(opaque);
  }

  private ClientCatalog current() {
    return state.current().map(worker::contents).orElse(ClientCatalog.NONE);
  }

  private static <T extends Named> Stream<T> within(List<T> members, String schema) {
    return members.stream().filter(member -> member.schema().equalsIgnoreCase(schema));
  }

  List<SchemaInfo> schemas() {
    ClientCatalog contents = current();
    List<String> names = new ArrayList<>(contents.schemas());
    if (names.stream().noneMatch(HistoryTable.SCHEMA::equalsIgnoreCase)) {
      names.add(HistoryTable.SCHEMA);
    }
    List<SchemaInfo> schemas = new ArrayList<>();
    for (String name : names) {
      Map<String, Long> counts =
          Map.of(
              "view", within(contents.views(), name).count(),
              "macro", within(contents.macros(), name).count(),
              "index", 0L,
              "scalar_function", 0L,
              "aggregate_function", 0L);
      schemas.add(new SchemaInfo(opaque, List.of(name), counts));
    }
    return schemas;
  }

  List<TableInfo> tables(SchemaRequest request) {
    List<TableInfo> tables = new ArrayList<>();
    if (request.schema().equalsIgnoreCase(HistoryTable.SCHEMA)) {
      Stream.of(HistoryTable.values()).map(HistoryTable::info).forEach(tables::add);
    }
    within(current().tables(), request.schema())
        .filter(table -> HistoryTable.find(table.schema(), table.name()).isEmpty())
        .forEach(table -> tables.add(table.info(null)));
    return tables;
  }

  /** The root is where the client finds the repository's files. */
  Optional<TableInfo> table(TableRequest request, String root) throws IOException {
    Optional<HistoryTable> history = HistoryTable.find(request.schema(), request.name());
    if (history.isPresent()) {
      return history.map(HistoryTable::info);
    }
    Optional<VersionId> at = at(request);
    if (at.isEmpty()) {
      return Named.find(current().tables(), request.schema(), request.name())
          .map(table -> table.info(null));
    }
    ClientTable table =
        new ScanTarget(at.get().text(), request.schema(), request.name()).find(worker);
    // The scan is sent with the columns, so that both are of one version even if the branch moves.
    ScanTarget target = new ScanTarget(at.get().text(), table.schema(), table.name());
    return Optional.of(
        table.info(SoleFile.scan(worker, root, at.get(), table).orElseGet(target::call)));
  }

  /** Every query asks this, so for a current table it reads nothing. */
  ScanBranch source(TableRequest request) {
    Optional<VersionId> at = at(request);
    ScanTarget target =
        new ScanTarget(at.map(VersionId::text).orElse(""), request.schema(), request.name());
    return at.isPresent() || target.history().isPresent()
        ? ScanBranch.function(request.schema(), target.call())
        : ScanBranch.companion(state.alias(), request.schema(), request.name());
  }

  /** The version of any {@code AT} clause. A time is sought from the attached revision back. */
  private Optional<VersionId> at(TableRequest request) {
    String unit = request.atUnit();
    String value = request.atValue();
    if (unit == null || unit.isEmpty()) {
      return Optional.empty();
    }
    if (value == null || value.isBlank()) {
      throw new FdlException("The AT clause has no value", "Write AT (VERSION => 'v1').");
    }
    if (!unit.equalsIgnoreCase("TIMESTAMP")) {
      return Optional.of(worker.live(Revision.ofSql(value)).id());
    }
    Instant time = Times.instant(value, worker.options().clock().withZone(ZoneId.systemDefault()));
    Version start = worker.live(Revision.ofSql(state.revision()));
    return Optional.of(worker.live(Revision.of(start.id()).at(time)).id());
  }

  List<ViewInfo> views(SchemaRequest request) {
    return within(current().views(), request.schema()).map(this::describe).toList();
  }

  Optional<ViewInfo> view(TableRequest request) {
    return Named.find(current().views(), request.schema(), request.name()).map(this::describe);
  }

  private ViewInfo describe(View view) {
    String query = "SELECT * FROM " + ClientCatalog.qualified(state.alias(), view);
    return new ViewInfo(List.of(view.schema()), view.name(), view.comment().orElse(null), query);
  }

  List<MacroInfo> macros(SchemaRequest request) {
    return within(current().macros(), request.schema())
        .filter(macro -> macro.isTable() == "TABLE_MACRO".equals(request.type()))
        .map(this::describe)
        .toList();
  }

  private MacroInfo describe(ClientCatalog.Overload macro) {
    String call =
        macro.parameters().stream()
            .map(Sql::identifier)
            .collect(joining(", ", ClientCatalog.qualified(state.alias(), macro) + "(", ")"));
    return new MacroInfo(
        List.of(macro.schema()),
        macro.name(),
        macro.isTable() ? "TABLE" : "SCALAR",
        macro.parameters(),
        macro.defaults(),
        macro.isTable() ? "SELECT * FROM " + call : call);
  }
}
