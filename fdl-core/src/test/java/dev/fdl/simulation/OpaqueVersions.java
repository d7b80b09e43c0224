package dev.fdl.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.Author;
import dev.fdl.VersionId;
import dev.fdl.common.json.JsonObject;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes versions whose catalog is a few bytes that no DuckDB could open. */
public final class OpaqueVersions {
  private OpaqueVersions() {}

  /** A key such as DuckLake would choose. */
  public static Key dataFile(Storage repo) {
    return new Key("data/main/t/ducklake-" + repo.ids().next() + ".parquet");
  }

  /** Writes a data file of one byte, as DuckDB would: with no part in any protocol. */
  public static Key write(Store store, Key key) throws IOException {
    store.write(key, Body.of(new byte[1]), new Store.Expect.Any());
    return key;
  }

  public static Staged stage(Storage repo, List<VersionRecord> parents, Collection<Key> files) {
    VersionId id = repo.ids().after(parents);
    byte[] catalog = id.text().getBytes(UTF_8);
    Digest digest = Digest.of(catalog);
    Map<Key, String> hashes = new HashMap<>();
    hashes.put(Layout.inVersion(id, Layout.CATALOG), digest.sha256());
    files.forEach(key -> hashes.put(key, "0".repeat(64)));
    byte[] manifest = new Manifest(hashes).toBytes();
    Author author = new Author("tester", Optional.empty());
    VersionRecord record =
        new Draft(
                parents,
                repo.options().clock().instant(),
                author,
                "Change",
                new JsonObject(Map.of(), ""))
            .toRecord(id, digest, Digest.of(manifest));
    return new Staged(
        record, Body.of(catalog), Optional.of(Body.of(manifest)), Body.of(record.toBytes()));
  }
}
