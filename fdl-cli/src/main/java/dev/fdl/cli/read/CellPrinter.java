package dev.fdl.cli.read;

import static java.util.stream.Collectors.joining;

import dev.fdl.ChangedRow;
import dev.fdl.cli.output.CellText;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.rows.CsvPrinter;
import dev.fdl.cli.rows.JsonPrinter;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints changed rows: each row once for people, and a record for each cell for programs. */
final class CellPrinter {

  private final Terminal terminal;
  private final boolean inColour;

  CellPrinter(Terminal terminal, boolean inColour) {
    this.terminal = terminal;
    this.inColour = inColour;
  }

  void text(ChangedRow row) {
    if (row.kind() == ChangedRow.Kind.UPDATE) {
      terminal.result("~ " + CellText.key(row.key()));
      for (ChangedRow.Cell cell : row.cells()) {
        terminal.result(
            "    " + Terminal.oneLine(cell.column()) + ": ",
            paint(Terminal.Colour.RED, CellText.value(cell.before())),
            paint(Terminal.Colour.NONE, " -> "),
            paint(Terminal.Colour.GREEN, CellText.value(cell.after())));
      }
      return;
    }
    boolean inserted = row.kind() == ChangedRow.Kind.INSERT;
    String values =
        row.cells().stream()
            .map(
                cell ->
                    Terminal.oneLine(cell.column())
                        + "="
                        + CellText.value(inserted ? cell.after() : cell.before()))
            .collect(joining(", "));
    terminal.result(
        "",
        inserted
            ? paint(Terminal.Colour.GREEN, "+ " + values)
            : paint(Terminal.Colour.RED, "- " + values));
  }

  private Terminal.Span paint(Terminal.Colour colour, String text) {
    return new Terminal.Span(inColour ? colour : Terminal.Colour.NONE, text);
  }

  void csv(Stream<ChangedRow> rows) {
    CsvPrinter csv = new CsvPrinter(terminal);
    csv.begin(List.of("change", "key", "column", "old", "new"));
    rows.forEachOrdered(
        row -> {
          String key = JsonPrinter.oneLine(row.key());
          for (ChangedRow.Cell cell : row.cells()) {
            csv.row(
                Arrays.<@Nullable String>asList(
                    kind(row), key, cell.column(), cell.before(), cell.after()));
          }
        });
  }

  void json(Stream<ChangedRow> rows) {
    JsonPrinter.array(
        terminal, rows.flatMap(row -> row.cells().stream().map(cell -> json(row, cell))));
  }

  private static Map<String, @Nullable Object> json(ChangedRow row, ChangedRow.Cell cell) {
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    members.put("change", kind(row));
    members.put("key", row.key());
    members.put("column", cell.column());
    members.put("old", cell.before());
    members.put("new", cell.after());
    return members;
  }

  private static String kind(ChangedRow row) {
    return row.kind().name().toLowerCase(Locale.ROOT);
  }
}
