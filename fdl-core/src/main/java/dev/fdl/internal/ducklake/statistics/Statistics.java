package dev.fdl.internal.ducklake.statistics;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Corrects the statistics of a private catalog. A file that an earlier, corrected catalog has keeps
 * what that one says of it. Any other is checked against its footer, so the cost follows the
 * change.
 */
public final class Statistics {
  private static final int FILES_PER_BATCH = 4096;

  /**
   * What a correction came across.
   *
   * @param falseColumns those whose statistics were false, each with its table's name
   * @param unreadable the files that exist, but are not Parquet
   */
  public record Findings(
      SortedSet<String> falseColumns, List<Misread> misreads, List<Key> unreadable) {}

  private final Catalog catalog;
  private final Columns columns;
  private final Findings findings =
      new Findings(new TreeSet<>(), new ArrayList<>(), new ArrayList<>());

  private Statistics(Catalog catalog) throws SQLException {
    this.catalog = catalog;
    this.columns = new Columns(catalog);
  }

  /** {@code earlier} must have been corrected, and be open in the same DuckDB. */
  public static Findings correct(
      Catalog catalog, Optional<Catalog> earlier, String dataDir, Footers.Source source)
      throws IOException, SQLException {
    return new Statistics(catalog).run(earlier, dataDir, source);
  }

  /** The columns in which a stored catalog misleads its readers. This corrects the copy. */
  public static SortedSet<String> audit(
      Catalog stored, Catalog copy, String dataDir, Footers.Source source)
      throws IOException, SQLException {
    Statistics statistics = new Statistics(copy);
    Findings found = statistics.run(Optional.empty(), dataDir, source);
    found.falseColumns().addAll(TableStatistics.falseIn(stored, copy, statistics.columns));
    found.misreads().forEach(misread -> found.falseColumns().add(misread.column()));
    return found.falseColumns();
  }

  /** Makes a private catalog's readers open every file, and take nothing on trust. */
  public static void strip(Catalog catalog) throws SQLException {
    for (CatalogTable table :
        List.of(
            CatalogTable.FILE_COLUMN_STATS,
            CatalogTable.FILE_VARIANT_STATS,
            CatalogTable.TABLE_COLUMN_STATS,
            CatalogTable.PARTITION_INFO)) {
      catalog.execute("TRUNCATE " + table.sqlName());
    }
  }

  private Findings run(Optional<Catalog> earlier, String dataDir, Footers.Source source)
      throws IOException, SQLException {
    if (earlier.isPresent()) {
      inherit(earlier.get());
    } else {
      catalog.execute(
          "CREATE OR REPLACE TEMP TABLE unproved AS SELECT data_file_id FROM ducklake_data_file;"
              + " CREATE OR REPLACE TEMP TABLE grown (table_id BIGINT)");
    }
    checkUnproved(dataDir, source);
    findings.falseColumns().addAll(FileStatistics.describeDefaults(catalog));
    findings.misreads().addAll(Misread.ofUnbucketed(catalog));
    TableStatistics.derive(catalog, columns, earlier.orElse(catalog));
    return findings;
  }

  /**
   * Lists the files that the earlier catalog does not vouch for as {@code unproved}, and as {@code
   * grown} the tables that still have all of its files. A new type for a column voids its table.
   */
  private void inherit(Catalog earlier) throws SQLException {
    catalog.execute(
        """
        CREATE OR REPLACE TEMP TABLE differing AS
        SELECT data_file_id, table_id, bool_or(is_here) AS is_here FROM (
          SELECT %2$s, true AS is_here FROM ducklake_data_file UNION ALL SELECT %2$s, false FROM %1$s.ducklake_data_file)
        GROUP BY %2$s HAVING count(*) = 1
          OR table_id IN (SELECT table_id FROM %3$s AS c JOIN %4$s AS e USING (table_id, column_id) WHERE c.type <> e.type)
        """
            .formatted(
                earlier.alias(),
                "data_file_id, table_id, path, file_size_bytes, partition_id",
                Columns.of(catalog),
                Columns.of(earlier)));
    catalog.execute(
        """
        CREATE OR REPLACE TEMP TABLE unproved AS SELECT data_file_id FROM differing WHERE is_here;
        CREATE OR REPLACE TEMP TABLE grown AS SELECT DISTINCT table_id FROM %s.ducklake_data_file
        EXCEPT SELECT d.table_id FROM differing AS d SEMI JOIN %1$s.ducklake_data_file USING (data_file_id)
        """
            .formatted(earlier.alias()));
    // Those of a dropped column may have been forgotten on purpose.
    restore(CatalogTable.FILE_COLUMN_STATS, "data_file_id, column_id", earlier);
    restore(CatalogTable.FILE_PARTITION_VALUE, "data_file_id", earlier);
  }

