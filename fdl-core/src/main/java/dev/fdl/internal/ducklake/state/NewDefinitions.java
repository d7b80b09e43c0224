package dev.fdl.internal.ducklake.state;

import dev.fdl.FdlException;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.Named;
import dev.fdl.lake.Table;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Adds schemas and tables to a state, by the rules that DuckDB has for their names. */
public final class NewDefinitions {
  private static final Shape.Default NULL =
      new Shape.Default(Optional.of("NULL"), Optional.of("literal"), Optional.of("duckdb"));
  private static final Set<String> BUILT_IN_SCHEMAS = Set.of("information_schema", "pg_catalog");

  private NewDefinitions() {}

  public static void addSchema(LakeState lake, String uuid, String name) {
    requireUsable(name, "schema", Declared.of(lake).ignores(name));
    if (findSchema(lake, name).isPresent() || BUILT_IN_SCHEMAS.contains(Named.fold(name))) {
      throw taken("schema", name);
    }
    lake.schemas().put(uuid, name);
  }

  public static void addTable(LakeState lake, Table table) {
    String typed = table.schema() + "." + table.name();
    requireUsable(table.name(), "table", Declared.of(lake).ignores(table.schema(), table.name()));
    String schema =
        findSchema(lake, table.schema())
            .orElseThrow(
                () ->
                    new FdlException(
                        "There is no schema " + Text.quote(table.schema()), "Create it first."));
    if (Stream.concat(
            lake.tables().values().stream(),
            lake.views().values().stream().map(LakeState.View::name))
        .anyMatch(
            other ->
                other.schema().equals(schema)
                    && Named.fold(other.name()).equals(Named.fold(table.name())))) {
      throw taken("table or view", typed);
    }
    List<Shape.Field> columns = new ArrayList<>();
    flatten(table.fields(), Shape.TOP, typed, columns);
    lake.tables().put(table.uuid(), new LakeState.Name(schema, table.name()));
    lake.shapes()
        .put(table.uuid(), new Shape(columns, columns.size(), table.partitioning(), List.of()));
    table
        .comment()
        .ifPresent(
            text ->
                lake.settings()
                    .put(
                        new LakeState.Setting(
                            LakeState.Setting.Kind.TAG, table.uuid(), 0, "comment"),
                        text));
    for (Field field : table.fields()) {
      field
          .comment()
          .ifPresent(
              text ->
                  lake.settings()
                      .put(
                          new LakeState.Setting(
                              LakeState.Setting.Kind.COLUMN_TAG,
                              table.uuid(),
                              field.id(),
                              "comment"),
                          text));
    }
  }

  private static void flatten(
      List<Field> fields, long parent, String owner, List<Shape.Field> columns) {
    if (fields.isEmpty()) {
      throw new FdlException(Text.quote(owner) + " has no column", "Give it one.");
    }
    Set<String> names = new HashSet<>();
    for (Field field : fields) {
      String path = owner + "." + field.name();
      requireUsable(field.name(), "column of " + Text.quote(owner), false);
      if (!names.add(Named.fold(field.name()))
          || Named.fold(field.name()).startsWith("_ducklake_internal_")) {
        throw taken("column", path);
      }
      if (field.id() != columns.size() + 1) {
        throw new FdlException(
            "The column " + Text.quote(path) + " has the wrong id",
            "Number the fields from 1, each before those inside it.");
      }
      boolean isNested =
          field.type() instanceof LakeType.Struct || !field.type().children().isEmpty();
      String type =
          isNested ? field.type().duckLake().replaceFirst("(?s)<.*", "") : field.type().duckLake();
      columns.add(
          new Shape.Field(
              field.id(),
              parent,
              field.id(),
              field.name(),
              type,
              Optional.empty(),
              isNested ? new Shape.Default(NULL.value(), Optional.of(""), NULL.dialect()) : NULL,
              field.nullable()));
      if (isNested) {
        flatten(field.type().children(), field.id(), path, columns);
      }
    }
  }

  private static Optional<String> findSchema(LakeState lake, String name) {
    return lake.schemas().entrySet().stream()
        .filter(schema -> Named.fold(schema.getValue()).equals(Named.fold(name)))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private static void requireUsable(String name, String kind, boolean isIgnored) {
    if (name.isEmpty() || name.contains("\0")) {
      throw new FdlException(
          "The name of a " + kind + " is empty, or has a NUL in it", "Choose another name.");
    }
    if (isIgnored) {
      throw new FdlException(
          "The %s %s is declared as ignored, so it is never published"
              .formatted(kind, Text.quote(name)),
          "Choose another name, or take it out of the declaration.");
    }
  }

  private static FdlException taken(String kind, String name) {
    return new FdlException(
        "The name %s is taken by another %s".formatted(Text.quote(name), kind),
        "Choose another name. DuckDB ignores case in names.");
  }
}
