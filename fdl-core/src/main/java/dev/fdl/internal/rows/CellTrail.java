package dev.fdl.internal.rows;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.BlameOptions;
import dev.fdl.CellOrigin;
import dev.fdl.FdlException;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Follows cells back through earlier states of their table, for blame. Each goes as far as it keeps
 * its value. The caller numbers those states as <i>stops</i>, from 0 for the one in which the cells
 * are chosen.
 */
public final class CellTrail {
  /**
   * The version that gave the cells at a stop their values. {@code isCutOff} means that an earlier
   * version may have, but has expired.
   */
  public record Origin(Version version, boolean isCutOff) {}

  private static final Pattern OF_THE_CONDITION =
      Pattern.compile("(Parser|Binder|Catalog|Conversion|Out of Range) Error");

  private final RowEngine engine;
  private final MovedRows moved;
  private final Cells cells;
  private final List<Integer> key;

  /** The chosen rows: their {@code start} place, {@code sort}, {@code key} and {@code texts}. */
  private final String rows;

  /**
   * A table with a row for each chosen cell, which is known by {@code start} and {@code col}. It
   * says at which {@code stop} the cell is now, and its index ({@code cell}) and its row's {@code
   * place} there.
   */
  private final String trail;

  public CellTrail(RowEngine engine, TableState table, BlameOptions options)
      throws IOException, SQLException {
    this.engine = engine;
    this.moved = new MovedRows(engine);
    this.cells = new Cells(table.shape());
    List<Integer> declared = cells.named(table.key());
    this.key = declared.isEmpty() ? cells.all() : declared;
    List<Integer> traced = options.column().map(this::column).orElse(cells.all());
    String all = moved.all(new TableSide(table.withAllFiles(), cells));
    String query =
        "SELECT place AS start, %s AS sort, list_select(%s, %s) AS key, %2$s AS texts FROM (%s)"
            .formatted(
                cells.sortKey(declared.isEmpty() ? List.of(0) : declared, "c"),
                Cells.texts(cells.all(), "c"),
                key.stream().map(i -> i + 1).toList(),
                where(all, table.name(), options.condition()));
    this.rows = choose(query);
    this.trail =
        engine.keep(
            "SELECT start, unnest(%s) AS col, 0 AS stop, col AS cell, start AS place, 'INSERT' AS kind, NULL::VARCHAR AS before FROM %s"
                .formatted(traced, rows));
  }

  private String choose(String query) throws IOException, SQLException {
    try {
      return engine.keepInOrder(query);
    } catch (SQLException e) {
      if (!OF_THE_CONDITION.matcher(Sql.reason(e)).lookingAt()) {
        throw e;
      }
      // The lines that DuckDB quotes, and one of the columns that it suggests, are fdl's own.
      throw new FdlException(
          "The condition cannot be used: " + Sql.reason(e).lines().findFirst().orElse(""),
          "Write it as it would stand after WHERE, with text in single quotes. The columns are "
              + Text.cut(String.join(", ", cells.shape().names()), 200)
              + ".",
          e);
    }
  }

  private List<Integer> column(String typed) {
    return Stream.of(typed, TableNames.unquoted(typed))
        .map(name -> cells.named(List.of(name)))
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElseThrow(
            () ->
                new FdlException(
                    "The table has no column " + Text.quote(typed),
                    NearMatches.hint(typed, cells.shape().names())));
  }

  /** Filters a query for {@code place} and the cells, by a condition on the columns' real names. */
  private String where(String query, String table, String condition) {
    IntFunction<String> name = i -> identifier(cells.column(i).name());
    return "SELECT %s AS place, %s FROM (SELECT place AS %1$s, %s FROM (%s)) AS %s WHERE (\n%s\n)"
        .formatted(
            cells.unusedName("fdl_place"),
            Cells.each(cells.all(), ", ", i -> name.apply(i) + " AS c" + i),
            Cells.each(cells.all(), ", ", i -> "c" + i + " AS " + name.apply(i)),
            query,
            identifier(table),
            condition);
  }

