package dev.fdl.serve.internal.rows;

import java.util.concurrent.TimeoutException;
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

  /** For a request that the visitor can correct. */
  static Refusal bad(String message) {
    return new Refusal(HttpStatus.BAD_REQUEST_400, message);
  }

  boolean isPastLimit() {
    return status == HttpStatus.UNPROCESSABLE_ENTITY_422;
  }

  /**
   * Whether another try would end alike. One that ran out of time may be quicker on a calmer
   * machine.
   */
  public boolean isFinal() {
    return status == HttpStatus.FORBIDDEN_403
        || (isPastLimit() && !(getCause() instanceof TimeoutException));
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
