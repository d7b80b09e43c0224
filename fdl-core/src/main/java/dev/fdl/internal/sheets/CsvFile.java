package dev.fdl.internal.sheets;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.rows.RowEngine;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * Reads a CSV file as text. Commons CSV reads any file, and knows the cell of a fault. DuckDB is
 * several times as fast, so it reads the plain ones.
 */
final class CsvFile {
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

  /** Stands for bytes that cannot be decoded. No encoding has it on its own. */
  private static final String UNDECODED = "\udc00";

  private record Row(long number, List<String> cells) implements Line {
    @Override
    public int width() {
      return cells.size();
    }

    @Override
    public String text(int position) {
      return position < width() ? cells.get(position) : "";
    }

    @Override
    public String value(int position, Column column) {
      if (position >= width() && filled() > 0) {
        throw new FdlException(
            "%s is missing: the row ends after %s"
                .formatted(
                    Line.cell(number, position, column.name()), Text.quote(text(width() - 1))),
            "Give the row a field for each column, or delete it if it is no data.");
      }
      return text(position);
    }
  }

  /** The first rows that are not empty, as one separator splits them. */
  private record Head(char separator, List<Line> lines) {}

  private interface Step<T> {
    T read(Stream<Row> rows) throws IOException, SQLException;
  }

  private final ImportOptions options;
  private final Charset charset;

  CsvFile(ImportOptions options) {
    this.options = options;
    this.charset = options.encoding().orElse(StandardCharsets.UTF_8);
  }

  Sheet read(RowEngine engine, List<Column> table) throws IOException, SQLException {
    Head head = choose(Header.wanted(table, options));
    CSVFormat format = formatOf(head.separator());
    if (head.lines().isEmpty()) {
      // The first row may be what cannot be read.
      scan(format, Stream::count);
    }
    Header header = Header.find(head.lines(), table, options);
    Sheet.Style style = head.separator() == ',' ? Sheet.Style.COMMAS : Sheet.Style.OTHER_SEPARATOR;
    List<String> names = header.line().texts();
    // Spaces after the header's separators are layout, and so are those in the rows.
    boolean isSpaced =
        names.size() > 1
            && header.columns().tailMap(1).entrySet().stream()
                .allMatch(
                    named ->
                        names.get(named.getKey()).startsWith(" ")
                            && !named.getValue().name().startsWith(" "));
    if (options.encoding().isEmpty()
        && header.line().number() == 1
        && !isSpaced
        && names.size() > 1
        && names.size() == header.columns().size()) {
      Optional<String> rows = readQuickly(engine, header, head.separator());
      if (rows.isPresent()) {
        return header.sheet(
            engine.db(),
            rows.get(),
            "(SELECT rowid AS line, * FROM " + rows.get() + ")",
            style,
            // DuckDB does not count empty lines.
            line ->
                scan(
                    format,
                    all ->
                        all.filter(row -> row.width() > 1)
                            .skip(line + 1)
                            .findFirst()
                            .map(Row::number)
                            .orElse(line + 2)));
      }
    }
    return scan(
        format.builder().setIgnoreSurroundingSpaces(isSpaced).get(),
        rows -> header.load(engine, rows.iterator(), style));
  }

  /** Empty if the file is not as plain as its start. */
  private Optional<String> readQuickly(RowEngine engine, Header header, char separator)
      throws IOException, SQLException {
    List<Column> columns = List.copyOf(header.columns().values());
    String query =
        """
        FROM read_csv(%s, auto_detect = false, header = true, delim = %s, quote = '"', escape = '"',
          strict_mode = true, hive_partitioning = false, columns = {%s}, force_not_null = %s)"""
            .formatted(
                literal(Sql.withoutWildcards(options.file().toAbsolutePath().toString())),
                    literal(String.valueOf(separator)),
                Column.each(columns, ", ", column -> column.inFile() + ": 'VARCHAR'"),
                    Sql.list(columns.stream().map(Column::inFile).toList()));
    return Session.inOrder(
        engine.db(),
        () -> {
          try {
            return Optional.of(engine.keep(query));
          } catch (SQLException notPlain) {
            return Optional.empty();
          }
        });
  }

