package dev.fdl.internal.engine;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.sqlite.SQLiteConfig;

/**
 * A connection to a SQLite file that no DuckDB of this process is using.
 *
 * <p>DuckDB has its own copy of SQLite, which holds the file open for as long as a transaction
 * lasts. POSIX locks belong to a process, so neither copy sees the other's, and whichever closes
 * first deletes the log that both use. Even to open and close the file drops the locks, so the only
 * safe sign of the other copy is its descriptor in {@code /dev/fd}. Windows needs none of this.
 */
public final class SqliteDb extends Db {
  private static final Path DESCRIPTORS = Path.of("/dev/fd");

  /** On macOS a descriptor has another device number than its file, so the size stands in. */
  private static final String IDENTITY = "unix:ino,size";

  private static final Map<Path, Uses> USES = new HashMap<>();

  /**
   * fdl's connections to one file. SQLite may keep the descriptors of those that are closed until
   * the last one is.
   */
  private record Uses(int open, int descriptors) {}

  private final Path file;
  private final boolean isGuarded;

  private SqliteDb(Connection connection, Path file, boolean isGuarded) {
    super(connection);
    this.file = file;
    this.isGuarded = isGuarded;
  }

  static SqliteDb open(Path path, SQLiteConfig config) throws SQLException {
    Path file = real(path);
    // Nobody else knows of a file that is yet to be made.
    boolean exists = Files.exists(file);
    synchronized (USES) {
      requireUnused(file);
      Connection connection = connect(file, config);
      Uses before = USES.getOrDefault(file, new Uses(0, 0));
      USES.put(file, new Uses(before.open() + 1, before.descriptors() + 1));
      return new SqliteDb(connection, file, exists);
    }
  }

  private static Connection connect(Path file, SQLiteConfig config) throws SQLException {
    // As a URI, so that a "?" in the path is not taken for the start of options.
    return config.createConnection("jdbc:sqlite:" + file.toUri().toASCIIString());
  }

  /** Refuses a database file that something in this process other than fdl holds open. */
  public static void requireUnused(Path file) {
    if (isOpenElsewhere(real(file))) {
      throw new FdlException(
          "Another connection in this process is using " + file,
          "End its transaction with COMMIT or ROLLBACK, and close its results. If it is to a DuckDB file, detach that. Then repeat the call.");
    }
  }

  /** Fails if a DuckDB of this process has started to use the file since this was opened. */
  public void requireUndisturbed() {
    if (isGuarded && (isOpenElsewhere(file) || hasLostItsLog())) {
      throw new FdlException(
          "Another connection in this process used " + file + " during this call",
          "Let the call and the SQL take turns, and repeat the call.");
    }
  }

  private boolean hasLostItsLog() {
    try {
      return text("PRAGMA journal_mode").filter("wal"::equals).isPresent()
          && !Files.exists(Path.of(file + "-shm"));
    } catch (SQLException damageForTheCallerToReport) {
      return false;
    }
  }

  private static boolean isOpenElsewhere(Path file) {
    synchronized (USES) {
      return descriptorsOf(file) > USES.getOrDefault(file, new Uses(0, 0)).descriptors();
    }
  }

  private static int descriptorsOf(Path file) {
    if (!Files.isDirectory(DESCRIPTORS) || !Files.isRegularFile(file)) {
      return 0;
    }
    int count = 0;
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(DESCRIPTORS)) {
      Map<String, Object> wanted = Files.readAttributes(file, IDENTITY);
      for (Path descriptor : descriptors) {
        try {
          // The size alone is much quicker to ask for.
          boolean isSame =
              wanted.get("size") instanceof Long size
                  && size == Files.size(descriptor)
                  && Files.readAttributes(descriptor, IDENTITY).equals(wanted);
          count += isSame ? 1 : 0;
        } catch (IOException closedMeanwhile) {
          // It holds no lock any more.
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      throw new FdlException(
          "Cannot tell whether " + file + " is in use: " + e.getMessage(), "Repeat the call.", e);
    }
    return count;
  }

  private static Path real(Path file) {
    try {
      return file.toRealPath();
    } catch (IOException notThereYet) {
      return file.toAbsolutePath();
    }
  }

  /** Throws, once closed, if what was read may have changed under it. */
  @Override
  public void close() throws SQLException {
    if (connection().isClosed()) {
      return;
    }
    try {
      requireUndisturbed();
    } catch (FdlException disturbed) {
      closeLeavingTheLog();
      throw disturbed;
    } finally {
      try {
        super.close();
      } finally {
        synchronized (USES) {
          USES.computeIfPresent(
              file,
              (same, uses) ->
                  uses.open() == 1 ? null : new Uses(uses.open() - 1, uses.descriptors()));
        }
      }
    }
  }

  /** The last connection to close deletes the log, unless it is read-only. */
  private void closeLeavingTheLog() {
    SQLiteConfig readOnly = new SQLiteConfig();
    readOnly.setReadOnly(true);
    try (Db last = new Db(connect(file, readOnly))) {
      last.number("PRAGMA user_version");
      super.close();
    } catch (SQLException logIsGoneAlready) {
      // Then there is nothing to leave.
    }
  }
}
