package dev.fdl.internal.ducklake.replay;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.catalog.PlainNames;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

/**
 * Lets DuckLake change rows in a private catalog, writing its new files to a local folder instead
 * of the repository. Meanwhile the files to change have whole paths, and all others are set aside,
 * so that none of them is opened.
 */
public final class CatalogPatch {
  private static final List<CatalogTable> FILE_TABLES =
      List.of(CatalogTable.DATA_FILE, CatalogTable.DELETE_FILE);
  private static final String HIDE = "UPDATE ducklake_metadata SET key = %s WHERE key = %s";
  private static final String INLINING = "'data_inlining_row_limit'";

  private CatalogPatch() {}

  /**
   * Finishes the catalog, and returns it opened again.
   *
   * @param folder stands in for the data folder. It may hold files of earlier patches.
   * @param files the data files whose rows may change, by their paths below the data folder
   * @param statements change the lake {@code target}, with the stand-ins of {@link
   *     ReservedNames#ALL}
   */
  public static Catalog run(
      Catalog catalog, Db duck, Path folder, Collection<String> files, List<String> statements)
      throws IOException, SQLException {
    boolean smallGroups = Catalogs.hasSmallGroups(catalog);
    String local = folder + "/";
    prepare(catalog, files, LocalFiles.filesBelow(folder));
    catalog.finish();
    duck.execute(
        "ATTACH %s AS target (DATA_PATH %s, OVERRIDE_DATA_PATH true, DATA_INLINING_ROW_LIMIT 0%s); BEGIN"
            .formatted(
                literal("ducklake:" + catalog.file()),
                literal(local),
                smallGroups ? ", META_" + Catalogs.SMALL_GROUPS : ""));
    // A lake may require a message.
    duck.execute("CALL ducklake_set_commit_message('target', 'fdl', 'Apply changed rows')");
    for (String statement : statements) {
      duck.execute(statement);
    }
    duck.execute("COMMIT; DETACH target");
    Catalog patched = catalog.owner().edit(catalog.file(), smallGroups);
    restore(patched);
    return patched;
  }

  /** Points a private catalog at a local folder, for those of its files that are in that folder. */
  public static void useLocalFiles(Catalog catalog, Path folder) throws IOException, SQLException {
    for (CatalogTable table : FILE_TABLES) {
      catalog.execute(
          "UPDATE %1$s AS t SET path = ? || l.file, path_is_relative = false FROM %2$s AS l WHERE t.%3$s = l.%3$s AND l.file IN (SELECT unnest(%4$s))"
              .formatted(
                  table.sqlName(),
                  LakeFiles.located(catalog, table),
                  table.columns().get(0).name(),
                  Sql.list(LocalFiles.filesBelow(folder))),
          folder + "/");
    }
  }

  private static void prepare(Catalog catalog, Collection<String> files, List<String> localFiles)
      throws SQLException {
    ReservedNames.ALL.free(catalog);
    catalog.execute(HIDE.formatted("'fdl_inlining'", INLINING));
    PlainNames.turnOn(catalog);
    catalog.execute(
        "UPDATE ducklake_data_file SET table_id = -table_id WHERE end_snapshot IS NULL AND data_file_id IN (SELECT data_file_id FROM %s WHERE file NOT IN (SELECT unnest(%s)))"
            .formatted(LakeFiles.located(catalog, CatalogTable.DATA_FILE), Sql.list(files)));
    for (CatalogTable table : FILE_TABLES) {
      catalog.execute(
          """
          UPDATE %1$s AS t SET path = l.location, path_is_relative = false FROM %2$s AS l
          WHERE t.%3$s = l.%3$s AND l.file NOT IN (SELECT unnest(%4$s))
            AND t.data_file_id IN (SELECT data_file_id FROM ducklake_data_file WHERE table_id > 0 AND end_snapshot IS NULL)
          """
              .formatted(
                  table.sqlName(),
                  LakeFiles.located(catalog, table),
                  table.columns().get(0).name(),
                  Sql.list(localFiles)));
    }
  }

  private static void restore(Catalog catalog) throws SQLException {
    catalog.execute("UPDATE ducklake_data_file SET table_id = -table_id WHERE table_id < 0");
    ReservedNames.ALL.restore(catalog);
    catalog.execute(HIDE.formatted(INLINING, "'fdl_inlining'"));
    PlainNames.forget(catalog);
    for (CatalogTable table : FILE_TABLES) {
      catalog.execute(
          "UPDATE %s AS f SET path = substr(path, length(folder) + 1), path_is_relative = true FROM (%s) AS t WHERE f.table_id = t.table_id AND NOT path_is_relative"
              .formatted(table.sqlName(), LakeFiles.tables(catalog, catalog.dataPath())));
    }
    // Other versions still need the delete files that were replaced.
    catalog.execute("TRUNCATE " + CatalogTable.FILES_SCHEDULED_FOR_DELETION.sqlName());
  }
}
