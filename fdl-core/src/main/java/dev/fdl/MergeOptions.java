package dev.fdl;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What to merge, and what the new version says. Immutable. */
public final class MergeOptions {
  private final Revision source;
  private final Author author;
  private final @Nullable String message;

  private MergeOptions(Revision source, Author author, @Nullable String message) {
    this.source = source;
    this.author = author;
    this.message = message;
  }

  /** Merges under the login name. */
  public static MergeOptions of(Revision source) {
    return new MergeOptions(source, Author.login(), null);
  }

  public MergeOptions withAuthor(Author author) {
    return new MergeOptions(source, author, message);
  }

  public MergeOptions withMessage(String message) {
    return new MergeOptions(source, author, message);
  }

  public Revision source() {
    return source;
  }

  public Author author() {
    return author;
  }

  public Optional<String> message() {
    return Optional.ofNullable(message);
  }
}
