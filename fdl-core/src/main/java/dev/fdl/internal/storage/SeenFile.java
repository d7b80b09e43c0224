package dev.fdl.internal.storage;

import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Optional;

/** A small file as it was read, or its absence, so that a later write can depend on that. */
public record SeenFile(Key key, Optional<Store.Tagged> content) {
  public static SeenFile read(Store store, Key key, int limit) throws IOException {
    return new SeenFile(key, store.read(key, limit));
  }

  /** An absent file has no bytes. */
  public byte[] bytes() {
    return content.map(Store.Tagged::bytes).orElse(new byte[0]);
  }

  /** The condition that the file is still as it was seen. */
  public Store.Expect unchanged() {
    return content.isEmpty()
        ? new Store.Expect.Absent()
        : new Store.Expect.Unchanged(content.get().etag());
  }
}
