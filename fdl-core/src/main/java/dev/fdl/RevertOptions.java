package dev.fdl;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What to go back to, and what the new version says. Immutable. */
public final class RevertOptions {
  private final Revision target;
  private final Author author;
  private final @Nullable String message;
  private final @Nullable String branch;

  private RevertOptions(
      Revision target, Author author, @Nullable String message, @Nullable String branch) {
    this.target = target;
    this.author = author;
    this.message = message;
    this.branch = branch;
  }

  /** Reverts the default branch, under the login name. */
  public static RevertOptions to(Revision target) {
    return new RevertOptions(target, Author.login(), null, null);
  }

  public RevertOptions withAuthor(Author author) {
    return new RevertOptions(target, author, message, branch);
  }

  public RevertOptions withMessage(String message) {
    return new RevertOptions(target, author, message, branch);
  }

  public RevertOptions withBranch(String branch) {
    return new RevertOptions(target, author, message, branch);
  }

  public Revision target() {
    return target;
  }

  public Author author() {
    return author;
  }

  public Optional<String> message() {
    return Optional.ofNullable(message);
  }

  public Optional<String> branch() {
    return Optional.ofNullable(branch);
  }
}
