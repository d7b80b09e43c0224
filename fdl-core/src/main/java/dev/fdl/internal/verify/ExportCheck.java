package dev.fdl.internal.verify;

import static java.util.Objects.requireNonNull;

import dev.fdl.VersionId;
import dev.fdl.common.exports.ExportedFile;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Checks the files that were exported for live versions. No row is lost with one, so it only warns.
 */
final class ExportCheck {
  private ExportCheck() {}

  static void run(Storage repo, Versions.Listing listing, boolean deep, Findings findings)
      throws IOException {
    Map<Key, ExportedFile> files = new TreeMap<>();
    Map<Key, VersionId> owners = new HashMap<>();
    for (VersionId id : listing.recorded()) {
      for (Store.Entry list : listing.folder(id)) {
        if (!listing.expired().contains(id)
            && list.key().path().startsWith(ExportedFile.listsOf(id))) {
          for (ExportedFile file : ExportedFile.read(repo.store(), list.key())) {
            files.put(file.key(), file);
            owners.put(file.key(), id);
          }
        }
      }
    }
    Requests.findEach(repo, files.values(), file -> problemOf(repo, file, deep))
        .forEach(
            (file, problem) ->
                findings.warn(
                    file.key().path(),
                    "%s, so Iceberg's readers may fail. Delete it if it is there, and run fdl iceberg again for version %s or its branch"
                        .formatted(problem, requireNonNull(owners.get(file.key())).abbreviated())));
  }

  private static Optional<String> problemOf(Storage repo, ExportedFile file, boolean deep)
      throws IOException {
    Optional<Store.Entry> stored = repo.store().stat(file.key());
    Optional<String> sha256 = ExportedFile.sha256Of(file.key());
    if (stored.isEmpty()) {
      return Optional.of("is missing");
    }
    // A catalog's own files change with their branch.
    boolean isDamaged =
        sha256.isPresent()
            && (stored.get().size() != file.bytes()
                || (deep && !repo.digest(file.key()).map(Digest::sha256).equals(sha256)));
    return isDamaged ? Optional.of("is damaged") : Optional.empty();
  }
}
