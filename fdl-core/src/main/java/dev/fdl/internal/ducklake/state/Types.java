package dev.fdl.internal.ducklake.state;

import dev.fdl.common.sql.Db;
import dev.fdl.lake.LakeType;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which of DuckLake's types fit together. */
public final class Types {
  private static final Pattern INTEGER = Pattern.compile("(u?)int(\\d{1,3})");

  private Types() {}

  /** Whether the later type is the earlier, or {@link #widens} it. */
  public static boolean holds(String from, String to) {
    return from.equals(to) || widens(from, to);
  }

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
    if (LakeType.of(from, List.of()) instanceof LakeType.Decimal was
        && LakeType.of(to, List.of()) instanceof LakeType.Decimal is) {
      return is.scale() >= was.scale()
          && is.precision() - is.scale() >= was.precision() - was.scale();
    }
    return (from.equals("float32") && to.equals("float64"))
        || (from.equals("date") && to.equals("timestamp"));
  }

  /** The type in which to compare values of two types. It is text unless they {@link #meet}. */
  public static String common(String one, String other) throws SQLException {
    if (holds(one, other) || holds(other, one)) {
      return holds(one, other) ? other : one;
    }
    if (!meet(one, other)) {
      return "varchar";
    }
    try (Db duck = Db.emptyDuckDb()) {
      String sql =
          duck.text(
                  "SELECT typeof(v) FROM (SELECT NULL::%s AS v UNION ALL SELECT NULL::%s)"
                      .formatted(
                          LakeType.of(one, List.of()).sql(), LakeType.of(other, List.of()).sql()))
              .orElseThrow()
              .replace(" WITH TIME ZONE", "TZ");
      return Stream.of(LakeType.Scalar.values())
          .filter(type -> type.sql().equals(sql))
          .findFirst()
          .map(LakeType::duckLake)
          .orElse(sql.toLowerCase(Locale.ROOT));
    }
  }

  /** Whether values of the two can be compared as they are: both are numbers, or both dates. */
  private static boolean meet(String one, String other) {
    return one.equals(other)
        || Stream.of("(u?int|float)\\d+|decimal.*", "date|timestamp.*")
            .anyMatch(kind -> one.matches(kind) && other.matches(kind));
  }

  /** A DuckDB type in which this type's statistics compare exactly, if there is a plain one. */
  public static Optional<String> forComparing(String type) {
    boolean ordered =
        type.matches("(u?int|float)\\d+|decimal.*|timestamp.*|boolean|varchar|date|time|uuid");
    return ordered ? Optional.of(LakeType.of(type, List.of()).sql()) : Optional.empty();
  }

  private static int number(Matcher matcher, int group) {
    return Integer.parseInt(matcher.group(group));
  }
}
