package dev.fdl.internal.sheets;

import dev.fdl.ImportOptions.DecimalMark;

/**
 * SQL that reads numbers as people write them: with either decimal mark, and with thousands set
 * apart.
 */
final class Numbers {
  /** Either a whole number of thousands, or one with three decimals. */
  static final String AMBIGUOUS = "[+-]?[1-9]\\d{0,2}[.,]\\d{3}";

  static final String UNCLEAR = "whose mark may set apart thousands or decimals";
  static final String HINT =
      "Say which mark comes before decimals, with --decimal point or --decimal comma.";
  private static final String SPACES = " \\x{a0}\\x{202f}''’";

  private Numbers() {}

  /** A condition that text is a number under a decimal mark. */
  static String fits(String text, DecimalMark mark) {
    String group = mark == DecimalMark.POINT ? "," : ".";
    return "regexp_full_match(%s, '[+-]?(\\d*|[1-9]\\d{0,2}(([%s]\\d{3})+|([%s]\\d{3})+))([%s]\\d*)?([eE][+-]?\\d{1,3})?')"
        .formatted(text, group, SPACES, mark == DecimalMark.POINT ? "." : ",");
  }

  static String isAmbiguous(String text) {
    return "regexp_full_match(%s, '%s')".formatted(text, AMBIGUOUS);
  }

  /** The number as DuckDB spells it, or null. The mark matters only if the text fits both. */
  static String plain(String text, DecimalMark mark) {
    DecimalMark other = mark == DecimalMark.POINT ? DecimalMark.COMMA : DecimalMark.POINT;
    return "CASE WHEN regexp_full_match(%1$s, '(?i)[+-]?(inf|infinity|nan)') THEN %1$s WHEN %2$s THEN %3$s WHEN %4$s THEN %5$s END"
        .formatted(
            text, fits(text, mark), under(text, mark), fits(text, other), under(text, other));
  }

  private static String under(String text, DecimalMark mark) {
    return "replace(regexp_replace(%s, '[%s%s]', '', 'g'), ',', '.')"
        .formatted(text, SPACES, mark == DecimalMark.POINT ? "," : ".");
  }

  /** A condition that a column holds a plain number without rounding it. */
  static String isExact(String plain, Column column) {
    if (column.kind() == Kind.FLOAT) {
      return "(isfinite(%s) OR NOT regexp_matches(%s, '\\d'))"
          .formatted(column.tryCast(plain), plain);
    }
    String scale = column.kind() == Kind.DECIMAL ? column.type().replaceAll(".*,|\\)", "") : "0";
    return "length(regexp_extract(%1$s, '\\.(\\d*[1-9])', 1)) - coalesce(TRY_CAST(regexp_extract(%1$s, '[eE](.*)', 1) AS INTEGER), 0) <= %2$s"
        .formatted(plain, scale);
  }
}
