package dev.fdl.internal.sheets;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A workbook spells a character that XML cannot hold as {@code _x000D_}. The library leaves that to
 * its caller.
 */
final class XmlText {
  private static final Pattern UNFIT =
      Pattern.compile("[\\x00-\\x08\\x0b-\\x1f\\ufffe\\uffff]|_(?=x\\p{XDigit}{4})");
  private static final Pattern SPELLED = Pattern.compile("_x(\\p{XDigit}{4})_");

  private XmlText() {}

  static String encode(String text) {
    return UNFIT
        .matcher(text)
        .replaceAll(unfit -> "_x%04X_".formatted((int) unfit.group().charAt(0)));
  }

  static String decode(String text) {
    return !text.contains("_x")
        ? text
        : SPELLED
            .matcher(text)
            .replaceAll(
                code ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(code.group(1), 16))));
  }
}