  /**
   * Moves those cells from one stop to another that have the same value there, and tells whether
   * any did.
   *
   * @param isFirstParent whether the other cells take their value before from that stop
   */
  public boolean carry(
      int from, int to, TablePair pair, Errors.Call<IdMap> rowIds, boolean isFirstParent)
      throws IOException, SQLException {
    return engine.dropAfter(
        () -> {
          step(from, to, pair, rowIds, isFirstParent);
          return hasCellsAt(to);
        });
  }

  private void step(
      int from, int to, TablePair pair, Errors.Call<IdMap> rowIds, boolean isFirstParent)
      throws IOException, SQLException {
    Db db = engine.db();
    TableDiff diff = TableDiff.of(engine, moved, pair, rowIds);
    String waiting = "SELECT place FROM %s WHERE stop = %d".formatted(trail, from);
    // Most versions leave most rows where they are, and then no data file has to be read.
    String others =
        db.exists("%s AND (%s)".formatted(waiting, diff.isNewPlace()))
            ? "SELECT n.place, o.place, %s, %s FROM %s"
                .formatted(
                    diff.cells().differences(),
                    Cells.texts(diff.cells().all(), "o.c"),
                    diff.pairsAt(waiting))
            : "SELECT 0, 0, [true], [''] WHERE false";
    db.execute(
        """
          UPDATE %1$s AS t SET stop = if(same, %3$d, stop), cell = if(same, old_cell, cell), place = if(same, old_place, place),
            kind = CASE WHEN same THEN 'INSERT' WHEN %4$s THEN how ELSE kind END,
            before = CASE WHEN same THEN NULL WHEN %4$s AND how = 'UPDATE' THEN old ELSE before END
          FROM (
            SELECT start, col, (%5$s)[cell + 1] AS old_cell, if(new IS NULL, place, was) AS old_place, olds[cell + 1] AS old,
              CASE WHEN old_place IS NULL THEN 'INSERT' WHEN old_cell < 0 THEN 'ADD_COLUMN' WHEN differences[cell + 1] THEN 'UPDATE' END AS how,
              how IS NULL AS same
            FROM %1$s LEFT JOIN (%6$s) AS others(new, was, differences, olds) ON place = new WHERE stop = %2$d) AS step
          WHERE t.start = step.start AND t.col = step.col
          """
            .formatted(trail, from, to, isFirstParent, earlierIndexes(pair), others));
  }

  /** For each later column, its index among the earlier ones, or -1. */
  private static List<Integer> earlierIndexes(TablePair pair) {
    IdMap ids = pair.earlierIds();
    List<Long> earlier =
        pair.before().shape().children(Shape.TOP).stream().map(Shape.Field::id).toList();
    return pair.after().shape().children(Shape.TOP).stream()
        .map(column -> earlier.indexOf(ids.apply(column.id()).orElse(Shape.TOP)))
        .toList();
  }

  public boolean hasCellsAt(int stop) throws IOException, SQLException {
    return engine.db().exists("FROM " + trail + " WHERE stop = " + stop);
  }

  /** Every cell with the origin of the stop where it is now, in the order of the rows' key. */
  public Stream<CellOrigin> origins(IntFunction<Origin> stops) throws IOException, SQLException {
    return Pages.of(
        engine,
        "SELECT row_number() OVER (ORDER BY sort, start, col) AS turn, key, col, texts[col + 1] AS value, stop, kind, before FROM %s JOIN %s USING (start)"
            .formatted(trail, rows),
        row -> {
          Origin origin = stops.apply(row.getInt("stop"));
          return new CellOrigin(
              cells.byName(key, Pages.texts(row, "key")),
              cells.column(row.getInt("col")).name(),
              row.getString("value"),
              origin.version(),
              origin.isCutOff()
                  ? CellOrigin.Kind.EXPIRED
                  : CellOrigin.Kind.valueOf(row.getString("kind")),
              origin.isCutOff() ? null : row.getString("before"));
        });
  }
}
