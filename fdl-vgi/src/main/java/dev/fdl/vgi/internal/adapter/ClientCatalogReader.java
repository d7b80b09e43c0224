package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.common.sql.Db;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Macro;
import dev.fdl.lake.Table;
import dev.fdl.vgi.internal.protocol.Bytes;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.apache.arrow.vector.types.pojo.Schema;

/** Describes a version in Arrow's types. It needs no extension. */
final class ClientCatalogReader {
  private ClientCatalogReader() {}

  static ClientCatalog read(LakeView lake) throws SQLException {
    // DuckDB picks the Arrow types, so that they are the ones that a scan sends.
    try (Db db = Db.emptyDuckDb()) {
      ArrowExport.configure(db);
      List<ClientCatalog.Table> tables = new ArrayList<>();
      for (Table table : lake.tables()) {
        tables.add(table(db, lake, table));
      }
      List<ClientCatalog.Macro> macros = new ArrayList<>();
      for (Macro macro : lake.macros()) {
        for (Macro.Overload overload : macro.overloads()) {
          macros.add(macro(db, macro, overload.parameters()));
        }
      }
      return new ClientCatalog(lake.schemas(), tables, lake.views(), macros);
    }
  }

  private static ClientCatalog.Table table(Db db, LakeView lake, Table table) throws SQLException {
    List<ClientCatalog.Column> columns =
        table.fields().stream().map(ClientCatalogReader::column).toList();
    Schema arrow;
    try (ArrowExport nulls =
        ArrowExport.oneRow(db, ClientCatalog.Column.selectNulls(columns), List.of())) {
      arrow = nulls.schema();
    }
    return new ClientCatalog.Table(
        table.schema(),
        table.name(),
        table.comment(),
        columns,
        arrow,
        table.size().rows(),
        SoleFile.of(lake, table));
  }

  private static ClientCatalog.Column column(Field field) {
    LakeType type = offered(field.type());
    return new ClientCatalog.Column(
        field.id(), field.name(), type, !type.equals(field.type()), field.nullable());
  }

  /** DuckDB cannot give a VARIANT to Arrow, so JSON takes its place at any depth. */
  private static LakeType offered(LakeType type) {
    if (type instanceof LakeType.Struct struct) {
      return new LakeType.Struct(
          struct.children().stream().map(ClientCatalogReader::offered).toList());
    } else if (type instanceof LakeType.ListOf list) {
      return new LakeType.ListOf(offered(list.element()));
    } else if (type instanceof LakeType.MapOf map) {
      return new LakeType.MapOf(offered(map.key()), offered(map.value()));
    }
    return type == LakeType.Scalar.VARIANT ? LakeType.Scalar.JSON : type;
  }

  private static Field offered(Field field) {
    return new Field(
        field.id(),
        field.name(),
        offered(field.type()),
        field.nullable(),
        field.initialDefault(),
        field.comment(),
        field.formerTypes());
  }

  private static ClientCatalog.Macro macro(Db db, Macro macro, List<Macro.Parameter> parameters)
      throws SQLException {
    List<String> names = parameters.stream().map(Macro.Parameter::name).toList();
    return new ClientCatalog.Macro(
        macro.schema(), macro.name(), macro.isTable(), names, defaults(db, parameters));
  }

  private static Optional<Bytes> defaults(Db db, List<Macro.Parameter> parameters)
      throws SQLException {
    StringJoiner columns = new StringJoiner(", ", "SELECT ", "");
    List<String> values = new ArrayList<>();
    for (Macro.Parameter parameter : parameters) {
      if (parameter.fallback().isPresent()) {
        Macro.Default fallback = parameter.fallback().get();
        columns.add(
            "TRY_CAST(? AS "
                + offered(fallback.type()).sql()
                + ") AS "
                + identifier(parameter.name()));
        values.add(fallback.value());
      }
    }
    if (values.isEmpty()) {
      return Optional.empty();
    }
    try (ArrowExport row = ArrowExport.oneRow(db, columns.toString(), values)) {
      return Optional.of(row.encodeNext());
    }
  }
}
