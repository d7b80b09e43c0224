package dev.fdl.serve.internal.rows;

import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A value on a page. Its style names the classes of its table cell. */
record Cell(String text, String style) {
  private static final int MAX_TEXT = 200;
  private static final int LONG_TEXT = 60;

  static Cell of(@Nullable String value) {
    return of(value, false);
  }

  static Cell of(@Nullable String value, boolean isNumber) {
    String style = isNumber ? "number" : "";
    return value == null
        ? new Cell("NULL", (style + " null").strip())
        : new Cell(Text.cut(value, MAX_TEXT), value.length() > LONG_TEXT ? "long" : style);
  }

  /** SQL for as much of a value as a page shows, and one character more to tell that it was cut. */
  static String sql(String value) {
    return "left(" + value + "::VARCHAR, " + (MAX_TEXT + 1) + ")";
  }

  /** A row's key in words, such as {@code id = 3}. */
  static String key(Map<String, ? extends @Nullable String> key) {
    List<String> parts = new ArrayList<>();
    key.forEach(
        (column, value) ->
            parts.add(column + " = " + Text.cut(value == null ? "NULL" : value, 40)));
    return Text.cut(String.join(", ", parts), MAX_TEXT / 2);
  }
}
