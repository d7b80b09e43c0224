package dev.fdl.internal.sheets;

/**
 * Keeps a spreadsheet from running a CSV file's text as a formula, with an apostrophe before it.
 */
final class Formulas {
  /** Text that already has apostrophes there gets one more, so that taking one off restores it. */
  private static final String START = "''*[=+\\-@\\t\\r]";

  private Formulas() {}

  static String guard(String text) {
    return "regexp_replace(%s, '^(%s)', chr(39) || '\\1')".formatted(text, START);
  }

  static String unguard(String text) {
    return "if(starts_with(%1$s, chr(39)), regexp_replace(%1$s, '^''(%2$s)', '\\1'), %1$s)"
        .formatted(text, START);
  }
}
