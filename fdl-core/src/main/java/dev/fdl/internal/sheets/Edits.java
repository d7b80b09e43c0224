package dev.fdl.internal.sheets;

import dev.fdl.ImportOptions;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.rows.Cells;
import dev.fdl.internal.rows.RowEngine;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * Finds what a sheet changed in its base. A cell that reads as it was exported is never parsed, so
 * it keeps its value whatever its type.
 */
final class Edits {
  private static final String ADDED = "place IS NULL";
  private static final String MISSING = "line IS NULL";

  private final RowEngine engine;
  private final Db db;
  private final Sheet sheet;
  private final ImportOptions options;
  private final CellReader reader;
  private final boolean isTyped;

  Edits(RowEngine engine, Sheet sheet, ImportOptions options) throws IOException, SQLException {
    this.engine = engine;
    this.db = engine.db();
    this.sheet = sheet;
    this.options = options;
    this.reader = new CellReader(engine, sheet, options);
    this.isTyped = sheet.style() == Sheet.Style.TYPED;
  }

  /**
   * Returns a table of the changed rows, as {@link EditMerge#merge} takes it. {@code base} is a
   * query for the base's rows, whose keys all differ.
   */
  String find(String base, long baseCount, Cells cells, List<Integer> key)
      throws IOException, SQLException {
    String keyed = Keys.of(sheet, reader);
    List<Column> values = sheet.columns().stream().filter(column -> !column.isKey()).toList();
    Function<Column, String> isTouched =
        column ->
            isTyped
                ? cells.differ(column.index(), column.inFile(), column.inTable())
                : column.inFile() + " <> " + column.asText();
    String flags =
        Column.each(
            values,
            "",
            column ->
                ", line IS NOT NULL AND %s AS touched%d"
                    .formatted(isTouched.apply(column), column.index()));
    String rows =
        engine.keepInOrder(
            "SELECT * %s FROM %s FULL JOIN %s ON %s = %s WHERE %s OR %s OR list_contains([%s], true)"
                .formatted(
                    flags,
                    keyed,
                    base,
                    cells.combined(key, "k"),
                    cells.combined(key, "c"),
                    ADDED,
                    MISSING,
                    Column.each(values, ", ", isTouched)));
    String added = "(FROM %s WHERE %s)".formatted(rows, ADDED);
    reader.refuseTotal(added);
    Keys.requireGiven(sheet, reader, added);
    if (!isTyped && !options.asTyped()) {
      for (Column column : Keys.columns(sheet)) {
        refuseMangledKey(column, rows);
      }
    }
    // If each of the base's rows was found once, only new rows can repeat a key.
    long found =
        db.number("SELECT count(*) FROM " + sheet.rows())
            - db.number("SELECT count(*) - count(place) FROM " + rows);
    boolean isEachOnce =
        found == baseCount - db.number("SELECT count(*) - count(line) FROM " + rows);
    Keys.requireDistinct(db, sheet, reader, isEachOnce ? added : keyed, cells.combined(key, "k"));
    String edits = typed(rows);
    for (Column column : values) {
      check(column, edits, cells);
    }
    // A row that shows nothing cannot be told from an empty line.
    String staysAnyway =
        options.missing().orElse(null) == ImportOptions.Missing.KEEP
            ? "true"
            : isTyped ? "false" : Sheet.isBlank(sheet.columns(), Column::asText);
    db.execute(
        "DELETE FROM %s WHERE if(%s, %s, NOT (%s OR %s))"
            .formatted(
                edits,
                MISSING,
                staysAnyway,
                ADDED,
                Cells.any(
                    values.stream().map(Column::index).toList(),
                    i -> cells.differ(i, "n" + i, "c" + i))));
    return edits;
  }

