package dev.fdl.internal.ducklake.freeze;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import java.nio.file.Path;
import java.sql.SQLException;

/**
 * Escapes the paths in a private copy of a catalog. DuckDB puts them in URLs as they are, so a web
 * server would look for {@code a b} where the folder is called {@code a%20b}.
 */
public final class WebPaths {
  private static final String ESCAPED = "replace(url_encode(path), '%2F', '/')";

  /**
   * DuckLake reads an added file's partition values from its URL, and decodes them once. Escaping
   * hides them in the path, along with their "=", so they follow in a query that servers ignore.
   */
  private static final String PARTITIONS =
      "CASE WHEN mapping_id IS NULL OR NOT contains(path, '=') THEN '' ELSE '?/' ||"
          + " replace(replace(%s, '%%3D', '='), '%%25', '%%') END".formatted(ESCAPED);

  private WebPaths() {}

  public static void escape(Db duckDb, Path copy) throws SQLException {
    duckDb.execute("ATTACH " + literal(copy.toString()) + " AS fdl_paths");
    for (CatalogTable table : RelativePaths.PATH_TABLES) {
      duckDb.execute(
          "UPDATE fdl_paths.%s SET path = %s WHERE path_is_relative AND regexp_matches(path, %s)"
              .formatted(
                  table.sqlName(),
                  table == CatalogTable.DATA_FILE ? ESCAPED + " || " + PARTITIONS : ESCAPED,
                  literal("[^A-Za-z0-9._~/=-]")));
    }
    duckDb.execute("DETACH fdl_paths");
  }
}
