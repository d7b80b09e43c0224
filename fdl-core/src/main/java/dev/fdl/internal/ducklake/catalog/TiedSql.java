package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.LakeName;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/**
 * Prepares a private copy of a catalog to be attached beside the database {@code lake}. A view or
 * macro that names that database would read the wrong version, so it fails instead.
 */
public final class TiedSql {
  private static final String FAILURE =
      "error('This view or macro names the database lake, so it cannot be used under another name. Open its version by itself.')";

  private TiedSql() {}

  public static void untie(Db duckDb, Path copy) throws SQLException {
    duckDb.execute("ATTACH " + literal(copy.toString()) + " AS fdl_tied");
    for (CatalogTable table : List.of(CatalogTable.VIEW, CatalogTable.MACRO_IMPL)) {
      String name = "fdl_tied." + table.sqlName();
      String query = literal("SELECT 1 WHERE " + FAILURE);
      String fail =
          table == CatalogTable.VIEW
              ? query + ", column_aliases = ''"
              : "if(type = 'table', %s, %s)".formatted(query, literal(FAILURE));
      for (String sql :
          duckDb.list(
              "SELECT DISTINCT sql FROM " + name + " WHERE sql NOT NULL",
              row -> row.getString(1))) {
        String mended = LakeName.mend(sql);
        if (LakeName.isNeededBy(sql)) {
          duckDb.execute(
              "UPDATE %s SET sql = %s WHERE sql = ?"
                  .formatted(name, LakeName.isNeededBy(mended) ? fail : literal(mended)),
              sql);
        }
      }
    }
    duckDb.execute("DETACH fdl_tied");
  }
}
