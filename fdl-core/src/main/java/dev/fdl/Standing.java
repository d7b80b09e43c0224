package dev.fdl;

import java.util.Optional;

/**
 * Where one ref of a clone stands against its origin.
 *
 * @param ref its path, such as {@code refs/heads/main}
 * @param ahead how many of its versions the origin lacks
 * @param behind how many of the origin's it lacks
 * @param note why a sync leaves it as it is
 */
public record Standing(String ref, Action action, long ahead, long behind, Optional<String> note) {
  /** What a sync does about it. Later releases may add more. */
  public enum Action {
    NONE,
    BRING,
    SEND,
    MERGE,
    LEAVE
  }
}
