package dev.fdl.vgi.internal.wire;

/** A message that is malformed, too large, or not one that this worker speaks. */
public final class ProtocolException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ProtocolException(String message) {
    super(message);
  }

  ProtocolException(String message, Throwable cause) {
    super(message, cause);
  }

  static ProtocolException malformed(String reason) {
    return new ProtocolException("Malformed VGI message: " + reason);
  }

  /** Arrow meets bad bytes with any kind of exception. */
  static ProtocolException malformed(Exception cause) {
    return cause instanceof ProtocolException known
        ? known
        : new ProtocolException("Malformed VGI message: " + cause, cause);
  }
}
