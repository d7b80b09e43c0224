package dev.fdl;

/** A version is out of retention: it stays in the log, but cannot be opened. */
public final class ExpiredException extends FdlException {
  private static final long serialVersionUID = 1L;

  public ExpiredException(String message) {
    super(message, "Use a version that the log does not mark as expired.");
  }
}
