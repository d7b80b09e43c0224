package dev.fdl;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Which versions to keep. Immutable. The version of each ref, and each merge base of two branches,
 * is always kept. With both a count and a time, either one keeps a version.
 */
public final class RetentionOptions {
  private static final Duration DEFAULT_GRACE = Duration.ofDays(7);

  private final OptionalInt keep;
  private final Optional<Instant> since;
  private final Optional<Duration> grace;

  private RetentionOptions(OptionalInt keep, Optional<Instant> since, Optional<Duration> grace) {
    this.keep = keep;
    this.since = since;
    this.grace = grace;
  }

  /** Keeps every version. Deletes only files of expired versions, once they are seven days old. */
  public static RetentionOptions defaults() {
    return new RetentionOptions(OptionalInt.empty(), Optional.empty(), Optional.empty());
  }

  /** Keeps this many versions along each branch's first-parent line, its tip included. */
  public RetentionOptions withKeep(int count) {
    if (count < 1) {
      throw new FdlException(
          "The number of versions to keep is " + count + ", but a branch always keeps its tip",
          "Keep 1 or more.");
    }
    return new RetentionOptions(OptionalInt.of(count), since, grace);
  }

  /** Keeps the versions that were made at or after a time. */
  public RetentionOptions withSince(Instant time) {
    return new RetentionOptions(keep, Optional.of(time), grace);
  }

  /**
   * Spares files only until they are this old, and then also takes the strays: files that no
   * version has named, those of unpushed commits, and versions that no ref reaches.
   */
  public RetentionOptions withGrace(Duration period) {
    if (period.isNegative()) {
      throw new FdlException("The grace period is negative", "Use zero or more.");
    }
    return new RetentionOptions(keep, since, Optional.of(period));
  }

  public OptionalInt keep() {
    return keep;
  }

  public Optional<Instant> since() {
    return since;
  }

  public Duration grace() {
    return grace.orElse(DEFAULT_GRACE);
  }

  /** Whether {@link #withGrace} was called. */
  public boolean takesStrays() {
    return grace.isPresent();
  }
}
