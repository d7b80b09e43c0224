package dev.fdl;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What to merge, how to settle conflicts, and what the new version says. Immutable. */
public final class MergeOptions {
  /** What becomes of the result. */
  public enum Mode {
    PUBLISH,
    /** Nothing changes. The result tells what would, and what conflicts. */
    DRY_RUN,
    /**
     * It stays in the working catalog, with ours where the sides conflict, until the next commit.
     */
    NO_COMMIT
  }

  private final Revision source;
  private final @Nullable Author author;
  private final @Nullable String message;
  private final Resolution resolution;
  private final Mode mode;

  private MergeOptions(
      Revision source,
      @Nullable Author author,
      @Nullable String message,
      Resolution resolution,
      Mode mode) {
    this.source = source;
    this.author = author;
    this.message = message;
    this.resolution = resolution;
    this.mode = mode;
  }

  /**
   * Publishes unless there is a conflict: a pick under its version's author, all else under the
   * login name.
   */
  public static MergeOptions of(Revision source) {
    return new MergeOptions(source, null, null, Resolution.none(), Mode.PUBLISH);
  }

  public MergeOptions withAuthor(Author author) {
    return new MergeOptions(source, author, message, resolution, mode);
  }

  public MergeOptions withMessage(String message) {
    return new MergeOptions(source, author, message, resolution, mode);
  }

  public MergeOptions withResolution(Resolution resolution) {
    return new MergeOptions(source, author, message, resolution, mode);
  }

  /** For {@link Repo#mergeInto}, whose result tells what was not published. */
  public MergeOptions withMode(Mode mode) {
    return new MergeOptions(source, author, message, resolution, mode);
  }

  public Revision source() {
    return source;
  }

  /** The author that was given, or else the login name. */
  public Author author() {
    return author == null ? Author.login() : author;
  }

  /** Whether an author was given. If not, a pick keeps that of its version. */
  public boolean hasAuthor() {
    return author != null;
  }

  public Optional<String> message() {
    return Optional.ofNullable(message);
  }

  public Resolution resolution() {
    return resolution;
  }

  public Mode mode() {
    return mode;
  }
}
