package dev.fdl.serve.internal.rows;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.lake.Field;
import dev.fdl.lake.Table;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * One page of a table's rows.
 *
 * @param total how many rows meet the filters
 */
public record TableRows(List<Row> rows, long total) {
  private static final int MAX_COLUMNS = 200;

  public record Row(List<Cell> cells) {}

  public static List<Field> shownColumns(Table table) {
    return table.fields().stream().limit(MAX_COLUMNS).toList();
  }

  static TableRows read(Db db, Table table, TableQuery query) throws SQLException {
    List<Field> columns = shownColumns(table);
    String from = query.from(db, table);
    long total =
        query.filters().isEmpty() ? table.size().rows() : db.number("SELECT count(*)" + from);
    if (query.offset() >= total) {
      return new TableRows(List.of(), total);
    }
    String values =
        columns.stream().map(column -> Cell.sql(TableQuery.cell(column))).collect(joining(", "));
    String page = " LIMIT " + TableQuery.PAGE_ROWS + " OFFSET " + query.offset();
    String sql = "SELECT " + values + from + query.orderBy() + page;
    return new TableRows(db.list(sql, row -> row(row, columns)), total);
  }

  private static Row row(ResultSet row, List<Field> columns) throws SQLException {
    List<Cell> cells = new ArrayList<>();
    for (Field column : columns) {
      boolean isNumber = ColumnKind.of(column) == ColumnKind.NUMBER;
      cells.add(Cell.of(row.getString(cells.size() + 1), isNumber));
    }
    return new Row(cells);
  }
}
