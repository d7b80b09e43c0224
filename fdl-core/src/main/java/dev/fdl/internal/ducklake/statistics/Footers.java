package dev.fdl.internal.ducklake.statistics;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.fdl.common.files.Scratch;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.store.Key;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Loads what some Parquet files say of their own columns into the temporary table {@code footers}.
 * DuckDB reads local copies of the footers, so it needs no extension to reach the store.
 */
public final class Footers {
  /** For a catalog that does not tell a footer's size. */
  private static final long LARGEST_FOOTER = 16 << 20;

  /** A footer is followed by its size and by the format's name. */
  static final int TRAILER = 8;

  /**
   * A row for each file and column. {@code written} is its type in the file. A bound is null unless
   * every row group with a value has one. An added file's nested fields are found by their own
   * names, so two that share one have no row.
   */
  private static final String LOAD =
      """
      INSERT INTO footers
      WITH leaves AS (
        SELECT file_name, name, field_id, lower(duckdb_type) AS written,
          row_number() OVER (PARTITION BY file_name ORDER BY column_id) - 1 AS column_id
        FROM parquet_schema(%1$s) WHERE coalesce(num_children, 0) = 0),
      chunks AS (
        SELECT parse_filename(file_name, true)::BIGINT AS data_file_id, name, field_id, written,
          path_in_schema = name AS is_outermost, created_by LIKE 'DuckDB%%' AS is_duckdbs, num_values, stats_null_count AS nulls,
          coalesce(stats_min_value, stats_min) AS least, coalesce(stats_max_value, stats_max) AS greatest,
          min_is_exact AND max_is_exact AS is_exact, %5$s AS has_blob_filter
        FROM parquet_metadata(%1$s) JOIN leaves USING (file_name, column_id) JOIN parquet_file_metadata(%1$s) USING (file_name)),
      placed AS (
        SELECT k.*, f.table_id, if(f.mapping_id IS NULL, field_id, target_field_id) AS column_id
        FROM chunks AS k JOIN ducklake_data_file AS f USING (data_file_id)
        LEFT JOIN (FROM ducklake_name_mapping WHERE is_partition IS NOT TRUE
                   QUALIFY count(*) OVER (PARTITION BY mapping_id, lower(source_name), parent_column IS NULL) = 1) AS m
          ON m.mapping_id = f.mapping_id AND lower(source_name) = lower(name) AND (parent_column IS NULL) = is_outermost),
      ranked AS (
        SELECT *, num_values = nulls AS is_empty, %3$s AS low, %4$s AS high
        FROM placed JOIN %2$s USING (table_id, column_id))
      SELECT data_file_id, table_id, column_id, type, list(DISTINCT written), sum(num_values),
        if(count(nulls) = count(*), sum(nulls), NULL),
        if(bool_and(low IS NOT NULL OR is_empty IS TRUE), min(low), NULL),
        if(bool_and(high IS NOT NULL OR is_empty IS TRUE), max(high), NULL),
        arg_min(least, low), arg_max(greatest, high), bool_and(is_exact IS TRUE OR is_empty IS TRUE), bool_and(is_duckdbs),
        bool_or(has_blob_filter)
      FROM ranked GROUP BY ALL
      """;

  /** A data file, as its catalog describes it. {@code footerBytes} is 0 if that is unknown. */
  public record File(long id, Key key, long bytes, long footerBytes) {
    /** Where the end of the file, with all of its footer, begins. */
    public long tailStart() {
      return Math.max(0, bytes - TRAILER - (footerBytes > 0 ? footerBytes : LARGEST_FOOTER));
    }
  }

  /** Reads the ends of files. */
  @FunctionalInterface
  public interface Source {
    /** Hands over each file that exists from its {@link File#tailStart}, on any thread. */
    void readTails(List<File> files, Sink sink) throws IOException;
  }

  /** Takes the end of one file. */
  @FunctionalInterface
  public interface Sink {
    void accept(File file, InputStream tail) throws IOException;
  }

  private Footers() {}

  /** Replaces the table's rows. Returns the files that exist, but have no footer that reads. */
  static List<Key> load(Catalog catalog, Columns columns, List<File> files, Source source)
      throws IOException, SQLException {
    catalog.execute(
        """
        CREATE OR REPLACE TEMP TABLE footers (data_file_id BIGINT, table_id BIGINT, column_id BIGINT, type VARCHAR,
          written VARCHAR[], total BIGINT, nulls BIGINT, low BLOB, high BLOB, least VARCHAR, greatest VARCHAR, is_exact BOOLEAN,
          is_duckdbs BOOLEAN, has_blob_filter BOOLEAN)""");
    try (Scratch scratch = Scratch.create()) {
      source.readTails(
          files,
          (file, tail) -> {
            try (OutputStream copy = Files.newOutputStream(copyOf(file, scratch))) {
              copy.write("PAR1".getBytes(US_ASCII));
              tail.transferTo(copy);
            }
          });
      List<File> found = files.stream().filter(f -> Files.exists(copyOf(f, scratch))).toList();
      List<Key> unreadable = new ArrayList<>();
      if (!found.isEmpty()) {
        insert(catalog, columns, found, scratch, unreadable);
      }
      return unreadable;
    }
  }

  /** One bad footer fails the whole query, so it is found by halving. */
  private static void insert(
      Catalog catalog, Columns columns, List<File> files, Scratch scratch, List<Key> unreadable)
      throws SQLException {
    String copies =
        Sql.list(
            files.stream().map(f -> Sql.withoutWildcards(copyOf(f, scratch).toString())).toList());
    try {
      catalog.execute(
          LOAD.formatted(
              copies,
              Columns.of(catalog),
              columns.rank("least"),
              columns.rank("greatest"),
              BloomFilters.MISLEADS));
    } catch (SQLException e) {
      if (files.size() > 1) {
        int half = files.size() / 2;
        insert(catalog, columns, files.subList(0, half), scratch, unreadable);
        insert(catalog, columns, files.subList(half, files.size()), scratch, unreadable);
      } else if (reads(catalog, copies)) {
        throw e;
      } else {
        unreadable.add(files.get(0).key());
      }
    }
  }

  private static boolean reads(Catalog catalog, String copies) {
    try {
      catalog.execute("FROM parquet_metadata(" + copies + ")");
      return true;
    } catch (SQLException notParquet) {
      return false;
    }
  }

  private static Path copyOf(File file, Scratch scratch) {
    return scratch.resolve(file.id() + ".parquet");
  }
}
