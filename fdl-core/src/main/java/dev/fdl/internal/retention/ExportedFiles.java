package dev.fdl.internal.retention;

import static java.util.stream.Collectors.toMap;

import dev.fdl.VersionId;
import dev.fdl.common.exports.ExportedFile;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the exported files that go when some versions expire. */
final class ExportedFiles {
  private ExportedFiles() {}

  /** The size of each list that these versions have. */
  static Map<Key, Long> lists(Versions.Listing listing, Set<VersionId> ids) {
    return ids.stream()
        .flatMap(
            id ->
                listing.folder(id).stream()
                    .filter(file -> file.key().path().startsWith(ExportedFile.listsOf(id))))
        .collect(toMap(Store.Entry::key, Store.Entry::size));
  }

  /**
   * The size of each file that no other live version lists. That includes the shared files that
   * none lists, since an export that was cut short may have left these versions' rows in them.
   */
  static Map<Key, Long> unneeded(Storage repo, Versions.Listing listing, Set<VersionId> ids)
      throws IOException {
    Map<Key, Long> files = new ConcurrentHashMap<>();
    Set<Key> leaving = lists(listing, ids).keySet();
    if (leaving.isEmpty()) {
      return files;
    }
    for (Key list : leaving) {
      ExportedFile.read(repo.store(), list).forEach(file -> files.put(file.key(), file.bytes()));
    }
    repo.list(
        ExportedFile.SHARED,
        file ->
            ExportedFile.sha256Of(file.key())
                .ifPresent(hash -> files.put(file.key(), file.size())));
    files.keySet().removeIf(key -> key.path().startsWith(repo.config().dataDir()));
    Set<VersionId> staying = new HashSet<>(listing.recorded());
    staying.removeAll(ids);
    staying.removeAll(listing.expired());
    Parallel.forEach(
        lists(listing, staying).keySet(),
        repo.store().concurrency(),
        list -> ExportedFile.read(repo.store(), list).forEach(file -> files.remove(file.key())));
    return files;
  }
}
