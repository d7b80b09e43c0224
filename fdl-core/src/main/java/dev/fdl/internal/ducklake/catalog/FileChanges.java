package dev.fdl.internal.ducklake.catalog;

import dev.fdl.FdlException;
import dev.fdl.store.Key;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The data and delete files, in any snapshot, that one catalog names and another does not. DuckDB
 * sets aside those they share.
 *
 * @param added with their sizes
 * @param addedAgain data files that both name but that have a new row, with that row's id
 */
public record FileChanges(Map<Key, Long> added, Set<Key> removed, Map<Key, Long> addedAgain) {
  /** Empty if a catalog is so unusual that all its files have to be looked at one by one. */
  public static Optional<FileChanges> between(Catalog before, Catalog after, String dataDir)
      throws SQLException {
    FileChanges changes =
        new FileChanges(new LinkedHashMap<>(), new HashSet<>(), new LinkedHashMap<>());
    AtomicBoolean plain = new AtomicBoolean(true);
    after.forEach(
        """
        SELECT path, min(side), max(side), min(size), max(size), max(id * side) AS newest
        FROM (%s UNION ALL %s) GROUP BY path
        HAVING min(side) = max(side) OR min(size) <> max(size) OR path IS NULL
          OR newest <> max(id * (1 - side))
        """
            .formatted(files(before, 0), files(after, 1)),
        row -> {
          String path = row.getString(1);
          if (path == null || !Key.isValid(path)) {
            plain.set(false);
          } else if (row.getInt(3) == 0) {
            changes.removed.add(new Key(dataDir + path));
          } else if (row.getLong(4) != row.getLong(5)) {
            Key key = new Key(dataDir + path);
            throw row.getObject(6) == null
                ? LakeFiles.overwritten(key)
                : overwritten(key, "sizes", row.getLong(6));
          } else if (row.getInt(2) == 0) {
            changes.addedAgain.put(new Key(dataDir + path), row.getLong(6));
          } else {
            changes.added.put(new Key(dataDir + path), row.getLong(4));
          }
        });
    return plain.get() ? Optional.of(changes) : Optional.empty();
  }

  /** The refusal of a data file that was written again, and then added as the row with this id. */
  public static FdlException overwritten(Key key, String what, long id) {
    return new FdlException(
        "The catalog gives " + key + " two " + what + ", so the file has been overwritten",
        ("Versions share their files, so new data needs a new name. Copy the file to the same name with"
                + " .%1$d.parquet added, and put the old one back. Then run: UPDATE"
                + " __ducklake_metadata_lake.ducklake_data_file SET path = path || '.%1$d.parquet' WHERE data_file_id = %1$d;")
            .formatted(id));
  }

  private static String files(Catalog catalog, int side) throws SQLException {
    return "SELECT file AS path, file_size_bytes AS size, %d AS side, id FROM %s"
        .formatted(side, LakeFiles.allLocated(catalog));
  }
}
