package dev.fdl;

/** A checkout would discard uncommitted or unpushed work. */
public final class UnsavedWorkException extends FdlException {
  private static final long serialVersionUID = 1L;

  public UnsavedWorkException(String message) {
    super(message, "Commit and push it first, or force the checkout to discard it.");
  }
}
