package dev.fdl.internal.engine;

import dev.fdl.common.sql.Db;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/**
 * A folder of DuckDB extensions. Either pip has installed the {@code duckdb-extension-NAME}
 * packages there, or the user has put files in it, directly or in DuckDB's own layout of {@code
 * v1.5.5/linux_amd64/}. Python's {@code _extensions.py} follows the same rules.
 */
final class ExtensionFolder {
  private static final String PACKAGE = "duckdb_extension_";

  private ExtensionFolder() {}

  /**
   * Whether the user chose the files. Then they need no signature, and nothing is downloaded. The
   * packages come from a third party, so DuckDB must check what they hold.
   */
  static boolean isHandPicked(Path folder) {
    return !Files.isDirectory(folder.resolve(PACKAGE + "ducklake"));
  }

  /** The file for this DuckDB to load, or nothing if it is to install the extension. */
  static Optional<Path> fileOf(Path folder, String extension, Db duck) throws SQLException {
    String file = extension + ".duckdb_extension";
    String version = duck.text("SELECT version()").orElseThrow();
    if (!isHandPicked(folder)) {
      Path packaged = folder.resolve(Path.of(PACKAGE + extension, "extensions", version, file));
      return Optional.of(packaged).filter(Files::exists);
    }
    String platform = duck.text("PRAGMA platform").orElseThrow();
    Path forThisDuckDb = folder.resolve(Path.of(version, platform, file));
    return Optional.of(Files.exists(forThisDuckDb) ? forThisDuckDb : folder.resolve(file));
  }
}
