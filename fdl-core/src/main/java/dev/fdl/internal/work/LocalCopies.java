package dev.fdl.internal.work;

import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/** Brings versions into a working catalog's folder. */
public final class LocalCopies {
  private LocalCopies() {}

  /** The catalog of the version that the next commit will follow, if there is one. */
  public static Optional<Catalog> head(WorkingCatalog work, Versions versions, Catalogs catalogs)
      throws IOException, SQLException {
    Optional<VersionId> id = work.state().head();
    return id.isEmpty() ? Optional.empty() : Optional.of(open(work, versions, catalogs, id.get()));
  }

  public static Catalog open(
      WorkingCatalog work, Versions versions, Catalogs catalogs, VersionId id)
      throws IOException, SQLException {
    if (!versions.isLocal(id) || !Files.exists(work.folder().catalogOf(id))) {
      fetch(work.folder(), versions, versions.get(id));
    }
    return catalogs.read(work.folder().catalogOf(id));
  }

  /** Returns the path of the version's catalog, which has passed its sha256. */
  public static Path fetch(WorkFolder folder, Versions versions, VersionRecord version)
      throws IOException {
    Optional<Staged> copy = folder.copyOf(version.id());
    if (copy.isEmpty() || !folder.hasRightHashes(copy.get().record())) {
      Path draft = folder.draft();
      versions.repo().versions().downloadAll(version, draft);
      copy = Optional.of(folder.keep(draft, version.id()));
    }
    versions.remember(copy.get());
    return folder.catalogOf(version.id());
  }
}
