package dev.fdl.serve.internal.rows;

import java.time.Duration;

/**
 * What reading rows for pages may take.
 *
 * @param atOnce how many pages are read at once, and how many downloads beside them
 * @param waiting how many more pages may wait for a turn
 */
public record RowLimits(
    int atOnce, int waiting, Duration pageTime, Duration downloadTime, long downloadBytes) {
  public static final RowLimits SERVER =
      new RowLimits(2, 16, Duration.ofSeconds(30), Duration.ofHours(1), 10_000_000_000L);
  public static final RowLimits SITE =
      new RowLimits(2, 1024, Duration.ofMinutes(10), Duration.ZERO, 0);
}
