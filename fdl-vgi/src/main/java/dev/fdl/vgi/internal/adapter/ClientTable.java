package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Named;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import dev.fdl.vgi.internal.protocol.Browsing.ScanFunction;
import dev.fdl.vgi.internal.protocol.Browsing.TableInfo;
import dev.fdl.vgi.internal.wire.ProtocolException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A table as a client is told of it.
 *
 * @param arrow the types in which a scan sends its columns
 * @param soleFile its only file, if the client may be able to read that by itself
 */
record ClientTable(String schema, String name, Table stored, Schema arrow, Optional<Key> soleFile)
    implements Named {
  /** DuckDB picks the Arrow types, so that they are the ones that a scan sends. */
  static ClientTable read(Db db, LakeView lake, Table table) throws SQLException {
    try (ArrowExport nulls = ArrowExport.of(db, selectNulls(table), List.of(), 1)) {
      return new ClientTable(
          table.schema(), table.name(), table, nulls.schema(), SoleFile.of(lake, table));
    }
  }

  /**
   * A query that reads nothing, and has the table's columns in the types in which they are sent.
   */
  static String selectNulls(Table table) {
    return table.fields().stream()
        .map(column -> "NULL::" + offered(column.type()).sql() + " AS " + identifier(column.name()))
        .collect(joining(", ", "SELECT ", ""));
  }

  /** DuckDB cannot give a VARIANT to Arrow, so JSON takes its place at any depth. */
  static LakeType offered(LakeType type) {
    if (type instanceof LakeType.Struct struct) {
      return new LakeType.Struct(struct.children().stream().map(ClientTable::offered).toList());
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
        field.formerTypes(),
        Optional.empty());
  }

  /** Takes a position that the client sent. */
  Field column(long index) {
    if (index < 0 || index >= stored.fields().size()) {
      throw new ProtocolException("The table has no column " + index);
    }
    return stored.fields().get((int) index);
  }

  /** SQL for a column's values as they are sent, where the table is called {@code t}. */
  String expression(long index) {
    Field column = column(index);
    LakeType type = offered(column.type());
    String value = "t." + identifier(column.name());
    return type.equals(column.type()) ? value : "CAST(" + value + " AS " + type.sql() + ")";
  }

  TableInfo info(@Nullable ScanFunction scan) {
    List<Integer> notNull =
        IntStream.range(0, stored.fields().size())
            .filter(i -> !column(i).nullable())
            .boxed()
            .toList();
    return new TableInfo(
        List.of(schema), name, stored.comment().orElse(null), arrow, notNull, scan);
  }
}
