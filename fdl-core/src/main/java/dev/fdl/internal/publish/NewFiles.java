package dev.fdl.internal.publish;

import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.catalog.FileChanges;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.ByteRange;
import dev.fdl.store.Key;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Hashes the files that a catalog names and that its parents' manifests lack. */
final class NewFiles {
  private final Versions versions;
  private final List<VersionRecord> known = new ArrayList<>();
  private final Map<Key, String> given = new HashMap<>();

  private final Map<VersionId, Optional<Manifest>> manifests = new HashMap<>();
  private final Map<Key, Digest> digested = new ConcurrentHashMap<>();
  private final Set<Key> notParquet = new HashSet<>();

  NewFiles(Versions versions) {
    this.versions = versions;
  }

  void trust(VersionRecord version) {
    known.add(version);
  }

  void trust(Map<Key, String> hashes) {
    given.putAll(hashes);
  }

  /** Has {@link #hash} refuse those of these files that are new, as they are not Parquet. */
  void distrust(Collection<Key> keys) {
    notParquet.addAll(keys);
  }

  /** Opens part of a file. One that needs a hash gets it on the way, which saves a request. */
  Optional<InputStream> open(Key key, ByteRange range) throws IOException {
    if (knownHash(key) != null) {
      return Tails.inStore(versions.repo()).open(key, range);
    }
    try (InputStream whole = versions.repo().store().open(key).orElse(null)) {
      if (whole == null) {
        return Optional.empty();
      }
      ByteArrayOutputStream part = new ByteArrayOutputStream();
      digested.put(key, Digest.copy(whole, keeping(range, part), Long.MAX_VALUE));
      return Optional.of(new ByteArrayInputStream(part.toByteArray()));
    }
  }

  /** Passes on only the bytes that lie in a range. */
  private static OutputStream keeping(ByteRange range, OutputStream part) {
    return new FilterOutputStream(part) {
      private long position;

      @Override
      public void write(byte[] bytes, int start, int length) throws IOException {
        long from = Math.max(0, range.offset() - position);
        long to = Math.min(length, range.offset() + range.length() - position);
        if (from < to) {
          out.write(bytes, start + (int) from, (int) (to - from));
        }
        position += length;
      }
    };
  }

  private @Nullable String knownHash(Key key) throws IOException {
    String hash = given.get(key);
    for (int i = 0; hash == null && i < known.size(); i++) {
      hash = manifestOf(known.get(i)).map(manifest -> manifest.hashOf(key)).orElse(null);
    }
    return hash;
  }

  private synchronized Optional<Manifest> manifestOf(VersionRecord version) throws IOException {
    Optional<Manifest> manifest = manifests.get(version.id());
    if (manifest == null) {
      manifest = versions.manifest(version);
      manifests.put(version.id(), manifest);
    }
    return manifest;
  }

  /** The hash of every file in {@code sizes}. */
  Map<Key, String> hash(Map<Key, Long> sizes) throws IOException {
    Storage repo = versions.repo();
    Map<Key, String> hashes = new LinkedHashMap<>();
    List<Key> unhashed = new ArrayList<>();
    for (Key key : sizes.keySet()) {
      String hash = knownHash(key);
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
    List<String> garbled =
        unhashed.stream().filter(notParquet::contains).map(repo::locate).toList();
    if (!garbled.isEmpty()) {
      throw new FdlException(
          "A new data file cannot be read as Parquet:" + Text.indentedList(garbled),
          "Put the file back as DuckDB wrote it. " + SAVE_THE_REST);
    }
    return hashes;
  }

  /** Refuses files that were added again, and no longer hold what the parent's manifest says. */
  void requireUnchanged(Map<Key, Long> idsOfFiles, Manifest parent) throws IOException {
    if (idsOfFiles.isEmpty()) {
      return;
    }
    Map<Key, String> hashes = new HashMap<>(given);
    digest(
            versions.repo(),
            idsOfFiles.keySet().stream().filter(key -> !given.containsKey(key)).toList())
        .forEach((key, digest) -> hashes.put(key, digest.sha256()));
    idsOfFiles.forEach(
        (key, id) -> {
          String hash = hashes.get(key);
          if (hash == null) {
            throw lost(versions.repo(), List.of(key));
          } else if (!hash.equals(parent.hashOf(key))) {
            throw FileChanges.overwritten(key, "contents", id);
          }
        });
  }

  private static final String SAVE_THE_REST =
      "If you cannot, check out a second working catalog, attach both, and copy over the tables"
          + " that still read.";

  private Map<Key, Digest> digest(Storage repo, List<Key> keys) throws IOException {
    Map<Key, Digest> found = new ConcurrentHashMap<>();
    Parallel.forEach(
        keys,
        repo.store().concurrency(),
        repo.progress(),
        "Hashing new files",
        key -> {
          Digest read = digested.get(key);
          (read == null ? repo.digest(key) : Optional.of(read))
              .ifPresent(digest -> found.put(key, digest));
        });
    if (!found.isEmpty()) {
      repo.store().sync(found.keySet());
    }
    return found;
  }

  static FdlException lost(Storage repo, Collection<Key> keys) {
    return new FdlException(
        "This work names data files that are missing from the repository, or are being pruned:"
            + Text.indentedList(keys.stream().sorted().map(repo::locate).toList()),
        "Put them back. " + SAVE_THE_REST);
  }
}
