package dev.fdl.internal.engine;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/** Opens the two embedded databases, each without loading the other's driver. */
public final class Databases {
  private static final int BUSY_MILLIS = 15_000;

  private Databases() {}

  /**
   * An in-memory DuckDB that installs nothing by itself. It does not stream: the driver takes an
   * error in the middle of a streamed result for its end.
   */
  public static DuckDBConnection duckDb(Map<String, String> settings) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("autoinstall_known_extensions", "false");
    // The default is a folder in the current one. DuckDB makes and removes it if it has to spill.
    String spill = "fdl-spill-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    properties.setProperty(
        "temp_directory", Path.of(System.getProperty("java.io.tmpdir"), spill).toString());
    properties.putAll(settings);
    return (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
  }

  public static SqliteDb sqlite(Path file, boolean create) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    if (!create) {
      config.resetOpenMode(SQLiteOpenMode.CREATE);
    }
    return sqlite(file, config);
  }

  /** Unlike a writer, it does not move the log into the file when it closes. */
  public static SqliteDb sqliteReader(Path file) throws SQLException {
    SQLiteConfig config = new SQLiteConfig();
    config.setReadOnly(true);
    return sqlite(file, config);
  }

  private static SqliteDb sqlite(Path file, SQLiteConfig config) throws SQLException {
    config.setOpenMode(SQLiteOpenMode.OPEN_URI);
    config.setBusyTimeout(BUSY_MILLIS);
    config.setGetGeneratedKeys(false);
    return SqliteDb.open(file, config);
  }
}
