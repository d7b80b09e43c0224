package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * How DuckLake 1.1 differs from the 1.0 that fdl publishes, and how a catalog gets from one to the
 * other. {@link NewerFeatures} has what cannot. The SQL here suits both SQLite and DuckDB.
 */
public final class NewerFormat {
  public static final String FORMAT = "1.1";

  static final String ADDED_TABLE = "ducklake_view_column_tag";

  private static final List<String> EXACTNESS = List.of("min_is_exact", "max_is_exact");

  private static final Map<CatalogTable, List<String>> ADDED_COLUMNS =
      new EnumMap<>(
          Map.of(
              CatalogTable.SCHEMA, List.of("parent_schema_id"),
              CatalogTable.DATA_FILE, List.of("row_group_count"),
              CatalogTable.DELETE_FILE, List.of("row_group_count"),
              CatalogTable.FILE_COLUMN_STATS, EXACTNESS,
              CatalogTable.TABLE_COLUMN_STATS, EXACTNESS));

  /** In 1.1 these columns of a table of inlined rows start with {@code _ducklake_}. */
  private static final List<String> INLINED_COLUMNS =
      List.of("row_id", "begin_snapshot", "end_snapshot");

  private static final String SET_FORMAT =
      "UPDATE ducklake_metadata SET value = '" + CatalogTable.FORMAT + "' WHERE key = 'version'";

  private NewerFormat() {}

  public static boolean isFormatOf(Db catalog) throws SQLException {
    return catalog.exists(
        "SELECT 1 FROM ducklake_metadata WHERE key = 'version' AND value = ?", FORMAT);
  }

  static List<String> addedColumns(CatalogTable table) {
    return ADDED_COLUMNS.getOrDefault(table, List.of());
  }

  /** Refuses a 1.1 catalog that is not whole, or that holds something which 1.0 cannot say. */
  static void requireLossless(Db catalog, String what) throws SQLException {
    for (Map.Entry<CatalogTable, List<String>> added : ADDED_COLUMNS.entrySet()) {
      String table = added.getKey().sqlName();
      if (!columnsOf(catalog, table).containsAll(added.getValue())) {
        throw new FdlException(
            "%s has DuckLake format %s, but its table %s lacks %s"
                .formatted(what, FORMAT, table, String.join(" or ", added.getValue())),
            "Use a whole DuckLake catalog.");
      }
    }
    NewerFeatures.refuse(catalog, what, true);
  }

  /** Marks a copy of 1.0's columns as what it is. */
  public static void relabel(Db copy) throws SQLException {
    copy.execute(SET_FORMAT);
  }

  /** Turns a private 1.1 catalog into 1.0, outside a transaction. Its inlined rows stay inlined. */
  public static void lower(Db catalog, String what) throws SQLException {
    requireLossless(catalog, what);
    for (String table :
        catalog.list(
            "SELECT table_name FROM ducklake_inlined_data_tables", row -> row.getString(1))) {
      lowerInlined(catalog, what, table);
    }

    for (Map.Entry<CatalogTable, List<String>> added : ADDED_COLUMNS.entrySet()) {
      for (String column : added.getValue()) {
        catalog.execute("ALTER TABLE " + added.getKey().sqlName() + " DROP COLUMN " + column);
      }
    }
    catalog.execute("DROP TABLE " + ADDED_TABLE);
    relabel(catalog);
  }

  /** 1.0 cannot inline a variant everywhere, nor a column that has the name of one of its own. */
  private static void lowerInlined(Db catalog, String what, String table) throws SQLException {
    if (!InlinedData.isTable(table)) {
      throw new SQLException(Text.quote(table) + " is no name for a table of inlined rows");
    }
    boolean fits =
        columnsOf(catalog, table).stream().noneMatch(INLINED_COLUMNS::contains)
            && !catalog.exists(
                "SELECT 1 FROM ducklake_inlined_data_tables JOIN ducklake_column USING (table_id)"
                    + " WHERE table_name = ? AND column_type = 'variant'",
                table);
    if (fits) {
      for (String column : INLINED_COLUMNS) {
        catalog.execute(
            "ALTER TABLE %s RENAME COLUMN _ducklake_%s TO %2$s".formatted(table, column));
      }
      return;
    }
    OptionalLong owner = InlinedData.ownerOfRows(catalog, table);
    Optional<String> name =
        owner.isEmpty()
            ? Optional.empty()
            : catalog.text(
                "SELECT table_name FROM ducklake_table WHERE table_id = ? ORDER BY begin_snapshot DESC",
                owner.getAsLong());
    if (name.isPresent()) {
      throw new FdlException(
          "%s has inlined rows of table %s that DuckLake %s cannot hold inline"
              .formatted(what, Text.quote(name.get()), CatalogTable.FORMAT),
          "Attach it as lake in DuckDB 2.0, run CALL ducklake_flush_inlined_data('lake'); and try again."
              + " If that table was dropped, expire the snapshots that have it instead.");
    }
    catalog.execute("DROP TABLE " + table);
    catalog.execute("DELETE FROM ducklake_inlined_data_tables WHERE table_name = ?", table);
  }

  private static List<String> columnsOf(Db catalog, String table) throws SQLException {
    return catalog.list(
        "SELECT lower(name) FROM pragma_table_info(" + literal(table) + ")",
        row -> row.getString(1));
  }
}
