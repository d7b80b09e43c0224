package dev.fdl;

import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A change may have been published, or may yet be. Repeating the call is safe, and settles it. */
public final class OutcomeUnknownException extends FdlException {
  private static final long serialVersionUID = 1L;

  private final @Nullable String work;

  private final @Nullable String version;

  public OutcomeUnknownException(String message, VersionId version, Throwable cause) {
    super(message, "Run the same command again: it finds out, and never publishes twice.", cause);
    this.work = null;
    this.version = version.text();
  }

  public OutcomeUnknownException(String message, String hint, @Nullable Throwable cause) {
    super(message, hint, cause);
    this.work = null;
    this.version = cause instanceof OutcomeUnknownException unknown ? unknown.version : null;
  }

  /** For a run, whose job would do its work a second time if it were repeated. */
  public OutcomeUnknownException(OutcomeUnknownException cause, Path work) {
    super(
        String.valueOf(cause.getMessage()),
        "Do not run the job again. Its work is kept in "
            + work
            + ". Push that: it finds out, and never publishes twice.",
        cause);
    this.work = work.toString();
    this.version = cause.version;
  }

  /** The version that may have been published, if the doubt is about one. */
  public Optional<VersionId> version() {
    return Optional.ofNullable(version).map(VersionId::new);
  }

  /** The working catalog to push, if that is what settles it. */
  public Optional<Path> work() {
    return Optional.ofNullable(work).map(Path::of);
  }
}
