package dev.fdl.spark.internal;

import dev.fdl.FdlException;
import dev.fdl.common.text.Text;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field inside one.
 *
 * @param path such as {@code address.street}
 * @param position among its parent's children, before any were pruned
 * @param initialDefault its value in files that lack it, as its {@link Kind} holds values
 */
public record LakeColumn(
    long id,
    String name,
    String path,
    int position,
    ColumnType type,
    @Nullable Object initialDefault,
    String comment,
    List<LakeColumn> children)
    implements Serializable {

  public Kind kind() {
    return type.kind();
  }

  public DataType sparkType() {
    return switch (kind()) {
      case STRUCT -> schema(children);
      case LIST -> DataTypes.createArrayType(children.get(0).sparkType());
      case MAP -> DataTypes.createMapType(children.get(0).sparkType(), children.get(1).sparkType());
      default -> type.spark();
    };
  }

  /**
   * All nullable: DuckLake does not check added files against NOT NULL, and Spark would trust it.
   */
  public static StructType schema(List<LakeColumn> columns) {
    return new StructType(columns.stream().map(LakeColumn::field).toArray(StructField[]::new));
  }

  private StructField field() {
    StructField field = DataTypes.createStructField(name, sparkType(), true);
    String note =
        kind() == Kind.UNSUPPORTED
            ? "Spark cannot read DuckLake's type %s. %s".formatted(type.name(), comment).strip()
            : comment;
    return note.isEmpty() ? field : field.withComment(note);
  }

  public static Optional<LakeColumn> find(List<LakeColumn> columns, String name) {
    return columns.stream().filter(column -> column.name.equals(name)).findFirst();
  }

  /** The columns and nested fields that a pruned schema keeps, in its order. */
  public static List<LakeColumn> prune(List<LakeColumn> columns, StructType wanted) {
    return Stream.of(wanted.fields())
        .map(field -> find(columns, field.name()).orElseThrow().pruned(field.dataType()))
        .toList();
  }

  private LakeColumn pruned(DataType wanted) {
    List<LakeColumn> kept = children;
    if (wanted instanceof StructType struct) {
      kept = prune(children, struct);
    } else if (wanted instanceof ArrayType array) {
      kept = List.of(children.get(0).pruned(array.elementType()));
    } else if (wanted instanceof MapType map) {
      kept =
          List.of(children.get(0).pruned(map.keyType()), children.get(1).pruned(map.valueType()));
    }
    return new LakeColumn(id, name, path, position, type, initialDefault, comment, kept);
  }

  /** This column and all that are nested in it. */
  public Stream<LakeColumn> flatten() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(LakeColumn::flatten));
  }

  /** The failure for a value that the column's Spark type has no room for. */
  public FdlException cannotHold(Object value) {
    return new QueryFailure(
        "Column %s (%s) holds %s, which Spark's %s cannot hold"
            .formatted(Text.quote(path), type.name(), value, type.spark().sql()),
        "Leave the column out of the query, or store it as another type.");
  }
}
