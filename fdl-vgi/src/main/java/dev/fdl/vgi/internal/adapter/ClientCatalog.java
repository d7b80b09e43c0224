package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.common.sql.Db;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Macro;
import dev.fdl.lake.Named;
import dev.fdl.lake.Table;
import dev.fdl.lake.View;
import dev.fdl.vgi.internal.protocol.Bytes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** What a version holds, as a client is told of it. Reading it needs no extension. */
record ClientCatalog(
    List<String> schemas, List<ClientTable> tables, List<View> views, List<Overload> macros) {
  /** A repository with no version yet. */
  static final ClientCatalog NONE =
      new ClientCatalog(List.of("main"), List.of(), List.of(), List.of());

  /** One form of a macro. The defaults are a row, with a column for each parameter that has one. */
  record Overload(
      String schema,
      String name,
      boolean isTable,
      List<String> parameters,
      @Nullable Bytes defaults)
      implements Named {}

  static ClientCatalog read(LakeView lake) throws SQLException {
    try (Db db = Db.emptyDuckDb()) {
      ArrowExport.configure(db);
      List<ClientTable> tables = new ArrayList<>();
      for (Table table : lake.tables()) {
        tables.add(ClientTable.read(db, lake, table));
      }
      List<Overload> macros = new ArrayList<>();
      for (Macro macro : lake.macros()) {
        for (Macro.Overload overload : macro.overloads()) {
          List<String> names = overload.parameters().stream().map(Macro.Parameter::name).toList();
          macros.add(
              new Overload(
                  macro.schema(), macro.name(), macro.isTable(), names, defaults(db, overload)));
        }
      }
      return new ClientCatalog(lake.schemas(), tables, lake.views(), macros);
    }
  }

  private static @Nullable Bytes defaults(Db db, Macro.Overload overload) throws SQLException {
    StringJoiner columns = new StringJoiner(", ", "SELECT ", "");
    List<String> values = new ArrayList<>();
    for (Macro.Parameter parameter : overload.parameters()) {
      if (parameter.fallback().isPresent()) {
        Macro.Default fallback = parameter.fallback().get();
        String type = ClientTable.offered(fallback.type()).sql();
        columns.add("TRY_CAST(? AS " + type + ") AS " + identifier(parameter.name()));
        values.add(fallback.value());
      }
    }
    if (values.isEmpty()) {
      return null;
    }
    try (ArrowExport row = ArrowExport.of(db, columns.toString(), values, 1)) {
      return row.encodeNext();
    }
  }

  /** The full SQL name of a table, view or macro in a database. */
  static String qualified(String database, Named member) {
    return identifier(database)
        + "."
        + identifier(member.schema())
        + "."
        + identifier(member.name());
  }
}
