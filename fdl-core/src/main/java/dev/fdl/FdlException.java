package dev.fdl;

import org.jspecify.annotations.Nullable;

/** A failure that a user can act on: the message gives the cause, the hint the next step. */
public class FdlException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String hint;

  public FdlException(String message, String hint) {
    this(message, hint, null);
  }

  public FdlException(String message, String hint, @Nullable Throwable cause) {
    super(message, cause);
    this.hint = hint;
  }

  /** What to do next, as one or more sentences. */
  public String hint() {
    return hint;
  }
}
