package dev.fdl;

import org.jspecify.annotations.Nullable;

/** A change may have been published, or may yet be. Repeating the call is safe, and settles it. */
public final class OutcomeUnknownException extends FdlException {
  private static final long serialVersionUID = 1L;

  public OutcomeUnknownException(String message, @Nullable Throwable cause) {
    super(message, "Run the same command again: it finds out, and never publishes twice.", cause);
  }
}
