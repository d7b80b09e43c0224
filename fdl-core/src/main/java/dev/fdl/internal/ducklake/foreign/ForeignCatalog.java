package dev.fdl.internal.ducklake.foreign;

import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Column;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.engine.Engines;
import dev.fdl.store.Key;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a catalog in a DuckDB that reaches nothing, and finds what could make another do more than
 * read the lake.
 */
public final class ForeignCatalog implements AutoCloseable {
  /**
   * A macro in the file would take the place of DuckDB's own function in fdl's SQL, and the rest
   * can hold expressions.
   */
  private static final String EXTRAS =
      """
      SELECT 'the macro ' || function_name FROM duckdb_functions() WHERE database_name = 'stranger'
      UNION ALL SELECT 'the view ' || view_name FROM duckdb_views() WHERE database_name = 'stranger' AND NOT internal
      UNION ALL SELECT 'the type ' || type_name FROM duckdb_types() WHERE database_name = 'stranger' AND NOT internal
      UNION ALL SELECT 'the index ' || index_name FROM duckdb_indexes() WHERE database_name = 'stranger'
      UNION ALL SELECT 'the sequence ' || sequence_name FROM duckdb_sequences() WHERE database_name = 'stranger'
      UNION ALL SELECT 'the schema ' || schema_name FROM duckdb_schemas() WHERE database_name = 'stranger' AND schema_name <> 'main'
      UNION ALL SELECT 'an expression in ' || table_name FROM duckdb_columns() WHERE database_name = 'stranger' AND column_default NOT NULL
      UNION ALL SELECT 'a constraint on ' || table_name FROM duckdb_constraints()
        WHERE database_name = 'stranger' AND constraint_type NOT IN ('NOT NULL', 'PRIMARY KEY')
      UNION ALL SELECT 'a collation in ' || table_name FROM duckdb_tables() WHERE database_name = 'stranger' AND contains(sql, ' COLLATE ')
      """;

  /** DuckLake and fdl put these into SQL as they are. */
  private static final String ODD_WORDS =
      """
      SELECT word FROM (SELECT column_type FROM ducklake_column UNION SELECT transform FROM ducklake_partition_column
        UNION SELECT parameter_type FROM ducklake_macro_parameters UNION SELECT default_value_type FROM ducklake_macro_parameters
        UNION SELECT sort_direction FROM ducklake_sort_expression UNION SELECT null_order FROM ducklake_sort_expression
        UNION SELECT file_format FROM ducklake_data_file UNION SELECT format FROM ducklake_delete_file) AS words(word)
      WHERE NOT regexp_full_match(word, '[A-Za-z0-9_ ]*(\\([0-9, ]+\\))?')
      """;

  /** What a catalog says of a file, which readers take on trust. */
  public record FileFacts(Key key, long bytes, long rows) {}

  private final Db db;

  private ForeignCatalog(Db db) {
    this.db = db;
  }

  public static ForeignCatalog open(Path file) throws SQLException {
    return new ForeignCatalog(Engines.forStranger(file));
  }

  /**
   * The first thing that a catalog from fdl would not have, as the end of a sentence. Ask this
   * before all else.
   */
  public Optional<String> oddity() throws SQLException {
    Optional<String> extra = db.text(EXTRAS);
    if (extra.isPresent()) {
      return Optional.of(
          "has " + Text.oneLine(Text.cut(extra.get(), 200)) + ", which is no part of DuckLake");
    }

    for (CatalogTable table : CatalogTable.values()) {
      db.execute(table.create(Column.Type::name));
    }
    String columns =
        "SELECT table_name, column_index, column_name, data_type FROM duckdb_columns() WHERE NOT internal AND database_name = ";
    Optional<String> odd =
        db.text(
            "(%s'stranger' EXCEPT %1$s'memory') UNION ALL (%1$s'memory' EXCEPT %1$s'stranger')"
                .formatted(columns));
    if (odd.isPresent()) {
      return Optional.of(
          "has a table "
              + Text.quote(odd.get())
              + " that is not as in DuckLake "
              + CatalogTable.FORMAT);
    }
    db.execute("USE stranger");
    for (CatalogTable table : CatalogTable.values()) {
      if (!table.isVersioned() && db.exists("FROM " + table.sqlName())) {
        return Optional.of("has rows in " + table.sqlName() + ", which a version leaves empty");
      }
    }
    if (db.exists(
        "FROM ducklake_data_file LEFT JOIN ducklake_table_stats AS s USING (table_id) WHERE end_snapshot IS NULL AND (s.next_row_id IS NULL OR row_id_start < 0 OR row_id_start::HUGEINT + ducklake_data_file.record_count > s.next_row_id OR s.next_row_id > (1::BIGINT << 60))")) {
      return Optional.of("has row ids that its tables have not given out");
    }
    Optional<String> word = db.text(ODD_WORDS);
    return word.isPresent()
        ? Optional.of("has the type or option " + Text.quote(word.get()))
        : outsidePath();
  }

  /** Folders count too, since the next insert writes there. */
  private Optional<String> outsidePath() throws SQLException {
    for (CatalogTable table :
        List.of(
            CatalogTable.SCHEMA,
            CatalogTable.TABLE,
            CatalogTable.DATA_FILE,
            CatalogTable.DELETE_FILE)) {
      boolean isFolder = table == CatalogTable.SCHEMA || table == CatalogTable.TABLE;
      List<String> bad = new ArrayList<>();
      db.forEach(
          "SELECT DISTINCT coalesce(path, ''), path_is_relative OR path IS NULL FROM "
              + table.sqlName(),
          row -> {
            String path = row.getString(1);
            if (!row.getBoolean(2)
                || !Key.isValid(isFolder ? path + "file" : path)
                || (isFolder && !path.isEmpty() && !path.endsWith("/"))) {
              bad.add(path);
            }
          });
      if (!bad.isEmpty()) {
        return Optional.of(
            "names " + Text.quote(bad.get(0)) + ", which may lie outside the repository");
      }
    }
    return Optional.empty();
  }

  /**
   * The first view, macro, default or sort order that reaches beyond the lake, unless the trusted
   * ones already did.
   */
  public Optional<String> reach(Set<StoredSql> trusted) throws SQLException {
    return new SqlReach(db, trusted).first();
  }

  /** The size and the number of rows that a catalog gives each of its Parquet files. */
  public static Set<FileFacts> facts(Catalog catalog, String dataDir) throws SQLException {
    return new HashSet<>(
        catalog.list(
            "SELECT location, file, file_size_bytes, record_count FROM %s UNION ALL SELECT location, file, file_size_bytes, delete_count FROM %s WHERE format <> 'puffin'"
                .formatted(
                    LakeFiles.located(catalog, CatalogTable.DATA_FILE),
                    LakeFiles.located(catalog, CatalogTable.DELETE_FILE)),
            row -> new FileFacts(LakeFiles.key(dataDir, row, 1), row.getLong(3), row.getLong(4))));
  }

  @Override
  public void close() throws SQLException {
    db.close();
  }
}
