package dev.fdl.internal.reading;

import dev.fdl.DamageException;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the keys that the Python tool keeps beside a version's catalog. */
public final class PythonKeys {
  /** The file lists every data file too. */
  private static final int MAX_BYTES = 256 << 20;

  private record Listed(JsonObject tables) {}

  private record Entry(List<String> primaryKey) {}

  private PythonKeys() {}

  /**
   * Key columns by {@code schema.table}. Its older versions, and copies of some, have no such file.
   */
  public static Map<String, List<String>> of(Storage repo, VersionRecord version)
      throws IOException {
    if (!version.isPythonLayout()) {
      return Map.of();
    }
    Optional<VersionRecord.Part> part = version.pythonTables();
    Key key =
        part.map(VersionRecord.Part::key)
            .orElse(Layout.inVersion(version.id(), Layout.PYTHON_TABLES));
    Optional<byte[]> bytes = read(repo, key);
    if (bytes.isEmpty()) {
      return Map.of();
    }
    if (bytes.get().length > MAX_BYTES) {
      throw Malformed.file(repo.locate(key), "it is larger than the limit of 256 MB");
    }
    if (part.isPresent() && !Digest.of(bytes.get()).equals(part.get().digest())) {
      throw new DamageException(
          repo.locate(key) + " is damaged: it does not match its recorded sha256");
    }
    JsonObject tables =
        Json.parse(Text.utf8(bytes.get(), repo.locate(key)), repo.locate(key))
            .as(Listed.class)
            .tables();
    Map<String, List<String>> keys = new HashMap<>();
    for (String table : tables.members().keySet()) {
      keys.put(table, tables.get(table, Entry.class).primaryKey());
    }
    keys.values().removeIf(List::isEmpty);
    return keys;
  }

  private static Optional<byte[]> read(Storage repo, Key key) throws IOException {
    try {
      return repo.store().read(key, MAX_BYTES).map(file -> file.bytes());
    } catch (StoreException.Denied absentAndMayNotList) {
      return Optional.empty();
    }
  }
}
