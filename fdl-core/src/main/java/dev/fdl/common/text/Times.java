package dev.fdl.common.text;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads times and lengths of time as people type them. */
public final class Times {
  private static final int MAX_LENGTH = 100;
  private static final Pattern LENGTH = Pattern.compile("(\\d{1,9}) ?([a-z]*)");
  private static final Pattern CLOCK =
      Pattern.compile(
          "(?:(?:,? at |,? |t|_)(\\d{1,2})(?::(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?)?"
              + "(?: ?([ap])\\.?m\\.?)?)?(?: ?(z|utc|gmt)?([+-]\\d{1,2}(?::?\\d\\d)?)?)");
  private static final Pattern DATE =
      Pattern.compile(
          "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:(today|yesterday)"
              + "|(\\d{4})(\\d\\d)(\\d\\d)"
              + "|(\\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/]|\\. ?| of | )"
              + "(\\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?(?:[-/]|[.,] ?| )(\\d{1,4}))");

  private Times() {}

  /** Reads {@code 7d}, {@code 12 hours} or {@code 0}. */
  public static Duration duration(String typed) {
    return length(tidy(typed))
        .orElseThrow(
            () ->
                new FdlException(
                    Text.quote(typed) + " is not a length of time",
                    "Write it like 30s, 15m, 12h, 7d or 2w."));
  }

  /**
   * Reads a moment. With no offset it is in the clock's zone, and with no time of day at the start
   * of the day. A whole second stands for its end, so a time copied from the log finds its version.
   */
  public static Instant instant(String typed, Clock clock) {
    String text = tidy(typed);
    if (text.equals("now")) {
      return clock.instant();
    }
    try {
      Optional<Duration> ago = length(text.replaceFirst(" ago$", ""));
      if (ago.isPresent()) {
        return clock.instant().minus(ago.get());
      }
      Matcher date = DATE.matcher(text);
      if (date.lookingAt()) {
        Matcher time = CLOCK.matcher(text.substring(date.end()));
        if (time.matches()) {
          return combine(date(date, typed, clock), time, clock.getZone());
        }
      }
    } catch (DateTimeException | NumberFormatException e) {
      throw notATime(typed, e);
    }
    throw notATime(typed, null);
  }

  private static FdlException notATime(String typed, @Nullable Throwable cause) {
    return new FdlException(
        Text.quote(typed) + " is not a date or time",
        "Write it like 2026-12-01, '2026-12-01 09:30', '1 Dec 2026 9am' or '3 days ago'.",
        cause);
  }

  private static String tidy(String typed) {
    if (typed.length() > MAX_LENGTH) {
      return "";
    }
    return java.text.Normalizer.normalize(typed, java.text.Normalizer.Form.NFKC)
        .replaceAll("[\\p{Pd}\\x{2212}]", "-")
        .replaceAll("\\s+", " ")
        .strip()
        .toLowerCase(Locale.ROOT);
  }

  private static Optional<Duration> length(String text) {
    Matcher parts = LENGTH.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    long number = Long.parseLong(parts.group(1));
    return switch (parts.group(2)) {
      case "" -> number == 0 ? Optional.of(Duration.ZERO) : Optional.empty();
      case "s", "sec", "secs", "second", "seconds" -> Optional.of(Duration.ofSeconds(number));
      case "m", "min", "mins", "minute", "minutes" -> Optional.of(Duration.ofMinutes(number));
      case "h", "hr", "hrs", "hour", "hours" -> Optional.of(Duration.ofHours(number));
      case "d", "day", "days" -> Optional.of(Duration.ofDays(number));
      case "w", "week", "weeks" -> Optional.of(Duration.ofDays(7 * number));
      case "mo", "month", "months" -> Optional.of(Duration.ofDays(30 * number));
      case "y", "year", "years" -> Optional.of(Duration.ofDays(365 * Math.min(number, 10_000)));
      default -> Optional.empty();
    };
  }

  private static LocalDate date(Matcher date, String typed, Clock clock) {
    if (date.group(1) != null) {
      return LocalDate.now(clock).minusDays(date.group(1).equals("today") ? 0 : 1);
    }
    int start = date.group(2) == null ? 5 : 2;
    String first = date.group(start);
    String second = date.group(start + 1);
    String third = date.group(start + 2);
    if (first.matches("\\d{4}")) {
      return LocalDate.of(Integer.parseInt(first), month(second), Integer.parseInt(third));
    }
    if (third.length() != 4) {
      throw new FdlException(
          Text.quote(typed) + " is ambiguous: it has no year of four digits",
          "Write the year in full, as in 2026-12-01.");
    }
    int year = Integer.parseInt(third);
    if (!isNumber(first) || (isNumber(second) && Integer.parseInt(second) > 12)) {
      return LocalDate.of(year, month(first), Integer.parseInt(second));
    }
    LocalDate dayFirst = LocalDate.of(year, month(second), Integer.parseInt(first));
    int day = dayFirst.getDayOfMonth();
    if (isNumber(second) && day <= 12 && day != dayFirst.getMonthValue()) {
      LocalDate monthFirst = LocalDate.of(year, day, dayFirst.getMonthValue());
      DateTimeFormatter words = DateTimeFormatter.ofPattern("d MMMM uuuu", Locale.ENGLISH);
      throw new FdlException(
          "%s is ambiguous: it could be %s or %s"
              .formatted(Text.quote(typed), words.format(dayFirst), words.format(monthFirst)),
          "Write " + dayFirst + " or " + monthFirst + ".");
    }
    return dayFirst;
  }

  private static boolean isNumber(String part) {
    return Character.isDigit(part.charAt(0));
  }

  private static int month(String part) {
    for (Month month : Month.values()) {
      if (month.name().toLowerCase(Locale.ROOT).startsWith(part)) {
        return month.getValue();
      }
    }
    return Integer.parseInt(part);
  }

  private static Instant combine(LocalDate date, Matcher time, ZoneId local) {
    int hour = Integer.parseInt(requireNonNullElse(time.group(1), "0"));
    if (time.group(5) != null) {
      if (hour < 1 || hour > 12) {
        throw new DateTimeException("No such hour");
      }
      hour = hour % 12 + (time.group(5).equals("p") ? 12 : 0);
    }
    String fraction = requireNonNullElse(time.group(4), time.group(3) == null ? "0" : "999999999");
    LocalTime clock =
        LocalTime.of(
            hour,
            Integer.parseInt(requireNonNullElse(time.group(2), "0")),
            Integer.parseInt(requireNonNullElse(time.group(3), "0")),
            Integer.parseInt((fraction + "00000000").substring(0, 9)));
    ZoneId zone = time.group(6) == null ? local : ZoneOffset.UTC;
    if (time.group(7) != null) {
      zone = ZoneOffset.of(time.group(7).replaceFirst("^(.)(\\d:)", "$10$2"));
    }
    return ZonedDateTime.of(date, clock, zone).toInstant();
  }
}
