package dev.fdl;

/**
 * The repository's present state rules a change out. Nothing was published, and no work is lost.
 */
public class RefusedException extends FdlException {
  private static final long serialVersionUID = 1L;

  public RefusedException(String message, String hint) {
    super(message, hint);
  }
}
