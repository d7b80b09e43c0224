package dev.fdl.internal.sheets;

import dev.fdl.FdlException;
import dev.fdl.ImportOptions;
import dev.fdl.ImportOptions.DateOrder;
import dev.fdl.ImportOptions.DecimalMark;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.rows.RowEngine;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Gives a sheet's cells their columns' types. A cell that is unclear, or that would be rounded, is
 * refused by name.
 */
final class CellReader {
  private final RowEngine engine;
  private final Db db;
  private final Sheet sheet;
  private final ImportOptions options;

  CellReader(RowEngine engine, Sheet sheet, ImportOptions options)
      throws IOException, SQLException {
    this.engine = engine;
    this.db = engine.db();
    this.sheet = sheet;
    this.options = options;
  }

  /**
   * SQL for a column's values. It is right for those of some rows that meet a condition, and they
   * are checked here.
   */
  String read(Column column, String rows, String condition) throws IOException, SQLException {
    if (sheet.style() == Sheet.Style.TYPED || column.kind() == Kind.TEXT) {
      return text(column);
    }
    String quick = column.tryCast(column.inFile());
    boolean isVariant = column.type().matches("(?s)(.*[ (])?VARIANT([\\[,)].*)?");
    String isClear =
        isVariant || column.kind() == Kind.OTHER
            ? "false"
            : "coalesce(%s::VARCHAR = %s, false)".formatted(quick, column.inFile());
    if (column.kind() == Kind.DECIMAL || column.kind() == Kind.FLOAT) {
      isClear += " AND NOT " + Numbers.isAmbiguous(column.inFile());
    }
    // Each spelling is checked only once.
    String odd =
        engine.keep(
            "SELECT %1$s, min(line) AS line FROM %2$s WHERE (%3$s) AND NOT (%4$s) GROUP BY %1$s"
                .formatted(column.inFile(), rows, condition, isClear));
    if (!db.exists("FROM " + odd)) {
      return quick;
    }
    String text = text(column);
    if (isVariant) {
      refuse(
          column,
          odd,
          text + " <> ''",
          "but text cannot say which type a VARIANT has",
          "Put the cell back, and change it with SQL.");
    }
    DecimalMark mark = column.kind().isNumber() ? mark(column, odd) : DecimalMark.POINT;
    DateOrder order = column.kind().isMoment() ? order(column, odd) : DateOrder.DMY;
    String value =
        "CASE WHEN %s THEN %s WHEN %s <> '' THEN %s END"
            .formatted(isClear, quick, text, parse(column, mark, order));
    refuse(
        column,
        odd,
        "%s <> '' AND (%s) IS NULL".formatted(text, value),
        "which is not exactly of the type " + column.type(),
        exampleOf(column));
    if (!column.kind().isMoment()) {
      return value;
    }
    // Days repeat, so looking one up is quicker than reading it again.
    String days =
        engine.keep(
            "SELECT %s AS spelling, %s AS moment FROM %s".formatted(column.inFile(), value, odd));
    return "CASE WHEN %s THEN %s ELSE (SELECT moment FROM %s WHERE spelling = %s) END"
        .formatted(isClear, quick, days, column.inFile());
  }

  /** SQL for the value of a cell that is not blank, or null if the column cannot hold it. */
  String parse(Column column, DecimalMark mark, DateOrder order) {
    String text = text(column);
    if (column.kind().isNumber()) {
      String plain = Numbers.plain(text, mark);
      return "CASE WHEN %s THEN %s END"
          .formatted(Numbers.isExact(plain, column), column.tryCast(plain));
    } else if (column.kind().isMoment()) {
      return column.tryCast(Moments.plain(text, column, order));
    } else if (column.kind() == Kind.NESTED) {
      // A cast would round what is inside, and drop a field that it does not know.
      String bare = "regexp_replace(%s, '[\\s''\"]|\\.0+\\b', '', 'g')";
      return "CASE WHEN lower(%s) = lower(%s) THEN %s END"
          .formatted(
              bare.formatted(column.tryCast(text) + "::VARCHAR"),
              bare.formatted(text),
              column.tryCast(text));
    }
    return column.tryCast(text);
  }

  /** SQL for a cell without what only its file needs. */
  String text(Column column) {
    String text = column.inFile();
    if (sheet.style() == Sheet.Style.TYPED) {
      return text;
    } else if (column.kind().hasWords()) {
      return sheet.style().isCsv() ? Formulas.unguard(text) : text;
    }
    return column.kind() == Kind.NESTED
        ? "trim(" + text + ")"
        : "trim(translate(%s, '\u2212\u00a0\u202f\t', '-   '))".formatted(text);
  }

