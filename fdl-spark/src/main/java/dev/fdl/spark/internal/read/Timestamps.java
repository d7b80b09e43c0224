package dev.fdl.spark.internal.read;

import dev.fdl.spark.internal.LakeColumn;
import java.time.Instant;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Reads a timestamp column as microseconds, from dates or from timestamps of any unit. */
final class Timestamps {
  /** DuckDB's infinity in every unit. The negative one is its negation. */
  private static final long INFINITY = Long.MAX_VALUE;

  private static final long MICROS_PER_DAY = 86_400_000_000L;

  private Timestamps() {}

  static Projection.Field of(LakeColumn column, PrimitiveType stored) {
    LogicalTypeAnnotation annotation = stored.getLogicalTypeAnnotation();
    if (annotation instanceof DateLogicalTypeAnnotation) {
      return converted(column, stored, vector -> row -> fromDays(column, vector.getInt(row)));
    }
    if (stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
      return converted(column, stored, vector -> vector::getLong);
    }
    if (!(annotation instanceof TimestampLogicalTypeAnnotation timestamp)) {
      throw Projection.mismatch(column, stored);
    }
    return switch (timestamp.getUnit()) {
      case MILLIS ->
          converted(column, stored, vector -> row -> scaled(column, vector.getLong(row), 1000));
      case NANOS ->
          converted(column, stored, vector -> row -> fromNanos(column, vector.getLong(row)));
      case MICROS ->
          step(column) > 1
              ? converted(column, stored, vector -> vector::getLong)
              : new Projection.Field(
                  Conversion.annotated(
                      stored,
                      LogicalTypeAnnotation.timestampType(
                          column.sparkType().equals(DataTypes.TimestampType), timestamp.getUnit())),
                  same -> same);
    };
  }

  /** The microseconds that the column's values are multiples of. */
  static long step(LakeColumn column) {
    return switch (column.type().name()) {
      case "timestamp_s" -> 1_000_000;
      case "timestamp_ms" -> 1000;
      default -> 1;
    };
  }

  private static Projection.Field converted(
      LakeColumn column, PrimitiveType stored, Function<ColumnVector, IntToLongFunction> reader) {
    long step = step(column);
    return new Projection.Field(
        Conversion.annotated(stored, null),
        vector -> {
          IntToLongFunction micros = reader.apply(vector);
          return ValueVector.converted(column, vector, row -> round(micros.applyAsLong(row), step));
        });
  }

  /** An added file can be finer than its column. DuckDB rounds halves away from zero. */
  private static long round(long micros, long step) {
    return isInfinite(micros) ? micros : (micros + Long.signum(micros) * (step / 2)) / step * step;
  }

  private static long fromDays(LakeColumn column, int days) {
    return days == Integer.MAX_VALUE || days == -Integer.MAX_VALUE
        ? Integer.signum(days) * INFINITY
        : scaled(column, days, MICROS_PER_DAY);
  }

  private static long scaled(LakeColumn column, long value, long factor) {
    if (isInfinite(value)) {
      return value;
    }
    if (value > INFINITY / factor || value < -INFINITY / factor) {
      throw column.cannotHold("a time too far from today");
    }
    return value * factor;
  }

  private static long fromNanos(LakeColumn column, long nanos) {
    if (isInfinite(nanos)) {
      return nanos;
    }
    if (nanos % 1000 != 0 && column.type().name().equals("timestamp_ns")) {
      throw column.cannotHold(Instant.EPOCH.plusNanos(nanos));
    }
    return nanos / 1000;
  }

  private static boolean isInfinite(long value) {
    return value == INFINITY || value == -INFINITY;
  }
}
