package dev.fdl.iceberg.internal;

import dev.fdl.FdlException;
import dev.fdl.common.text.Text;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;

/** Writes and deletes that either take effect or throw. */
final class Writes {
  private Writes() {}

  static void replace(Store store, Key key, Body body) throws IOException {
    if (store.write(key, body, new Store.Expect.Any()) instanceof Store.Outcome.Unknown unknown) {
      throw unknown.cause();
    }
  }

  static void delete(Store store, Collection<Key> keys) throws IOException {
    Map<Key, String> failures = keys.isEmpty() ? Map.of() : store.delete(keys);
    if (!failures.isEmpty()) {
      throw new FdlException(
          "Old exported files could not be removed:" + Text.indentedList(failures.entrySet()),
          "Check the right to delete, then run it again.");
    }
  }
}
