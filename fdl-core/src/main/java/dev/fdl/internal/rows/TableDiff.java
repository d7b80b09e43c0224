package dev.fdl.internal.rows;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.ChangedRow;
import dev.fdl.FdlException;
import dev.fdl.RowCounts;
import dev.fdl.common.errors.Errors;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.ducklake.state.Types;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares one table's rows in two states. They are read when first needed, and then only once. */
public final class TableDiff {
  /** Stands for the table in a state that lacks it. */
  private static final String ABSENT = "";

  private final RowEngine engine;
  private final MovedRows moved;
  private final Cells cells;
  private final TableSide before;
  private final TableSide after;
  private final List<Integer> key;
  private final Errors.Call<IdMap> rowIds;
  private @Nullable RowChanges changes;
  private @Nullable String pairs;

  private TableDiff(
      RowEngine engine,
      MovedRows moved,
      Cells cells,
      TableSide before,
      TableSide after,
      Errors.Call<IdMap> rowIds) {
    this.engine = engine;
    this.moved = moved;
    this.cells = cells;
    this.before = before;
    this.after = after;
    this.rowIds = rowIds;
    this.key =
        cells.named(
            Stream.of(after.table(), before.table())
                .filter(table -> !table.uuid().equals(ABSENT))
                .map(TableState::key)
                .filter(names -> !names.isEmpty())
                .findFirst()
                .orElse(List.of()));
  }

  /** {@code rowIds} gives the later id of each earlier row. It is asked only if there is no key. */
  public static TableDiff of(RowEngine engine, TablePair pair, Errors.Call<IdMap> rowIds)
      throws SQLException {
    return of(engine, new MovedRows(engine), pair, rowIds);
  }

  /** The cells are the later table's columns, each with a type that holds the values of both. */
  static TableDiff of(RowEngine engine, MovedRows moved, TablePair pair, Errors.Call<IdMap> rowIds)
      throws SQLException {
    TableState before = pair.isReplaced() ? pair.before().withAllFiles() : pair.before();
    TableState after = pair.isReplaced() ? pair.after().withAllFiles() : pair.after();
    IdMap earlierIds = pair.earlierIds();
    List<Shape.Field> fields = new ArrayList<>();
    for (Shape.Field field : after.shape().columns()) {
      Optional<Shape.Field> old =
          before.shape().field(earlierIds.apply(field.id()).orElse(Shape.TOP));
      String type = Types.common(old.orElse(field).type(), field.type());
      fields.add(field.with(field.name(), type, true));
    }
    Cells cells = new Cells(after.shape().withColumns(fields));
    TableSide old = new TableSide(before, cells.readAs(before.shape(), earlierIds));
    return new TableDiff(
        engine,
        moved,
        cells,
        old,
        new TableSide(after, cells),
        pair.isReplaced() ? () -> IdMap.NONE : rowIds);
  }

  /** For a table that only one of the two states has. */
  public static TableDiff alone(RowEngine engine, TableState table, boolean isNew)
      throws SQLException {
    Cells cells = new Cells(table.shape());
    TableSide all = new TableSide(table.withAllFiles(), cells);
    TableSide none = new TableSide(table.lake().table(ABSENT), all.columns());
    return new TableDiff(
        engine,
        new MovedRows(engine),
        cells,
        isNew ? none : all,
        isNew ? all : none,
        () -> IdMap.NONE);
  }

  RowChanges changes() throws IOException, SQLException {
    if (changes == null) {
      engine.repo().progress().update("Comparing rows", 0, 0);
      changes = new RowChanges(engine, moved, cells, before, List.of(after));
    }
    return changes;
  }

  /**
   * In a rebuilt table every row has moved, and only values tell which is which. Pairing is much
   * quicker once the rows that do not matter are set aside.
   */
  private boolean isRebuilt() {
    return !before.table().uuid().equals(after.table().uuid()) && !isOneSided();
  }

  /** Like {@link #pairs}, for the later rows at the places that a query gives, changed or not. */
  String pairsAt(String places) throws IOException, SQLException {
    RowChanges all = new RowChanges(engine, moved, cells, before, List.of(after));
    if (isRebuilt()) {
      String same = cells.sortKey(shownKey(), "c");
      all.keepOnly(
          same, "SELECT %s FROM %s WHERE place IN (%s)".formatted(same, all.news(0), places));
    }
    return "%s WHERE n.place IN (%s)".formatted(pair(all), places);
  }

