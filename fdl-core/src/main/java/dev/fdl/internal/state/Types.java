package dev.fdl.internal.state;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** DuckLake's names for column types. */
public final class Types {
  private static final Pattern INTEGER = Pattern.compile("(u?)int(\\d{1,3})");
  private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d{1,2}), ?(\\d{1,2})\\)");

  private Types() {}

  /** Whether every value of the one type is also a value of the other. */
  public static boolean widens(String from, String to) {
    Matcher old = INTEGER.matcher(from);
    Matcher now = INTEGER.matcher(to);
    if (old.matches() && now.matches()) {
      boolean losesSign = old.group(1).isEmpty() && !now.group(1).isEmpty();
      return !losesSign && number(now, 2) > number(old, 2);
    }
    if (old.matches()) {
      return to.equals("float64") && number(old, 2) <= 32;
    }
    old = DECIMAL.matcher(from);
    now = DECIMAL.matcher(to);
    if (old.matches() && now.matches()) {
      return number(now, 2) >= number(old, 2)
          && number(now, 1) - number(now, 2) >= number(old, 1) - number(old, 2);
    }
    return (from.equals("float32") && to.equals("float64"))
        || (from.equals("date") && to.equals("timestamp"));
  }

  /** Whether values of the two can be compared as they are: both are numbers, or both dates. */
  public static boolean meet(String one, String other) {
    return one.equals(other)
        || Stream.of("(u?int|float)\\d+|decimal.*", "date|timestamp.*")
            .anyMatch(kind -> one.matches(kind) && other.matches(kind));
  }

  /** A DuckDB type in which this type's statistics compare exactly, if there is a plain one. */
  public static Optional<String> forComparing(String type) {
    if (INTEGER.matcher(type).matches()) {
      return Optional.of("HUGEINT");
    }
    if (DECIMAL.matcher(type).matches()) {
      return Optional.of(type);
    }
    return switch (type) {
      case "float32", "float64" -> Optional.of("DOUBLE");
      case "timestamp", "timestamp_us", "timestamp_ms", "timestamp_s" -> Optional.of("TIMESTAMP");
      case "boolean", "varchar", "date", "time", "timestamp_ns", "timestamptz", "uuid" ->
          Optional.of(type);
      default -> Optional.empty();
    };
  }

  private static int number(Matcher matcher, int group) {
    return Integer.parseInt(matcher.group(group));
  }
}
