package dev.fdl.spark.internal;

import java.io.Serializable;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * One of DuckLake's types, and what it becomes in Spark.
 *
 * @param duckDb its name in DuckDB's SQL; empty if it is nested or unsupported
 * @param spark a nested type's depends on its children: see {@link LakeColumn#sparkType}
 */
public record LakeType(String name, Kind kind, String duckDb, DataType spark)
    implements Serializable {
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d\\d?), ?(\\d\\d?)\\)");

  public static LakeType of(String text) {
    String name = text.toLowerCase(Locale.ROOT);
    Matcher digits = DECIMAL.matcher(name);
    if (digits.matches()) {
      return decimal(
          name, name, Integer.parseInt(digits.group(1)), Integer.parseInt(digits.group(2)));
    }
    return switch (name) {
      case "boolean" -> new LakeType(name, Kind.BOOLEAN, "BOOLEAN", DataTypes.BooleanType);
      case "int8" -> new LakeType(name, Kind.INTEGER, "TINYINT", DataTypes.ByteType);
      case "int16", "uint8" -> new LakeType(name, Kind.INTEGER, "SMALLINT", DataTypes.ShortType);
      case "int32", "uint16" -> new LakeType(name, Kind.INTEGER, "INTEGER", DataTypes.IntegerType);
      case "int64", "uint32" -> new LakeType(name, Kind.INTEGER, "BIGINT", DataTypes.LongType);
      case "uint64" -> decimal(name, "UBIGINT", 20, 0);
      case "int128" -> decimal(name, "HUGEINT", 38, 0);
      case "uint128" -> decimal(name, "UHUGEINT", 38, 0);
      case "float32" -> new LakeType(name, Kind.FLOATING, "FLOAT", DataTypes.FloatType);
      case "float64" -> new LakeType(name, Kind.FLOATING, "DOUBLE", DataTypes.DoubleType);
      case "date" -> new LakeType(name, Kind.DATE, "DATE", DataTypes.DateType);
      case "timestamp", "timestamp_us", "timestamp_s", "timestamp_ms", "timestamp_ns" ->
          new LakeType(name, Kind.TIMESTAMP, name, DataTypes.TimestampNTZType);
      case "timestamptz" -> new LakeType(name, Kind.TIMESTAMP, name, DataTypes.TimestampType);
      case "varchar", "json" -> new LakeType(name, Kind.TEXT, "VARCHAR", DataTypes.StringType);
      case "uuid" -> new LakeType(name, Kind.TEXT, "UUID", DataTypes.StringType);
      case "blob" -> new LakeType(name, Kind.BLOB, "BLOB", DataTypes.BinaryType);
      case "struct" -> new LakeType(name, Kind.STRUCT, "", DataTypes.NullType);
      case "list" -> new LakeType(name, Kind.LIST, "", DataTypes.NullType);
      case "map" -> new LakeType(name, Kind.MAP, "", DataTypes.NullType);
      // As text it passes analysis wherever it is used, and the scan can say what is wrong.
      default -> new LakeType(name, Kind.UNSUPPORTED, "", DataTypes.StringType);
    };
  }

  private static LakeType decimal(String name, String duckDb, int precision, int scale) {
    return new LakeType(name, Kind.DECIMAL, duckDb, DataTypes.createDecimalType(precision, scale));
  }
}
