package dev.fdl;

/** Hears of long work. It may be called from any thread, and may throw to cancel. */
@FunctionalInterface
public interface Progress {
  /**
   * Reports a step.
   *
   * @param task what is being done, such as {@code Hashing files}
   * @param total zero if it is not known
   */
  void update(String task, long done, long total);

  /** Hears of something that the user should know, though the call goes on. It must not throw. */
  default void note(String text) {}

  /**
   * Hears of a version just before it is sent, and may throw to cancel. A call that ends without
   * this has published none.
   */
  default void publishing(VersionId version) {}

  static Progress none() {
    return (task, done, total) -> {};
  }
}
