package dev.fdl.serve.internal.rows;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.lake.Field;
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
  public record Row(List<Cell> cells) {}

  static TableRows read(Db db, Relation table, TableQuery query) throws SQLException {
    String from = query.from(db, table);
    long total = query.filters().isEmpty() ? table.rows() : db.number("SELECT count(*)" + from);
    if (query.offset() >= total) {
      return new TableRows(List.of(), total);
    }
    // A view's own ORDER BY would break ties anew for each page.
    String order =
        table.isView() && query.sort().isEmpty()
            ? " ORDER BY " + table.place()
            : query.orderBy(table);
    String page = from + order + " LIMIT " + TableQuery.PAGE_ROWS + " OFFSET " + query.offset();
    List<Field> columns =
        query.columns().among(table.fields().size()).stream().map(table.fields()::get).toList();
    String values =
        columns.stream().map(column -> Cell.sql(TableQuery.cell(column))).collect(joining(", "));
    return new TableRows(db.list("SELECT " + values + page, row -> row(row, columns)), total);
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