  /**
   * Puts the earlier catalog's rows in place of those with the same key, since a working catalog
   * still has what an earlier commit left out.
   */
  private void restore(CatalogTable table, String key, Catalog earlier) throws SQLException {
    List<Long> files =
        catalog.list(
            """
            SELECT data_file_id FROM (
              SELECT data_file_id, (hash(%2$s) >> 16)::BIGINT AS part FROM %1$s
              UNION ALL SELECT data_file_id, -(hash(%2$s) >> 16)::BIGINT FROM %3$s.%1$s)
            GROUP BY ALL HAVING sum(part) <> 0 AND data_file_id NOT IN (SELECT data_file_id FROM differing)
            """
                .formatted(table.sqlName(), table.columnList(), earlier.alias()),
            row -> row.getLong(1));
    if (!files.isEmpty()) {
      catalog.execute(
          """
          CREATE OR REPLACE TEMP TABLE restored AS FROM %2$s.%1$s SEMI JOIN %1$s AS own USING (%3$s) WHERE %4$s;
          DELETE FROM %1$s WHERE %4$s; INSERT INTO %1$s BY NAME FROM restored"""
              .formatted(
                  table.sqlName(),
                  earlier.alias(),
                  key,
                  "data_file_id IN (SELECT unnest('" + files + "'::BIGINT[]))"));
    }
  }

  private void checkUnproved(String dataDir, Footers.Source source)
      throws IOException, SQLException {
    record Unproved(Footers.File file, boolean isEncrypted, boolean isPartitioned) {}
    List<Unproved> all =
        catalog.list(
            """
            SELECT location, file, data_file_id, file_size_bytes, footer_size, encryption_key <> '', partition_id IS NOT NULL
            FROM %s WHERE data_file_id IN (FROM unproved) ORDER BY data_file_id"""
                .formatted(LakeFiles.located(catalog, CatalogTable.DATA_FILE)),
            row ->
                new Unproved(
                    new Footers.File(
                        row.getLong(3),
                        LakeFiles.key(dataDir, row, 1),
                        row.getLong(4),
                        row.getLong(5)),
                    row.getBoolean(6),
                    row.getBoolean(7)));
    for (int first = 0; first < all.size(); first += FILES_PER_BATCH) {
      List<Unproved> batch = all.subList(first, Math.min(all.size(), first + FILES_PER_BATCH));
      String ids =
          "FROM unproved WHERE data_file_id BETWEEN %d AND %d"
              .formatted(batch.get(0).file().id(), batch.get(batch.size() - 1).file().id());
      List<Footers.File> plain =
          batch.stream().filter(file -> !file.isEncrypted()).map(Unproved::file).toList();
      findings.unreadable().addAll(Footers.load(catalog, columns, plain, source));
      findings.falseColumns().addAll(FileStatistics.correctBounds(catalog, columns, ids));
      if (batch.stream().anyMatch(Unproved::isPartitioned)) {
        findings.falseColumns().addAll(FileStatistics.correctPartitions(catalog, columns));
      }
      findings.misreads().addAll(Misread.ofRetyped(catalog, ids));
    }
  }
}
