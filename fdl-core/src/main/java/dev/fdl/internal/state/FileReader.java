package dev.fdl.internal.state;

import dev.fdl.store.Key;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;

/** Loads the live files on which some catalogs differ. DuckDB sets the others aside. */
final class FileReader {
  private FileReader() {}

  static void readDifferences(List<CatalogState> sides, String dataDir) throws SQLException {
    if (sides.size() < 2) {
      return;
    }
    StringJoiner all = new StringJoiner(" UNION ALL ");
    for (int i = 0; i < sides.size(); i++) {
      all.add(liveFiles(sides.get(i), i));
    }
    String differing =
        "SELECT owner, file FROM live GROUP BY owner, file, deletes HAVING count(*) <> %d"
                .formatted(sides.size())
            + " OR count(DISTINCT side) <> count(*)";
    sides
        .get(0)
        .catalog()
        .forEach(
            "WITH live AS MATERIALIZED (%s) SELECT side, owner::VARCHAR, file, deletes, id, delete_id"
                    .formatted(all)
                + " FROM live SEMI JOIN (%s) USING (owner, file) ORDER BY side, id"
                    .formatted(differing),
            row -> add(sides.get(row.getInt(1)), row, dataDir));
  }

  private static void add(CatalogState side, ResultSet row, String dataDir) throws SQLException {
    Key key = new Key(dataDir + row.getString(3));
    LakeState.FileId file = new LakeState.FileId(row.getString(2), key, 0);
    while (side.fileRows().containsKey(file)) {
      file = new LakeState.FileId(file.table(), key, file.copy() + 1);
    }
    Optional<Key> deletes = Optional.ofNullable(row.getString(4)).map(p -> new Key(dataDir + p));
    side.state().files().put(file, deletes);
    OptionalLong deleteId =
        deletes.isEmpty() ? OptionalLong.empty() : OptionalLong.of(row.getLong(6));
    side.fileRows().put(file, new CatalogState.FileRow(row.getLong(5), deleteId));
  }

  /** Paths are below the data folder, wherever this catalog says that is. */
  private static String liveFiles(CatalogState side, int number) throws SQLException {
    String root = side.catalog().setting("data_path").orElse("");
    String folder = below("t", below("s", "''", root), root);
    return """
        SELECT %2$d AS side, owner, %4$s AS file,
          CASE WHEN d.path IS NOT NULL THEN %5$s END AS deletes,
          data_file_id AS id, delete_file_id AS delete_id
        FROM %1$s.ducklake_data_file AS f
        JOIN (
          SELECT table_id, table_uuid AS owner, %3$s AS folder
          FROM %1$s.ducklake_table AS t JOIN %1$s.ducklake_schema AS s USING (schema_id)
          WHERE t.end_snapshot IS NULL AND s.end_snapshot IS NULL) USING (table_id)
        LEFT JOIN (FROM %1$s.ducklake_delete_file WHERE end_snapshot IS NULL) AS d
          USING (data_file_id)
        WHERE f.end_snapshot IS NULL
        """
        .formatted(
            side.catalog().alias(),
            number,
            folder,
            below("f", "folder", root),
            below("d", "folder", root));
  }

  private static String below(String row, String parent, String root) {
    return ("CASE WHEN %1$s.path IS NULL OR %1$s.path_is_relative THEN concat(%2$s, %1$s.path)"
            + " ELSE substr(%1$s.path, %3$d) END")
        .formatted(row, parent, root.codePointCount(0, root.length()) + 1);
  }
}
