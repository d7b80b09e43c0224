package dev.fdl.cli;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.text.Text;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows' values as people read them. */
final class CellText {
  private static final int MAX_KEY = 120;

  private CellText() {}

  /** Such as {@code id=7, year=2026}. */
  static String key(Map<String, ? extends @Nullable String> key) {
    return Text.cut(
        key.entrySet().stream()
            .map(cell -> Terminal.oneLine(cell.getKey()) + "=" + value(cell.getValue(), 40))
            .collect(joining(", ")),
        MAX_KEY);
  }

  static String value(@Nullable String value) {
    return value(value, Integer.MAX_VALUE);
  }

  static String value(@Nullable String value, int most) {
    if (value == null) {
      return "NULL";
    }
    // Quotes show what would else look like a null, like nothing, or like the other side's value.
    boolean unclear = value.isEmpty() || value.equals("NULL") || !value.equals(value.strip());
    return Terminal.oneLine(Text.cut(unclear ? "'" + value + "'" : value, most));
  }
}