  private String pair(RowChanges rows) throws IOException, SQLException {
    // Uncommitted work, or a version from before the key was declared, may not keep to it.
    boolean byKey = !key.isEmpty() && rows.badKeys(key).isEmpty();
    return rows.pairs(
        0, byKey ? new Identity.ByKey(key) : new Identity.ByRowId(rowIds.call(), false));
  }

  Cells cells() {
    return cells;
  }

  /** A condition that a later row's {@code place} is not one that the earlier state has. */
  String isNewPlace() throws IOException, SQLException {
    return moved.isAbsent(after, before);
  }

  /**
   * A join of the earlier rows {@code o} and the later rows {@code n} that are not stored in both.
   */
  private String pairs() throws IOException, SQLException {
    if (pairs == null) {
      if (isRebuilt()) {
        changes()
            .keepOnly(cells.sortKey(cells.all(), "c"), "SELECT cells FROM (" + surplus() + ")");
      }
      pairs = pair(changes());
    }
    return pairs;
  }

  private long gain() {
    return after.table().size().rows() - before.table().size().rows();
  }

  /** Whether files only came or only went, so that the catalogs tell how many rows did. */
  private boolean isOneSided() {
    return before.files().isEmpty() || after.files().isEmpty();
  }

  public RowCounts counts(String name) throws IOException, SQLException {
    if (isOneSided()) {
      return new RowCounts(name, Math.max(0, gain()), Math.max(0, -gain()), 0);
    }
    String query =
        "SELECT count(*) - count(o.place), count(*) - count(n.place), count(*) FILTER (o.place IS NOT NULL AND n.place IS NOT NULL AND list_contains(%s, true)) FROM %s"
            .formatted(cells.differences(), pairs());
    return engine
        .db()
        .list(query, row -> new RowCounts(name, row.getLong(1), row.getLong(2), row.getLong(3)))
        .get(0);
  }

  /** Whether {@link #rowsQuery} has any row. */
  public boolean differs() throws IOException, SQLException {
    return gain() != 0 || (!isOneSided() && engine.db().exists(surplus()));
  }

  /**
   * Whether the files that differ hold rows with the same checksum. That takes no memory, and finds
   * a fault, but proves no equality.
   */
  public boolean hasSameChecksum() throws IOException, SQLException {
    if (isOneSided()) {
      return gain() == 0;
    }
    String query =
        "SELECT 1 WHERE (SELECT (count(*), sum(hash(%1$s))) FROM %2$s) IS NOT DISTINCT FROM (SELECT (count(*), sum(hash(%1$s))) FROM %3$s)"
            .formatted(
                cells.sortKey(cells.all(), "c"), before.attach(engine), after.attach(engine));
    return engine.db().exists(query);
  }

  /** For each distinct row, how many more of it the later state has. */
  private String surplus() throws IOException, SQLException {
    return """
        SELECT sum(side)::BIGINT AS gain, cells FROM (
          SELECT -1 AS side, %1$s AS cells FROM %2$s UNION ALL SELECT 1, %1$s FROM %3$s)
        GROUP BY cells HAVING gain <> 0
        """
        .formatted(cells.sortKey(cells.all(), "c"), changes().olds(0), changes().news(0));
  }

