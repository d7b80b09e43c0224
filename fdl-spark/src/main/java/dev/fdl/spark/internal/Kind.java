package dev.fdl.spark.internal;

import java.math.BigDecimal;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * The families of DuckLake's types. Outside Spark's vectors, each holds its values as one class: a
 * number of days, microseconds or 0 and 1 as a {@code Long}, and otherwise as noted.
 */
public enum Kind {
  BOOLEAN,
  INTEGER,
  /** A {@code Double}. */
  FLOATING,
  /** A {@code BigDecimal}. */
  DECIMAL,
  DATE,
  TIMESTAMP,
  /** A {@code UTF8String}. */
  TEXT,
  /** A {@code byte[]}. */
  BLOB,
  STRUCT,
  LIST,
  MAP,
  UNSUPPORTED;

  /** Whether statistics can rule out values of this kind. */
  public boolean isOrdered() {
    return switch (this) {
      case BOOLEAN, INTEGER, FLOATING, DECIMAL, DATE, TIMESTAMP, TEXT -> true;
      case BLOB, STRUCT, LIST, MAP, UNSUPPORTED -> false;
    };
  }

  /** Orders two values as Spark does: NaN above all, both zeros equal, text by its bytes. */
  public int compare(Object left, Object right) {
    return switch (this) {
      case FLOATING -> Double.compare((Double) left + 0.0, (Double) right + 0.0);
      case DECIMAL -> ((BigDecimal) left).compareTo((BigDecimal) right);
      case TEXT -> ((UTF8String) left).binaryCompare((UTF8String) right);
      default -> Long.compare((Long) left, (Long) right);
    };
  }
}
