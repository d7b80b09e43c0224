package dev.fdl.spark.internal.lake;

import dev.fdl.lake.DataFile;
import dev.fdl.lake.Field;
import dev.fdl.lake.Table;
import dev.fdl.spark.internal.ColumnType;
import dev.fdl.spark.internal.Condition;
import dev.fdl.spark.internal.FileToRead;
import dev.fdl.spark.internal.LakeColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table of one version, with its fields as Spark's columns. */
public record LakeTable(
    LakeVersion lake, Table definition, long snapshot, List<LakeColumn> columns) {

  LakeTable(LakeVersion lake, Table definition, long snapshot) {
    this(lake, definition, snapshot, toColumns(definition.fields(), ""));
  }

  public static List<LakeColumn> toColumns(List<Field> fields, String prefix) {
    List<LakeColumn> columns = new ArrayList<>();
    for (Field field : fields) {
      String path = prefix + field.name();
      ColumnType type = ColumnType.of(field.type());
      columns.add(
          new LakeColumn(
              field.id(),
              field.name(),
              path,
              columns.size(),
              type,
              field
                  .initialDefault()
                  .map(text -> Literals.parse(type, Set.of(text)).get(text))
                  .orElse(null),
              field.comment().orElse(""),
              toColumns(field.type().children(), path + ".")));
    }
    return List.copyOf(columns);
  }

  /** The table's name, after that of its schema. */
  public String name() {
    return definition.schema() + "." + definition.name();
  }

  /** The files that may hold a matching row, and the number of all its files. */
  public record Selection(List<FileToRead> files, int total) {}

  public Selection select(Condition condition) {
    return lake.ask(view -> FileSelector.select(view, this, condition));
  }

  /** Whether another version's table has the same columns and files. */
  public boolean hasSameRows(LakeTable other) {
    return definition.fields().equals(other.definition.fields())
        && fileKeys().equals(other.fileKeys());
  }

  private Set<List<Object>> fileKeys() {
    return lake.ask(
        view -> {
          Set<List<Object>> keys = new HashSet<>();
          view.files(definition, List.of())
              .forEach(
                  file -> keys.add(List.of(file.key(), file.deletes().map(DataFile.Deletes::key))));
          return keys;
        });
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LakeTable that
        && definition.id() == that.definition.id()
        && lake.equals(that.lake);
  }

  @Override
  public int hashCode() {
    return Objects.hash(lake, definition.id());
  }
}
