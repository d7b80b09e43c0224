package dev.fdl.internal.transfer;

import dev.fdl.DamageException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/**
 * A file to copy, and what is known of it.
 *
 * @param name its path or URL
 * @param sha256 empty if none was recorded
 */
record Original(String name, Opener opener, long size, Optional<String> sha256) {
  /** Opens the file anew. Empty if it is absent. */
  interface Opener {
    Optional<InputStream> open() throws IOException;
  }

  boolean isLocal() {
    return !name.contains("://");
  }

  InputStream open() throws IOException {
    return opener.open().orElseThrow(() -> missing(name));
  }

  static DamageException missing(String name) {
    return new DamageException(name + " is missing");
  }
}
