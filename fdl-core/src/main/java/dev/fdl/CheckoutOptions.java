package dev.fdl;

import org.immutables.value.Value;

/** What to check out, and how. */
@Value.Immutable
public abstract class CheckoutOptions implements WithCheckoutOptions {
  /** A branch takes the commits made in the working catalog; any other revision takes none. */
  public static CheckoutOptions of(Revision revision) {
    return ImmutableCheckoutOptions.of(revision);
  }

  @Value.Parameter
  public abstract Revision revision();

  /** Discards uncommitted and unpushed work instead of refusing. */
  @Value.Default.Boolean(false)
  public abstract boolean force();
}
