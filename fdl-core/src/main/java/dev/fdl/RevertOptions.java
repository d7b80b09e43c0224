package dev.fdl;

import java.util.Optional;
import org.immutables.value.Value;

/** What to go back to, and what the new version says. */
@Value.Immutable
public abstract class RevertOptions implements WithRevertOptions {
  /** Reverts the default branch, under the login name. */
  public static RevertOptions to(Revision target) {
    return ImmutableRevertOptions.of(target, Author.login());
  }

  @Value.Parameter
  public abstract Revision target();

  @Value.Parameter
  public abstract Author author();

  public abstract Optional<String> message();

  public abstract Optional<String> branch();
}
