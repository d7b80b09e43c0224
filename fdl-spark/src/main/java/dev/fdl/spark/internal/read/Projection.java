package dev.fdl.spark.internal.read;

import dev.fdl.FdlException;
import dev.fdl.common.text.Text;
import dev.fdl.spark.internal.FileToRead;
import dev.fdl.spark.internal.Kind;
import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.QueryFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Finds a version's columns among the fields of one file, as DuckLake does. */
final class Projection {
  /** A field to request, and how its vector becomes the column. */
  record Field(Type requested, UnaryOperator<ColumnVector> present) {}

  /**
   * What to read of a group's fields, and how to present it. A column that the file lacks has a
   * view but no field.
   */
  record Fields(
      List<Type> requested, List<Function<IntFunction<ColumnVector>, ColumnVector>> views) {
    ColumnVector[] present(IntFunction<ColumnVector> stored) {
      return views.stream().map(view -> view.apply(stored)).toArray(ColumnVector[]::new);
    }
  }

  private final FileToRead file;
  private final MessageType schema;
  private final boolean hasIds;

  Projection(FileToRead file, MessageType schema) {
    this.file = file;
    this.schema = schema;
    this.hasIds = schema.getFields().stream().anyMatch(field -> field.getId() != null);
  }

  Fields top(List<LakeColumn> columns) {
    return fields(columns, schema);
  }

  /** The field that holds a column; empty for a nested one. */
  Optional<Type> topField(LakeColumn column) {
    return column.path().equals(column.name()) ? find(column, schema) : Optional.empty();
  }

  private Fields fields(List<LakeColumn> columns, GroupType group) {
    Fields fields = new Fields(new ArrayList<>(), new ArrayList<>());
    for (LakeColumn column : columns) {
      Optional<Type> found = find(column, group);
      if (found.isPresent()) {
        Field field = field(column, found.get());
        int index = fields.requested().size();
        fields.requested().add(field.requested());
        fields.views().add(stored -> field.present().apply(stored.apply(index)));
      } else {
        Object value =
            file.pathValues().containsKey(column.id())
                ? file.pathValues().get(column.id())
                : column.initialDefault();
        fields.views().add(stored -> ValueVector.constant(column, value));
      }
    }
    return fields;
  }

  private Optional<Type> find(LakeColumn column, GroupType group) {
    Map<Long, String> names = file.sourceNames();
    if (names != null) {
      return Optional.ofNullable(names.get(column.id())).flatMap(name -> named(group, name));
    }
    if (hasIds) {
      return withId(group, column.id());
    }
    // With neither ids nor a mapping, DuckLake goes by position.
    return group instanceof MessageType
        ? group.getFields().stream().skip(column.position()).findFirst()
        : named(group, column.name());
  }

  static Optional<Type> withId(GroupType group, long id) {
    return group.getFields().stream()
        .filter(field -> field.getId() != null && field.getId().intValue() == id)
        .findFirst();
  }

  private static Optional<Type> named(GroupType group, String name) {
    return group.containsField(name)
        ? Optional.of(group.getType(name))
        : group.getFields().stream().filter(f -> f.getName().equalsIgnoreCase(name)).findFirst();
  }

  private Field field(LakeColumn column, Type stored) {
    if (stored.isPrimitive() != column.children().isEmpty() && column.kind() != Kind.STRUCT) {
      throw mismatch(column, stored);
    }
    return switch (column.kind()) {
      case STRUCT -> struct(column, stored);
      case LIST -> list(column, stored.asGroupType());
      case MAP -> map(column, stored.asGroupType());
      default -> Conversion.of(column, stored.asPrimitiveType());
    };
  }

  private Field struct(LakeColumn column, Type stored) {
    if (stored.isPrimitive() || stored.getLogicalTypeAnnotation() != null) {
      throw mismatch(column, stored);
    }
    GroupType group = stored.asGroupType();
    Fields fields = fields(column.children(), group);
    // Request spare fields if need be. The reader needs one to see which structs are null, and two
    // to take a repeated struct for the element of a list in Parquet's old layout.
    int least = group.isRepetition(Type.Repetition.REPEATED) ? 2 : 1;
    for (Type spare : group.getFields()) {
      if (fields.requested().size() < least
          && fields.requested().stream().noneMatch(f -> f.getName().equals(spare.getName()))) {
        fields.requested().add(bare(spare));
      }
    }
    return new Field(
        group.withNewFields(fields.requested()),
        vector -> new NestedVector(column.sparkType(), vector, fields.present(vector::getChild)));
  }

  private Field list(LakeColumn column, GroupType stored) {
    Type repeated = repeatedPart(column, stored);
    // Parquet's rules for lists from before the three-level layout.
    boolean isElement =
        repeated.isPrimitive()
            || repeated.asGroupType().getFieldCount() > 1
            || repeated.getName().equals("array")
            || repeated.getName().equals(stored.getName() + "_tuple");
    Field element =
        field(column.children().get(0), isElement ? repeated : repeated.asGroupType().getType(0));
    return new Field(
        stored.withNewFields(
            isElement
                ? element.requested()
                : repeated.asGroupType().withNewFields(element.requested())),
        vector ->
            new NestedVector(
                column.sparkType(), vector, element.present().apply(vector.getChild(0))));
  }

  private Field map(LakeColumn column, GroupType stored) {
    Type repeated = repeatedPart(column, stored);
    if (repeated.isPrimitive() || repeated.asGroupType().getFieldCount() != 2) {
      throw mismatch(column, stored);
    }
    GroupType entry = repeated.asGroupType();
    Field key = field(column.children().get(0), entry.getType(0));
    Field value = field(column.children().get(1), entry.getType(1));
    return new Field(
        stored.withNewFields(entry.withNewFields(key.requested(), value.requested())),
        vector ->
            new NestedVector(
                column.sparkType(),
                vector,
                key.present().apply(vector.getChild(0)),
                value.present().apply(vector.getChild(1))));
  }

  private static Type repeatedPart(LakeColumn column, GroupType stored) {
    if (stored.getLogicalTypeAnnotation() == null
        || stored.getFieldCount() != 1
        || !stored.getType(0).isRepetition(Type.Repetition.REPEATED)) {
      throw mismatch(column, stored);
    }
    return stored.getType(0);
  }

  /** A field without the annotations of its leaves, some of which Spark refuses. */
  private static Type bare(Type field) {
    return field.isPrimitive()
        ? Conversion.annotated(field.asPrimitiveType(), null)
        : field
            .asGroupType()
            .withNewFields(field.asGroupType().getFields().stream().map(Projection::bare).toList());
  }

  static FdlException mismatch(LakeColumn column, Type stored) {
    return new QueryFailure(
        "Column %s is %s, and Spark cannot read it from a file that has it as %s"
            .formatted(
                Text.quote(column.path()), column.type().name(), Text.oneLine(stored.toString())),
        "Rewrite the table with DuckDB, or leave the column out of the query.");
  }
}
