package dev.fdl.internal.ducklake.statistics;

import static dev.fdl.common.sql.Sql.literal;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.catalog.Catalog;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/**
 * DuckDB 1.5 looks a BLOB up in a Parquet file's Bloom filter by its printed form, and so skips
 * rows that match. No option stops DuckLake writing such filters.
 */
public final class BloomFilters {
  /**
   * Selects the column chunks that have such a filter. Those of nested fields are not consulted.
   */
  static final String MISLEADS =
      "bloom_filter_offset > 0 AND path_in_schema = name AND written = 'blob'";

  /** In Thrift's compact form, starts a 64-bit field whose id is 15 above the one before. */
  private static final int UNKNOWN_FIELD = 0xF6;

  private BloomFilters() {}

  /** DuckDB writes no filters in an encrypted file. */
  public static boolean canOccurIn(Catalog catalog) throws SQLException {
    return catalog.exists("FROM ducklake_column WHERE column_type = 'blob'")
        && !catalog.isEncrypted();
  }

  /** A query for the offset and length of each such filter in a file, which is given in SQL. */
  public static String findIn(String file) {
    return """
        SELECT DISTINCT bloom_filter_offset, bloom_filter_length
        FROM parquet_metadata(%s), (SELECT name, lower(duckdb_type) AS written FROM parquet_schema(%1$s)) WHERE %s"""
        .formatted(file, MISLEADS);
  }

  /**
   * Gives the footer's pointers to those filters a field id that Parquet lacks, so that every
   * reader passes over them. The file keeps its size. It must be one that DuckDB has just written.
   */
  public static void hide(Db duckDb, Path file) throws IOException, SQLException {
    List<String> pointers =
        duckDb.list(
            findIn(literal(Sql.withoutWildcards(file.toString()))),
            row -> field(2, 6, row.getLong(1)) + field(1, 5, row.getLong(2)) + '\0');
    if (pointers.isEmpty()) {
      return;
    }
    try (RandomAccessFile parquet = new RandomAccessFile(file.toFile(), "rw")) {
      long end = parquet.length() - Footers.TRAILER;
      parquet.seek(end);
      byte[] bytes = new byte[Integer.reverseBytes(parquet.readInt())];
      parquet.seek(end - bytes.length);
      parquet.readFully(bytes);
      String footer = new String(bytes, ISO_8859_1);
      for (String pointer : pointers) {
        int start = footer.indexOf(pointer);
        // A user's value in a bound may look the same. The filter then stays, and is refused later.
        if (start >= 0 && start == footer.lastIndexOf(pointer)) {
          parquet.seek(end - bytes.length + start);
          parquet.write(UNKNOWN_FIELD);
        }
      }
    }
  }

  /** A positive number in Thrift's compact form, with its id's step from the field before. */
  private static String field(int step, int type, long value) {
    StringBuilder bytes = new StringBuilder().append((char) ((step << 4) | type));
    for (long rest = value << 1; rest > 0; rest >>= 7) {
      bytes.append((char) (rest < 0x80 ? rest : (rest & 0x7F) | 0x80));
    }
    return bytes.toString();
  }
}
