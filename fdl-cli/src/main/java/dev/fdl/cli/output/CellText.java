package dev.fdl.cli.output;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.text.Text;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows' values as people read them. */
public final class CellText {
  private static final int MAX_KEY = 120;

  private CellText() {}

  /** A row's key, such as {@code id=7, year=2026}. */
  public static String key(Map<String, ? extends @Nullable String> key) {
    return Text.cut(
        key.entrySet().stream()
            .map(cell -> Terminal.oneLine(cell.getKey()) + "=" + value(cell.getValue(), 40))
            .collect(joining(", ")),
        MAX_KEY);
  }

  public static String value(@Nullable String value) {
    return value(value, Integer.MAX_VALUE);
  }

  public static String value(@Nullable String value, int most) {
    if (value == null) {
      return "NULL";
    }
    // Without quotes, these would be mistaken for a null, or their spaces could not be seen.
    boolean unclear = value.isEmpty() || value.equals("NULL") || !value.equals(value.strip());
    return Terminal.oneLine(Text.cut(unclear ? "'" + value + "'" : value, most));
  }
}
