package dev.fdl;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A way to name a version. */
public final class Revision {
  private final String text;
  private final @Nullable Instant time;

  private Revision(String text, @Nullable Instant time) {
    this.text = text;
    this.time = time;
  }

  /** The tip of the default branch. */
  public static Revision head() {
    return of("HEAD");
  }

  /**
   * A branch, a tag, an id, a unique start or end of an id, {@code v12}, or any of them followed by
   * {@code ~2}.
   */
  public static Revision of(String text) {
    return new Revision(text, null);
  }

  public static Revision of(VersionId id) {
    return of(id.text());
  }

  /** The newest version on this one's first-parent line that was made at or before a time. */
  public Revision at(Instant time) {
    return new Revision(text, time);
  }

  public String text() {
    return text;
  }

  public Optional<Instant> time() {
    return Optional.ofNullable(time);
  }

  @Override
  public String toString() {
    return time == null ? text : text + " at " + time;
  }
}
