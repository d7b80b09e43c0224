package dev.fdl.store;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A store's failure, with a next step for the user. Neither text may hold a secret. */
public class StoreException extends IOException {
  private static final long serialVersionUID = 1L;

  private final String hint;

  public StoreException(String message, String hint, @Nullable Throwable cause) {
    super(message, cause);
    this.hint = hint;
  }

  public String hint() {
    return hint;
  }

  /** Access was denied. This says nothing on whether the key exists. */
  public static final class Denied extends StoreException {
    private static final long serialVersionUID = 1L;

    public Denied(String message, String hint, @Nullable Throwable cause) {
      super(message, hint, cause);
    }
  }
}
