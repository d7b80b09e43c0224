package dev.fdl.stores;

import java.time.Duration;

/**
 * How patient the HTTP store is.
 *
 * @param silence the longest wait for a connection, or for the next byte
 * @param firstPause the wait before the second attempt, which then doubles
 * @param longestPause caps that, and a server's {@code Retry-After}
 */
record HttpLimits(int attempts, Duration silence, Duration firstPause, Duration longestPause) {
  static final HttpLimits DEFAULT =
      new HttpLimits(5, Duration.ofSeconds(15), Duration.ofMillis(200), Duration.ofSeconds(10));
}
