package dev.fdl.merge;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** Values that differ if anything has been written. */
final class Fingerprint {
  private Fingerprint() {}

  /** Each file's time and contents. */
  static Map<Path, String> ofFolder(Path folder) {
    Map<Path, String> found = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        CRC32 sum = new CRC32();
        sum.update(Files.readAllBytes(file));
        found.put(file, Files.getLastModifiedTime(file) + " " + sum.getValue());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return found;
  }

  /** Every row of every table. */
  static List<String> ofSqlite(Path file) {
    List<String> values = new ArrayList<>();
    try (Db sqlite = Databases.sqlite(file, false)) {
      for (String table :
          sqlite.list("SELECT name FROM sqlite_master WHERE type = 'table'", r -> r.getString(1))) {
        sqlite.forEach(
            "SELECT * FROM " + table,
            row -> {
              StringJoiner line = new StringJoiner(", ", table + "(", ")");
              for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                line.add(row.getString(i));
              }
              values.add(line.toString());
            });
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return values;
  }
}
