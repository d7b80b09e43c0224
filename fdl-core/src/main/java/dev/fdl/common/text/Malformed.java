package dev.fdl.common.text;

import dev.fdl.DamageException;

/** A stored file that does not follow the format. */
public final class Malformed extends DamageException {
  private static final long serialVersionUID = 1L;

  private Malformed(String message) {
    super(message);
  }

  public static Malformed file(String source, String problem) {
    return new Malformed(source + " cannot be read: " + problem);
  }
}
