package dev.fdl;

import java.util.Optional;
import org.immutables.value.Value;

/** Which cells to trace. */
@Value.Immutable
public abstract class BlameOptions implements WithBlameOptions {
  /**
   * All cells of the rows that meet a condition. That is SQL, and is run as it is: do not take it
   * from a stranger.
   */
  public static BlameOptions of(String table, String condition) {
    return ImmutableBlameOptions.of(table, condition);
  }

  @Value.Parameter
  public abstract String table();

  @Value.Parameter
  public abstract String condition();

  /** Only the cells of this column. */
  public abstract Optional<String> column();
}
