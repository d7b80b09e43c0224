package dev.fdl.spark.internal.publish;

import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.PartitionKey;
import dev.fdl.spark.internal.ColumnType;
import dev.fdl.spark.internal.QueryFailure;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.catalog.Column;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/** A table as Spark's {@code CREATE TABLE} describes it, in DuckLake's terms. */
record NewTable(Optional<String> comment, List<Field> fields, List<PartitionKey> partitioning) {
  private static final List<LakeType.Scalar> SCALARS =
      Stream.of(
              "BOOLEAN INT8 INT16 INT32 INT64 FLOAT32 FLOAT64 DATE TIMESTAMP TIMESTAMPTZ VARCHAR BLOB"
                  .split(" ", -1))
          .map(LakeType.Scalar::valueOf)
          .toList();

  /** Spark's {@code days} is a date, and DuckLake's {@code day} only a number in the month. */
  private static final List<String> TIME_PARTS = List.of("year", "month", "day", "hour");

  static NewTable of(Column[] columns, Transform[] partitions, Map<String, String> properties) {
    properties.forEach(
        (name, value) -> {
          boolean isHarmless =
              name.equals(TableCatalog.PROP_COMMENT)
                  || name.equals(TableCatalog.PROP_OWNER)
                  || (name.equals(TableCatalog.PROP_PROVIDER)
                      && value.matches("(?i)fdl|ducklake|parquet"));
          if (!isHarmless) {
            throw new QueryFailure(
                "A table of fdl cannot have the property " + Text.quote(name),
                "Leave out USING, LOCATION, OPTIONS and TBLPROPERTIES.");
          }
        });
    AtomicLong ids = new AtomicLong();
    List<Field> fields =
        Stream.of(columns)
            .map(
                column ->
                    field(
                        "",
                        column.name(),
                        column.dataType(),
                        column.nullable(),
                        Optional.ofNullable(column.comment()),
                        ids))
            .toList();
    return new NewTable(
        Optional.ofNullable(properties.get(TableCatalog.PROP_COMMENT)),
        fields,
        Stream.of(partitions).flatMap(transform -> keys(transform, fields)).distinct().toList());
  }

  private static Field field(
      String parent,
      String name,
      DataType type,
      boolean nullable,
      Optional<String> comment,
      AtomicLong ids) {
    return new Field(
        ids.incrementAndGet(),
        name,
        typeOf(parent + name, type, ids),
        nullable,
        Optional.empty(),
        comment,
        Set.of(),
        Optional.empty());
  }

  /** DuckLake has NOT NULL and comments only for whole columns. */
  private static Field inner(String path, String name, DataType type, AtomicLong ids) {
    return field(path + ".", name, type, true, Optional.empty(), ids);
  }

  private static LakeType typeOf(String path, DataType type, AtomicLong ids) {
    if (type instanceof StructType struct && struct.nonEmpty()) {
      for (StructField field : struct.fields()) {
        if (!field.nullable()) {
          throw new QueryFailure(
              "DuckLake has NOT NULL only for whole columns, unlike "
                  + Text.quote(path + "." + field.name()),
              "Leave it out, and declare a check instead.");
        }
      }
      return new LakeType.Struct(
          Stream.of(struct.fields())
              .map(field -> inner(path, field.name(), field.dataType(), ids))
              .toList());
    } else if (type instanceof ArrayType array) {
      return new LakeType.ListOf(inner(path, "element", array.elementType(), ids));
    } else if (type instanceof MapType map) {
      return new LakeType.MapOf(
          inner(path, "key", map.keyType(), ids), inner(path, "value", map.valueType(), ids));
    } else if (type instanceof DecimalType digits && digits.scale() >= 0) {
      return new LakeType.Decimal(digits.precision(), digits.scale());
    } else if (type instanceof VarcharType) {
      return LakeType.Scalar.VARCHAR;
    }
    return SCALARS.stream()
        .filter(scalar -> ColumnType.of(scalar).spark().equals(type))
        .findFirst()
        .orElseThrow(
            () ->
                new QueryFailure(
                    "Column %s has the type %s, which DuckLake lacks"
                        .formatted(Text.quote(path), type.sql()),
                    "Cast it to another type, such as STRING."));
  }

  private static Stream<PartitionKey> keys(Transform transform, List<Field> fields) {
    NamedReference[] columns = transform.references();
    int parts = TIME_PARTS.indexOf(transform.name().replaceFirst("s$", "")) + 1;
    Optional<Field> field =
        fields.stream()
            .filter(
                one ->
                    columns.length == 1
                        && Arrays.equals(columns[0].fieldNames(), new String[] {one.name()}))
            .findFirst();
    List<String> transforms =
        transform.name().equals("identity")
            ? List.of("identity")
            : transform.name().equals("bucket")
                    && transform.arguments()[0] instanceof Literal<?> count
                ? List.of("bucket(" + count.value() + ")")
                : TIME_PARTS.subList(0, parts);
    if (field.isEmpty() || transforms.isEmpty()) {
      throw new QueryFailure(
          "DuckLake cannot partition by " + transform.describe(),
          "Partition by a whole column, by its bucket, or by the years, months, days or hours of a time.");
    }
    return transforms.stream().map(name -> new PartitionKey(field.get().id(), name));
  }
}
