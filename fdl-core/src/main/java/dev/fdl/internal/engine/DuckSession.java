package dev.fdl.internal.engine;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.FdlException;
import dev.fdl.RepoOptions;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** A DuckDB with the {@code ducklake} extension. Only what touches rows needs one. */
final class DuckSession extends Db {
  /** Decides which extension files a DuckDB loads. */
  private record Needs(Optional<Path> extensionDir, boolean forWriter, boolean isRemote) {}

  /** Checking signatures takes ten times as long as loading, so a process does it only once. */
  private static final Set<Needs> CHECKED = ConcurrentHashMap.newKeySet();

  private final Optional<Path> extensionDir;
  private final boolean isChecked;
  private @Nullable KeyRenewal renewal;

  private DuckSession(Needs needs, boolean isChecked, Map<String, String> settings)
      throws SQLException {
    super(
        Databases.duckDb(withUnsigned(settings, isChecked || isHandPicked(needs.extensionDir()))));
    this.extensionDir = needs.extensionDir();
    this.isChecked = isChecked;
  }

  private static boolean isHandPicked(Optional<Path> extensionDir) {
    return extensionDir.filter(ExtensionFolder::isHandPicked).isPresent();
  }

  private static Map<String, String> withUnsigned(Map<String, String> settings, boolean allowed) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("allow_unsigned_extensions", String.valueOf(allowed));
    return all;
  }

  /**
   * Starts one that can reach a store's files, with nothing attached yet.
   *
   * @param forWriter whether it will attach a SQLite catalog, and run a user's SQL
   */
  static DuckSession start(Store store, RepoOptions options, boolean forWriter)
      throws IOException, SQLException {
    Needs needs = new Needs(options.extensionDir(), forWriter, store.folder().isEmpty());
    DuckSession duck =
        new DuckSession(needs, CHECKED.contains(needs), store.access().duckDbSettings());
    try {
      duck.loadExtensions(store, forWriter);
      CHECKED.add(needs);
      duck.signIn(store);
      return duck;
    } catch (IOException | SQLException | RuntimeException e) {
      duck.close();
      throw e;
    }
  }

  /**
   * Starts one that reaches no store, if the extension is on this machine. It downloads nothing.
   */
  static Optional<DuckSession> offline(RepoOptions options) throws SQLException {
    Needs needs = new Needs(options.extensionDir(), false, false);
    DuckSession duck = new DuckSession(needs, CHECKED.contains(needs), Map.of());
    try {
      duck.execute(
          "SET autoload_known_extensions = false; LOAD "
              + literal(duck.fileOf("ducklake").map(Path::toString).orElse("ducklake")));
      CHECKED.add(needs);
      return Optional.of(duck);
    } catch (SQLException absent) {
      duck.close();
      return Optional.empty();
    }
  }

  private void loadExtensions(Store store, boolean forWriter) throws SQLException {
    load("ducklake");
    if (forWriter) {
      load("sqlite_scanner");
    }
    // Where it is at hand, SQL may also read a URL from a lake that is in a folder.
    if (store.folder().isEmpty()
        || (forWriter && fileOf("httpfs").filter(Files::exists).isPresent())) {
      load("httpfs");
    }
    execute(
        "SET allow_unsigned_extensions = false; SET autoinstall_known_extensions = "
            + !isHandPicked(extensionDir));
  }

  private Optional<Path> fileOf(String extension) throws SQLException {
    return extensionDir.isEmpty()
        ? Optional.empty()
        : ExtensionFolder.fileOf(extensionDir.get().toAbsolutePath(), extension, this);
  }

  private void load(String extension) throws SQLException {
    // Nothing may be downloaded while signatures go unchecked.
    String install = isChecked ? "" : "INSTALL " + extension + "; ";
    try {
      execute(
          fileOf(extension)
              .map(file -> "LOAD " + literal(file.toString()))
              .orElse(install + "LOAD " + extension));
    } catch (SQLException e) {
      throw new FdlException(
          "DuckDB cannot load its " + extension + " extension: " + Sql.reason(e),
          "Connect to the internet once, or point FDL_EXTENSION_DIR at a folder that has "
              + extension
              + ".duckdb_extension for DuckDB "
              + text("SELECT ltrim(version(), 'v')").orElseThrow()
              + ".",
          e);
    }
  }

  @SuppressWarnings(
      "UnusedException") // DuckDB's message can quote the statement, credentials and all.
  private void signIn(Store store) throws IOException {
    List<String> setup = store.access().duckDbSetup();
    for (String statement : setup) {
      try {
        execute(statement);
      } catch (SQLException e) {
        throw new FdlException(
            "DuckDB did not accept the settings for " + store.location(),
            "Check the endpoint, the region and the credentials.");
      }
    }
    if (store.access().keysExpire()) {
      renewal = KeyRenewal.start(store, (DuckDBConnection) connection(), setup);
    }
  }

  @Override
  public void close() throws SQLException {
    if (renewal != null) {
      renewal.stop();
    }
    super.close();
  }
}
