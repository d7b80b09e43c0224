package dev.fdl;

import java.util.Optional;
import org.immutables.value.Value;

/** What to compact, and who does it. */
@Value.Immutable
public abstract class CompactOptions implements WithCompactOptions {
  /** Every table of the default branch, under the login name. */
  public static CompactOptions defaults() {
    return ImmutableCompactOptions.of(Author.login());
  }

  @Value.Parameter
  public abstract Author author();

  public abstract Optional<String> branch();

  public abstract Optional<String> table();

  /** Rewrites every file that has a deleted row, and not only those with many. */
  @Value.Default.Boolean(false)
  public abstract boolean all();
}
