package dev.fdl;

import java.util.Optional;
import org.immutables.value.Value;

/** How much a clone takes, and what it must find. */
@Value.Immutable
public abstract class CloneOptions implements WithCloneOptions {
  public static CloneOptions defaults() {
    return ImmutableCloneOptions.of(Optional.empty());
  }

  /**
   * Takes the rows of only this many versions of each branch, and of the tags. The others arrive as
   * expired.
   */
  @Value.Parameter
  public abstract Optional<Integer> depth();

  /**
   * A pin, or a revision with one. Unless the source has just that version, a {@link PinException}
   * is thrown.
   */
  public abstract Optional<Revision> pin();

  @Value.Check
  void check() {
    if (depth().orElse(1) < 1) {
      throw new FdlException("A clone's depth must be 1 or more", "Give 1 for just the tips.");
    }
  }
}
