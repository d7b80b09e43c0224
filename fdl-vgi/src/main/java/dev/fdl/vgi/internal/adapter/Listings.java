package dev.fdl.vgi.internal.adapter;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Sql;
import dev.fdl.lake.View;
import dev.fdl.vgi.internal.protocol.Browsing.MacroInfo;
import dev.fdl.vgi.internal.protocol.Browsing.MacroType;
import dev.fdl.vgi.internal.protocol.Browsing.ScanFunction;
import dev.fdl.vgi.internal.protocol.Browsing.SchemaInfo;
import dev.fdl.vgi.internal.protocol.Browsing.TableInfo;
import dev.fdl.vgi.internal.protocol.Browsing.ViewInfo;
import dev.fdl.vgi.internal.protocol.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Lists the attached version's objects. Views and macros only call the companion's. */
final class Listings {
  private final ClientCatalog contents;
  private final String alias;

  Listings(ClientCatalog contents, String alias) {
    this.contents = contents;
    this.alias = alias;
  }

  List<SchemaInfo> schemas(Bytes state) {
    List<String> names = new ArrayList<>(contents.schemas());
    if (names.stream().noneMatch(HistoryTable.SCHEMA::equalsIgnoreCase)) {
      names.add(HistoryTable.SCHEMA);
    }
    List<SchemaInfo> schemas = new ArrayList<>();
    for (String name : names) {
      Map<String, Long> counts =
          Map.of(
              "view", (long) ClientCatalog.within(contents.views(), name).size(),
              "macro", (long) ClientCatalog.within(contents.macros(), name).size(),
              "index", 0L,
              "scalar_function", 0L,
              "aggregate_function", 0L);
      schemas.add(new SchemaInfo(null, Map.of(), state, List.of(name), counts, null));
    }
    return schemas;
  }

  List<TableInfo> tables(String schema) {
    List<TableInfo> tables = new ArrayList<>();
    if (schema.equalsIgnoreCase(HistoryTable.SCHEMA)) {
      Stream.of(HistoryTable.values()).map(HistoryTable::info).forEach(tables::add);
    }
    ClientCatalog.within(contents.tables(), schema).stream()
        .filter(table -> HistoryTable.find(schema, table.name()).isEmpty())
        .map(Listings::describe)
        .forEach(tables::add);
    return tables;
  }

  static TableInfo describe(ClientCatalog.Table table) {
    return describe(table, Optional.empty());
  }

  static TableInfo describe(ClientCatalog.Table table, Optional<ScanFunction> scan) {
    List<Integer> notNull =
        IntStream.range(0, table.columns().size())
            .filter(i -> !table.columns().get(i).nullable())
            .boxed()
            .toList();
    return TableInfo.readOnly(
        table.schema(),
        table.name(),
        table.comment().orElse(null),
        table.arrow(),
        notNull,
        scan.orElse(null));
  }

  List<ViewInfo> views(String schema) {
    return ClientCatalog.within(contents.views(), schema).stream().map(this::describe).toList();
  }

  ViewInfo describe(View view) {
    return new ViewInfo(
        view.comment().orElse(null),
        Map.of(),
        view.name(),
        List.of(view.schema()),
        "SELECT * FROM " + ClientCatalog.qualified(alias, view),
        Map.of(),
        List.of(),
        "regular");
  }

  List<MacroInfo> macros(String schema, boolean tableMacros) {
    return ClientCatalog.within(contents.macros(), schema).stream()
        .filter(macro -> macro.isTable() == tableMacros)
        .map(this::describe)
        .toList();
  }

  private MacroInfo describe(ClientCatalog.Macro macro) {
    String call =
        macro.parameters().stream()
            .map(Sql::identifier)
            .collect(joining(", ", ClientCatalog.qualified(alias, macro) + "(", ")"));
    return new MacroInfo(
        null,
        Map.of(),
        macro.name(),
        List.of(macro.schema()),
        macro.isTable() ? MacroType.TABLE : MacroType.SCALAR,
        macro.parameters(),
        macro.defaults().orElse(null),
        macro.isTable() ? "SELECT * FROM " + call : call,
        null);
  }
}
