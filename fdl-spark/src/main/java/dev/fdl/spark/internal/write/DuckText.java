package dev.fdl.spark.internal.write;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;

/** Prints values as DuckDB does, which is how a catalog keeps them. */
final class DuckText {
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .appendPattern(" HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private DuckText() {}

  static String ofDay(Instant time) {
    LocalDate day = LocalDate.ofInstant(time, ZoneOffset.UTC);
    return String.format(
        Locale.ROOT,
        "%04d-%02d-%02d%s",
        day.get(ChronoField.YEAR_OF_ERA),
        day.getMonthValue(),
        day.getDayOfMonth(),
        day.getYear() < 1 ? " (BC)" : "");
  }

  static String of(Instant time) {
    return ofDay(time) + TIME.format(time);
  }

  static String of(byte[] blob) {
    StringBuilder text = new StringBuilder();
    for (byte part : blob) {
      boolean isPlain = part >= ' ' && part <= '~' && "\\'\"".indexOf(part) < 0;
      text.append(isPlain ? Character.toString(part) : "\\x%02X".formatted(part));
    }
    return text.toString();
  }
}
