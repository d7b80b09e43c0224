package dev.fdl.spark;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Blob;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Timestamp;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import scala.jdk.javaapi.CollectionConverters;

/** Writes Spark's and DuckDB's values alike, without losing a digit. */
final class Rows {
  private Rows() {}

  static String text(Row row) {
    return join(IntStream.range(0, row.size()).mapToObj(row::get));
  }

  static String join(Stream<?> values) {
    return values.map(Rows::value).collect(joining("|"));
  }

  private static String value(Object value) {
    if (value instanceof Row struct) {
      return "(" + text(struct) + ")";
    }
    if (value instanceof scala.collection.Map<?, ?> map) {
      return value(CollectionConverters.asJava(map));
    }
    if (value instanceof scala.collection.Seq<?> list) {
      return "[" + join(CollectionConverters.asJava(list).stream()) + "]";
    }
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> value(entry.getKey()) + "=" + value(entry.getValue()))
          .sorted()
          .collect(joining("|", "{", "}"));
    }
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    try {
      return fromJdbc(value);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String fromJdbc(Object value) throws SQLException {
    if (value instanceof Struct struct) {
      return "(" + join(Stream.of(struct.getAttributes())) + ")";
    }
    if (value instanceof Array list) {
      return "[" + join(Stream.of((Object[]) list.getArray())) + "]";
    }
    if (value instanceof Blob blob) {
      return blob.length() == 0 ? "" : value(blob.getBytes(1, (int) blob.length()));
    }
    if (value instanceof Timestamp time) {
      return time.toLocalDateTime().toString();
    }
    return String.valueOf(value instanceof OffsetDateTime time ? time.toInstant() : value);
  }
}
