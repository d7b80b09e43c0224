package dev.fdl.internal.ducklake.replay;

import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.store.Key;
import java.sql.SQLException;
import java.util.Set;

/** Takes files that are lost out of a private catalog, in all its snapshots. */
public final class LostFiles {
  private LostFiles() {}

  /** If a live delete file is lost, its data file goes too, or the deleted rows would be back. */
  public static void remove(Catalog catalog, Set<Key> lost, String dataDir) throws SQLException {
    String isLost =
        "file IN (SELECT unnest(%s))"
            .formatted(
                Sql.list(
                    lost.stream().map(key -> key.path().substring(dataDir.length())).toList()));
    String deletes = LakeFiles.located(catalog, CatalogTable.DELETE_FILE);
    catalog.execute(
        "CREATE TEMP TABLE lost AS SELECT data_file_id FROM %1$s WHERE %3$s UNION SELECT data_file_id FROM %2$s WHERE %3$s AND end_snapshot IS NULL"
            .formatted(LakeFiles.located(catalog, CatalogTable.DATA_FILE), deletes, isLost));
    catalog.execute(
        "DELETE FROM ducklake_delete_file WHERE delete_file_id IN (SELECT delete_file_id FROM %s WHERE %s)"
            .formatted(deletes, isLost));
    for (CatalogTable table : CatalogTable.values()) {
      if (table.has("data_file_id")) {
        catalog.execute("DELETE FROM " + table.sqlName() + " WHERE data_file_id IN (FROM lost)");
      }
    }
  }
}
