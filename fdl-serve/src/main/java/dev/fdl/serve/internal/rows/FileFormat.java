package dev.fdl.serve.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.lake.Field;
import java.nio.file.Path;
import java.sql.SQLException;

/** A kind of file in which a table can be downloaded. */
public enum FileFormat {
  CSV("CSV", ".csv", "FORMAT csv"),
  SPREADSHEET("CSV for spreadsheets", ".sheet.csv", "FORMAT csv, FORCE_QUOTE *"),
  /** By default each text column would take a megabyte for its dictionary, however few its rows. */
  PARQUET(
      "Parquet",
      ".parquet",
      "FORMAT parquet, ROW_GROUP_SIZE_BYTES '32MB', STRING_DICTIONARY_PAGE_SIZE_LIMIT 16384");

  /**
   * A spreadsheet takes text that starts so for a formula. An apostrophe before it prevents that.
   */
  private static final String FORMULA = "^([\\t\\r\\n]|\\s*[-=+@－＝＋＠])";

  public final String label;
  public final String ending;
  private final String options;

  FileFormat(String label, String ending, String options) {
    this.label = label;
    this.ending = ending;
    this.options = options;
  }

  public String contentType() {
    return this == PARQUET ? "application/vnd.apache.parquet" : "text/csv; charset=utf-8";
  }

  /** What goes before DuckDB's file. A spreadsheet needs a byte order mark to read UTF-8. */
  public byte[] start() {
    return (this == SPREADSHEET ? "\uFEFF" : "").getBytes(UTF_8);
  }

  /** The statement that writes the rows of a query to a file. */
  public String copy(Db db, Relation table, TableQuery query, Path file) throws SQLException {
    String columns =
        this == SPREADSHEET
            ? table.fields().stream().map(FileFormat::withoutFormula).collect(joining(", "))
            : "*";
    String rows = "SELECT " + columns + query.from(db, table) + query.orderBy(table);
    return "COPY (%s) TO %s (%s, USE_TMP_FILE false)"
        .formatted(rows, Sql.literal(file.toString()), options);
  }

  private static String withoutFormula(Field column) {
    String value = TableQuery.cell(column);
    if (ColumnKind.of(column) != ColumnKind.NUMBER) {
      value = "regexp_replace(%s::VARCHAR, %s, '''\\1')".formatted(value, Sql.literal(FORMULA));
    }
    return value + " AS " + Sql.identifier(column.name().replaceFirst(FORMULA, "'$1"));
  }
}