  /** The rows that were lost and gained, by value alone. */
  public String rowsQuery() throws IOException, SQLException {
    List<String> names = cells.shape().names();
    // Each step that holds all the cells takes memory for each column, so only the last ones do.
    String net =
        engine.keep(
            """
        SELECT sum(side) > 0 AS gained, if(gained, arg_max(place, side), arg_min(place, side)) AS place,
          row_number() OVER (ORDER BY first_cell, gained, cells) AS turn, unnest(range(abs(sum(side))::BIGINT))
        FROM (SELECT -1 AS side, place, %1$s AS first_cell, %2$s AS cells FROM %3$s UNION ALL SELECT 1, place, %1$s, %2$s FROM %4$s)
        GROUP BY first_cell, cells HAVING sum(side) <> 0
        """
                .formatted(
                    cells.sortKey(List.of(0), "c"),
                    cells.sortKey(cells.all(), "c"),
                    changes().olds(0),
                    changes().news(0)));
    return """
        SELECT if(net.gained, '+', '-') AS %s, %s
        FROM (SELECT false AS gained, * FROM %s UNION ALL SELECT true, * FROM %s) AS t JOIN %s AS net USING (gained, place)
        ORDER BY net.turn
        """
        .formatted(
            cells.unusedName("change"),
            Cells.each(cells.all(), ", ", i -> "t.c" + i + " AS " + identifier(names.get(i))),
            changes().olds(0),
            changes().news(0),
            net);
  }

  /** Each changed row as it was and as it is. Inserts come last. */
  public String feedQuery() throws IOException, SQLException {
    List<String> names = cells.shape().names();
    if (names.stream().anyMatch("_change_type"::equalsIgnoreCase)) {
      throw new FdlException(
          "The table has a column _change_type of its own",
          "Rename that column, or ask for the changed cells or rows instead.");
    }
    String changed =
        engine.keep(
            "SELECT o.place AS old, n.place AS new FROM %s WHERE o.place IS NULL OR n.place IS NULL OR list_contains(%s, true)"
                .formatted(pairs(), cells.differences()));
    return """
    SELECT %s, t.kind AS _change_type FROM (
      SELECT *, if(new IS NULL, 'delete', 'update_preimage') AS kind FROM %s JOIN %s ON place = old
      UNION ALL BY NAME
      SELECT *, if(old IS NULL, 'insert', 'update_postimage') AS kind FROM %s JOIN %3$s ON place = new) AS t
    ORDER BY t.old NULLS LAST, t.new, t.kind DESC
    """
        .formatted(
            Cells.each(cells.all(), ", ", i -> "t.c" + i + " AS " + identifier(names.get(i))),
            changes().olds(0),
            changed,
            changes().news(0));
  }

  public Stream<ChangedRow> changedRows() throws IOException, SQLException {
    List<Integer> order = key.isEmpty() ? List.of(0) : key;
    String query =
        """
        SELECT row_number() OVER (ORDER BY sort, old_place, new_place) AS turn,
          CASE WHEN old_place IS NULL THEN 'INSERT' WHEN new_place IS NULL THEN 'DELETE' ELSE 'UPDATE' END AS kind,
          list_select(if(old_place IS NULL, news, olds), %1$s) AS key,
          list_where(range(len(shown)), shown) AS columns, list_where(olds, shown) AS olds, list_where(news, shown) AS news
        FROM (
          SELECT o.place AS old_place, n.place AS new_place, if(o.place IS NULL, %2$s, %3$s) AS sort, %4$s AS olds, %5$s AS news,
            if(o.place IS NULL OR n.place IS NULL, list_resize([true], %6$d, true), %7$s) AS shown
          FROM %8$s)
        WHERE list_contains(shown, true)
        """
            .formatted(
                shownKey().stream().map(i -> i + 1).toList(),
                cells.sortKey(order, "n.c"),
                cells.sortKey(order, "o.c"),
                Cells.texts(cells.all(), "o.c"),
                Cells.texts(cells.all(), "n.c"),
                cells.all().size(),
                cells.differences(),
                pairs());
    return Pages.of(engine, query, this::changedRow);
  }

  private List<Integer> shownKey() {
    return key.isEmpty() ? cells.all() : key;
  }

  private ChangedRow changedRow(ResultSet row) throws SQLException {
    Object[] columns = (Object[]) row.getArray("columns").getArray();
    List<@Nullable String> olds = Pages.texts(row, "olds");
    List<@Nullable String> news = Pages.texts(row, "news");
    List<ChangedRow.Cell> shown = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      String name = cells.column(((Number) columns[i]).intValue()).name();
      shown.add(new ChangedRow.Cell(name, olds.get(i), news.get(i)));
    }
    return new ChangedRow(
        ChangedRow.Kind.valueOf(row.getString("kind")),
        cells.byName(shownKey(), Pages.texts(row, "key")),
        List.copyOf(shown));
  }
}
