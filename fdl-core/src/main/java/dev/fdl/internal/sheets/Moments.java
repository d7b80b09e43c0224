package dev.fdl.internal.sheets;

import dev.fdl.ImportOptions.DateOrder;
import dev.fdl.common.sql.Sql;
import java.util.List;
import java.util.stream.Stream;

/** SQL that reads dates and times as people write them. A year needs four digits. */
final class Moments {
  private static final String PARTS =
      "(?i)^(.*?)[ T,]*(\\d{1,2}:\\d\\d[\\d:.]*(?: ?[AP]M)?)? ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?$";
  private static final List<String> CLEAR =
      List.of(
          "%Y-%m-%d",
          "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y");

  private Moments() {}

  /** The day, or null. */
  static String day(String text, DateOrder order) {
    Stream<String> ordered =
        Stream.of("/", ".", "-")
            .map(mark -> (order == DateOrder.DMY ? "%d_%m_%Y" : "%m_%d_%Y").replace("_", mark));
    return "CASE WHEN regexp_matches(%1$s, '^[1-9]\\d{3}\\D|\\D[1-9]\\d{3}$') THEN try_strptime(%1$s, %2$s)::DATE END"
        .formatted(part(text, 1), Sql.list(Stream.concat(CLEAR.stream(), ordered).toList()));
  }

  /** With no time, the end of a date would pass for a zone. */
  private static String part(String text, int group) {
    return "if(contains(%1$s, ':'), regexp_extract(%1$s, '%2$s', %3$d), %4$s)"
        .formatted(text, PARTS, group, group == 1 ? text : "''");
  }

  /**
   * The value as DuckDB spells it. It is null if the column would drop a part, or have to guess the
   * zone.
   */
  static String plain(String text, Column column, DateOrder order) {
    int decimals =
        switch (column.type()) {
          case "TIMESTAMP_S", "DATE" -> 0;
          case "TIMESTAMP_MS" -> 3;
          case "TIMESTAMP_NS" -> 9;
          default -> 6;
        };
    String clock =
        """
        CASE WHEN %1$s = '' THEN '00:00:00'
          WHEN regexp_full_match(%1$s, '\\d+:\\d\\d') THEN %1$s || ':00'
          WHEN regexp_full_match(%1$s, '\\d+:\\d\\d:\\d\\d(\\.\\d{0,%2$d}0*)?') THEN %1$s
          ELSE try_strptime(replace(%1$s, ' ', ''), ['%%I:%%M%%p', '%%I:%%M:%%S%%p'])::TIME::VARCHAR END"""
            .formatted(part(text, 2), decimals);
    String day = day(text, order) + "::VARCHAR";
    String zone = "replace(upper(" + part(text, 3) + "), 'UTC', 'Z')";
    return switch (column.kind()) {
      case DATE ->
          "CASE WHEN %s = '' AND TRY_CAST(%s AS TIME) = '00:00:00' THEN %s END"
              .formatted(zone, clock, day);
      case TIME ->
          "CASE WHEN %s = '' AND %s = '' THEN %s END".formatted(zone, part(text, 1), clock);
      default ->
          "CASE WHEN %1$s %2$s '' THEN %3$s || ' ' || %4$s || %1$s END"
              .formatted(zone, column.kind() == Kind.ZONED ? "<>" : "=", day, clock);
    };
  }
}
