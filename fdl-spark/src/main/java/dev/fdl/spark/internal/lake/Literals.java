package dev.fdl.spark.internal.lake;

import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.spark.internal.ColumnType;
import dev.fdl.spark.internal.Kind;
import dev.fdl.spark.internal.OutOfRange;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A catalog keeps values as text. DuckDB wrote that text, so it is the one to read it. */
public final class Literals {
  private static @Nullable Db duckDb;

  private Literals() {}

  /** The value of each text. The result is empty for a type that has no constants in Spark. */
  public static Map<String, Object> parse(ColumnType type, Set<String> texts) {
    boolean hasValues = type.kind().isOrdered() || type.kind() == Kind.BLOB;
    String fits =
        type.name().equals("timestamp_ns") ? "coalesce(nanosecond(typed) % 1000, 0) = 0" : "true";
    return hasValues ? cast(type, texts, "CAST", fits) : Map.of();
  }

  /** Like {@link #parse}, but drops nanoseconds, and leaves out a text that is no such value. */
  static Map<String, Object> parseBounds(ColumnType type, Set<String> texts) {
    return cast(type, texts, "TRY_CAST", "true");
  }

  private static Map<String, Object> cast(
      ColumnType type, Set<String> texts, String cast, String fits) {
    Map<String, Object> values = new HashMap<>();
    if (texts.isEmpty() || type.isVarchar()) {
      texts.forEach(text -> values.put(text, UTF8String.fromString(text)));
      return values;
    }
    String sql =
        """
        SELECT text, %s, %s
        FROM (SELECT text, %s(text AS %s) AS typed FROM unnest(?::VARCHAR[]) AS texts(text))
        WHERE typed IS NOT NULL
        """
            .formatted(plain(type, "typed"), fits, cast, type.duckDb());
    Errors.run(
        () ->
            query(
                sql,
                texts,
                row ->
                    values.put(
                        row.getString(1),
                        row.getBoolean(3)
                            ? read(type, row, 2)
                            : new OutOfRange(row.getString(1)))));
    return values;
  }

  /** One empty DuckDB serves the whole process. */
  private static synchronized void query(String sql, Set<String> texts, Db.RowHandler handler)
      throws SQLException {
    if (duckDb == null) {
      duckDb = Db.emptyDuckDb();
      duckDb.execute("SET TimeZone = 'UTC'");
    }
    duckDb.forEach(sql, handler, duckDb.connection().createArrayOf("VARCHAR", texts.toArray()));
  }

  private static String plain(ColumnType type, String value) {
    return switch (type.kind()) {
      case BOOLEAN, INTEGER -> value + "::BIGINT";
      case FLOATING -> value + "::DOUBLE";
      case DATE -> "(%s - DATE '1970-01-01')".formatted(value);
      case TIMESTAMP ->
          "CASE %s WHEN 'infinity' THEN %s WHEN '-infinity' THEN %s ELSE epoch_us(%s) END"
              .formatted(value, Long.MAX_VALUE, -Long.MAX_VALUE, value);
      case BLOB -> value;
      default -> value + "::VARCHAR";
    };
  }

  private static Object read(ColumnType type, ResultSet row, int column) throws SQLException {
    return switch (type.kind()) {
      case FLOATING -> row.getDouble(column);
      case DECIMAL -> new BigDecimal(row.getString(column));
      case TEXT -> UTF8String.fromString(row.getString(column));
      case BLOB -> row.getBytes(column);
      default -> row.getLong(column);
    };
  }
}
