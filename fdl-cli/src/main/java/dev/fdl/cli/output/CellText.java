package dev.fdl.cli.output;

import dev.fdl.common.text.RowText;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Rows' values as people read them, each on one line. */
public final class CellText {
  private CellText() {}

  /** A row's key, such as {@code id=7, year=2026}. */
  public static String key(Map<String, ? extends @Nullable String> key) {
    return Terminal.oneLine(RowText.key(key, "="));
  }

  public static String value(@Nullable String value) {
    return Terminal.oneLine(RowText.value(value));
  }

  /** Cuts a long value around the place in which it differs from another. */
  public static String value(@Nullable String value, @Nullable String other, int most) {
    return Terminal.oneLine(RowText.value(value, other, most));
  }
}
