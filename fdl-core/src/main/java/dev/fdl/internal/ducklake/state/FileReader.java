package dev.fdl.internal.ducklake.state;

import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.store.Key;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Loads live files into {@link CatalogState}s. A lake may have millions, so DuckDB picks out the
 * needed ones.
 */
final class FileReader {
  private FileReader() {}

  /** Loads the files on which the catalogs do not all agree, and those that a table has twice. */
  static void readDifferences(List<CatalogState> sides) throws SQLException {
    if (sides.size() < 2) {
      return;
    }
    StringJoiner all = new StringJoiner(" UNION ALL ");
    for (int i = 0; i < sides.size(); i++) {
      all.add(liveFiles(sides.get(i), i));
    }
    String query =
        "WITH live AS MATERIALIZED (%s) SELECT * REPLACE (owner::VARCHAR AS owner) FROM live SEMI JOIN (SELECT owner, file FROM live GROUP BY owner, file, deletes HAVING count(*) <> %d OR count(DISTINCT side) <> count(*)) USING (owner, file) ORDER BY side, id"
            .formatted(all, sides.size());
    sides.get(0).catalog().forEach(query, row -> add(sides.get(row.getInt(1)), row));
  }

  static void readAll(CatalogState side, String table) throws SQLException {
    side.fileRows().keySet().removeIf(file -> file.table().equals(table));
    String query =
        "SELECT * REPLACE (? AS owner) FROM (%s AND t.table_id = %d) ORDER BY id"
            .formatted(liveFiles(side, 0), side.id(table));
    side.catalog().forEach(query, row -> add(side, row), table);
  }

  private static void add(CatalogState side, ResultSet row) throws SQLException {
    String dataDir = side.dataDir();
    Key key = new Key(dataDir + row.getString(3));
    LakeState.FileId file = new LakeState.FileId(row.getString(2), key, 0);
    while (side.fileRows().containsKey(file)) {
      file = new LakeState.FileId(file.table(), key, file.copy() + 1);
    }
    Optional<Key> deletes = Optional.ofNullable(row.getString(4)).map(p -> new Key(dataDir + p));
    side.state().files().put(file, deletes);
    side.fileRows()
        .put(
            file,
            new CatalogState.FileRow(
                row.getLong(5),
                FilePages.number(row, 6),
                row.getLong(7),
                FilePages.number(row, 8),
                row.getLong(9),
                row.getLong(10),
                row.getBoolean(11),
                row.getBoolean(12),
                FilePages.number(row, 13),
                FilePages.number(row, 14)));
  }

  private static String liveFiles(CatalogState side, int number) throws SQLException {
    return """
      SELECT %1$d AS side, table_uuid AS owner, f.file, d.file AS deletes, data_file_id AS id, delete_file_id,
        record_count, row_id_start, f.file_size_bytes, f.footer_size, f.partial_max IS NOT NULL, d.partial_max IS NOT NULL, partition_id, mapping_id
      FROM %2$s JOIN %3$s.ducklake_table AS t ON t.table_id = f.table_id WHERE t.end_snapshot IS NULL
      """
        .formatted(number, LakeFiles.live(side.catalog()), side.catalog().alias());
  }
}
