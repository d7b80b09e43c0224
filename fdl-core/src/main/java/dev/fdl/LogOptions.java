package dev.fdl;

import java.util.Optional;
import org.immutables.value.Value;

/** Which history to list. */
@Value.Immutable
public abstract class LogOptions implements WithLogOptions {
  /** A version and all its ancestors. A revision {@code A..B} gives those of B that A lacks. */
  public static LogOptions of(Revision revision) {
    return all().withRevision(revision);
  }

  /** All that any branch or tag reaches. */
  public static LogOptions all() {
    return ImmutableLogOptions.of(Integer.MAX_VALUE);
  }

  public abstract Optional<Revision> revision();

  /** Stops after this many versions. */
  @Value.Parameter
  public abstract int limit();

  /** Lists only the versions that changed a table's definition or files, under any of its names. */
  public abstract Optional<String> table();
}
