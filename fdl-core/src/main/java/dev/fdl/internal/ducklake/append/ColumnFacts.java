package dev.fdl.internal.ducklake.append;

import static dev.fdl.common.sql.Sql.literal;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one column's values, in a row group, a file or a table. In doubt, it claims
 * nothing.
 *
 * @param type in DuckLake's words
 * @param isAllNull whether it is known to have no value, and so needs no bounds
 * @param min null, along with {@code max}, if there are no bounds
 */
record ColumnFacts(
    String type,
    boolean mayHaveNull,
    boolean isAllNull,
    @Nullable String min,
    @Nullable String max) {
  /** Dates, times and UUIDs sort as their texts do, as long as they have these forms. */
  private static final Pattern SORTS_AS_TEXT =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)?( ?\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(\\+00)?)?|[0-9a-f-]{36}");

  /** Keeps the bounds only if both can be relied on and compared. */
  ColumnFacts {
    if (!isUsable(type, min) || !isUsable(type, max)) {
      min = null;
      max = null;
    }
  }

  /** A float's bounds leave out NaN. DuckDB escapes a text's bound that was cut inside a letter. */
  private static boolean isUsable(String type, @Nullable String bound) {
    if (bound == null) {
      return false;
    }
    if (isNumber(type)) {
      return bound.matches("-?\\d*\\.?\\d+");
    }
    return type.equals("varchar")
        ? !bound.contains("\\x") && !bound.contains("\0")
        : type.matches("date|time.*|uuid") && SORTS_AS_TEXT.matcher(bound).matches();
  }

  private static boolean isNumber(String type) {
    return type.matches("u?int\\d+|decimal.*");
  }

  /** What holds for the values of both. */
  ColumnFacts plus(ColumnFacts other) {
    ColumnFacts one = isAllNull ? other : this;
    ColumnFacts two = other.isAllNull ? this : other;
    return new ColumnFacts(
        type,
        mayHaveNull || other.mayHaveNull,
        isAllNull && other.isAllNull,
        one.min == null || two.min == null
            ? null
            : compare(one.min, two.min) <= 0 ? one.min : two.min,
        one.max == null || two.max == null
            ? null
            : compare(one.max, two.max) >= 0 ? one.max : two.max);
  }

  private int compare(String one, String other) {
    return isNumber(type)
        ? new BigDecimal(one).compareTo(new BigDecimal(other))
        : Arrays.compareUnsigned(one.getBytes(UTF_8), other.getBytes(UTF_8));
  }

  /** The least and the greatest value, as two SQL expressions. */
  String boundsInSql() {
    return min == null || max == null ? "NULL, NULL" : literal(min) + ", " + literal(max);
  }
}
