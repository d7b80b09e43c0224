package dev.fdl.spark.internal.read;

import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.jspecify.annotations.Nullable;

/** A stored struct, list or map, with its children as the version has them. */
final class NestedVector extends VectorView {
  private final WritableColumnVector offsets;
  private final ColumnVector[] children;

  NestedVector(DataType type, ColumnVector stored, ColumnVector... children) {
    super(type, stored);
    this.offsets = (WritableColumnVector) stored;
    this.children = children;
  }

  @Override
  int inBase(int row) {
    return row;
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarArray(children[0], offsets.getArrayOffset(row), offsets.getArrayLength(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarMap(
            children[0], children[1], offsets.getArrayOffset(row), offsets.getArrayLength(row));
  }

  @Override
  public ColumnVector getChild(int index) {
    return children[index];
  }
}
