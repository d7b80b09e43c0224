package dev.fdl;

/** What to check out, and how. Immutable. */
public final class CheckoutOptions {
  private final Revision revision;
  private final boolean force;

  private CheckoutOptions(Revision revision, boolean force) {
    this.revision = revision;
    this.force = force;
  }

  /** A branch takes the commits made in the working catalog; any other revision takes none. */
  public static CheckoutOptions of(Revision revision) {
    return new CheckoutOptions(revision, false);
  }

  /** Discards uncommitted and unpushed work instead of refusing. */
  public CheckoutOptions withForce(boolean force) {
    return new CheckoutOptions(revision, force);
  }

  public Revision revision() {
    return revision;
  }

  public boolean force() {
    return force;
  }
}
