package dev.fdl;

import org.immutables.value.Value;

/** Which branch to take from another repository, and what to call it. */
@Value.Immutable
public abstract class FetchOptions implements WithFetchOptions {
  /** Keeps the branch's name, and takes up to 1 GB. */
  public static FetchOptions of(String branch) {
    return ImmutableFetchOptions.of(branch, branch.replaceFirst("@.*", ""), 1_000_000_000L);
  }

  /** Its name there. A pin may follow, as in {@code fix@PIN}. */
  @Value.Parameter
  public abstract String branch();

  /** Its name here. That must be new, or from an earlier fetch. */
  @Value.Parameter
  public abstract String name();

  /** The most that a fork may add. Each version counts as at least 1 MB. */
  @Value.Parameter
  public abstract long maxBytes();
}
