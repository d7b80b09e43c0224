package dev.fdl;

import java.util.Optional;
import org.immutables.value.Value;

/** Where to publish, and what to do if the branch has moved. */
@Value.Immutable
public abstract class PushOptions implements WithPushOptions {
  /** Publishes to the branch that was checked out, and refuses if it has moved. */
  public static PushOptions defaults() {
    return ImmutablePushOptions.of(Resolution.none());
  }

  /** Publishes as a new branch, which the working catalog then follows. */
  public abstract Optional<String> newBranch();

  /**
   * Carries the work onto a branch that has moved, trying again while others race, and leaves the
   * working catalog at the new version. Changes that do not combine end in a {@link
   * ConflictException}.
   */
  @Value.Default.Boolean(false)
  public abstract boolean rebase();

  /** Settles the conflicts of a rebase. Where it names a side, rows combine as in a merge. */
  @Value.Parameter
  public abstract Resolution resolution();
}
