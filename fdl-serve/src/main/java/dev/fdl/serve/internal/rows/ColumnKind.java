package dev.fdl.serve.internal.rows;

import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import java.util.UUID;

/** How a column's values are shown and summed up. */
public enum ColumnKind {
  NUMBER,
  TIME,
  /** Ordered, but with no distance between two values. */
  TEXT,
  /** Summed up only by its text. */
  OTHER;

  public static ColumnKind of(Field column) {
    return of(column.type());
  }

  static ColumnKind of(LakeType type) {
    if (!(type instanceof LakeType.Scalar scalar)) {
      return type instanceof LakeType.Decimal ? NUMBER : OTHER;
    }
    return switch (scalar) {
      case INT8,
          INT16,
          INT32,
          INT64,
          INT128,
          UINT8,
          UINT16,
          UINT32,
          UINT64,
          UINT128,
          FLOAT32,
          FLOAT64 ->
          NUMBER;
      case DATE,
          TIME,
          TIMESTAMP,
          TIMESTAMP_S,
          TIMESTAMP_MS,
          TIMESTAMP_US,
          TIMESTAMP_NS,
          TIMESTAMPTZ ->
          TIME;
      case VARCHAR, BOOLEAN, UUID, INTERVAL, TIME_NS, TIMETZ -> TEXT;
      default -> OTHER;
    };
  }
}
