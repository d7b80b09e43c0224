package dev.fdl.cli;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.internal.format.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;

/** Streams a result as a table, as CSV or as JSON. */
@FunctionalInterface
interface RowPrinter {
  int ROWS_FOR_WIDTHS = 1000;

  void print(ResultSet rows) throws SQLException;

  static RowPrinter choose(Subcommand command, boolean csv) {
    if (csv && command.json) {
      throw command.misuse("Give either --csv or --json.");
    }
    Terminal terminal = command.terminal();
    if (csv) {
      return rows -> csv(rows, terminal);
    }
    return command.json ? rows -> json(rows, terminal) : rows -> table(rows, terminal);
  }

  private static List<String> names(ResultSet rows) throws SQLException {
    List<String> names = new ArrayList<>();
    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
      names.add(rows.getMetaData().getColumnLabel(i));
    }
    return names;
  }

  private static void table(ResultSet rows, Terminal terminal) throws SQLException {
    List<List<String>> first = new ArrayList<>();
    first.add(names(rows).stream().map(Terminal::oneLine).toList());
    int count = first.get(0).size();
    boolean more = true;
    while (first.size() <= ROWS_FOR_WIDTHS && (more = rows.next())) {
      first.add(cells(rows, count));
    }
    Columns columns = new Columns(first);
    terminal.data(columns.line(first.remove(0)) + "\n" + columns.rule() + "\n");
    first.forEach(row -> terminal.data(columns.line(row) + "\n"));
    while (more && rows.next()) {
      terminal.data(columns.line(cells(rows, count)) + "\n");
    }
  }

  private static List<String> cells(ResultSet rows, int count) throws SQLException {
    List<String> cells = new ArrayList<>();
    for (int i = 1; i <= count; i++) {
      cells.add(Terminal.oneLine(requireNonNullElse(Values.text(rows, i), "NULL")));
    }
    return cells;
  }

  /** A null is an empty field, and empty text is a pair of quotes. */
  private static void csv(ResultSet rows, Terminal terminal) throws SQLException {
    CSVFormat quoted = CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL_NON_NULL).get();
    List<String> names = names(rows);
    StringBuilder line = new StringBuilder();
    try {
      for (boolean header = true; header || rows.next(); header = false) {
        line.setLength(0);
        for (int i = 0; i < names.size(); i++) {
          String value = header ? names.get(i) : Values.text(rows, i + 1);
          (value == null || value.isEmpty() ? quoted : CSVFormat.RFC4180)
              .print(value, line, i == 0);
        }
        terminal.data(line + "\n");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void json(ResultSet rows, Terminal terminal) throws SQLException {
    List<String> names = names(rows);
    String before = "[\n";
    while (rows.next()) {
      Map<String, Object> row = new LinkedHashMap<>();
      for (int i = 0; i < names.size(); i++) {
        String name = names.get(i);
        for (int copy = 1; row.containsKey(name); copy++) {
          name = names.get(i) + "_" + copy;
        }
        row.put(name, Values.json(rows, i + 1));
      }
      terminal.data(before + Terminal.safe("  " + Json.text(row).replace("\n", "\n  ")));
      before = ",\n";
    }
    terminal.result(before.startsWith("[") ? "[]" : "\n]");
  }
}
