package dev.fdl.internal.ops;

import dev.fdl.FdlException;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.io.Digest;
import dev.fdl.internal.io.Parallel;
import dev.fdl.internal.io.Text;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Versions;
import dev.fdl.store.Key;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Hashes the files that a catalog names and that its parents' manifests lack. */
final class NewFiles {
  private NewFiles() {}

  /** The hash of every file in {@code sizes}. */
  static Map<Key, String> hash(Versions versions, Map<Key, Long> sizes, List<VersionRecord> known)
      throws IOException {
    Repository repo = versions.repo();
    List<Manifest> manifests = new ArrayList<>();
    for (VersionRecord version : known) {
      versions.manifest(version).ifPresent(manifests::add);
    }
    Map<Key, String> hashes = new LinkedHashMap<>();
    List<Key> unhashed = new ArrayList<>();
    for (Key key : sizes.keySet()) {
      String hash = null;
      for (int i = 0; hash == null && i < manifests.size(); i++) {
        hash = manifests.get(i).hashOf(key);
      }
      if (hash == null) {
        unhashed.add(key);
      } else {
        hashes.put(key, hash);
      }
    }
    Map<Key, Digest> found = digest(repo, unhashed);
    List<Key> missing = unhashed.stream().filter(key -> !found.containsKey(key)).toList();
    if (!missing.isEmpty()) {
      throw lost(repo, missing);
    }
    List<String> resized = new ArrayList<>();
    found.forEach(
        (key, digest) -> {
          hashes.put(key, digest.sha256());
          if (!Long.valueOf(digest.bytes()).equals(sizes.get(key))) {
            resized.add(
                "%s has %d bytes, not %d"
                    .formatted(repo.locate(key), digest.bytes(), sizes.get(key)));
          }
        });
    if (!resized.isEmpty()) {
      throw new FdlException(
          "The size of a new data file is not what the catalog says:" + Text.indentedList(resized),
          "Put the file back as DuckDB wrote it. " + SAVE_THE_REST);
    }
    return hashes;
  }

  private static final String SAVE_THE_REST =
      "If you cannot, check out a second working catalog, attach both, and copy over the tables"
          + " that still read.";

  private static Map<Key, Digest> digest(Repository repo, List<Key> keys) throws IOException {
    Map<Key, Digest> found = new ConcurrentHashMap<>();
    Parallel.forEach(
        keys,
        repo.store().concurrency(),
        repo.progress(),
        "Hashing new files",
        key -> {
          Optional<InputStream> file = repo.store().open(key);
          if (file.isPresent()) {
            try (InputStream in = file.get()) {
              found.put(key, Digest.of(in));
            }
          }
        });
    if (!found.isEmpty()) {
      repo.store().sync(found.keySet());
    }
    return found;
  }

  static FdlException lost(Repository repo, Collection<Key> keys) {
    return new FdlException(
        "This work names data files that are missing from the repository, or are being pruned:"
            + Text.indentedList(keys.stream().sorted().map(repo::locate).toList()),
        "Put them back. " + SAVE_THE_REST);
  }
}