  /** The decimal mark, which only matters if one of these rows has a number such as 1.234. */
  private DecimalMark mark(Column column, String rows) throws IOException, SQLException {
    String isAmbiguous = Numbers.isAmbiguous(text(column));
    if (options.decimal().isPresent()
        || !sheet.style().isCsv()
        || !db.exists("FROM " + rows + " WHERE " + isAmbiguous)) {
      return options.decimal().orElse(DecimalMark.POINT);
    }
    List<DecimalMark> shown = shown(DecimalMark.values(), Kind::isNumber, Numbers::fits);
    if (shown.isEmpty() && sheet.style() == Sheet.Style.COMMAS && column.kind() != Kind.INTEGER) {
      // Where commas separate the columns, a point is the decimal mark.
      isAmbiguous += " AND contains(" + column.inFile() + ", ',')";
    }
    if (shown.size() != 1) {
      refuse(column, rows, isAmbiguous, Numbers.UNCLEAR, Numbers.HINT);
    }
    return shown.size() == 1 ? shown.get(0) : DecimalMark.POINT;
  }

  private DateOrder order(Column column, String rows) throws IOException, SQLException {
    String isAmbiguous =
        Moments.day(text(column), DateOrder.DMY)
            + " <> "
            + Moments.day(text(column), DateOrder.MDY);
    if (options.dates().isPresent() || !db.exists("FROM " + rows + " WHERE " + isAmbiguous)) {
      return options.dates().orElse(DateOrder.DMY);
    }
    // A workbook's text is just what its program could not read as a date, so it shows no habit.
    List<DateOrder> shown =
        sheet.style().isCsv()
            ? shown(
                DateOrder.values(),
                Kind::isMoment,
                (text, order) -> Moments.day(text, order) + " IS NOT NULL")
            : List.of();
    if (shown.size() != 1) {
      refuse(
          column,
          rows,
          isAmbiguous,
          "in which the day may come before the month or after it",
          "Say which, with --dates dmy or --dates mdy. Or write it year first, as in 2026-04-03.");
    }
    return shown.get(0);
  }

  /** Those of two habits that some cell of the file fits, while it does not fit the other. */
  private <T> List<T> shown(T[] habits, Predicate<Kind> kinds, BiFunction<String, T, String> fits)
      throws IOException, SQLException {
    List<Column> columns =
        sheet.columns().stream().filter(column -> kinds.test(column.kind())).toList();
    String cells =
        engine.keep(
            "SELECT DISTINCT cell FROM (SELECT unnest([%s]) AS cell FROM %s)"
                .formatted(Column.each(columns, ", ", this::text), sheet.rows()));
    List<T> shown = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      if (db.exists(
          "FROM %s WHERE %s AND NOT (%s)"
              .formatted(
                  cells, fits.apply("cell", habits[i]), fits.apply("cell", habits[1 - i])))) {
        shown.add(habits[i]);
      }
    }
    return shown;
  }

  /** Fails if the sheet's last row is among these, and looks like a sum of the others. */
  void refuseTotal(String rows) throws SQLException {
    if (!options.asTyped() && sheet.style() != Sheet.Style.TYPED && db.exists("FROM " + rows)) {
      Column first = sheet.columns().get(0);
      refuse(
          first,
          rows,
          "line = (SELECT max(line) FROM %s) AND regexp_full_match(%s, '(?i) *((grand )?totals?|sum|summe|gesamt)[: ]*')"
              .formatted(sheet.rows(), first.inFile()),
          "so the last row looks like a sum of the others",
          "Delete that row. If it is data, add --as-typed.");
    }
  }

  /** Fails at the first of some rows that meets a condition. */
  void refuse(Column column, String rows, String condition, String problem, String hint)
      throws SQLException {
    refuseWith(column, rows, condition, "NULL", unused -> problem, hint);
  }

  /** Fails with a message that also tells a {@code detail} of that row. */
  void refuseWith(
      Column column,
      String rows,
      String condition,
      String detail,
      UnaryOperator<String> problem,
      String hint)
      throws SQLException {
    db.forEach(
        "SELECT line, coalesce(%s::VARCHAR, ''), coalesce((%s)::VARCHAR, '') FROM %s WHERE line IS NOT NULL AND (%s) ORDER BY line LIMIT 1"
            .formatted(column.inFile(), detail, rows, condition),
        row -> {
          String text = row.getString(2);
          throw new FdlException(
              "%s %s, %s"
                  .formatted(
                      sheet.cell().apply(row.getLong(1), column),
                      text.isEmpty() ? "is empty" : "has " + Text.quote(text),
                      problem.apply(row.getString(3))),
              hint);
        });
  }

  private static String exampleOf(Column column) {
    return switch (column.kind()) {
      case INTEGER, DECIMAL, FLOAT ->
          "Write a plain number that fits the column, with no unit, or leave the cell empty.";
      case BOOLEAN -> "Write true or false.";
      case DATE -> "Write it as in 2026-04-03, with no time.";
      case TIMESTAMP ->
          "Write it as in 2026-04-03 09:30:00, with no zone and no more decimals than the column has.";
      case ZONED -> "Write it as text with its zone, as in 2026-04-03 09:30:00+02.";
      case TIME -> "Write it as in 09:30:00.";
      default -> "Write it as an export does, or change it with SQL.";
    };
  }
}
