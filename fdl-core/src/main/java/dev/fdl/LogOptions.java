package dev.fdl;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which history to list. Immutable. */
public final class LogOptions {
  private final @Nullable Revision revision;
  private final int limit;

  private LogOptions(@Nullable Revision revision, int limit) {
    this.revision = revision;
    this.limit = limit;
  }

  /** A version and all its ancestors. */
  public static LogOptions of(Revision revision) {
    return new LogOptions(revision, Integer.MAX_VALUE);
  }

  /** All that any branch or tag reaches. */
  public static LogOptions all() {
    return new LogOptions(null, Integer.MAX_VALUE);
  }

  /** Stops after this many versions. */
  public LogOptions withLimit(int limit) {
    return new LogOptions(revision, limit);
  }

  /** Empty for {@link #all}. */
  public Optional<Revision> revision() {
    return Optional.ofNullable(revision);
  }

  public int limit() {
    return limit;
  }
}
