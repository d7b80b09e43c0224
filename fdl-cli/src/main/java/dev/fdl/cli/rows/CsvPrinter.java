package dev.fdl.cli.rows;

import dev.fdl.cli.output.Terminal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Prints CSV with a header. A null is an empty field, and empty text is a pair of quotes. */
public final class CsvPrinter extends RowPrinter {
  private static final CSVFormat QUOTED =
      CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL_NON_NULL).get();

  private final Terminal terminal;
  private final StringBuilder line = new StringBuilder();

  public CsvPrinter(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void begin(List<String> names) {
    row(names);
  }

  @Override
  public void row(List<? extends @Nullable String> values) {
    line.setLength(0);
    try {
      for (int i = 0; i < values.size(); i++) {
        String value = values.get(i);
        (value == null || value.isEmpty() ? QUOTED : CSVFormat.RFC4180).print(value, line, i == 0);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    terminal.data(line + "\n");
  }
}
