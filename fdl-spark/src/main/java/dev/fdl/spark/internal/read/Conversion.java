package dev.fdl.spark.internal.read;

import dev.fdl.spark.internal.LakeColumn;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Reads a plain column from a field of its own type or of an earlier, narrower one. Where Spark's
 * reader already yields the column's type, its vector is passed on as it is.
 */
final class Conversion {
  private Conversion() {}

  static Projection.Field of(LakeColumn column, PrimitiveType stored) {
    return switch (column.kind()) {
      case TEXT -> text(column, stored);
      case BLOB ->
          new Projection.Field(annotated(requireBytes(column, stored), null), same -> same);
      case TIMESTAMP -> Timestamps.of(column, stored);
      default -> number(column, stored);
    };
  }

  static PrimitiveType annotated(PrimitiveType field, @Nullable LogicalTypeAnnotation annotation) {
    return Types.primitive(field.getPrimitiveTypeName(), field.getRepetition())
        .length(field.getTypeLength())
        .as(annotation)
        .named(field.getName());
  }

  private static Projection.Field text(LakeColumn column, PrimitiveType stored) {
    if (stored.getLogicalTypeAnnotation() instanceof UUIDLogicalTypeAnnotation) {
      return new Projection.Field(
          annotated(stored, null),
          vector -> ValueVector.converted(column, vector, row -> uuid(vector.getBinary(row))));
    }
    if (requireBytes(column, stored).getPrimitiveTypeName() != PrimitiveTypeName.BINARY) {
      throw Projection.mismatch(column, stored);
    }
    return new Projection.Field(
        annotated(stored, LogicalTypeAnnotation.stringType()), same -> same);
  }

  private static UTF8String uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return UTF8String.fromString(new UUID(halves.getLong(0), halves.getLong(8)).toString());
  }

  private static PrimitiveType requireBytes(LakeColumn column, PrimitiveType stored) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    if ((physical != PrimitiveTypeName.BINARY && physical != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
        || stored.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation) {
      throw Projection.mismatch(column, stored);
    }
    return stored;
  }

  /** Reads a number, or a boolean or a date, which Parquet stores as numbers. */
  private static Projection.Field number(LakeColumn column, PrimitiveType stored) {
    LogicalTypeAnnotation annotation = stored.getLogicalTypeAnnotation();
    if (annotation != null
        && !(annotation instanceof IntLogicalTypeAnnotation)
        && !(annotation instanceof DecimalLogicalTypeAnnotation)
        && !(annotation instanceof DateLogicalTypeAnnotation)) {
      throw Projection.mismatch(column, stored);
    }
    return new Projection.Field(
        stored,
        vector -> {
          if (vector.dataType().equals(column.sparkType())) {
            return vector;
          }
          IntFunction<Number> read =
              reader(vector).orElseThrow(() -> Projection.mismatch(column, stored));
          Function<Number, Object> widen =
              widening(column, vector).orElseThrow(() -> Projection.mismatch(column, stored));
          return ValueVector.converted(column, vector, row -> widen.apply(read.apply(row)));
        });
  }

  private static Optional<IntFunction<Number>> reader(ColumnVector vector) {
    if (vector.dataType() instanceof DecimalType type) {
      return Optional.of(
          row -> vector.getDecimal(row, type.precision(), type.scale()).toJavaBigDecimal());
    }
    return switch (vector.dataType().typeName()) {
      case "boolean" -> Optional.of(row -> vector.getBoolean(row) ? 1 : 0);
      case "byte" -> Optional.of(vector::getByte);
      case "short" -> Optional.of(vector::getShort);
      case "integer" -> Optional.of(vector::getInt);
      case "long" -> Optional.of(vector::getLong);
      case "float" -> Optional.of(vector::getFloat);
      case "double" -> Optional.of(vector::getDouble);
      default -> Optional.empty();
    };
  }

  private static Optional<Function<Number, Object>> widening(LakeColumn column, ColumnVector from) {
    return switch (column.kind()) {
      case FLOATING -> Optional.of(number -> number);
      case DECIMAL -> Optional.of(number -> decimal(column, number));
      case INTEGER ->
          isWhole(from.dataType())
              ? Optional.of(number -> fitted(column, number))
              : Optional.empty();
      default -> Optional.empty();
    };
  }

  private static boolean isWhole(DataType type) {
    return Set.of("boolean", "byte", "short", "integer", "long").contains(type.typeName());
  }

  private static Number fitted(LakeColumn column, Number number) {
    int spareBits = Long.SIZE - Byte.SIZE * column.type().spark().defaultSize();
    if (((number.longValue() << spareBits) >> spareBits) != number.longValue()) {
      throw column.cannotHold(number);
    }
    return number;
  }

  /** DuckDB writes its 128-bit integers as doubles. */
  private static BigDecimal decimal(LakeColumn column, Number number) {
    if (number instanceof BigDecimal exact) {
      return exact;
    }
    if (number instanceof Double || number instanceof Float) {
      if (!Double.isFinite(number.doubleValue())) {
        throw column.cannotHold(number);
      }
      return new BigDecimal(number.doubleValue());
    }
    return BigDecimal.valueOf(number.longValue());
  }
}
