package dev.fdl.vgi.internal.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A binary field. It shares its array, which nobody changes. */
public final class Bytes {
  public static final Bytes EMPTY = new Bytes(new byte[0]);

  private final byte[] array;

  public Bytes(byte[] array) {
    this.array = array;
  }

  public static Bytes of(String text) {
    return new Bytes(text.getBytes(UTF_8));
  }

  public byte[] array() {
    return array;
  }

  public String text() {
    return new String(array, UTF_8);
  }
}
