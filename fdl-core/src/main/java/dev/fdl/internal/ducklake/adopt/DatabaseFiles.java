package dev.fdl.internal.ducklake.adopt;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import dev.fdl.internal.engine.SqliteDb;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** Copies a database as of one moment, log included, without writing to it or beside it. */
final class DatabaseFiles {
  private static final int HEADER_BYTES = 20;

  private DatabaseFiles() {}

  /** Returns whether it is SQLite's, and not DuckDB's. */
  static boolean copy(Path typed, Path copy) throws IOException, SQLException {
    // Logs lie beside the file that a link leads to.
    Path file = typed.toRealPath();
    SqliteDb.requireUnused(file);
    String header = Files.isRegularFile(file) ? header(file) : "";
    boolean sqlite = header.startsWith("SQLite format 3\0") && header.length() == HEADER_BYTES;
    if (sqlite) {
      copySqlite(file, header.charAt(18) == 2, copy);
    } else if (header.startsWith("DUCK", 8)) {
      copyDuckDb(file, copy);
    } else {
      throw new FdlException(
          typed + " is neither a DuckDB nor a SQLite database",
          "Give the lake's catalog: the file that follows \"ducklake:\" in its ATTACH.");
    }
    return sqlite;
  }

  private static String header(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(HEADER_BYTES), StandardCharsets.ISO_8859_1);
    }
  }

  private static void copySqlite(Path file, boolean hasWal, Path copy)
      throws IOException, SQLException {
    if (hasWal && !Files.exists(beside(file, "-shm"))) {
      // Nobody has it open, and a reader would leave files beside it.
      copyAtRest(file, "-wal", copy);
      return;
    }
    try (Db sqlite = Databases.sqliteReader(file)) {
      sqlite.execute("VACUUM INTO ?", copy.toString());
    }
  }

  private static void copyDuckDb(Path file, Path copy) throws IOException {
    // DuckDB's writers take this lock exclusively.
    try (FileChannel channel = FileChannel.open(file);
        FileLock lock = channel.tryLock(0, Long.MAX_VALUE, true)) {
      if (lock == null) {
        throw inUse(file);
      }
      copyAtRest(file, ".wal", copy);
    }
  }

  private static void copyAtRest(Path file, String logSuffix, Path copy) throws IOException {
    Path log = beside(file, logSuffix);
    List<String> before = List.of(stamp(file), stamp(log));
    for (Path part : Files.exists(log) ? List.of(file, log) : List.of(file)) {
      // As a stream, so that a read-only file gives a copy that can be written.
      try (InputStream in = Files.newInputStream(part)) {
        Files.copy(in, part.equals(log) ? beside(copy, logSuffix) : copy);
      }
    }
    if (!before.equals(List.of(stamp(file), stamp(log)))) {
      throw inUse(file);
    }
  }

  private static String stamp(Path file) throws IOException {
    return Files.exists(file) ? Files.size(file) + " " + Files.getLastModifiedTime(file) : "";
  }

  private static Path beside(Path file, String suffix) {
    return file.resolveSibling(file.getFileName() + suffix);
  }

  private static FdlException inUse(Path file) {
    return new FdlException(
        file + " is being written by another program", "Detach it there, then run this again.");
  }
}
