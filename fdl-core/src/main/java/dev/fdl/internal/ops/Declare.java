package dev.fdl.internal.ops;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.DeclaredToml;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.lake.Declarations;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Reads and sets the declarations of a working catalog. They lie in its baseline, so an attached
 * DuckDB is not disturbed.
 */
public final class Declare {
  private Declare() {}

  public static Declarations read(Storage repo, Path path) throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs()) {
      return Declared.read(work.current(catalogs));
    }
  }

  public static Declarations set(Storage repo, Path path, String toml)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs()) {
      String dataDir = repo.config().dataDir();
      Catalog now = work.current(catalogs);
      LakeState lake = Comparison.of(dataDir, Optional.empty(), now).after().state();
      Declared declared = DeclaredToml.parse(toml, lake, repo.progress()::note);
      if (!declared.equals(Declared.of(lake))) {
        now.seal();
        Catalog next = catalogs.copy(now.file(), work.folder().draft().resolve(Layout.CATALOG));
        declared.writeTo(next);
        boolean uncommitted =
            work.state().merge().isPresent()
                || !Comparison.of(dataDir, work.head(catalogs), next).changes().isEmpty();
        next.finish();
        work.saveBaseline(next.file(), uncommitted);
      }
      return declared;
    }
  }
}
