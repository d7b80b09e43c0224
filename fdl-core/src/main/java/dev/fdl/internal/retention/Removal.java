package dev.fdl.internal.retention;

import static java.util.stream.Collectors.toMap;

import dev.fdl.SweepResult;
import dev.fdl.VersionId;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.ExpiryMark;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Makes the changes of a sweep, and counts them. Each step is safe to repeat. */
final class Removal {
  /** One request on S3, and one step of progress. */
  private static final int BATCH = 1000;

  private final Versions versions;
  private final Storage repo;
  private final Set<VersionId> expired = new TreeSet<>(Comparator.reverseOrder());
  private final Map<String, String> failures = new TreeMap<>();
  private long files;
  private long bytes;

  Removal(Versions versions) {
    this.versions = versions;
    this.repo = versions.repo();
  }

  /**
   * The size of each catalog that these versions still have, and of each page that shows their
   * values.
   */
  static Map<Key, Long> catalogs(Versions versions, Versions.Listing listing, Set<VersionId> ids)
      throws IOException {
    Map<Key, Long> catalogs = new LinkedHashMap<>();
    for (VersionId id : ids) {
      for (Store.Entry entry : listing.folder(id)) {
        if (isCatalog(versions, id, entry.key())) {
          catalogs.put(entry.key(), entry.size());
        }
      }
    }
    listing.folders().values().stream()
        .flatMap(List::stream)
        .filter(page -> Layout.shownBy(page.key()).stream().anyMatch(ids::contains))
        .forEach(page -> catalogs.put(page.key(), page.size()));
    return catalogs;
  }

  private static boolean isCatalog(Versions versions, VersionId id, Key key) throws IOException {
    if (Set.of(Layout.RECORD, Layout.MANIFEST, Layout.EXPIRED).contains(key.name())) {
      return false;
    }
    return key.equals(Layout.inVersion(id, Layout.CATALOG))
        || versions
            .findIfSound(id)
            .filter(record -> record.catalog().key().equals(key))
            .isPresent();
  }

  /** The size of each manifest that these versions still have. */
  static Map<Key, Long> manifests(Versions.Listing listing, Set<VersionId> ids) {
    return ids.stream()
        .flatMap(id -> listing.file(Layout.inVersion(id, Layout.MANIFEST)).stream())
        .collect(toMap(Store.Entry::key, Store.Entry::size));
  }

  void markExpired(Set<VersionId> ids) throws IOException {
    Body mark = ExpiryMark.of(repo.options().clock().instant(), ExpiryMark.RETENTION);
    Parallel.forEach(
        ids,
        repo.store().concurrency(),
        repo.progress(),
        "Expiring versions",
        id -> {
          Key key = Layout.inVersion(id, Layout.EXPIRED);
          // A repair's mark is replaced, which lets the version's files go. A retired version is on
          // a sweep's list only if the user named it.
          if (!repo.put(key, mark) && Retired.isMarked(repo, id)) {
            Requests.write(repo, key, mark, new Store.Expect.Any());
          }
        });
    expired.addAll(ids);
  }

  /** Deletes the exports, catalogs and pages of versions that are already marked as expired. */
  void deleteCatalogs(Versions.Listing listing, Set<VersionId> ids) throws IOException {
    Map<Key, Long> exported = ExportedFiles.unneeded(repo, listing, ids);
    deleteCounting(exported, "Deleting exports");
    // Only the lists make a later sweep look for what is left.
    if (exported.keySet().stream().map(Key::path).noneMatch(failures::containsKey)) {
      deleteCounting(ExportedFiles.lists(listing, ids), "Deleting exports");
    }
    deleteCounting(catalogs(versions, listing, ids), "Deleting catalogs");
  }

  /** Deletes the manifests of versions that are already marked as expired. */
  void deleteManifests(Versions.Listing listing, Set<VersionId> ids) throws IOException {
    deleteCounting(manifests(listing, ids), "Deleting manifests");
  }

  private void deleteCounting(Map<Key, Long> sizes, String task) throws IOException {
    for (Key key : delete(new TreeSet<>(sizes.keySet()), task)) {
      bytes += sizes.getOrDefault(key, 0L);
    }
  }

  /**
   * Deletes data files, and returns false if any is left. A file that has no size in {@code sizes}
   * was already gone, and is not counted.
   */
  boolean deleteFiles(Set<Key> keys, Map<String, Long> sizes) throws IOException {
    List<Key> deleted = delete(keys, "Deleting files");
    for (Key key : deleted) {
      Long size = sizes.get(key.path());
      if (size != null) {
        files++;
        bytes += size;
      }
    }
    return deleted.size() == keys.size();
  }

  void deleteLeftovers(List<Key> keys) throws IOException {
    delete(keys, "Tidying up");
  }

  private List<Key> delete(Collection<Key> keys, String task) throws IOException {
    List<Key> all = List.copyOf(keys);
    List<Key> deleted = new ArrayList<>();
    for (int start = 0; start < all.size(); start += BATCH) {
      List<Key> batch = all.subList(start, Math.min(all.size(), start + BATCH));
      Map<Key, String> left = repo.store().delete(batch);
      left.forEach((key, reason) -> failures.put(key.path(), reason));
      batch.stream().filter(key -> !left.containsKey(key)).forEach(deleted::add);
      repo.progress().update(task, (long) start + batch.size(), all.size());
    }
    return deleted;
  }

  boolean hasExpired(VersionId id) {
    return expired.contains(id);
  }

  boolean hasFailed() {
    return !failures.isEmpty();
  }

  SweepResult result(Set<VersionId> planned) throws IOException {
    List<VersionId> spared = new ArrayList<>();
    for (VersionId id : planned) {
      if (!expired.contains(id) && !versions.isExpired(id)) {
        spared.add(id);
      }
    }
    return new SweepResult(
        List.copyOf(expired),
        List.copyOf(spared),
        files,
        bytes,
        Collections.unmodifiableMap(failures));
  }
}
