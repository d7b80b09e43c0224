package dev.fdl.serve;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.lake.Field;
import dev.fdl.lake.Table;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * One page of a table's rows.
 *
 * @param total how many rows meet the filters
 */
record TableRows(List<Row> rows, long total) {
  private static final int MAX_COLUMNS = 200;

  record Row(List<Cell> cells) {}

  static List<Field> shownColumns(Table table) {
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
    String sql =
        "SELECT %s%s%s LIMIT %d OFFSET %d"
            .formatted(
                columns.stream()
                    .map(column -> Cell.sql(TableQuery.cell(column)))
                    .collect(joining(", ")),
                from,
                query.orderBy(),
                TableQuery.PAGE_ROWS,
                query.offset());
    return new TableRows(
        db.list(
            sql,
            row -> {
              List<Cell> cells = new ArrayList<>();
              for (Field column : columns) {
                cells.add(
                    Cell.of(
                        row.getString(cells.size() + 1),
                        ColumnKind.of(column) == ColumnKind.NUMBER));
              }
              return new Row(cells);
            }),
        total);
  }
}
