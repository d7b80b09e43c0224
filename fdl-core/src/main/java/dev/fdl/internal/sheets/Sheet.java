package dev.fdl.internal.sheets;

import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ops.FileRows;
import dev.fdl.internal.rows.RowEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A file's rows in DuckDB.
 *
 * @param rows a query with a number, {@code line}, and the cells. They are text that is never null,
 *     unless the style is {@code TYPED}.
 * @param columns those that the file has
 * @param cell names the cell of a line and a column, for a message
 */
record Sheet(
    String rows, List<Column> columns, Style style, BiFunction<Long, Column, String> cell) {
  /** How the cells are spelled. */
  enum Style {
    TYPED,
    WORKBOOK,
    COMMAS,
    OTHER_SEPARATOR;

    boolean isCsv() {
      return this == COMMAS || this == OTHER_SEPARATOR;
    }
  }

  /** A condition that a row shows nothing. */
  static String isBlank(List<Column> columns, Function<Column, String> text) {
    // Most rows have a first cell, which spares the look at the others.
    return "(CASE WHEN %s >= '!' THEN false ELSE trim(concat(%s)) = '' END)"
        .formatted(text.apply(columns.get(0)), Column.each(columns, ", ", text));
  }

  /** Reads a file for a table that has these columns, or for a new one if there are none. */
  static Sheet read(RowEngine engine, List<Column> table, ImportOptions options)
      throws IOException, SQLException {
    return switch (Format.of(options.file())) {
      case XLSX -> WorkbookFile.read(engine, table, options);
      case CSV -> new CsvFile(options).read(engine, table);
      case PARQUET -> parquet(engine, table, options.file());
    };
  }

  /** Refuses a file that is damaged, or that DuckDB would round. */
  static FileRows openParquet(Db db, Path file) {
    try {
      return new FileRows(db, file);
    } catch (SQLException e) {
      throw new FdlException(
          file + " cannot be read as Parquet: " + Sql.reason(e).split("\n", 2)[0],
          "Check that the file is whole, and that its name fits its format.",
          e);
    }
  }

  private static Sheet parquet(RowEngine engine, List<Column> table, Path file)
      throws IOException, SQLException {
    FileRows rows = openParquet(engine.db(), file);
    List<Column> columns =
        rows.names().stream().map(name -> Header.match(table, name, file.toString())).toList();
    String typed =
        rows.castFor(
            engine.keep(
                "SELECT %s LIMIT 0"
                    .formatted(
                        Column.each(
                            table,
                            ", ",
                            column ->
                                "NULL::"
                                    + column.type()
                                    + " AS "
                                    + Sql.identifier(column.name())))));
    String numbered =
        "SELECT row_number() OVER () AS line, * FROM %s AS file(%s)"
            .formatted(typed, Column.each(columns, ", ", Column::inFile));
    return new Sheet(
        Session.inOrder(engine.db(), () -> engine.keep(numbered)),
        columns,
        Style.TYPED,
        (line, column) -> "Row %d (%s)".formatted(line, Text.oneLine(column.name())));
  }
}
