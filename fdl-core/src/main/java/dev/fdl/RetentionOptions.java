package dev.fdl;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import org.immutables.value.Value;

/**
 * Which versions to keep. The version of each ref, and each merge base of two branches, is always
 * kept. Any one rule keeps a version. With none, those that the default branch declares apply.
 */
@Value.Immutable
public abstract class RetentionOptions implements WithRetentionOptions {
  /** A stretch of the calendar, in UTC. A week starts on Monday. */
  public enum Period {
    DAILY,
    WEEKLY,
    MONTHLY,
    YEARLY
  }

  /**
   * Keeps every version, unless the lake declares otherwise. Deletes only files of expired
   * versions, once they are seven days old.
   */
  public static RetentionOptions defaults() {
    return ImmutableRetentionOptions.of(OptionalInt.empty());
  }

  /** Keeps this many versions along each branch's first-parent line, its tip included. */
  @Value.Parameter
  public abstract OptionalInt keep();

  /** Keeps the versions that were made at or after a time. */
  public abstract Optional<Instant> since();

  /**
   * For each kind of period, of how many a branch keeps the last version. Only periods with a
   * version count.
   */
  public abstract Map<Period, Integer> periods();

  public RetentionOptions withPeriods(Period period, int count) {
    Map<Period, Integer> more = new TreeMap<>(periods());
    more.put(period, count);
    return withPeriods(more);
  }

  /** Whether any rule says which versions to keep. */
  public boolean hasRules() {
    return keep().isPresent() || since().isPresent() || !periods().isEmpty();
  }

  /**
   * Spares files only until they are this old, and then also takes the strays: files that no
   * version has named, those of unpushed commits, and versions that no ref reaches.
   */
  public abstract Optional<Duration> grace();

  /** How old a file must be to be deleted. */
  public Duration minimumAge() {
    return grace().orElse(Duration.ofDays(7));
  }

  @Value.Check
  void check() {
    if (keep().orElse(1) < 1) {
      throw new FdlException(
          "The number of versions to keep is "
              + keep().getAsInt()
              + ", but a branch always keeps its tip",
          "Keep 1 or more.");
    }
    if (periods().values().stream().anyMatch(count -> count < 1)) {
      throw new FdlException(
          "The number of days, weeks, months or years to keep is below 1",
          "Keep 1 or more, or leave that rule out.");
    }
    if (minimumAge().isNegative()) {
      throw new FdlException("The grace period is negative", "Use zero or more.");
    }
  }
}
