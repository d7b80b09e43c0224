package dev.fdl.internal.transfer;

import dev.fdl.DamageException;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A file to copy, and what is known of it.
 *
 * @param name its path or URL
 * @param sha256 empty if none was recorded
 */
public record Original(
    String name, Requests.Read<Optional<InputStream>> opener, long size, Optional<String> sha256)
    implements Body {
  public static Original in(Storage repo, Key key, long size, Optional<String> sha256) {
    return new Original(repo.locate(key), () -> repo.store().open(key), size, sha256);
  }

  static Original of(Path file, Optional<String> sha256) throws IOException {
    return new Original(
        file.toString(), () -> Optional.of(Files.newInputStream(file)), Files.size(file), sha256);
  }

  public boolean isLocal() {
    return !name.contains("://");
  }

  @Override
  public InputStream open() throws IOException {
    return opener.run().orElseThrow(() -> missing(name));
  }

  public static DamageException missing(String name) {
    return new DamageException(name + " is missing");
  }
}