  /** The separator is the one that gives the most of the wanted names. */
  private Head choose(List<String> wanted) {
    List<Head> heads = SEPARATORS.stream().map(this::head).toList();
    Comparator<Head> byNames =
        Comparator.comparingLong(
            head ->
                Header.among(head.lines(), wanted)
                    .map(line -> Header.matches(line, wanted))
                    .orElse(0L));
    // A decimal comma splits every row but the header.
    Comparator<Head> byHeight =
        Comparator.comparingLong(
            head ->
                -Header.first(head.lines())
                    .filter(line -> line.filled() > 1)
                    .map(Line::number)
                    .orElse(Long.MAX_VALUE));
    // The rows must be as wide as their header.
    Predicate<Head> isEven =
        head ->
            (wanted.isEmpty()
                    ? Header.first(head.lines()).filter(line -> line.filled() > 1)
                    : Header.among(head.lines(), wanted))
                .filter(
                    header ->
                        head.lines().stream()
                            .allMatch(
                                line ->
                                    line.number() < header.number()
                                        || line.width() == header.width()))
                .isPresent();

    Comparator<Head> order = byNames.thenComparing(isEven::test).thenComparing(byHeight);
    Head best = Collections.max(heads, order);
    if (wanted.isEmpty()
        && isEven.test(best)
        && heads.stream().filter(head -> order.compare(head, best) == 0).count() > 1) {
      throw new FdlException(
          "It is not clear which of , ; | or a tab separates the columns of " + options.file(),
          "Name one of its columns with --key.");
    }
    return best;
  }

  private Head head(char separator) {
    List<Line> lines = new ArrayList<>();
    try {
      scan(
          formatOf(separator),
          rows -> {
            rows.filter(row -> row.filled() > 0).limit(Header.MOST_ROWS).forEach(lines::add);
            return lines;
          });
    } catch (FdlException e) {
      // Another separator may read it. If none does, the fault is met again among the rows.
    }
    return new Head(separator, lines);
  }

  private static CSVFormat formatOf(char separator) {
    return CSVFormat.RFC4180.builder().setDelimiter(separator).get();
  }

  private <T> T scan(CSVFormat format, Step<T> step) {
    CharsetDecoder decoder =
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(UNDECODED);
    return Errors.call(
        () -> {
          try (BufferedReader text =
              new BufferedReader(
                  new InputStreamReader(Files.newInputStream(options.file()), decoder))) {
            text.mark(1);
            if (text.read() != '\ufeff') {
              text.reset();
            }
            CSVParser parser = format.parse(text);
            try {
              return step.read(parser.stream().map(this::row));
            } catch (UncheckedIOException e) {
              if (e.getCause() instanceof CSVException) {
                throw new FdlException(
                    "Row %d has a quote that is not closed, or text after a closing quote"
                        .formatted(parser.getRecordNumber() + 1),
                    "Put quotes around the whole value, and double those inside it.",
                    e);
              }
              throw e;
            }
          }
        });
  }

  private Row row(CSVRecord record) {
    for (int position = 0; position < record.size(); position++) {
      String text = record.get(position);
      // UTF-16 with no byte order mark is valid UTF-8, with a NUL in every other place.
      boolean isWide = record.getRecordNumber() == 1 && text.indexOf(0) >= 0;
      if (isWide
          || (text.contains(UNDECODED)
              && text.codePoints().anyMatch(point -> point == UNDECODED.charAt(0)))) {
        throw new FdlException(
            "%s is not %s text".formatted(Line.cell(record.getRecordNumber(), position), charset),
            "Save the file as CSV UTF-8, or name its encoding, as in --encoding windows-1252 or --encoding UTF-16.");
      }
    }
    return new Row(record.getRecordNumber(), Arrays.asList(record.values()));
  }
}
