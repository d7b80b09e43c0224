package dev.fdl.internal.sheets;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.lake.Named;
import java.io.IOException;
import java.sql.SQLException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * The row of a file that names its columns.
 *
 * @param columns by their positions in the file
 */
record Header(Line line, SortedMap<Integer, Column> columns) {
  /** How far down a header is looked for, in rows that are not empty. */
  static final int MOST_ROWS = 50;

  /** The first of the rows that name the most columns. */
  static Optional<Line> among(List<Line> head, List<String> names) {
    return head.stream()
        .filter(line -> matches(line, names) > 0)
        .min(Comparator.comparingLong(line -> -matches(line, names)));
  }

  static long matches(Line line, List<String> names) {
    Set<String> wanted = names.stream().map(Header::loose).collect(toSet());
    return line.texts().stream().map(Header::loose).filter(wanted::contains).count();
  }

  /** With no name to look for, a title is known by having only one cell. */
  static Optional<Line> first(List<Line> head) {
    return head.stream()
        .filter(line -> line.filled() > 1)
        .findFirst()
        .or(() -> head.stream().findFirst());
  }

  /** The names that a file's header should have. A new table has only those of its key. */
  static List<String> wanted(List<Column> table, ImportOptions options) {
    return table.isEmpty() ? options.key() : table.stream().map(Column::name).toList();
  }

  /**
   * Finds the header, and matches it to a table's columns. With none, it gives those of a new
   * table.
   */
  static Header find(List<Line> head, List<Column> table, ImportOptions options) {
    List<String> wanted = wanted(table, options);
    if (head.isEmpty()) {
      throw new FdlException(
          options.file() + " is empty", "Give a file with a row of column names.");
    }
    Line line =
        (wanted.isEmpty() ? first(head) : among(head, wanted))
            .orElseThrow(
                () ->
                    new FdlException(
                        "None of the first rows of %s names the columns %s"
                            .formatted(options.file(), Text.quote(String.join(", ", wanted))),
                        "Put the columns' names above the rows."));
    for (Line above : head.subList(0, head.indexOf(line))) {
      // Sorting can move the header down. The rows above it must not pass for a title.
      if (above.filled() > 1
          && above.filled() >= Math.min(line.filled(), Math.max(3, line.filled() / 2))) {
        throw new FdlException(
            "Row %d looks like data, but the header is below it, in row %d"
                .formatted(above.number(), line.number()),
            "Move the header above it, or delete that row if it is a title.");
      }
    }
    // One column of "1,5" or "Smith, John" would lose its name as a title, and its first row as a
    // header.
    if (wanted.isEmpty()
        && head.indexOf(line) > 0
        && head.get(0).width() == 1
        && line.texts().stream().anyMatch(name -> name.matches("(?s) .*|-?[\\d.]+"))) {
      throw new FdlException(
          "It is not clear whether row %d or row %d is the header"
              .formatted(head.get(0).number(), line.number()),
          "Delete the title, or name one of the columns with --key.");
    }
    SortedMap<Integer, Column> columns = new TreeMap<>();
    Set<String> seen = new HashSet<>();
    for (int position = 0; position < line.width(); position++) {
      String name = line.text(position);
      if (name.isBlank()) {
        continue;
      }
      String cell = Line.cell(line.number(), position);
      Column column =
          table.isEmpty()
              ? new Column(
                  columns.size(),
                  name.strip(),
                  "",
                  wanted.stream().map(Header::loose).anyMatch(loose(name)::equals),
                  true)
              : match(table, name, cell);
      if (!seen.add(Named.fold(column.name()))) {
        throw new FdlException(
            cell + " repeats the column " + Text.quote(column.name()),
            "Rename or delete one of the two.");
      }
      columns.put(position, column);
    }
    return new Header(line, columns);
  }

  /** The column that a file means by a name. {@code place} says where the name stands. */
  static Column match(List<Column> table, String name, String place) {
    return table.stream()
        .filter(column -> loose(column.name()).equals(loose(name)))
        .min(
            Comparator.comparing(
                (Column column) -> !Named.fold(column.name()).equals(Named.fold(name))))
        .orElseThrow(
            () ->
                new FdlException(
                    "%s names a column %s, which the table did not have"
                        .formatted(place, Text.quote(name)),
                    NearMatches.hint(name, table.stream().map(Column::name).toList())
                        + " Or delete it from the file. To add a column, use SQL and export again."));
  }

  /** Without the apostrophe that guards a formula. */
  private static String loose(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFKC)
        .strip()
        .replaceFirst("^'+", "")
        .toLowerCase(Locale.ROOT);
  }

  /** Copies the rows below it into DuckDB. */
  Sheet load(RowEngine engine, Iterator<? extends Line> lines, Sheet.Style style)
      throws IOException, SQLException {
    String table =
        engine.keep(
            "SELECT 0::BIGINT AS line, %s LIMIT 0"
                .formatted(
                    Column.each(
                        List.copyOf(columns.values()),
                        ", ",
                        column -> "'' AS " + column.inFile())));
    Column[] at = new Column[columns.lastKey() + 1];
    columns.forEach((position, column) -> at[position] = column);
    try (DuckDBAppender rows =
        ((DuckDBConnection) engine.db().connection()).createAppender("temp", "main", table)) {
      List<String> values = new ArrayList<>();
      while (lines.hasNext()) {
        Line next = lines.next();
        if (next.number() <= line.number()) {
          continue;
        }
        values.clear();
        for (int position = 0; position < Math.max(at.length, next.width()); position++) {
          if (position < at.length && at[position] != null) {
            values.add(next.value(position, at[position]));
          } else if (!next.text(position).isBlank()) {
            throw new FdlException(
                "%s has %s, but row %d has no name for that column"
                    .formatted(
                        Line.cell(next.number(), position),
                        Text.quote(next.text(position)),
                        line.number()),
                "Name the column, or empty the cell. In a CSV file, a value that holds the separator needs quotes.");
          }
        }
        rows.beginRow().append(next.number());
        for (String value : values) {
          rows.append(value);
        }
        rows.endRow();
      }
    }
    return sheet(engine.db(), table, table, style, number -> number);
  }

  /**
   * Deletes the empty rows from the table that {@code rows} reads. {@code rowOf} turns a row's
   * {@code line} into the number that a spreadsheet shows.
   */
  Sheet sheet(Db db, String table, String rows, Sheet.Style style, LongUnaryOperator rowOf)
      throws SQLException {
    List<Column> all = List.copyOf(columns.values());
    Map<Integer, Integer> positions = new HashMap<>();
    columns.forEach((position, column) -> positions.put(column.index(), position));
    db.execute("DELETE FROM %s WHERE %s".formatted(table, Sheet.isBlank(all, Column::inFile)));
    return new Sheet(
        rows,
        all,
        style,
        (number, column) ->
            Line.cell(
                rowOf.applyAsLong(number),
                requireNonNull(positions.get(column.index())),
                column.name()));
  }
}
