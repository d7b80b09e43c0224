package dev.fdl.serve.internal.rows;

import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * Why a visitor does not get what they asked for. The message is theirs to read, so it names no
 * path.
 */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;

  public Refusal(int status, String message) {
    this(status, message, null);
  }

  public Refusal(int status, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.status = status;
  }

  public int status() {
    return status;
  }

  /** Whether the work went past a limit, as it would again. */
  boolean isPastLimit() {
    return status == HttpStatus.UNPROCESSABLE_ENTITY_422;
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
