package dev.fdl.common.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Rows' values and keys for people, alike in the terminal and on the pages. */
public final class RowText {
  private static final int MAX_PART = 40;
  private static final int MAX_KEY = 120;

  /**
   * Without quotes, these would pass for a null or for a quoted value, or their spaces could not be
   * seen.
   */
  private static final Pattern UNCLEAR =
      Pattern.compile("(?s)|NULL|'.*'|[\\s\\p{Z}].*|.*[\\s\\p{Z}]");

  private RowText() {}

  public static boolean needsQuotes(String text) {
    return UNCLEAR.matcher(text).matches();
  }

  public static String value(@Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    return needsQuotes(value) ? "'" + value + "'" : value;
  }

  /** Cuts a long value around the place in which it differs from another. */
  public static String value(@Nullable String value, @Nullable String other, int most) {
    if (value == null) {
      return value(null);
    }
    return value(
        other == null || other.equals(value)
            ? Text.cut(value, most)
            : Excerpt.of(value, other, most).text());
  }

  /**
   * A row's key, such as {@code id=7, year=2026}. A long one loses its middle and gains a checksum,
   * so that it still differs from the others.
   */
  public static String key(Map<String, ? extends @Nullable String> key, String equals) {
    String whole = join(key, equals, Integer.MAX_VALUE);
    String shown = Text.cutMiddle(join(key, equals, MAX_PART), MAX_KEY);
    if (shown.equals(whole)) {
      return whole;
    }
    CRC32 sum = new CRC32();
    sum.update(join(key, "=", Integer.MAX_VALUE).getBytes(UTF_8));
    // Shorter than the end of a version's id, so that it does not pass for one.
    return "%s #%06x".formatted(shown, sum.getValue() >> 8);
  }

  private static String join(Map<String, ? extends @Nullable String> key, String equals, int most) {
    return key.entrySet().stream()
        .map(cell -> cell.getKey() + equals + Text.cutMiddle(value(cell.getValue()), most))
        .collect(joining(", "));
  }
}
