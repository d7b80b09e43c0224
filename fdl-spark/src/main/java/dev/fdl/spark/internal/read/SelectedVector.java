package dev.fdl.spark.internal.read;

import java.util.Arrays;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;

/** The rows of a vector that are not deleted. Nothing is copied. */
final class SelectedVector extends VectorView {
  private final int[] rows;
  private final ColumnVector[] fields;

  /** The reader refills {@code rows} for each batch. */
  SelectedVector(ColumnVector base, int[] rows) {
    super(base.dataType(), base);
    this.rows = rows;
    this.fields =
        new ColumnVector[base.dataType() instanceof StructType struct ? struct.size() : 0];
    Arrays.setAll(fields, index -> new SelectedVector(base.getChild(index), rows));
  }

  @Override
  int inBase(int row) {
    return rows[row];
  }

  @Override
  public ColumnarArray getArray(int row) {
    return base.getArray(rows[row]);
  }

  @Override
  public ColumnarMap getMap(int row) {
    return base.getMap(rows[row]);
  }

  @Override
  public ColumnVector getChild(int index) {
    return fields[index];
  }
}
