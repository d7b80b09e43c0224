package dev.fdl.internal.ducklake.append;

import static dev.fdl.common.sql.Sql.literal;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.statistics.BloomFilters;
import dev.fdl.lake.LakeType;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Parquet file that has rows and no nested column, as its own footer describes it. */
public record PlainFile(
    Key key, long bytes, long footerBytes, long rows, Map<String, Chunks> columns) {
  /** A condition on {@code parquet_schema} for a column whose values DuckDB rounds. */
  public static final String IS_READ_ROUNDED =
      "(logical_type LIKE 'Timestamp%isAdjustedToUTC=1%NanoSeconds%' OR precision > 38)";

  /** A footer is followed by its size and by the format's name. */
  private static final int TRAILER = 8;

  private static final Pattern PLAIN_TYPE =
      Pattern.compile(
          "u?int(8|16|32|64)|float.*|decimal.*|boolean|varchar|json|blob|uuid|date|time|timestamp(tz|_ns)?");

  /** One column, over all the row groups. {@code nulls} is null if one does not count them. */
  record Chunks(long bytes, long values, @Nullable Long nulls, ColumnFacts facts) {
    Chunks plus(Chunks other) {
      return new Chunks(
          bytes + other.bytes,
          values + other.values,
          nulls == null || other.nulls == null ? null : nulls + other.nulls,
          facts.plus(other.facts));
    }
  }

  /**
   * Empty if it is any other file, or none.
   *
   * @param copy where to put the footer, since this DuckDB cannot reach the store
   */
  public static Optional<PlainFile> read(Store store, Key key, Db duckDb, Path copy)
      throws IOException {
    long bytes = store.stat(key).map(Store.Entry::size).orElse(0L);
    int footerBytes = copyFooter(store, key, bytes, copy);
    if (footerBytes == 0) {
      return Optional.empty();
    }
    try {
      Map<String, Chunks> columns =
          columnsOf(duckDb, literal(Sql.withoutWildcards(copy.toString())));
      return columns.values().stream()
          .findFirst()
          .filter(first -> first.values() > 0)
          .map(first -> new PlainFile(key, bytes, footerBytes, first.values(), columns));
    } catch (SQLException notParquet) {
      return Optional.empty();
    }
  }

  /**
   * Whether DuckLake wrote a file for rows that it already had, as an update does. False if that
   * cannot be told.
   */
  public static boolean carriesRowIds(Store store, Key key, long bytes, Db duckDb, Path copy)
      throws IOException {
    try {
      return copyFooter(store, key, bytes, copy) > 0
          && duckDb.exists(
              "FROM parquet_schema(?) WHERE name = '_ducklake_internal_row_id'",
              Sql.withoutWildcards(copy.toString()));
    } catch (SQLException encrypted) {
      return false;
    }
  }

  /** Returns the footer's size, or zero if there is none. */
  private static int copyFooter(Store store, Key key, long bytes, Path copy) throws IOException {
    byte[] trailer = tail(store, key, bytes, TRAILER);
    int footerBytes =
        trailer.length < TRAILER
            ? 0
            : ByteBuffer.wrap(trailer).order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (footerBytes <= 0 || footerBytes > 16 << 20) {
      return 0;
    }
    try (OutputStream out = Files.newOutputStream(copy)) {
      out.write("PAR1".getBytes(US_ASCII));
      out.write(tail(store, key, bytes, footerBytes + TRAILER));
    }
    return footerBytes;
  }

  private static byte[] tail(Store store, Key key, long bytes, int length) throws IOException {
    try (InputStream in =
        bytes < length ? null : store.openRange(key, bytes - length, length).orElse(null)) {
      return in == null ? new byte[0] : in.readAllBytes();
    }
  }

  /** None if any is not plain, or the file must be rewritten for its {@link BloomFilters}. */
  private static Map<String, Chunks> columnsOf(Db duckDb, String file) throws SQLException {
    List<Optional<String>> types =
        duckDb.list(
            "SELECT duckdb_type, repetition_type = 'REPEATED' OR "
                + IS_READ_ROUNDED
                + " FROM parquet_schema("
                + file
                + ") OFFSET 1",
            row -> row.getBoolean(2) ? Optional.empty() : plainType(row.getString(1)));
    Map<String, Chunks> columns = new HashMap<>();
    if (types.stream().allMatch(Optional::isPresent)
        && (!types.contains(Optional.of("blob")) || !duckDb.exists(BloomFilters.findIn(file)))) {
      duckDb.forEach(
          "SELECT column_id, path_in_schema, total_compressed_size, num_values, stats_null_count, stats_min_value, stats_max_value FROM parquet_metadata("
              + file
              + ")",
          row -> {
            long values = row.getLong(4);
            Long nulls = row.getObject(5) == null ? null : row.getLong(5);
            ColumnFacts facts =
                new ColumnFacts(
                    types.get(row.getInt(1)).orElseThrow(),
                    nulls == null || nulls > 0,
                    nulls != null && nulls == values,
                    row.getString(6),
                    row.getString(7));
            columns.merge(
                row.getString(2), new Chunks(row.getLong(3), values, nulls, facts), Chunks::plus);
          });
    }
    return columns.size() == types.size() ? columns : Map.of();
  }

  /** DuckLake's name for one of DuckDB's types. A nested column has none. */
  private static Optional<String> plainType(@Nullable String duckDbType) {
    String sql = String.valueOf(duckDbType).replace(" WITH TIME ZONE", "TZ");
    return Stream.of(LakeType.Scalar.values())
        .filter(type -> type.sql().equals(sql))
        .map(LakeType::duckLake)
        .findFirst()
        .or(
            () ->
                Optional.of(sql.toLowerCase(Locale.ROOT))
                    .filter(name -> name.startsWith("decimal(")))
        .filter(PLAIN_TYPE.asMatchPredicate());
  }
}
