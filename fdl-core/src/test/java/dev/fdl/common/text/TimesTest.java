package dev.fdl.common.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.FdlException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.NumericChars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
  private static final Clock INDIA =
      Clock.fixed(Instant.parse("2026-12-25T20:00:00Z"), ZoneId.of("Asia/Kolkata"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2026-12-01                        | 2026-11-30T18:30:00Z
          2026/12/1                         | 2026-11-30T18:30:00Z
          20261201                          | 2026-11-30T18:30:00Z
          2026\u201112\u201101              | 2026-11-30T18:30:00Z
          2026-12-01 09:30                  | 2026-12-01T04:00:00Z
          2026-12-01T09:30Z                 | 2026-12-01T09:30:00Z
          2026-12-01T09:30:05Z              | 2026-12-01T09:30:05.999999999Z
          2026-12-01 09:30:05.25+00         | 2026-12-01T09:30:05.250Z
          2026-12-01 9:30 -0500             | 2026-12-01T14:30:00Z
          2026-12-01 09:30 UTC+5:45         | 2026-12-01T03:45:00Z
          1 Dec 2026 9am                    | 2026-12-01T03:30:00Z
          01-Dec-2026                       | 2026-11-30T18:30:00Z
          December 1st, 2026 at 12:15 a.m.  | 2026-11-30T18:45:00Z
          Tue, 1 Dec 2026 12:00 GMT         | 2026-12-01T12:00:00Z
          Dec 1, 2026, 3:30\u202fPM         | 2026-12-01T10:00:00Z
          25/12/2026                        | 2026-12-24T18:30:00Z
          12/25/2026                        | 2026-12-24T18:30:00Z
          03.03.2026                        | 2026-03-02T18:30:00Z
          today                             | 2026-12-25T18:30:00Z
          Yesterday 5pm                     | 2026-12-25T11:30:00Z
          now                               | 2026-12-25T20:00:00Z
          3 days ago                        | 2026-12-22T20:00:00Z
          2w                                | 2026-12-11T20:00:00Z
          """)
  void readsTimesAsTyped(String typed, Instant expected) {
    assertThat(Times.instant(typed, INDIA)).isEqualTo(expected);
  }

  @Test
  void namesBothReadingsOfAnAmbiguousDate() {
    assertThatThrownBy(() -> Times.instant("01/02/2026", INDIA))
        .hasMessageContainingAll("ambiguous", "1 February 2026", "2 January 2026");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "soon", "2026", "2026-02-30", "2026-12-01 25:00", "1 Dec 2026 13pm"})
  void refusesWhatIsNoTime(String typed) {
    assertThatThrownBy(() -> Times.instant(typed, INDIA)).hasMessageContaining("not a date");
  }

  @Test
  void aLengthNeedsItsUnit() {
    assertThat(Times.duration("7d")).isEqualTo(Duration.ofDays(7));
    assertThat(Times.duration("0")).isZero();
    assertThatThrownBy(() -> Times.duration("7")).hasMessageContaining("not a length");
  }

  @Property(seed = "7", tries = 3000)
  void anyTextGivesATimeOrAHint(
      @ForAll @NumericChars @Chars({'-', '/', ':', ' ', '+', 'd', 'y', 'z'}) @StringLength(max = 22)
          String typed) {
    try {
      assertThat(Times.instant("2026-12-01" + typed, INDIA)).isAfter("2026-11-29T00:00:00Z");
    } catch (FdlException e) {
      assertThat(e.hint()).startsWith("Write");
    }
  }
}
