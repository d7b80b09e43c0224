package dev.fdl.internal.ops;

import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.repo.Staged;
import dev.fdl.internal.repo.StagedFolder;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.work.WorkFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Brings versions into a working catalog's folder. */
final class LocalCopies {
  private LocalCopies() {}

  /** Returns the path of the version's catalog, which has passed its sha256. */
  static Path fetch(WorkFolder folder, Versions versions, VersionRecord version)
      throws IOException {
    Optional<Staged> copy = folder.copyOf(version.id());
    if (copy.isEmpty() || !StagedFolder.hasRightHashes(copy.get())) {
      Path draft = folder.draft();
      StagedFolder.download(versions.repo().versions(), version, draft);
      copy = Optional.of(folder.keep(draft, version.id()));
    }
    versions.remember(copy.get());
    return folder.catalogOf(version.id());
  }
}
