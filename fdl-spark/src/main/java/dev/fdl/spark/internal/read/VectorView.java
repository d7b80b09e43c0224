package dev.fdl.spark.internal.read;

import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/** Passes reads on to a vector that its reader owns. */
abstract class VectorView extends ColumnVector {
  final ColumnVector base;

  VectorView(DataType type, ColumnVector base) {
    super(type);
    this.base = base;
  }

  /** Where a row of this view is in the base. */
  abstract int inBase(int row);

  @Override
  public boolean hasNull() {
    return base.hasNull();
  }

  /** Rows that the view leaves out count too, as they do for {@link #hasNull}. */
  @Override
  public int numNulls() {
    return base.numNulls();
  }

  @Override
  public boolean isNullAt(int row) {
    return base.isNullAt(inBase(row));
  }

  @Override
  public boolean getBoolean(int row) {
    return base.getBoolean(inBase(row));
  }

  @Override
  public byte getByte(int row) {
    return base.getByte(inBase(row));
  }

  @Override
  public short getShort(int row) {
    return base.getShort(inBase(row));
  }

  @Override
  public int getInt(int row) {
    return base.getInt(inBase(row));
  }

  @Override
  public long getLong(int row) {
    return base.getLong(inBase(row));
  }

  @Override
  public float getFloat(int row) {
    return base.getFloat(inBase(row));
  }

  @Override
  public double getDouble(int row) {
    return base.getDouble(inBase(row));
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return base.getDecimal(inBase(row), precision, scale);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return base.getUTF8String(inBase(row));
  }

  @Override
  public byte[] getBinary(int row) {
    return base.getBinary(inBase(row));
  }

  @Override
  public void close() {}
}
