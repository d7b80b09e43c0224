package dev.fdl.internal.ducklake.soundness;

import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;

/**
 * The rules that a catalog's last snapshot must keep for DuckLake to read it. Needs no extension.
 */
public final class Invariants {
  /**
   * A broken rule.
   *
   * @param problem names the object
   * @param effect what the repair does, as a phrase such as "keeps the newest"
   * @param repair SQL on DuckLake's tables, which SQLite and DuckDB both take
   */
  public record Violation(String problem, String effect, String repair) {}

  private static final List<CatalogTable> DEFINITIONS =
      List.of(
          CatalogTable.SCHEMA,
          CatalogTable.TABLE,
          CatalogTable.VIEW,
          CatalogTable.COLUMN,
          CatalogTable.COLUMN_TAG,
          CatalogTable.MACRO,
          CatalogTable.MACRO_IMPL,
          CatalogTable.MACRO_PARAMETERS,
          CatalogTable.PARTITION_INFO,
          CatalogTable.PARTITION_COLUMN,
          CatalogTable.SORT_INFO,
          CatalogTable.SORT_EXPRESSION);

  private Invariants() {}

  /** Whether two catalogs of one DuckDB have the same rows for all that DuckLake loads at once. */
  public static boolean haveSameDefinitions(Catalog one, Catalog other) throws SQLException {
    return fingerprint(one).equals(fingerprint(other));
  }

  private static List<String> fingerprint(Catalog catalog) throws SQLException {
    StringJoiner rows = new StringJoiner(" UNION ALL ");
    for (CatalogTable table : DEFINITIONS) {
      rows.add(
          "SELECT hash('%s', %s) AS hash FROM %s"
              .formatted(table.sqlName(), table.columnList(), table.sqlName()));
    }
    return catalog.list(
        "SELECT count(*) || ' ' || coalesce(sum(hash), 0) FROM (" + rows + ")",
        row -> row.getString(1));
  }

  /** The rules on schemas, tables, views, macros and columns. Repairs go in this order. */
  public static List<Violation> ofDefinitions(Catalog catalog) throws SQLException {
    return DefinitionRules.check(catalog);
  }

  /** The rules on files, which a commit that only changes rows can break. */
  public static List<Violation> ofFiles(Catalog catalog) throws SQLException {
    return catalog.list(
        """
        SELECT table_name, data_file_id, newest, latest
        FROM (SELECT data_file_id, max(delete_file_id) AS newest, max(begin_snapshot) AS latest
              FROM ducklake_delete_file WHERE end_snapshot IS NULL GROUP BY 1 HAVING count(*) > 1)
        JOIN ducklake_data_file AS f USING (data_file_id) JOIN ducklake_table AS t USING (table_id)
        WHERE f.end_snapshot IS NULL AND t.end_snapshot IS NULL ORDER BY 2
        """,
        row ->
            new Violation(
                "table %s has several delete files for data file %d, so rows show twice"
                    .formatted(Text.quote(String.valueOf(row.getString(1))), row.getLong(2)),
                "keeps the newest, so repeat any DELETE whose rows come back",
                "UPDATE ducklake_delete_file SET end_snapshot = %d WHERE end_snapshot IS NULL AND data_file_id = %d AND delete_file_id < %d;"
                    .formatted(row.getLong(4), row.getLong(2), row.getLong(3))));
  }
}
