package dev.fdl.vgi.internal.adapter;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.VersionId;
import dev.fdl.common.sql.Db;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import dev.fdl.vgi.internal.protocol.Browsing.ScanFunction;
import dev.fdl.vgi.internal.wire.Records;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Lets the client answer {@code AT} by itself, where a long table is exactly one Parquet file. The
 * client takes neither a companion nor a list of files for {@code AT}.
 */
final class SoleFile {
  /** A key that reads the same as a path and in a URL. */
  private static final Pattern PLAIN_KEY = Pattern.compile("[\\w./=-]+");

  private static final Pattern WILDCARD = Pattern.compile("[*?\\[]");

  private record Arguments(String arg_0, boolean hivePartitioning, boolean binaryAsString) {}

  private SoleFile() {}

  /** The file of a long table that has no other file, no deleted row and no name mapping. */
  static Optional<Key> of(LakeView lake, Table table) {
    if (table.size().files() != 1 || table.size().rows() < TableScan.LONG_TABLE_ROWS) {
      return Optional.empty();
    }
    DataFile file = lake.files(table, List.of()).iterator().next();
    return file.deletes().isEmpty() && file.names().isEmpty()
        ? Optional.of(file.key())
        : Optional.empty();
  }

  /** Empty if the worker must stream the rows. The root is where the client finds the files. */
  static Optional<ScanFunction> scan(
      WorkerRepo worker, String root, VersionId version, ClientTable table) throws IOException {
    Optional<Key> key = table.soleFile().filter(file -> PLAIN_KEY.matcher(file.path()).matches());
    String location = worker.repo().location();
    if (key.isEmpty()
        || WILDCARD.matcher(root + location + worker.repo().hosting().dataDir()).find()) {
      return Optional.empty();
    }
    try (Db db = worker.connect(version)) {
      if (!holdsExactly(db, location + key.get(), table.stored())) {
        return Optional.empty();
      }
    } catch (SQLException unreadableWithoutDuckLake) {
      return Optional.empty();
    }
    Arguments arguments = new Arguments(root + key.get().path(), false, false);
    return Optional.of(new ScanFunction("read_parquet", Records.encode(arguments)));
  }

  /**
   * Whether the file has just the table's columns. A merge can keep a file whose table's columns
   * have changed, so this reads the file. One with nested columns never passes.
   */
  private static boolean holdsExactly(Db db, String file, Table table) throws SQLException {
    List<Long> fieldIds =
        db.list("SELECT field_id FROM parquet_schema(?) OFFSET 1", row -> row.getLong(1), file);

    return fieldIds.equals(table.fields().stream().map(Field::id).toList())
        // How a client reads geometry from Parquet depends on its own settings.

        && table.fields().stream().noneMatch(column -> column.type() == LakeType.Scalar.GEOMETRY)
        && describe(db, "FROM read_parquet(" + literal(file) + ", hive_partitioning = false)")
            .equals(describe(db, ClientTable.selectNulls(table)));
  }

  private static List<List<String>> describe(Db db, String query) throws SQLException {
    return db.list("DESCRIBE " + query, row -> List.of(row.getString(1), row.getString(2)));
  }
}
