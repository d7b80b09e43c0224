package dev.fdl.iceberg.internal;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.json.JsonObject;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.LakeType.Scalar;
import dev.fdl.lake.Table;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** DuckLake's types as Iceberg has them. A type that some reader lacks becomes text. */
final class Types {
  private Types() {}

  /** The type, among those that all readers have, which holds a plain type's values. */
  static LakeType shown(LakeType type) {
    if (!(type instanceof Scalar scalar)) {
      return type;
    }
    return switch (scalar) {
      case BOOLEAN, FLOAT32, FLOAT64, DATE, TIMESTAMPTZ, BLOB, UUID -> scalar;
      case INT8, INT16, INT32, UINT8, UINT16 -> Scalar.INT32;
      case INT64, UINT32 -> Scalar.INT64;
      case UINT64 -> new LakeType.Decimal(20, 0);
      case TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_US -> Scalar.TIMESTAMP;
      default -> Scalar.VARCHAR;
    };
  }

  static Optional<String> problemOf(Table table) {
    return all(table.fields())
        .filter(
            field ->
                field.type() == Scalar.TIMESTAMP_NS || field.type() instanceof LakeType.Unknown)
        .findFirst()
        .map(
            field ->
                "its column %s is a %s, which version 2 of Iceberg's format lacks"
                    .formatted(Text.quote(field.name()), Text.oneLine(field.type().duckLake())));
  }

  static Stream<Field> all(List<Field> fields) {
    return fields.stream().flatMap(Field::flatten);
  }

  static boolean hasTimes(Table table) {
    return all(table.fields())
        .map(field -> shown(field.type()))
        .anyMatch(Set.of(Scalar.DATE, Scalar.TIMESTAMP, Scalar.TIMESTAMPTZ)::contains);
  }

  /** Every field is optional, since some readers refuse a file that does not say it is required. */
  static JsonObject schema(Table table) {
    return struct(table.fields()).with("schema-id", 0);
  }

  private static JsonObject struct(List<Field> fields) {
    return JsonObject.of("type", "struct")
        .with(
            "fields",
            fields.stream()
                .map(
                    field ->
                        JsonObject.of("id", field.id())
                            .with("name", field.name())
                            .with("required", false)
                            .with("type", json(field.type()))
                            .with("doc", field.comment()))
                .toList());
  }

  private static Object json(LakeType type) {
    if (type instanceof LakeType.Struct) {
      return struct(type.children());
    } else if (type instanceof LakeType.ListOf list) {
      return JsonObject.of("type", "list")
          .with("element-id", list.element().id())
          .with("element", json(list.element().type()))
          .with("element-required", false);
    } else if (type instanceof LakeType.MapOf map) {
      return JsonObject.of("type", "map")
          .with("key-id", map.key().id())
          .with("key", json(map.key().type()))
          .with("value-id", map.value().id())
          .with("value", json(map.value().type()))
          .with("value-required", false);
    }
    String name = shown(type).duckLake();
    return switch (name) {
      case "int32" -> "int";
      case "int64" -> "long";
      case "float32" -> "float";
      case "float64" -> "double";
      case "varchar" -> "string";
      case "blob" -> "binary";
      default -> name.replace(",", ", ");
    };
  }

  /** Tells readers where the fields are in a file that has no field ids. */
  static List<JsonObject> nameMapping(List<Field> fields) {
    return fields.stream()
        .map(
            field ->
                JsonObject.of("field-id", field.id())
                    .with("names", List.of(field.name()))
                    .with(
                        "fields",
                        Optional.of(nameMapping(field.type().children()))
                            .filter(inner -> !inner.isEmpty())))
        .toList();
  }

  /** The type that a converted file has, in DuckDB's SQL. */
  static String sql(LakeType type) {
    if (type instanceof LakeType.Struct) {
      return type.children().stream()
          .map(field -> Sql.identifier(field.name()) + " " + sql(field.type()))
          .collect(joining(", ", "STRUCT(", ")"));
    } else if (type instanceof LakeType.ListOf list) {
      return sql(list.element().type()) + "[]";
    } else if (type instanceof LakeType.MapOf map) {
      return "MAP(%s, %s)".formatted(sql(map.key().type()), sql(map.value().type()));
    }
    return shown(type).sql();
  }

  /** The members of DuckDB's option {@code FIELD_IDS}. */
  static String fieldIds(List<Field> fields) {
    return fields.stream()
        .map(
            field ->
                Sql.literal(field.name())
                    + ": "
                    + (field.type().children().isEmpty()
                        ? Long.toString(field.id())
                        : "{__duckdb_field_id: %d, %s}"
                            .formatted(field.id(), fieldIds(field.type().children()))))
        .collect(joining(", "));
  }

  /** All that decides which values these fields have in a file, apart from the file. */
  static String meaning(List<Field> fields) {
    return fields.stream()
        .map(
            field ->
                "%d %s %s [%s]"
                    .formatted(
                        field.id(),
                        field.type().children().isEmpty() ? field.type().duckLake() : "nested",
                        field.initialDefault().map(Sql::literal).orElse(""),
                        meaning(field.type().children())))
        .collect(joining(", "));
  }
}