  /** Keeps the rows with their new values. */
  private String typed(String rows) throws IOException, SQLException {
    StringJoiner parsed = new StringJoiner(", ", "(SELECT ", " FROM " + rows + ")").add("*");
    StringJoiner news = new StringJoiner(", ", "SELECT *, ", " FROM ");
    for (Column column : sheet.columns()) {
      String touched = "touched" + column.index();
      String now =
          column.isKey() ? "k" + column.index() : isTyped ? column.inFile() : column.inTable();
      if (!column.isKey() && !isTyped && db.exists("FROM " + rows + " WHERE " + touched)) {
        String text = reader.text(column);
        String value = "v" + column.index();
        // A guarded formula differs from its value only by the apostrophe.
        String changed = "%s AND %s <> %s".formatted(touched, text, column.asText());
        parsed.add(
            "CASE WHEN %s AND %s <> '' THEN %s END AS %s"
                .formatted(changed, text, reader.read(column, rows, changed), value));
        now =
            "CASE WHEN NOT (%s) OR %s THEN %s ELSE %s END"
                .formatted(
                    changed,
                    options.asTyped() ? "false" : Mangling.isHarmless(value, column),
                    now,
                    value);
      }
      news.add(now + " AS n" + column.index());
    }
    // Otherwise DuckDB would move the parsing into each place that uses its result.
    return engine.keep("WITH parsed AS MATERIALIZED " + parsed + " " + news + "parsed");
  }

  private void check(Column column, String edits, Cells cells) throws SQLException {
    String now = "n" + column.index();
    if (!column.nullable()) {
      reader.refuse(column, edits, now + " IS NULL", "but the column is NOT NULL", "Fill it in.");
    }
    // A workbook's numbers and dates were judged as they were read.
    boolean mayBeMangled = sheet.style().isCsv() || (!isTyped && column.kind() == Kind.TEXT);
    if (mayBeMangled && !options.asTyped()) {
      String text = column.inFile();
      reader.refuseWith(
          column,
          "(FROM %s WHERE %s)"
              .formatted(edits, cells.differ(column.index(), now, column.inTable())),
          Mangling.shows(text, column) + " OR " + Mangling.explains(text, now, column),
          column.asText(),
          Edits::mangledFrom,
          Mangling.HINT);
    }
  }

  /** A mangled key would delete one row and add another. */
  private void refuseMangledKey(Column column, String rows) throws SQLException {
    String added =
        "(SELECT line, %s, k%d AS now FROM %s WHERE %s)"
            .formatted(column.inFile(), column.index(), rows, ADDED);
    if (!db.exists(added)) {
      return;
    }
    reader.refuse(
        column, added, Mangling.shows(column.inFile(), column), mangledFrom(""), Mangling.HINT);
    String old = column.asText();
    String now = "now::VARCHAR";
    Kind kind = column.kind();
    String bare = "trim(%s, ' ' || chr(39) || chr(160))";
    // Each has what an old key and its mangled form share, and what else must hold.
    List<List<String>> ways =
        kind == Kind.TEXT || kind == Kind.INTEGER
            ? List.of(
                List.of(Mangling.before(old), Mangling.after(now), "true"),
                List.of(bare.formatted(old), bare.formatted(now), "true"))
            : kind.isNumber() || kind.isMoment()
                ? List.of(
                    List.of(
                        roughly(column, column.inTable()),
                        roughly(column, "now"),
                        Mangling.explains(column.inFile(), "now", column)))
                : List.of();
    for (List<String> way : ways) {
      // One old key of each look keeps the join small.
      String pairs =
          "(FROM %s JOIN (SELECT %s FROM %s WHERE %s QUALIFY row_number() OVER (PARTITION BY %s ORDER BY length(%s) DESC) = 1) ON %s = %5$s)"
              .formatted(added, column.inTable(), rows, MISSING, way.get(0), old, way.get(1));
      reader.refuseWith(
          column,
          pairs,
          "%s <> %s AND (%s)".formatted(now, old, way.get(2)),
          old,
          Edits::mangledFrom,
          Mangling.HINT);
    }
  }

  /** What is left of a number or a time in any spreadsheet. */
  private static String roughly(Column column, String value) {
    return (column.kind().isNumber()
            ? "printf('%%.2e', %s::DOUBLE)"
            : "left(%s::VARCHAR, " + (column.kind() == Kind.TIME ? 5 : 16) + ")")
        .formatted(value);
  }

  private static String mangledFrom(String old) {
    return "which looks like what a spreadsheet makes of "
        + (old.isEmpty() ? "a longer number" : Text.quote(old));
  }
}
