package dev.fdl.cli.rows;

import dev.fdl.common.json.Json;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.duckdb.DuckDBStruct;
import org.jspecify.annotations.Nullable;

/** Writes values as DuckDB would, for statements such as CALL whose result it cannot cast. */
final class Values {
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
  private static final LocalDateTime LAST_TIME = EPOCH.plus(Long.MAX_VALUE, ChronoUnit.MICROS);
  private static final LocalDateTime FIRST_TIME = EPOCH.minus(Long.MAX_VALUE, ChronoUnit.MICROS);

  private Values() {}

  static @Nullable String text(ResultSet row, int column) throws SQLException {
    Object value = read(row, column);
    if (value instanceof Array || value instanceof DuckDBStruct || value instanceof Map) {
      return row.getString(column);
    }
    return value == null ? null : scalar(value);
  }

  static Object json(ResultSet row, int column) throws SQLException {
    return json(read(row, column));
  }

  /** A {@link Timestamp} would pass through the local zone, which skips an hour each spring. */
  private static @Nullable Object read(ResultSet row, int column) throws SQLException {
    Object value = row.getObject(column);
    return value instanceof Timestamp ? row.getObject(column, LocalDateTime.class) : value;
  }

  private static Object json(@Nullable Object value) throws SQLException {
    if (value instanceof Array array) {
      List<Object> items = new ArrayList<>();
      for (Object item : (Object[]) array.getArray()) {
        items.add(json(item));
      }
      return items;
    }
    if (value instanceof DuckDBStruct struct) {
      return json(struct.getMap());
    }
    if (value instanceof Map<?, ?> map) {
      Map<String, Object> members = new LinkedHashMap<>();
      for (Map.Entry<?, ?> member : map.entrySet()) {
        members.put(json(member.getKey()).toString(), json(member.getValue()));
      }
      return members;
    }
    if (value == null) {
      return Json.Null.NULL;
    }
    boolean finite = value instanceof Number number && Double.isFinite(number.doubleValue());
    return finite || value instanceof Boolean ? value : scalar(value);
  }

  private static String scalar(Object value) throws SQLException {
    if (value instanceof Timestamp time) {
      return scalar(time.toLocalDateTime());
    }
    if (value instanceof LocalDate date) {
      return date(date);
    }
    if (value instanceof LocalDateTime time) {
      if (time.equals(LAST_TIME) || time.equals(FIRST_TIME)) {
        return time.equals(LAST_TIME) ? "infinity" : "-infinity";
      }
      return date(time.toLocalDate()) + " " + scalar(time.toLocalTime());
    }
    if (value instanceof OffsetTime time) {
      return scalar(time.toLocalTime()) + time.getOffset().getId().replace("Z", "+00");
    }
    if (value instanceof OffsetDateTime time) {
      String utc = scalar(time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime());
      return utc.endsWith("infinity") ? utc : utc + "+00";
    }
    if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    if (value instanceof Blob blob) {
      return escape(blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length()));
    }
    return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
  }

  private static String date(LocalDate date) {
    if (Math.abs(date.toEpochDay()) == Integer.MAX_VALUE) {
      return date.getYear() > 0 ? "infinity" : "-infinity";
    }
    return date.getYear() > 0
        ? date.toString().replace("+", "")
        : String.format(Locale.ROOT, "%04d-%tm-%2$td (BC)", 1 - date.getYear(), date);
  }

  private static String escape(byte[] bytes) {
    StringBuilder text = new StringBuilder();
    for (byte b : bytes) {
      if (b >= ' ' && b <= '~' && b != '\\' && b != '\'' && b != '"') {
        text.append((char) b);
      } else {
        text.append("\\x").append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return text.toString();
  }
}
