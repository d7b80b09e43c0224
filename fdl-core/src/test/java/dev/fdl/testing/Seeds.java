package dev.fdl.testing;

import java.util.stream.LongStream;

/** The seeds of a property test. {@code -Dfdl.seed} sets the first one. */
public final class Seeds {
  private Seeds() {}

  /** As many as the system property says, or else the few that keep CI quick. */
  public static LongStream countedBy(String property, long few) {
    long first = Long.getLong("fdl.seed", 1);
    return LongStream.range(first, first + Long.getLong(property, few));
  }
}
