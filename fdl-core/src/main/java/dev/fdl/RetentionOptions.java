package dev.fdl;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/**
 * Which versions to keep. The version of each ref, and each merge base of two branches, is always
 * kept. With both a count and a time, either one keeps a version.
 */
@Value.Immutable
public abstract class RetentionOptions implements WithRetentionOptions {
  /** Keeps every version. Deletes only files of expired versions, once they are seven days old. */
  public static RetentionOptions defaults() {
    return ImmutableRetentionOptions.of(OptionalInt.empty());
  }

  /** Keeps this many versions along each branch's first-parent line, its tip included. */
  @Value.Parameter
  public abstract OptionalInt keep();

  /** Keeps the versions that were made at or after a time. */
  public abstract Optional<Instant> since();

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
    if (minimumAge().isNegative()) {
      throw new FdlException("The grace period is negative", "Use zero or more.");
    }
  }
}
