package dev.fdl.internal.sheets;

/** SQL that knows the marks which a spreadsheet leaves on values that nobody meant to change. */
final class Mangling {
  static final String HINT =
      "Put the value back, and edit an .xlsx export, which keeps it. If the change is meant, add --as-typed.";

  /** What 12345678901234567 becomes. */
  private static final String SHORTENED = "-?\\d([.,]\\d+)?E\\+0?(1[1-9]|[2-9]\\d|[1-3]\\d\\d)";

  /** What 1-2 and SEPT2 become. */
  private static final String NAMED_DAY =
      "(?i)\\d\\d?[-. ]+MONTH(-\\d\\d)?|MONTH[- ]\\d\\d"
          .replace("MONTH", "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mrz|mai|okt|dez)");

  private static final String LOCAL_DAY =
      "\\d\\d?[/.]\\d\\d?[/.]\\d\\d(\\d\\d)?( [\\d:]+( [AP]M)?)?|" + NAMED_DAY;

  private Mangling() {}

  /** A condition that text is mangled, whatever it was before. */
  static String shows(String text, Column column) {
    return column.kind() == Kind.TEXT
            || column.kind() == Kind.INTEGER
            || column.kind() == Kind.DECIMAL
        ? "regexp_full_match(%s, '%s')".formatted(text, SHORTENED)
        : "false";
  }

  /**
   * What a spreadsheet makes of text. It equals {@link #after} of the result, and is null for text
   * that is safe.
   */
  static String before(String old) {
    return look(
        old,
        "regexp_full_match(%1$s, '(?i)\\d+([-/. :T]+\\d+)+|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ]?\\d+') AND NOT regexp_full_match(%1$s, '%2$s')"
            .formatted(old, LOCAL_DAY),
        "rpad(left(ltrim(%1$s, '+-0'), 15), length(ltrim(%1$s, '+-0'))::INTEGER, '0')"
            .formatted(old));
  }

  static String after(String text) {
    return "CASE WHEN regexp_full_match(%1$s, '%2$s') THEN 'day' WHEN NOT regexp_matches(%1$s, '^(\\+|0\\d+($|[^\\d:]))') THEN %3$s END"
        .formatted(text, LOCAL_DAY, look(text, "false", "ltrim(" + text + ", '-')"));
  }

  private static String look(String text, String isDay, String digits) {
    return """
        CASE WHEN regexp_full_match(%1$s, '[+-]?0*[1-9]\\d{15,}') THEN %3$s
          WHEN regexp_full_match(%1$s, ' *[+-]?(\\d+\\.?|\\.\\d)\\d*([eE][+-]?\\d+)?[ %%]*') THEN TRY_CAST(rtrim(%1$s, ' %%') AS DOUBLE)::VARCHAR
          WHEN regexp_full_match(%1$s, '\\d\\d?(:\\d\\d){1,2}( [AP]M)?') THEN try_strptime(%1$s, ['%%H:%%M', '%%H:%%M:%%S', '%%I:%%M %%p', '%%I:%%M:%%S %%p'])::VARCHAR
          WHEN lower(%1$s) IN ('true', 'false') THEN lower(%1$s)
          WHEN %2$s THEN 'day' END"""
        .formatted(text, isDay, digits);
  }

  /**
   * A condition that a changed cell, with this text and value, is a mangled form of the table's
   * value.
   */
  static String explains(String text, String value, Column column) {
    String old = column.asText();
    String now = value + "::VARCHAR";
    String isAlike = after(now) + " = " + before(old);
    // A time loses some of its decimals.
    String isCut =
        "(length(%1$s) < length(%2$s) AND regexp_matches(%2$s, ':\\d\\d\\.\\d+$') AND ends_with(split_part(%2$s, '.', 1), split_part(%1$s, '.', 1)))"
            .formatted(now, old);
    // Where the decimal mark is a comma, 3.14159 is taken for 314.159.
    String isGrouped =
        "(regexp_full_match(%1$s, '-?\\d{1,3}(\\.\\d{3})+') AND contains(%2$s, '.') AND replace(%1$s, '.', '') = replace(%2$s, '.', ''))"
            .formatted(text, old);
    return switch (column.kind()) {
      case TEXT, OTHER -> String.join(" OR ", isAlike, isRounded(text, now, old), isCut);
      case INTEGER -> isAlike + " OR " + isRounded(text, now, old);
      case DECIMAL, FLOAT -> String.join(" OR ", isAlike, isRounded(text, now, old), isGrouped);
      case TIMESTAMP, ZONED, TIME ->
          "abs(epoch(%1$s) - epoch(%2$s)) < CASE WHEN NOT regexp_matches(%3$s, ':\\d\\d:') THEN 60 WHEN length(%4$s) < length(%5$s) THEN 1 END"
              .formatted(value, column.inTable(), text, now, old);
      default -> "false";
    };
  }

  /** A CSV file gets a number as its cell shows it, which is with some ten digits. */
  private static String isRounded(String text, String now, String old) {
    return """
        abs(TRY_CAST(%2$s AS DOUBLE) - TRY_CAST(%3$s AS DOUBLE)) <= CASE
          WHEN contains(%1$s, 'E') THEN abs(TRY_CAST(%3$s AS DOUBLE)) * 5e-3
          WHEN length(rtrim(%1$s, '0')) >= length(%3$s) OR NOT regexp_matches(%3$s, '[.e]') THEN NULL
          WHEN length(%1$s) >= 10 THEN 0.501 * pow(10, -length(regexp_extract(%1$s, '[.,](\\d*)$', 1)))
          ELSE abs(TRY_CAST(%3$s AS DOUBLE)) * 5e-10 END"""
        .formatted(text, now, old);
  }

  /** A condition that a value is the table's, as far as a spreadsheet can keep that. */
  static String isHarmless(String value, Column column) {
    String old = column.inTable();
    if (column.type().equals("DOUBLE")) {
      return "(isfinite(%2$s) AND abs(%1$s - %2$s) <= greatest(abs(%2$s) * 1e-14, 1e-307) AND %1$s = TRY_CAST(printf('%%.16g', %1$s) AS DOUBLE))"
          .formatted(value, old);
    }
    String breaks = "regexp_replace(%s::VARCHAR, '\\r\\n?', chr(10), 'g')";
    return column.kind().hasWords()
        ? breaks.formatted(value) + " = " + breaks.formatted(old)
        : "false";
  }
}
