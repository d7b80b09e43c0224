package dev.fdl.spark.internal.read;

import static java.util.Objects.requireNonNull;

import dev.fdl.spark.internal.LakeColumn;
import dev.fdl.spark.internal.OutOfRange;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.IntFunction;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A vector that works out each value when asked: a constant, or a conversion of a stored one. */
final class ValueVector extends ColumnVector {
  private final LakeColumn column;
  private final @Nullable ColumnVector nulls;
  private final @Nullable IntFunction<Object> values;

  private ValueVector(
      LakeColumn column, @Nullable ColumnVector nulls, @Nullable IntFunction<Object> values) {
    super(column.sparkType());
    this.column = column;
    this.nulls = nulls;
    this.values = values;
  }

  static ColumnVector constant(LakeColumn column, @Nullable Object value) {
    if (value instanceof OutOfRange outOfRange) {
      throw column.cannotHold(outOfRange.text());
    }
    return new ValueVector(column, null, value == null ? null : row -> value);
  }

  /** It is null wherever the stored vector is. */
  static ColumnVector converted(
      LakeColumn column, ColumnVector stored, IntFunction<Object> values) {
    return new ValueVector(column, stored, values);
  }

  private Object value(int row) {
    return requireNonNull(values).apply(row);
  }

  /** Spark may ask for a null's number, and ignore it. */
  private Number number(int row) {
    return isNullAt(row) ? Integer.valueOf(0) : (Number) value(row);
  }

  @Override
  public boolean isNullAt(int row) {
    return values == null || (nulls != null && nulls.isNullAt(row));
  }

  @Override
  public boolean hasNull() {
    return values == null || (nulls != null && nulls.hasNull());
  }

  /** A constant has no length, so one that is null counts once. */
  @Override
  public int numNulls() {
    return nulls != null ? nulls.numNulls() : values == null ? 1 : 0;
  }

  @Override
  public boolean getBoolean(int row) {
    return number(row).longValue() != 0;
  }

  @Override
  public byte getByte(int row) {
    return number(row).byteValue();
  }

  @Override
  public short getShort(int row) {
    return number(row).shortValue();
  }

  @Override
  public int getInt(int row) {
    return number(row).intValue();
  }

  @Override
  public long getLong(int row) {
    return number(row).longValue();
  }

  @Override
  public float getFloat(int row) {
    return number(row).floatValue();
  }

  @Override
  public double getDouble(int row) {
    return number(row).doubleValue();
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    BigDecimal value = ((BigDecimal) value(row)).setScale(scale, RoundingMode.HALF_UP);
    if (value.precision() > precision) {
      throw column.cannotHold(value);
    }
    return Decimal.apply(value, precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return isNullAt(row) ? null : (UTF8String) value(row);
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return isNullAt(row) ? null : (byte[]) value(row);
  }

  /** A nested column that a file lacks is null, since DuckLake allows it no other default. */
  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return null;
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return null;
  }

  @Override
  public ColumnVector getChild(int index) {
    return constant(column.children().get(index), null);
  }

  @Override
  public void close() {}
}
