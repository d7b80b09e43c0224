package dev.fdl.internal.ducklake.replay;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.BinaryOperator;

/**
 * Makes a catalog forget its history, by copying only what its last snapshot needs. Unlike deleting
 * rows, that leaves no trace in the file's free blocks.
 */
public final class LastSnapshot {
  /**
   * The live tables whose statistics still count a file that has gone, and so may hold its values.
   */
  private static final String COUNTS_DEAD_FILES =
      """
      SELECT table_id FROM ducklake_table_stats AS s LEFT JOIN ducklake_data_file AS f USING (table_id)
      WHERE table_id IN (SELECT table_id FROM ducklake_table WHERE end_snapshot IS NULL) GROUP BY table_id
      HAVING count(f.end_snapshot) > 0 OR any_value(s.record_count) <> coalesce(sum(f.record_count), 0)
      """;

  private LastSnapshot() {}

  /** Whether a copy would leave out a snapshot, or {@link #holdsDeadRows dead rows}. */
  public static boolean hasMore(Catalog catalog) throws SQLException {
    return catalog.number("SELECT count(*) FROM ducklake_snapshot") > 1 || holdsDeadRows(catalog);
  }

  /**
   * Whether it names a file that is no longer live, or has statistics that count one or describe a
   * dropped column.
   */
  public static boolean holdsDeadRows(Catalog catalog) throws SQLException {
    return catalog.exists("FROM ducklake_data_file WHERE end_snapshot IS NOT NULL")
        || catalog.exists("FROM ducklake_delete_file WHERE end_snapshot IS NOT NULL")
        || catalog.exists(
            "FROM (SELECT table_id, column_id FROM ducklake_file_column_stats UNION ALL SELECT table_id, column_id FROM ducklake_table_column_stats WHERE column_id > 0) WHERE NOT "
                + ofLiveColumn(catalog.alias()))
        || catalog.exists(COUNTS_DEAD_FILES);
  }

  /** Returns the copy, open for changing. */
  public static Catalog copy(Catalog source, Path file) throws SQLException {
    return source.owner().copyRows(source, file, table -> needed(table, source.alias()));
  }

  private static String ofLiveColumn(String from) {
    return "(table_id, column_id) IN (SELECT (table_id, column_id) FROM %s.ducklake_column WHERE end_snapshot IS NULL)"
        .formatted(from);
  }

  /**
   * A live table keeps its past definitions: its files were written under them, and a dropped
   * column's id must stay taken.
   */
  private static String needed(CatalogTable table, String from) {
    BinaryOperator<String> live =
        (id, owner) ->
            "(SELECT %s FROM %s.ducklake_%s WHERE end_snapshot IS NULL)".formatted(id, from, owner);
    String tables = live.apply("table_id", "table");
    String ofLiveTable = "table_id IN " + tables;
    String ofLiveFile =
        ofLiveTable + " AND data_file_id IN " + live.apply("data_file_id", "data_file");
    return switch (table) {
      case METADATA ->
          "scope IS NULL OR scope_id IN %s OR scope_id IN %s"
              .formatted(tables, live.apply("schema_id", "schema"));
      case SNAPSHOT, SNAPSHOT_CHANGES ->
          "snapshot_id = (SELECT max(snapshot_id) FROM %s.ducklake_snapshot)".formatted(from);
      case SCHEMA ->
          "end_snapshot IS NULL OR schema_id IN (SELECT schema_id FROM %s.ducklake_table WHERE %s)"
              .formatted(from, ofLiveTable);
      case VIEW, MACRO -> "end_snapshot IS NULL";
      case MACRO_IMPL, MACRO_PARAMETERS -> "macro_id IN " + live.apply("macro_id", "macro");
      case TAG ->
          "end_snapshot IS NULL AND (object_id IN %s OR object_id IN %s OR object_id IN %s)"
              .formatted(tables, live.apply("view_id", "view"), live.apply("schema_id", "schema"));
      case COLUMN_TAG, DATA_FILE -> "end_snapshot IS NULL AND " + ofLiveTable;
      case DELETE_FILE -> "end_snapshot IS NULL AND " + ofLiveFile;
      case FILE_COLUMN_STATS, FILE_VARIANT_STATS -> ofLiveFile + " AND " + ofLiveColumn(from);
      case FILE_PARTITION_VALUE -> ofLiveFile;
      // The new version derives them from the files that are left.
      case TABLE_COLUMN_STATS -> "false";
      case NAME_MAPPING ->
          "mapping_id IN (SELECT mapping_id FROM %s.ducklake_column_mapping WHERE %s)"
              .formatted(from, ofLiveTable);
      default -> "table_id IS NULL OR " + ofLiveTable;
    };
  }
}
