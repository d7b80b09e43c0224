package dev.fdl.cli.rows;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.cli.output.Columns;
import dev.fdl.cli.output.Terminal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints rows for people. It holds the first ones back, to take the columns' widths from them. */
public final class TablePrinter extends RowPrinter {
  private static final int ROWS_FOR_WIDTHS = 1000;

  private final Terminal terminal;
  private final List<List<String>> held = new ArrayList<>();
  private @Nullable Columns columns;
  private boolean isQueryPlan;

  public TablePrinter(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void begin(List<String> names) {
    isQueryPlan = names.equals(List.of("explain_key", "explain_value"));
    columns = null;
    held.clear();
    held.add(cells(names));
  }

  @Override
  public void row(List<? extends @Nullable String> values) {
    if (isQueryPlan) {
      terminal.result(requireNonNullElse(values.get(1), "").stripTrailing());
    } else if (columns != null) {
      terminal.data(columns.line(cells(values)) + "\n");
    } else {
      held.add(cells(values));
      if (held.size() > ROWS_FOR_WIDTHS) {
        printHeld();
      }
    }
  }

  @Override
  public void end() {
    if (columns == null && !isQueryPlan) {
      printHeld();
    }
  }

  private void printHeld() {
    Columns fitted = new Columns(held);
    terminal.data(fitted.line(held.remove(0)) + "\n" + fitted.rule() + "\n");
    held.forEach(row -> terminal.data(fitted.line(row) + "\n"));
    columns = fitted;
  }

  private static List<String> cells(List<? extends @Nullable String> values) {
    List<String> cells = new ArrayList<>(values.size());
    for (String value : values) {
      cells.add(Terminal.oneLine(value == null ? "NULL" : value));
    }
    return cells;
  }
}
