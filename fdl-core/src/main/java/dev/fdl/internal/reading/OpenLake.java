package dev.fdl.internal.reading;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.Lake;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.WebAddress;
import dev.fdl.internal.ducklake.catalog.TiedSql;
import dev.fdl.internal.ducklake.freeze.WebPaths;
import dev.fdl.internal.engine.AttachSql;
import dev.fdl.internal.engine.Engines;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A DuckDB that reads a repository's rows, and the catalog copies that it has attached. */
public final class OpenLake implements Lake {
  private final Storage repo;
  private final Db db;
  private final List<Scratch> undeleted = new ArrayList<>();

  /** Writes a private copy of a catalog. */
  @FunctionalInterface
  public interface Copier {
    void copyTo(Path file) throws IOException, SQLException;
  }

  /** It takes over the DuckDB, which is one of the repository's {@link Engines}. */
  public OpenLake(Storage repo, Db db) {
    this.repo = repo;
    this.db = db;
  }

  /** Opens one for a user's SQL. */
  public static OpenLake forUser(Storage repo, boolean writes) throws IOException, SQLException {
    return new OpenLake(repo, repo.engines().forUser(writes));
  }

  public Db db() {
    return db;
  }

  @Override
  public Connection connection() {
    return db.connection();
  }

  @Override
  public synchronized void attach(Version version, String name) {
    Errors.run(
        () -> {
          Versions versions = repo.versions();
          VersionRecord record = versions.requireLive(versions.recordOf(version));
          attachCopy(
              name,
              file -> {
                versions.download(record, record.catalog(), file);
                if (!name.equals("lake") && !record.takesAnyName()) {
                  TiedSql.untie(db, file);
                }
              });
        });
  }

  /** Attaches a copy of a catalog, read-only. */
  public void attachCopy(String name, Copier copier) throws IOException, SQLException {
    Scratch scratch = Scratch.create();
    try {
      Path copy = scratch.resolve(Layout.CATALOG);
      copier.copyTo(copy);
      if (WebAddress.isWeb(repo.dataPath())) {
        WebPaths.escape(db, copy);
      }
      db.execute(AttachSql.readOnly(copy.toString(), repo.dataPath(), name));
    } finally {
      try {
        // DuckDB holds the copy open. Deleted now, it is not left behind if this process is killed.
        scratch.close();
      } catch (IOException inUseOnWindows) {
        undeleted.add(scratch);
      }
    }
  }

  @Override
  public void confine(List<Path> folders) {
    Errors.run(() -> lockTo(folders));
  }

  private void lockTo(List<Path> folders) throws SQLException {
    // The httpfs extension copies credentials from the environment into settings, which any query
    // can read.
    for (String setting :
        db.list(
            "SELECT name FROM duckdb_settings() WHERE input_type = 'VARCHAR' AND value <> '' AND regexp_matches(name, 'access_key|token|password')",
            row -> row.getString(1))) {
      db.execute("SET GLOBAL " + identifier(setting) + " = ''");
    }
    List<String> allowed =
        Stream.concat(Stream.of(repo.dataPath()), folders.stream().map(Path::toString)).toList();
    db.execute(
        "SET autoinstall_known_extensions = false; SET autoload_known_extensions = false; SET allowed_directories = "
            + Sql.list(allowed)
            + "; SET enable_external_access = false; SET lock_configuration = true");
  }

  @Override
  public void close() {
    try {
      Errors.run(db::close);
    } finally {
      undeleted.forEach(scratch -> Errors.run(scratch::close));
    }
  }
}
