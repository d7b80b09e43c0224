package dev.fdl;

/** How closely to check a repository. Immutable. */
public final class VerifyOptions {
  private final boolean deep;

  private VerifyOptions(boolean deep) {
    this.deep = deep;
  }

  /** Checks that each data file exists with its size. */
  public static VerifyOptions defaults() {
    return new VerifyOptions(false);
  }

  /** Also reads and hashes each data file, once. */
  public VerifyOptions withDeep(boolean deep) {
    return new VerifyOptions(deep);
  }

  public boolean deep() {
    return deep;
  }
}
