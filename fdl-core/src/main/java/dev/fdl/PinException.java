package dev.fdl;

/** A version is not what a pin says that it is. */
public final class PinException extends DamageException {
  private static final long serialVersionUID = 1L;

  public PinException(String message) {
    super(
        message,
        "If the pin is right, do not rely on this version. Read it from another copy of the repository, or ask its publisher.");
  }
}
