package dev.fdl;

/** Something that a version needs is missing from the repository, or has changed. */
public final class DamageException extends FdlException {
  private static final long serialVersionUID = 1L;

  public DamageException(String message) {
    super(message, "Restore that file from a backup or a mirror, or use another version.");
  }
}
