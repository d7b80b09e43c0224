package dev.fdl.serve.internal.rows;

import dev.fdl.common.text.Excerpt;
import dev.fdl.common.text.RowText;
import dev.fdl.common.text.Text;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A value on a page.
 *
 * @param mark the part in which it differs from the value beside it
 * @param end what follows that part
 * @param style the classes of its table cell
 */
record Cell(String text, Optional<Mark> mark, String end, String style) {
  private static final int MAX_TEXT = 200;
  private static final int LONG_TEXT = 60;

  /** What looks like a plain space, or like nothing. */
  private static final Pattern UNSEEN = Pattern.compile("[\\p{Z}\\p{Cf}\\n\\t&&[^ ]]");

  /** It is empty where the other value has something that this one lacks. */
  record Mark(String part) {}

  Cell(String text, String style) {
    this(text, Optional.empty(), "", style);
  }

  static Cell of(@Nullable String value) {
    return of(value, false);
  }

  static Cell of(@Nullable String value, boolean isNumber) {
    String style = isNumber ? "number" : "";
    return value == null
        ? new Cell("NULL", (style + " null").strip())
        : new Cell(
            RowText.value(Text.cut(value, MAX_TEXT)), value.length() > LONG_TEXT ? "long" : style);
  }

  /** Shows and marks where a value differs from another. */
  static Cell beside(@Nullable String value, @Nullable String other) {
    Cell plain = of(value);
    if (value == null || other == null || value.equals(other)) {
      return plain;
    }
    Excerpt parts = Excerpt.of(value, other, MAX_TEXT);
    String quote = RowText.needsQuotes(value) ? "'" : "";
    String mark =
        UNSEEN
            .matcher(parts.differing())
            .replaceAll(unseen -> "\\\\u%04x".formatted(unseen.group().codePointAt(0)));
    return new Cell(
        quote + parts.start(), Optional.of(new Mark(mark)), parts.end() + quote, plain.style());
  }

  /** Like {@link #beside}, but only for a value that is too long to show whole. */
  static Cell cutBeside(@Nullable String value, @Nullable String other) {
    return value != null && value.length() > MAX_TEXT ? beside(value, other) : of(value);
  }

  /** SQL for as much of a value as a page shows, and one character more to tell that it was cut. */
  static String sql(String value) {
    return "left(" + value + "::VARCHAR, " + (MAX_TEXT + 1) + ")";
  }

  /** A row's key in words, such as {@code id = 3}. */
  static String key(Map<String, ? extends @Nullable String> key) {
    return RowText.key(key, " = ");
  }
}
