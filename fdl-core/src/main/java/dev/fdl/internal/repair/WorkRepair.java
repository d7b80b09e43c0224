package dev.fdl.internal.repair;

import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.HistoryReader;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.work.WorkFolder;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.store.Body;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/**
 * Mends a working catalog's state, and restores the repository's versions from the copies beside
 * it.
 */
final class WorkRepair {
  private WorkRepair() {}

  static void run(Storage repo, Path path, Edits edits, boolean dryRun)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.openForCheckout(repo, path, true)) {
      Optional<VersionId> base = Optional.empty();
      for (VersionId id : work.folder().copiedVersions()) {
        if (!repo.keys(Layout.VERSIONS + id + "/").isEmpty()) {
          restore(repo, work.folder(), id, edits);
          base = isPublished(repo, id) ? Optional.of(id) : base;
        }
      }
      if (!work.isWhole() || !work.hasSoundCommits()) {
        if (!dryRun) {
          work.restart(base);
        }
        edits.note(
            work.folder().resolve("state.json").toString(),
            "Write it again, with all the work as uncommitted. Then commit that to a new branch");
      }
    }
  }

  /**
   * Whether a ref reaches a version. That it is in the store proves nothing, since a refused push
   * leaves its upload.
   */
  private static boolean isPublished(Storage repo, VersionId id) throws IOException {
    return new HistoryReader(repo.versions())
        .walk(Integer.MAX_VALUE).stream().anyMatch(version -> version.id().equals(id));
  }

  private static void restore(Storage repo, WorkFolder folder, VersionId id, Edits edits)
      throws IOException {
    Optional<Staged> copy = folder.copyOf(id);
    if (copy.isPresent()
        && folder.hasRightHashes(copy.get().record())
        && !repo.versions().isExpired(id)) {
      for (Map.Entry<VersionRecord.Part, Body> part : copy.get().parts().entrySet()) {
        if (!repo.digest(part.getKey().key()).equals(Optional.of(part.getKey().digest()))) {
          edits.replace(
              edits.look(part.getKey().key()),
              part.getValue(),
              "Restore it from the working catalog's copy");
        }
      }
    }
  }
}
