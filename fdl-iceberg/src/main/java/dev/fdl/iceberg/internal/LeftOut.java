package dev.fdl.iceberg.internal;

/** A table that Iceberg cannot show rightly. The message is the reason. */
public final class LeftOut extends RuntimeException {
  private static final long serialVersionUID = 1L;

  LeftOut(String reason) {
    super(reason);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
