package dev.fdl.spark.internal;

import dev.fdl.lake.LakeType;
import java.io.Serializable;
import java.util.UUID;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * What a {@link LakeType} becomes in Spark, in a form that can travel to the executors.
 *
 * @param name in DuckLake's words
 * @param duckDb the SQL type as which DuckDB parses its values
 * @param spark a nested type's depends on its children: see {@link LakeColumn#sparkType}
 */
public record ColumnType(String name, Kind kind, String duckDb, DataType spark)
    implements Serializable {

  public static ColumnType of(LakeType type) {
    if (type instanceof LakeType.Scalar scalar) {
      return of(scalar);
    } else if (type instanceof LakeType.Decimal digits) {
      return decimal(type, digits.precision(), digits.scale());
    } else if (type instanceof LakeType.Struct) {
      return of(type, Kind.STRUCT, DataTypes.NullType);
    } else if (type instanceof LakeType.ListOf) {
      return of(type, Kind.LIST, DataTypes.NullType);
    } else if (type instanceof LakeType.MapOf) {
      return of(type, Kind.MAP, DataTypes.NullType);
    }
    return unsupported(type);
  }

  private static ColumnType of(LakeType.Scalar type) {
    return switch (type) {
      case BOOLEAN -> of(type, Kind.BOOLEAN, DataTypes.BooleanType);
      case INT8 -> of(type, Kind.INTEGER, DataTypes.ByteType);
      case INT16, UINT8 -> of(type, Kind.INTEGER, DataTypes.ShortType);
      case INT32, UINT16 -> of(type, Kind.INTEGER, DataTypes.IntegerType);
      case INT64, UINT32 -> of(type, Kind.INTEGER, DataTypes.LongType);
      case UINT64 -> decimal(type, 20, 0);
      case INT128, UINT128 -> decimal(type, 38, 0);
      case FLOAT32 -> of(type, Kind.FLOATING, DataTypes.FloatType);
      case FLOAT64 -> of(type, Kind.FLOATING, DataTypes.DoubleType);
      case DATE -> of(type, Kind.DATE, DataTypes.DateType);
      case TIMESTAMP, TIMESTAMP_US, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS ->
          of(type, Kind.TIMESTAMP, DataTypes.TimestampNTZType);
      case TIMESTAMPTZ -> of(type, Kind.TIMESTAMP, DataTypes.TimestampType);
      case VARCHAR, UUID -> of(type, Kind.TEXT, DataTypes.StringType);
      // DuckDB parses its statistics as text, since a minimum that was cut short is no valid JSON.
      case JSON -> new ColumnType(type.duckLake(), Kind.TEXT, "VARCHAR", DataTypes.StringType);
      case BLOB -> of(type, Kind.BLOB, DataTypes.BinaryType);
      default -> unsupported(type);
    };
  }

  private static ColumnType of(LakeType type, Kind kind, DataType spark) {
    return new ColumnType(type.duckLake(), kind, type.sql(), spark);
  }

  private static ColumnType decimal(LakeType type, int precision, int scale) {
    return of(type, Kind.DECIMAL, DataTypes.createDecimalType(precision, scale));
  }

  /**
   * Poses as text, so that Spark's analysis accepts the query and the scan can name the problem.
   */
  private static ColumnType unsupported(LakeType type) {
    return of(type, Kind.UNSUPPORTED, DataTypes.StringType);
  }

  public boolean isVarchar() {
    return kind == Kind.TEXT && duckDb.equals("VARCHAR");
  }
}
