package dev.fdl.internal.ops;

import dev.fdl.CheckResult;
import dev.fdl.VersionId;
import dev.fdl.internal.checks.Checks;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.WorkContents;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Runs the declared checks alone, on all rows. It changes nothing. */
public final class Check {
  private Check() {}

  /** The parent is the last commit or, if nothing has changed since, the one before that. */
  public static List<CheckResult> ofWork(Storage repo, Path path) throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs()) {
      Versions versions = work.versions();
      WorkContents frozen = work.freeze(catalogs);
      if (!frozen.changed()) {
        Optional<VersionId> head = work.state().head();
        return head.isEmpty() ? List.of() : ofVersion(versions, versions.get(head.get()));
      }
      frozen.catalog().seal();
      return run(repo, work.head(catalogs), frozen.catalog());
    }
  }

  /** A parent that has expired counts as having no table. */
  public static List<CheckResult> ofVersion(Versions versions, VersionRecord version)
      throws IOException, SQLException {
    try (OpenVersions open = OpenVersions.start(versions)) {
      Optional<VersionRecord> parent = new Ancestry(versions).firstParent(version);
      boolean readable = parent.isPresent() && !versions.seemsExpired(parent.get().id());
      return run(
          versions.repo(),
          readable ? Optional.of(open.catalog(parent.get())) : Optional.empty(),
          open.catalog(version));
    }
  }

  private static List<CheckResult> run(Storage repo, Optional<Catalog> parent, Catalog catalog)
      throws IOException, SQLException {
    try (RowEngine engine = new RowEngine(repo, catalog.owner())) {
      return new Checks(engine, Comparison.of(repo.config().dataDir(), parent, catalog))
          .run(List.of());
    }
  }
}
