package dev.fdl;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A way to name a version. */
public final class Revision {
  private final String text;
  private final @Nullable Instant time;

  private final @Nullable Revision line;
  private final boolean bareNumbers;

  private Revision(
      String text, @Nullable Instant time, @Nullable Revision line, boolean bareNumbers) {
    this.text = text;
    this.time = time;
    this.line = line;
    this.bareNumbers = bareNumbers;
  }

  /** The tip of the default branch. */
  public static Revision head() {
    return of("HEAD");
  }

  /**
   * A branch, a tag, an id, a unique start or end of an id, {@code v12}, {@code draft@v12}, or any
   * of them followed by {@code ~2}. A {@link Version#pin} can follow, as in {@code v12@PIN} or just
   * {@code @PIN}. Resolving it then hashes all that version's files, and throws a {@link
   * PinException} unless all is as pinned.
   */
  public static Revision of(String text) {
    return new Revision(text, null, null, false);
  }

  /** As {@link #of(String)}, but {@code 12} also means {@code v12}, as is natural in SQL. */
  public static Revision ofSql(String text) {
    return new Revision(text, null, null, true);
  }

  public static Revision of(VersionId id) {
    return of(id.text());
  }

  /** The newest version on this one's first-parent line that was made at or before a time. */
  public Revision at(Instant time) {
    return new Revision(text, time, line, bareNumbers);
  }

  /**
   * Looks for a number such as {@code v12} on that revision's first-parent line, instead of HEAD's.
   */
  public Revision along(Revision line) {
    return new Revision(text, time, line, bareNumbers);
  }

  /** The revision along which numbers count. */
  public Revision line() {
    return line == null ? head() : line;
  }

  /** Whether it came from {@link #ofSql}. */
  public boolean allowsBareNumber() {
    return bareNumbers;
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
