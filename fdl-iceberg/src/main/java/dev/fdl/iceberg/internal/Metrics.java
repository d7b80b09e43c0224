package dev.fdl.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.lake.DataFile;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.LakeType.Scalar;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a manifest says of a file's values, by field id. Readers skip files by it, so in doubt it
 * says nothing.
 */
record Metrics(Map<Long, Long> nulls, Map<Long, ByteBuffer> lower, Map<Long, ByteBuffer> upper) {
  /** Longer texts would make up most of a manifest. */
  private static final int LONGEST_TEXT = 64;

  private static final Pattern TIME =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) (\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,6})?)(\\+00)?");

  static Metrics none() {
    return new Metrics(new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
  }

  /** A float gets no bounds, since engines disagree on where NaN and -0.0 belong. */
  static Metrics of(List<Field> columns, DataFile file) {
    Metrics metrics = none();
    for (Field column : columns) {
      DataFile.Statistics known = file.statistics().get(column.id());
      boolean isMadeText =
          Types.shown(column.type()) == Scalar.VARCHAR && column.type() != Scalar.VARCHAR;
      if (known != null && column.type().children().isEmpty() && !isMadeText) {
        known.nulls().ifPresent(count -> metrics.nulls.put(column.id(), count));
        Optional<byte[]> min = known.min().flatMap(text -> bound(column, text));
        Optional<byte[]> max = known.max().flatMap(text -> bound(column, text));
        if (min.isPresent() && max.isPresent()) {
          metrics.bound(column.id(), min.get(), max.get());
        }
      }
    }
    return metrics;
  }

  Metrics bound(long field, byte[] min, byte[] max) {
    lower.put(field, ByteBuffer.wrap(min));
    upper.put(field, ByteBuffer.wrap(max));
    return this;
  }

  private static Optional<byte[]> bound(Field column, String text) {
    LakeType type = Types.shown(column.type());
    try {
      if (type instanceof LakeType.Decimal decimal) {
        return Optional.of(
            new BigDecimal(text).setScale(decimal.scale()).unscaledValue().toByteArray());
      }
      return switch ((Scalar) type) {
        case INT32 -> Optional.of(little(4).putInt(Integer.parseInt(text)).array());
        case INT64 -> Optional.of(little(8).putLong(Long.parseLong(text)).array());
        case DATE ->
            Optional.of(
                little(4).putInt(Math.toIntExact(LocalDate.parse(text).toEpochDay())).array());
        case TIMESTAMP, TIMESTAMPTZ ->
            column.formerTypes().isEmpty() && column.type().sql().equals(type.sql())
                ? time(text)
                : Optional.empty();
        // DuckDB escapes a bound that it has cut inside a letter.
        case VARCHAR ->
            text.length() > LONGEST_TEXT || text.contains("\\x") || text.contains("\0")
                ? Optional.empty()
                : Optional.of(text.getBytes(UTF_8));
        default -> Optional.empty();
      };
    } catch (NumberFormatException | ArithmeticException | DateTimeException ofAnotherType) {
      return Optional.empty();
    }
  }

  private static Optional<byte[]> time(String text) {
    return Optional.of(TIME.matcher(text))
        .filter(Matcher::matches)
        .map(parts -> Instant.parse(parts.group(1) + "T" + parts.group(2) + "Z"))
        .map(
            time ->
                little(8)
                    .putLong(time.getEpochSecond() * 1_000_000 + time.getNano() / 1000)
                    .array());
  }

  static ByteBuffer little(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
