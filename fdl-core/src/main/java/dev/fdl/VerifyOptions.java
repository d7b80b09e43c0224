package dev.fdl;

import java.util.Optional;
import org.immutables.value.Value;

/** How closely to check a repository. */
@Value.Immutable
public abstract class VerifyOptions implements WithVerifyOptions {
  /** Checks that each data file exists with its size. */
  public static VerifyOptions defaults() {
    return ImmutableVerifyOptions.of(false);
  }

  /** Also reads and hashes each data file, once. */
  @Value.Parameter
  public abstract boolean deep();

  /**
   * A pin, or a revision with one. Unless the repository has just that version, a {@link
   * PinException} is thrown.
   */
  public abstract Optional<Revision> pin();
}
