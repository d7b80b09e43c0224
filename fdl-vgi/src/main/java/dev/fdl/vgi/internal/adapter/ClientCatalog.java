package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.fdl.lake.LakeType;
import dev.fdl.lake.Named;
import dev.fdl.lake.View;
import dev.fdl.store.Key;
import dev.fdl.vgi.internal.protocol.Bytes;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;

/** What a version holds, as a client is told of it. */
record ClientCatalog(
    List<String> schemas, List<Table> tables, List<View> views, List<Macro> macros) {
  /** A repository with no version yet. */
  static final ClientCatalog NONE =
      new ClientCatalog(List.of("main"), List.of(), List.of(), List.of());

  record Table(
      String schema,
      String name,
      Optional<String> comment,
      List<Column> columns,
      Schema arrow,
      long rows,
      Optional<Key> soleFile)
      implements Named {}

  /**
   * A column, and the type in which it is offered.
   *
   * @param converted whether it is stored as another type, which Arrow lacks
   */
  record Column(long id, String name, LakeType type, boolean converted, boolean nullable) {
    String expression() {
      String column = "t." + identifier(name);
      return converted ? "CAST(" + column + " AS " + type.sql() + ")" : column;
    }

    /** A query that reads nothing, and has these columns. */
    static String selectNulls(List<Column> columns) {
      return columns.stream()
          .map(column -> "NULL::" + column.type().sql() + " AS " + identifier(column.name()))
          .collect(joining(", ", "SELECT ", ""));
    }
  }

  /** One overload. The defaults are a row, with a column for each parameter that has one. */
  record Macro(
      String schema,
      String name,
      boolean isTable,
      List<String> parameters,
      Optional<Bytes> defaults)
      implements Named {}

  static <T extends Named> List<T> within(List<T> members, String schema) {
    return members.stream().filter(member -> member.schema().equalsIgnoreCase(schema)).toList();
  }

  /** The full SQL name of a table, view or macro in this database. */
  static String qualified(String database, Named member) {
    return identifier(database)
        + "."
        + identifier(member.schema())
        + "."
        + identifier(member.name());
  }
}
