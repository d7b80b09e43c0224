package dev.fdl.internal.sheets;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.common.text.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.CellType;
import org.dhatim.fastexcel.reader.Row;

/** Turns a workbook's numbers, dates and formulas into text that has only one meaning. */
final class WorkbookCells {
  /** What a spreadsheet keeps of a number. Any later digits in its file are noise. */
  private static final MathContext KEPT = new MathContext(15);

  private static final Pattern ERROR = Pattern.compile("#N/A|#[A-Z/0_]+[!?]|Err:\\d+");
  private static final Pattern AMBIGUOUS = Pattern.compile("\\s*" + Numbers.AMBIGUOUS + "\\s*");

  /** The parts of a number format that are shown as they are, or name a colour or a locale. */
  private static final Pattern LITERAL =
      Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+\\])[^\\]]*\\]");

  private static final int LAST_DAY = 2_958_465;

  private final ImportOptions options;
  private final boolean startsIn1904;
  private final Map<String, Boolean> dateFormats = new HashMap<>();

  /** The indexes of the columns in which a cell is text. */
  private final BitSet withText = new BitSet();

  WorkbookCells(ImportOptions options, boolean startsIn1904) {
    this.options = options;
    this.startsIn1904 = startsIn1904;
  }

  static boolean hasFewDigits(BigDecimal number) {
    return number.precision() - number.scale() <= KEPT.getPrecision()
        && number.stripTrailingZeros().precision() <= KEPT.getPrecision();
  }

  /** A new table's column is text if any of its cells was. */
  Column typed(Column column) {
    return column.type().isEmpty() && withText.get(column.index())
        ? column.withType("VARCHAR")
        : column;
  }

  Line line(Row row) {
    // A row need not state its number, and the library then counts from 0.
    long number =
        row.stream()
            .filter(Objects::nonNull)
            .findFirst()
            .map(cell -> cell.getAddress().getRow() + 1)
            .orElse(0);
    return new Line() {
      @Override
      public long number() {
        return number;
      }

      @Override
      public int width() {
        return row.getCellCount();
      }

      @Override
      public String text(int position) {
        return XmlText.decode(row.getCellText(position));
      }

      @Override
      public String value(int position, Column column) {
        return row.hasCell(position) ? read(row.getCell(position), column) : "";
      }
    };
  }

  private String read(Cell cell, Column column) {
    Object value = cell.getValue();
    boolean isFormula = cell.getType() == CellType.FORMULA;
    if (cell.getType() == CellType.ERROR
        || (isFormula && ERROR.matcher(cell.getText()).matches())) {
      throw refusal(
          cell,
          column,
          "has the error " + Text.quote(String.valueOf(cell.getRawValue())),
          "Correct it. If it is text, type an apostrophe before it.");
    } else if (value == null && isFormula) {
      throw refusal(
          cell,
          column,
          "has a formula with no value",
          "Save the file from a spreadsheet program, which works it out. Or put the value there, or clear the cell.");
    } else if (value instanceof BigDecimal number) {
      return isDate(cell)
          ? moment(cell, column, number.doubleValue())
          : number(cell, column, number);
    } else if (value instanceof Boolean) {
      return column.kind() == Kind.TEXT ? cell.getText().toUpperCase(Locale.ROOT) : cell.getText();
    }
    String text = XmlText.decode(cell.getText());
    if (column.kind().isNumber()
        && options.decimal().isEmpty()
        && AMBIGUOUS.matcher(text).matches()) {
      throw refusal(
          cell, column, "has the text " + Text.quote(text) + ", " + Numbers.UNCLEAR, Numbers.HINT);
    } else if (!text.isEmpty()) {
      withText.set(column.index());
    }
    return text;
  }

  private String number(Cell cell, Column column, BigDecimal number) {
    Kind kind = column.kind();
    String format = requireNonNullElse(cell.getDataFormatString(), "General");
    int wholeDigits = number.precision() - number.scale();
    if (Math.abs(wholeDigits) > 400) {
      throw refusal(cell, column, "has a number that no spreadsheet can hold", "Correct it.");
    } else if (kind == Kind.TEXT && (column.isKey() || !format.matches("(?i)General|@|0"))) {
      suspect(
          cell,
          column,
          "is the number "
              + cell.getText()
              + " where text belongs, so it may have lost zeros or signs");
    } else if (kind != Kind.FLOAT && wholeDigits > KEPT.getPrecision()) {
      suspect(
          cell,
          column,
          "is the number " + cell.getText() + ", of which a spreadsheet keeps only 15 digits");
    }
    boolean isExact =
        kind == Kind.FLOAT
            || wholeDigits > KEPT.getPrecision()
            || (kind == Kind.INTEGER && number.scale() == 0);
    String text = (isExact ? number : number.round(KEPT).stripTrailingZeros()).toPlainString();
    return kind.isNumber() && options.decimal().orElse(null) == ImportOptions.DecimalMark.COMMA
        ? text.replace('.', ',')
        : text;
  }

  private String moment(Cell cell, Column column, double days) {
    if (column.kind() == Kind.TEXT) {
      suspect(cell, column, "is a date or a time where text belongs");
    }
    boolean isTime =
        days >= 0 && days < 1 && column.kind() != Kind.DATE && column.kind() != Kind.TIMESTAMP;
    if (!isTime && (days < (startsIn1904 ? 0 : 61) || days >= LAST_DAY + 1)) {
      throw refusal(
          cell,
          column,
          "has a date before March 1900 or after 9999, on which spreadsheets disagree",
          "Type it as text, with an apostrophe before it, as in '1899-12-31.");
    }
    LocalDateTime moment = cell.asDate();
    String time = DateTimeFormatter.ISO_LOCAL_TIME.format(moment);
    boolean isDay = time.equals("00:00:00") && column.kind() != Kind.TIMESTAMP;
    return isTime ? time : moment.toLocalDate() + (isDay ? "" : " " + time);
  }

  /** Only its format tells a date from a number. */
  private boolean isDate(Cell cell) {
    String format = cell.getDataFormatString();
    if (format == null) {
      // The date formats of East Asian versions of Excel have only a number.
      int id = requireNonNullElse(cell.getDataFormatId(), 0);
      return (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    }
    return dateFormats.computeIfAbsent(
        format,
        unused ->
            LITERAL
                .matcher(format.toLowerCase(Locale.ROOT))
                .replaceAll("")
                .matches("(?s).*[ymdhs].*"));
  }

  private void suspect(Cell cell, Column column, String problem) {
    if (!options.asTyped()) {
      throw refusal(
          cell,
          column,
          problem,
          "Format the cell as text and type it again. If it is right as it is, add --as-typed.");
    }
  }

  private static FdlException refusal(Cell cell, Column column, String problem, String hint) {
    return new FdlException(
        Line.cell(cell.getAddress().getRow() + 1, cell.getColumnIndex(), column.name())
            + " "
            + problem,
        hint);
  }
}
