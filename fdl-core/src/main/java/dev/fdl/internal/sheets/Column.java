package dev.fdl.internal.sheets;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.rows.Cells;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/**
 * One of a table's columns. In SQL, the file has {@code t3} for the column with index 3, and the
 * table {@code c3}.
 *
 * @param type as SQL names it. It is empty while a new table's file is read.
 */
record Column(int index, String name, String type, Kind kind, boolean isKey, boolean nullable) {
  Column(int index, String name, String type, boolean isKey, boolean nullable) {
    this(index, name, type, Kind.of(type), isKey, nullable);
  }

  /** The columns of a table whose cells a query gives. */
  static List<Column> of(Db db, String rows, Cells cells, List<Integer> key) throws SQLException {
    List<String> types =
        db.list(
            "DESCRIBE SELECT %s FROM %s"
                .formatted(Cells.each(cells.all(), ", ", i -> "c" + i), rows),
            row -> row.getString(2));
    return cells.all().stream()
        .map(
            i ->
                new Column(
                    i,
                    cells.column(i).name(),
                    types.get(i),
                    key.contains(i),
                    cells.column(i).nullable()))
        .toList();
  }

  static String each(List<Column> columns, String separator, Function<Column, String> sql) {
    return columns.stream().map(sql).collect(joining(separator));
  }

  String inFile() {
    return "t" + index;
  }

  String inTable() {
    return "c" + index;
  }

  /** Its value in the table as text, which is empty for a null. */
  String asText() {
    return "coalesce(" + inTable() + "::VARCHAR, '')";
  }

  Column withType(String other) {
    return new Column(index, name, other, isKey, nullable);
  }

  String tryCast(String value) {
    return "TRY_CAST(" + value + " AS " + type + ")";
  }
}
