package dev.fdl.internal.sheets;

import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.internal.rows.RowEngine;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.commons.io.IOUtils;
import org.dhatim.fastexcel.reader.ExcelReaderException;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.SheetVisibility;

/** Reads one sheet of a workbook as text. Hidden and filtered rows are read too. */
final class WorkbookFile {
  private static final long MOST_BYTES = 2_000_000_000;

  /** Real sheets pack to no less than a fiftieth. */
  private static final long MOST_RATIO = 200;

  private interface Step<T> {
    T read(ReadableWorkbook book) throws IOException, SQLException;
  }

  private WorkbookFile() {}

  /**
   * Refuses a file that is damaged or unpacks to too much, and returns what it remembers. Call this
   * first.
   */
  static Optional<Origin> inspect(Path file) throws IOException, SQLException {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      List<? extends ZipEntry> parts = Collections.list(zip.entries());
      double bytes = parts.stream().mapToDouble(ZipEntry::getSize).sum();
      if (bytes > Math.min(MOST_BYTES, 10_000_000 + MOST_RATIO * Files.size(file))) {
        throw new FdlException(
            "%s unpacks to %s, and the limit is 2 GB, or 200 times its size"
                .formatted(file, Text.size((long) bytes)),
            "Save the sheet as CSV UTF-8, and import that.");
      }
      for (ZipEntry part : parts) {
        // Nothing else holds a part to its stated size and checksum.
        try (CheckedInputStream in =
            new CheckedInputStream(zip.getInputStream(part), new CRC32())) {
          if (IOUtils.skip(in, part.getSize() + 1) != part.getSize()
              || in.getChecksum().getValue() != part.getCrc()) {
            throw new ZipException(part.getName() + " is damaged");
          }
        }
      }
    } catch (ZipException | EOFException e) {
      throw unreadable(file, e);
    }
    return open(file, WorkbookFile::origin);
  }

  static Sheet read(RowEngine engine, List<Column> table, ImportOptions options)
      throws IOException, SQLException {
    return open(
        options.file(),
        book -> {
          var sheet = book.findSheet(sheetName(book, options)).orElseThrow();
          WorkbookCells cells = new WorkbookCells(options, book.isDate1904());
          Header header;
          try (Stream<Row> rows = sheet.openStream()) {
            header =
                Header.find(
                    rows.map(cells::line)
                        .filter(line -> line.filled() > 0)
                        .limit(Header.MOST_ROWS)
                        .toList(),
                    table,
                    options);
          }
          try (Stream<Row> rows = sheet.openStream()) {
            Sheet read =
                header.load(engine, rows.map(cells::line).iterator(), Sheet.Style.WORKBOOK);
            return new Sheet(
                read.rows(),
                read.columns().stream().map(cells::typed).toList(),
                read.style(),
                read.cell());
          }
        });
  }

  private static String sheetName(ReadableWorkbook book, ImportOptions options) throws IOException {
    List<String> names =
        book.getSheets()
            .filter(
                sheet ->
                    options.sheet().isPresent() || sheet.getVisibility() == SheetVisibility.VISIBLE)
            .map(sheet -> sheet.getName())
            .filter(name -> !name.equals(Origin.SHEET))
            .toList();
    if (options.sheet().isEmpty() && names.size() == 1) {
      return names.get(0);
    }
    String wanted = options.sheet().orElse(origin(book).map(Origin::sheet).orElse(options.table()));
    return names.stream()
        .filter(wanted::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new FdlException(
                    "%s has no sheet %s, but these:%s"
                        .formatted(options.file(), Text.quote(wanted), Text.indentedList(names)),
                    "Choose one with --sheet."));
  }

  private static Optional<Origin> origin(ReadableWorkbook book) throws IOException {
    var sheet = book.findSheet(Origin.SHEET);
    if (sheet.isEmpty()) {
      return Optional.empty();
    }
    try (Stream<Row> rows = sheet.get().openStream()) {
      return rows.findFirst()
          .map(row -> new Origin(row.getCellText(0), row.getCellText(1), row.getCellText(2)))
          .filter(origin -> VersionId.isValid(origin.version()));
    }
  }

  private static <T> T open(Path file, Step<T> step) throws IOException, SQLException {
    try (ReadableWorkbook book =
        new ReadableWorkbook(file.toFile(), new ReadingOptions(true, true))) {
      return step.read(book);
    } catch (ExcelReaderException
        | IllegalArgumentException
        | IllegalStateException
        | IndexOutOfBoundsException e) {
      throw unreadable(file, e);
    }
  }

  private static FdlException unreadable(Path file, Exception cause) {
    return new FdlException(
        "%s cannot be read as a workbook: %s"
            .formatted(file, Text.quote(String.valueOf(cause.getMessage()))),
        "Open it, and save it again as an ordinary Excel workbook (.xlsx) with no password.",
        cause);
  }
}
