package dev.fdl.internal.sheets;

import dev.fdl.FdlException;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.TableState;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.dhatim.fastexcel.VisibilityState;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/**
 * Writes rows as a workbook. A value is a number or a date only if a spreadsheet keeps it exactly,
 * and else text.
 */
final class WorkbookWriter {
  private static final int LONGEST_TEXT = 32_767;
  private static final String OTHER_FORMAT = "Export it as .csv or .parquet instead.";
  private static final Pattern NUMBER = Pattern.compile("(?!-0\\.0$)-?[\\d.]+(e[+-][012]?\\d\\d)?");

  /** Spreadsheets disagree about the days before March 1900. */
  private static final Pattern MOMENT =
      Pattern.compile("(?!1900)(19|[2-9]\\d)\\d\\d-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d)?");

  private final List<Column> columns;
  private int row;

  WorkbookWriter(List<Column> columns) {
    this.columns = columns;
  }

  static void requireFits(TableState table) {
    int width = table.shape().names().size();
    if (table.size().rows() >= Worksheet.MAX_ROWS || width > Worksheet.MAX_COLS) {
      throw new FdlException(
          "The table has %s and %s, but a sheet holds at most 1,048,575 and 16,384"
              .formatted(Text.count(table.size().rows(), "row"), Text.count(width, "column")),
          OTHER_FORMAT);
    }
  }

  Path write(Db db, String rows, String name, Origin origin, Path draft, Path file)
      throws IOException, SQLException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(draft))) {
      Workbook book = new Workbook(out, "fdl", null);
      book.setCompressionLevel(Deflater.BEST_SPEED);
      // Excel refuses many names for a sheet, and keeps "History" for itself.
      Worksheet sheet =
          book.newWorksheet(
              name.matches("(?i)(?!history$)\\p{L}[\\p{L}\\d _-]{0,30}") ? name : "Table");
      sheet.freezePane(0, 1);
      for (Column column : columns) {
        // What is typed into a new row gets its column's format.
        sheet.style(column.index()).format(formatOf(column.kind())).set();
        sheet.width(
            column.index(),
            Math.max(column.kind().isNumber() ? 12 : 20, Math.min(60, column.name().length() + 2)));
        putText(sheet, column, column.name());
        sheet.style(0, column.index()).format("@").bold().set();
      }
      db.forEach(
          "SELECT %s FROM %s".formatted(Column.each(columns, ", ", Column::asText), rows),
          values -> putRow(sheet, values));
      sheet.finish();
      Worksheet hidden = book.newWorksheet(Origin.SHEET);
      hidden.setVisibilityState(VisibilityState.HIDDEN);
      hidden.value(0, 0, origin.version());
      hidden.value(0, 1, origin.table());
      hidden.value(0, 2, sheet.getName());
      book.finish();
    }
    return repack(draft, file);
  }

  /** The library writes a form of zip file that some readers, DuckDB among them, cannot open. */
  private static Path repack(Path draft, Path file) throws IOException {
    try (ZipFile parts = new ZipFile(draft.toFile());
        ZipOutputStream out =
            new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      for (ZipEntry part : Collections.list(parts.entries())) {
        out.putNextEntry(new ZipEntry(part.getName()));
        parts.getInputStream(part).transferTo(out);
      }
    }
    return file;
  }

  private static String formatOf(Kind kind) {
    return switch (kind) {
      case INTEGER -> "0";
      case DECIMAL, FLOAT, BOOLEAN -> "General";
      case DATE -> "yyyy-mm-dd";
      case TIMESTAMP -> "yyyy-mm-dd hh:mm:ss";
      default -> "@";
    };
  }

  private void putRow(Worksheet sheet, ResultSet values) throws SQLException {
    if (++row % 10_000 == 0) {
      Errors.run(sheet::flush);
    }
    for (Column column : columns) {
      String text = values.getString(column.index() + 1);
      boolean isText = !text.isEmpty() && !putTyped(sheet, column, text);
      if (isText) {
        putText(sheet, column, text);
      }
      sheet.style(row, column.index()).format(isText ? "@" : formatOf(column.kind())).set();
    }
  }

  private boolean putTyped(Worksheet sheet, Column column, String text) {
    Kind kind = column.kind();
    if (kind == Kind.BOOLEAN) {
      sheet.value(row, column.index(), Boolean.valueOf(text));
    } else if ((kind == Kind.DATE || kind == Kind.TIMESTAMP) && MOMENT.matcher(text).matches()) {
      sheet.value(
          row,
          column.index(),
          LocalDateTime.parse(kind == Kind.DATE ? text + "T00:00" : text.replace(' ', 'T')));
    } else if (kind.isNumber()
        && NUMBER.matcher(text).matches()
        && staysNumber(column, new BigDecimal(text))) {
      sheet.value(row, column.index(), new BigDecimal(text));
    } else {
      return false;
    }
    return true;
  }

  /**
   * An import knows a floating-point value again by its first digits, unless it must find the row
   * by it.
   */
  private static boolean staysNumber(Column column, BigDecimal number) {
    return (column.kind() == Kind.FLOAT && !column.isKey()) || WorkbookCells.hasFewDigits(number);
  }

  private void putText(Worksheet sheet, Column column, String text) {
    if (text.length() > LONGEST_TEXT) {
      throw new FdlException(
          "%s would have %s, but a cell holds at most 32,767"
              .formatted(
                  Line.cell(row + 1, column.index(), column.name()),
                  Text.count(text.length(), "character")),
          OTHER_FORMAT);
    }
    String encoded = XmlText.encode(text);
    // Only a shared string keeps its outer spaces, but all of those stay in memory.
    if (encoded.equals(encoded.strip()) && !encoded.contains("\n")) {
      sheet.inlineString(row, column.index(), encoded);
    } else {
      sheet.value(row, column.index(), encoded);
    }
  }
}
