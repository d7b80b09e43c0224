package dev.fdl.internal.ops;

import static dev.fdl.internal.sql.Sql.literal;

import dev.fdl.FdlException;
import dev.fdl.Lake;
import dev.fdl.VersionId;
import dev.fdl.internal.catalog.WebPaths;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.io.WebAddress;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Staged;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.sql.Db;
import dev.fdl.internal.sql.Engines;
import dev.fdl.internal.sql.Sql;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;

/** Opens a DuckDB with the {@code ducklake} extension. Only what touches rows needs one. */
public final class Connect {
  private Connect() {}

  public static Lake version(Versions versions, VersionRecord version)
      throws IOException, SQLException {
    OpenLake lake = start(versions.repo(), false);
    try {
      attach(lake, versions, version, "lake");
      lake.db().execute("USE lake");
      return lake;
    } catch (IOException | SQLException | RuntimeException e) {
      lake.close();
      throw e;
    }
  }

  public static Lake working(Repository repo, Path path) throws IOException, SQLException {
    String attach;
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      Optional<VersionId> base = work.state().base();
      Optional<Staged> copy = base.isEmpty() ? Optional.empty() : work.folder().copyOf(base.get());
      attach = Attach.working(repo, work.folder().file(), copy.map(Staged::record));
    }
    OpenLake lake = start(repo, true);
    try {
      lake.db().execute(attach + " USE lake");
      return lake;
    } catch (SQLException | RuntimeException e) {
      lake.close();
      throw e;
    }
  }

  /** Attaches a checked copy of a version's catalog, read-only. */
  public static void attach(OpenLake lake, Versions versions, VersionRecord version, String name)
      throws IOException, SQLException {
    versions.requireLive(version);
    Path copy = versions.download(version, version.catalog(), lake.newFile());
    attachCopy(lake, versions.repo(), copy, name);
  }

  /** Attaches a private copy of a catalog, read-only. It may change the copy first. */
  public static void attachCopy(OpenLake lake, Repository repo, Path copy, String name)
      throws SQLException {
    if (WebAddress.isWeb(repo.dataPath())) {
      WebPaths.escape(lake.db(), copy);
    }
    lake.db().execute(Attach.readOnly(copy.toString(), repo.dataPath(), name));
  }

  /** A DuckDB that can reach the repository's files, with nothing attached yet. */
  public static OpenLake start(Repository repo, boolean withSqlite)
      throws IOException, SQLException {
    Optional<Path> folder = repo.options().extensionDir();
    OpenLake lake =
        new OpenLake(
            Engines.duckDb(
                folder.isEmpty() ? Map.of() : Map.of("allow_unsigned_extensions", "true")));
    try {
      load(lake.db(), folder, "ducklake");
      if (withSqlite) {
        load(lake.db(), folder, "sqlite_scanner");
      }
      // Where it is at hand, SQL may also read a URL from a lake that is in a folder.
      if (repo.store().location().contains("://")
          || (withSqlite && folder.filter(f -> Files.exists(fileOf(f, "httpfs"))).isPresent())) {
        load(lake.db(), folder, "httpfs");
      }
      lake.db()
          .execute(
              folder.isPresent()
                  ? "SET allow_unsigned_extensions = false"
                  : "SET autoinstall_known_extensions = true");
      signIn(lake.db(), repo.store());
      return lake;
    } catch (IOException | SQLException | RuntimeException e) {
      lake.close();
      throw e;
    }
  }

  private static Path fileOf(Path folder, String extension) {
    return folder.toAbsolutePath().resolve(extension + ".duckdb_extension");
  }

  private static void load(Db db, Optional<Path> folder, String extension) {
    try {
      db.execute(
          folder.isPresent()
              ? "LOAD " + literal(fileOf(folder.get(), extension).toString())
              : "INSTALL " + extension + "; LOAD " + extension);
    } catch (SQLException e) {
      throw new FdlException(
          "DuckDB cannot load its " + extension + " extension: " + Sql.reason(e),
          "Connect to the internet once, or point FDL_EXTENSION_DIR at a folder that has "
              + extension
              + ".duckdb_extension for DuckDB 1.5.5.",
          e);
    }
  }

  @SuppressWarnings("UnusedException") // DuckDB's message can quote the statement, keys and all.
  private static void signIn(Db db, Store store) throws IOException {
    for (String statement : store.duckDbSetup()) {
      try {
        db.execute(statement);
      } catch (SQLException e) {
        throw new FdlException(
            "DuckDB did not accept the settings for " + store.location(),
            "Check the endpoint, the region and the credentials.");
      }
    }
  }
}
