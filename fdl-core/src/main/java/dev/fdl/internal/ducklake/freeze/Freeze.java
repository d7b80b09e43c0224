package dev.fdl.internal.ducklake.freeze;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import dev.fdl.Progress;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogCheck;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.Column;
import dev.fdl.internal.ducklake.catalog.Guards;
import dev.fdl.internal.ducklake.catalog.NewerFormat;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** Copies a working catalog into a frozen one, giving each value its DuckLake type. */
public final class Freeze {
  private static final int ROWS_PER_REPORT = 50_000;
  private static final Pattern TIME =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[ T]([0-9:.]+) ?(Z|[+-][0-9:]+)?");

  private final Db sqlite;
  private final Catalog frozen;
  private final Progress progress;
  private final boolean isNewerFormat;
  private long copied;

  Freeze(Db sqlite, Catalog frozen, Progress progress) throws SQLException {
    this.isNewerFormat = NewerFormat.isFormatOf(sqlite);
    this.sqlite = sqlite;
    this.frozen = frozen;
    this.progress = progress;
  }

  /**
   * Makes the frozen catalog and leaves it open.
   *
   * @param sqlite the working catalog, in a transaction, since DuckDB may be writing to it
   */
  public static Catalog run(
      Db sqlite, Catalogs catalogs, Path file, String dataPath, Progress progress)
      throws SQLException {
    check(sqlite);
    Catalog frozen = rows(sqlite, catalogs, file, progress);
    settlePaths(sqlite, frozen, dataPath);
    return frozen;
  }

  /** Refuses a working catalog that holds something which a freeze would drop. */
  public static void check(Db sqlite) throws SQLException {
    CatalogCheck.working(sqlite);
  }

  /** Copies all the rows as they are. */
  public static Catalog rows(Db sqlite, Catalogs catalogs, Path file, Progress progress)
      throws SQLException {
    Catalog frozen = catalogs.begin(file);
    Freeze freeze = new Freeze(sqlite, frozen, progress);
    for (CatalogTable table : CatalogTable.values()) {
      if (table.isVersioned()) {
        freeze.copyWhole(table);
      }
    }
    frozen.execute("COMMIT");
    return frozen;
  }

  /**
   * Gives copied rows their data path, and makes their paths relative to it.
   *
   * @return whether any had to change, so that they now differ from the working catalog's
   */
  public static boolean settlePaths(Db sqlite, Catalog frozen, String dataPath)
      throws SQLException {
    frozen.execute("INSERT INTO ducklake_metadata (key, value) VALUES ('data_path', ?)", dataPath);
    RelativePaths.follow(frozen, Thaw.dataPathOf(sqlite).orElse(dataPath), dataPath);
    return RelativePaths.apply(frozen, dataPath);
  }

  /** Appends all the rows of a table that a version keeps, in format 1.0. */
  void copyWhole(CatalogTable table) throws SQLException {
    // A version derives these. Old ones may hold values that were erased since.
    if (table != CatalogTable.TABLE_COLUMN_STATS) {
      copy(table, Guards.versionedOnly(table));
    }
    if (isNewerFormat && table == CatalogTable.METADATA) {
      NewerFormat.relabel(frozen);
    }
  }

  /** Appends the rows that a WHERE clause picks, or all if it is empty. */
  void copy(CatalogTable table, String where) throws SQLException {
    List<Column> columns = table.columns();
    DuckDBConnection connection = (DuckDBConnection) frozen.connection();
    try (DuckDBAppender out = connection.createAppender(frozen.alias(), "main", table.sqlName())) {
      // Some of DuckLake's queries rely on the order in which rows were written.
      sqlite.forEach(
          "SELECT %s FROM %s%s ORDER BY rowid"
              .formatted(table.columnList(), table.sqlName(), where),
          row -> {
            out.beginRow();
            for (int i = 0; i < columns.size(); i++) {
              append(out, table, columns.get(i), row.getObject(i + 1));
            }
            out.endRow();
            if (++copied % ROWS_PER_REPORT == 0) {
              progress.update("Freezing catalog rows", copied, 0);
            }
          });
      // Closing would flush too, but hides a failure.
      out.flush();
    }
  }

  /** SQLite lets any value into any column, so none is taken on trust. */
  private static void append(
      DuckDBAppender out, CatalogTable table, Column column, @Nullable Object value)
      throws SQLException {
    try {
      if (value == null) {
        out.appendNull();
        return;
      }
      switch (column.type()) {
        case BIGINT -> out.append(whole(value));
        case VARCHAR -> out.append(text(value));
        case BOOLEAN -> out.append(flag(value));
        case UUID -> out.append(UUID.fromString(text(value)));
        case TIMESTAMPTZ -> out.append(time(text(value)));
      }
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new FdlException(
          "%s.%s holds %s, which is not a %s"
              .formatted(
                  table.sqlName(), column.name(), Text.quote(String.valueOf(value)), column.type()),
          "Correct that value in the working catalog.",
          e);
    }
  }

  private static long whole(Object value) {
    if (value instanceof Integer || value instanceof Long) {
      return ((Number) value).longValue();
    }
    throw new IllegalArgumentException();
  }

  private static String text(Object value) {
    if (value instanceof String text) {
      return text;
    }
    throw new IllegalArgumentException();
  }

  private static boolean flag(Object value) {
    if (value.equals("true") || value.equals("false")) {
      return value.equals("true");
    }
    return whole(value) != 0;
  }

  /** The offset is the writer's local one. */
  private static OffsetDateTime time(String text) {
    Matcher parts = TIME.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException();
    }
    ZoneOffset offset = ZoneOffset.of(requireNonNullElse(parts.group(3), "Z"));
    return OffsetDateTime.of(
            LocalDate.parse(parts.group(1)), LocalTime.parse(parts.group(2)), offset)
        .withOffsetSameInstant(ZoneOffset.UTC);
  }
}
