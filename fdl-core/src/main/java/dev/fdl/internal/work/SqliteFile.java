package dev.fdl.internal.work;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.Guards;
import dev.fdl.internal.engine.Databases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;
import org.sqlite.SQLiteErrorCode;

/** The SQLite file of a working catalog, as a file. */
final class SqliteFile {
  /** "fdl1". It tells a working catalog from a file that fdl must never overwrite. */
  private static final int APPLICATION_ID = 0x66646c31;

  /** What a path holds. */
  enum Kind {
    ABSENT,
    WORKING_CATALOG,
    OTHER_DATABASE,
    NO_DATABASE
  }

  /** The token is a working catalog's {@code user_version}. */
  record Found(Kind kind, OptionalInt token) {}

  /** Fills a database, inside its transaction. */
  interface Filler {
    void fill(Db sqlite) throws IOException, SQLException;
  }

  private SqliteFile() {}

  static Found inspect(Path file) throws IOException, SQLException {
    if (!Files.exists(file) || Files.size(file) == 0) {
      return new Found(Kind.ABSENT, OptionalInt.empty());
    }
    try (Db sqlite = Databases.sqlite(file, false)) {
      if (sqlite.number("PRAGMA application_id") != APPLICATION_ID) {
        return new Found(Kind.OTHER_DATABASE, OptionalInt.empty());
      }
      return new Found(
          Kind.WORKING_CATALOG, OptionalInt.of((int) sqlite.number("PRAGMA user_version")));
    } catch (SQLException e) {
      if (isDamage(e)) {
        return new Found(Kind.NO_DATABASE, OptionalInt.empty());
      }
      throw e;
    }
  }

  /** A file that is damaged or read-only is left as it is, for the command to judge. */
  static void guard(Path file) throws SQLException {
    try (Db sqlite = Databases.sqlite(file, false)) {
      Guards.complete(sqlite);
    } catch (SQLException e) {
      if (e.getErrorCode() == SQLiteErrorCode.SQLITE_BUSY.code) {
        throw e;
      }
    }
  }

  static boolean isDamage(SQLException failure) {
    return failure.getErrorCode() == SQLiteErrorCode.SQLITE_NOTADB.code
        || failure.getErrorCode() == SQLiteErrorCode.SQLITE_CORRUPT.code;
  }

  /** Builds a new file, which is of no use until it is whole. */
  static void build(Path draft, int token, Filler filler) throws IOException, SQLException {
    try (Db sqlite = Databases.sqlite(draft, true)) {
      sqlite.execute("PRAGMA journal_mode = OFF");
      sqlite.execute("PRAGMA synchronous = OFF");
      sqlite.execute("BEGIN");
      filler.fill(sqlite);
      mark(sqlite, token);
      sqlite.execute("COMMIT");
      sqlite.execute("PRAGMA journal_mode = WAL");
    }
    LocalFiles.sync(draft);
  }

  static void mark(Db sqlite, int token) throws SQLException {
    sqlite.execute("PRAGMA application_id = " + APPLICATION_ID);
    sqlite.execute("PRAGMA user_version = " + token);
  }

  /** SQLite would apply an old log to the new file. */
  static void install(Path draft, Path file) throws IOException {
    for (String suffix : List.of("-wal", "-shm", "-journal")) {
      Files.deleteIfExists(file.resolveSibling(file.getFileName() + suffix));
    }
    LocalFiles.move(draft, file);
  }
}
