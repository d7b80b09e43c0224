package dev.fdl.internal.ducklake.freeze;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.store.Key;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Notes each file that DuckLake writes through a working catalog, also one that it later replaces
 * and forgets. A file that a user adds has a name mapping, and is not noted.
 */
public final class WrittenFiles {
  private static final String MARK = "wrote ";

  private WrittenFiles() {}

  /** Starts noting, until the catalog next gets new contents. Returns the log's last entry. */
  public static long watch(Db sqlite) throws SQLException {
    for (CatalogTable table : List.of(CatalogTable.DATA_FILE, CatalogTable.DELETE_FILE)) {
      sqlite.execute(
          """
          CREATE TRIGGER IF NOT EXISTS fdl_guard_wrote_%1$s AFTER INSERT ON %1$s
          WHEN NEW.path_is_relative AND NEW.path GLOB '*ducklake-*' %2$s BEGIN
            INSERT INTO %3$s (nonce, tbl) SELECT random(), '%4$s' || s.path || t.path || NEW.path
            FROM ducklake_table AS t JOIN ducklake_schema AS s USING (schema_id)
            WHERE table_id = NEW.table_id AND t.path_is_relative AND s.path_is_relative
            ORDER BY t.begin_snapshot DESC LIMIT 1;
          END
          """
              .formatted(
                  table.sqlName(),
                  table.has("mapping_id") ? "AND NEW.mapping_id IS NULL" : "",
                  ChangeLog.TABLE,
                  MARK));
    }
    return sqlite.number("SELECT max(entry) FROM " + ChangeLog.TABLE);
  }

  public static Set<Key> since(Db sqlite, long entry, String dataDir) throws SQLException {
    return sqlite
        .list(
            "SELECT tbl FROM %s WHERE entry > ? AND tbl GLOB '%s*'"
                .formatted(ChangeLog.TABLE, MARK),
            row -> row.getString(1).substring(MARK.length()),
            entry)
        .stream()
        .filter(Key::isValid)
        .map(path -> new Key(dataDir + path))
        .collect(Collectors.toSet());
  }
}
