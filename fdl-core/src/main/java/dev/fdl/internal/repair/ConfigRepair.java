package dev.fdl.internal.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.DamageException;
import dev.fdl.RepoOptions;
import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.format.Config;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.SeenFile;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Mends {@code fdl.json}. The manifests show where the data folder is. */
final class ConfigRepair {
  private static final Pattern ID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  private ConfigRepair() {}

  static Storage run(Store store, RepoOptions options, Edits edits) throws IOException {
    SeenFile seen = edits.look(Layout.CONFIG);
    Optional<Storage> found;
    try {
      found = Optional.of(Storage.open(store, options));
    } catch (DamageException e) {
      found = Optional.empty();
    }
    Storage guess =
        new Storage(
            store, new Config(Optional.empty(), Config.DEFAULT_DATA_DIR, false).toBytes(), options);
    Optional<String> dataDir = dataDir(guess.versions());
    if (found.isPresent() && dataDir.map(found.get().config().dataDir()::equals).orElse(true)) {
      return found.get();
    }
    Config config =
        new Config(
            ID.matcher(new String(seen.bytes(), UTF_8)).results().map(id -> id.group()).findFirst(),
            dataDir.orElse(Config.DEFAULT_DATA_DIR),
            false);
    edits.replace(
        seen,
        Body.of(config.toBytes()),
        "Write it again, with the data folder " + config.dataDir());
    return Storage.open(store, options);
  }

  /**
   * Works out the data folder from the newest readable version that has a file. Its manifest has
   * the file's whole key, and its catalog the part after the data folder.
   */
  private static Optional<String> dataDir(Versions versions) throws IOException {
    Versions.Listing listing = versions.list();
    for (VersionId id : new TreeSet<>(listing.recorded()).descendingSet()) {
      try {
        VersionRecord version = versions.get(id);
        Set<Key> keys =
            listing.expired().contains(id) || version.manifest().isEmpty()
                ? Set.of()
                : versions.files(version);
        if (!keys.isEmpty()) {
          Set<Key> ends =
              versions.fromCatalog(version, catalog -> LakeFiles.sizes(catalog, "").keySet());
          String key = Collections.min(keys).path();
          String end = Collections.min(ends).path();
          return Optional.of(key)
              .filter(whole -> whole.endsWith("/" + end))
              .map(whole -> whole.substring(0, whole.length() - end.length()));
        }
      } catch (DamageException tryAnOlderOne) {
        // A later step deals with it.
      }
    }
    return Optional.empty();
  }
}
