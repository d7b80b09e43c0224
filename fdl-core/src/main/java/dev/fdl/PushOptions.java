package dev.fdl;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where to publish. Immutable. */
public final class PushOptions {
  private final @Nullable String newBranch;

  private PushOptions(@Nullable String newBranch) {
    this.newBranch = newBranch;
  }

  /** Publishes to the branch that was checked out. */
  public static PushOptions defaults() {
    return new PushOptions(null);
  }

  /** Publishes as a new branch, which the working catalog then follows. */
  public PushOptions withNewBranch(String name) {
    return new PushOptions(name);
  }

  public Optional<String> newBranch() {
    return Optional.ofNullable(newBranch);
  }
}
