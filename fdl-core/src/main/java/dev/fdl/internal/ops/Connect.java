package dev.fdl.internal.ops;

import dev.fdl.FdlException;
import dev.fdl.Lake;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.NewerFormat;
import dev.fdl.internal.engine.Databases;
import dev.fdl.internal.reading.OpenLake;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/** Opens a DuckDB on a version or on a working catalog. */
public final class Connect {
  private Connect() {}

  public static Lake version(Storage repo, Version version) throws IOException, SQLException {
    return use(OpenLake.forUser(repo, false), lake -> lake.attach(version, "lake"));
  }

  public static Lake working(Storage repo, Path path) throws IOException, SQLException {
    String attach;
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      Optional<VersionId> base = work.state().base();
      Optional<Staged> copy = base.isEmpty() ? Optional.empty() : work.folder().copyOf(base.get());
      attach = work.attachSql(copy.map(Staged::record));
    }
    try {
      return use(OpenLake.forUser(repo, true), lake -> lake.db().execute(attach));
    } catch (SQLException e) {
      try (Db sqlite = Databases.sqlite(path, false)) {
        if (NewerFormat.isFormatOf(sqlite)) {
          throw new FdlException(
              path
                  + " was migrated to DuckLake "
                  + NewerFormat.FORMAT
                  + ", which fdl's own DuckDB cannot attach",
              "Commit it, then check it out again, which brings it back to "
                  + CatalogTable.FORMAT
                  + ". Or go on with it in DuckDB 2.0.",
              e);
        }
      }
      throw e;
    }
  }

  private interface Attacher {
    void attach(OpenLake lake) throws SQLException;
  }

  private static Lake use(OpenLake lake, Attacher attacher) throws SQLException {
    try {
      attacher.attach(lake);
      lake.db().execute("USE lake");
      return lake;
    } catch (SQLException | RuntimeException e) {
      lake.close();
      throw e;
    }
  }
}
