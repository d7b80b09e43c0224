package dev.fdl.internal.rows;

import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.state.Shape;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What happened to the rows of a table between a base and one or more later states. Each answer is
 * a temporary table with a row for each changed row:
 *
 * <ul>
 *   <li>{@code id}, which is equal in two answers for the same row;
 *   <li>{@code old_place} and {@code new_place}, of which an insert or a delete has only one;
 *   <li>the old cells {@code o0}, {@code o1}... and the new cells {@code n0}, {@code n1}...
 * </ul>
 */
public final class RowChanges {
  private final RowEngine engine;
  private final Cells cells;
  private final TableSide base;
  private final List<TableSide> sides;
  private final MovedRows moved;
  private final List<MovedRows.Rows> rows;

  /** Reads the rows that differ in place. The base is read once for all sides. */
  public RowChanges(RowEngine engine, Cells cells, TableSide base, List<TableSide> sides)
      throws IOException, SQLException {
    this(engine, new MovedRows(engine), cells, base, sides);
  }

  /** Reads the changes, numbering places as an earlier reading did. */
  RowChanges(RowEngine engine, MovedRows moved, Cells cells, TableSide base, List<TableSide> sides)
      throws IOException, SQLException {
    this.engine = engine;
    this.cells = cells;
    this.base = base;
    this.sides = sides;
    this.moved = moved;
    this.rows = new ArrayList<>(moved.read(base, sides));
  }

  private RowChanges(RowChanges one, List<MovedRows.Rows> rows) {
    this.engine = one.engine;
    this.cells = one.cells;
    this.base = one.base;
    this.sides = List.of(one.sides.get(0), one.sides.get(0));
    this.moved = one.moved;
    this.rows = rows;
  }

  /**
   * Adds a second side that is in no lake, and has the first one's columns. The tables have the
   * base's rows that it lacks, and its own.
   */
  RowChanges withSide(String olds, String news) {
    String both =
        "(SELECT *, 0 AS side FROM %s UNION ALL BY NAME SELECT *, 1 AS side FROM %s)"
            .formatted(olds(0), olds);
    return new RowChanges(
        this,
        List.of(
            new MovedRows.Rows(both, List.of("side = 0", "side = 1")),
            rows.get(1),
            new MovedRows.Rows(news, List.of())));
  }

  MovedRows moved() {
    return moved;
  }

  Cells cells() {
    return cells;
  }

  /** A query for the rows that the base stores and a side does not. */
  String olds(int side) {
    return "(FROM %s WHERE %s)".formatted(rows.get(0).table(), rows.get(0).absentFrom().get(side));
  }

  /**
   * A table of the rows that a side stores and the base does not, with {@code place} and the cells.
   */
  public String news(int side) {
    return rows.get(side + 1).table();
  }

  /** The first values of a key that are null or repeated among the rows that were read. */
  public List<String> badKeys(List<Integer> key) throws IOException, SQLException {
    String values =
        "concat_ws(', ', %s)"
            .formatted(Cells.each(key, ", ", i -> "coalesce(c" + i + "::VARCHAR, 'NULL')"));
    String each =
        rows.stream()
            .map(
                some ->
                    "SELECT %s FROM (SELECT %s FROM %s GROUP BY %2$s, %s HAVING count(*) > 1 OR %s)"
                        .formatted(
                            values,
                            Cells.each(key, ", ", i -> "c" + i),
                            some.table(),
                            cells.combined(key, "c"),
                            Cells.any(key, i -> "c" + i + " IS NULL")))
            .collect(joining(" UNION "));
    return engine.db().list(each + " LIMIT 20", row -> row.getString(1));
  }

  /** From now on, leaves out the rows in which an expression has none of a query's values. */
  void keepOnly(String expression, String values) throws IOException, SQLException {
    String wanted = engine.keep(values);
    for (int i = 0; i < rows.size(); i++) {
      MovedRows.Rows all = rows.get(i);
      rows.set(
          i,
          new MovedRows.Rows(
              engine.keepInOrder(
                  "FROM %s SEMI JOIN %s AS wanted(value) ON %s = value"
                      .formatted(all.table(), wanted, expression)),
              all.absentFrom()));
      engine.db().execute("DROP TABLE " + all.table());
    }
  }

  /** The rows that one side changed. */
  public String of(int side, Identity identity) throws IOException, SQLException {
    return of(side, identity, Optional.empty());
  }

  /** A side's changed rows, plus those rows of another answer that this side only moved. */
  String of(int side, Identity identity, Optional<String> alsoThoseIn)
      throws IOException, SQLException {
    String id =
        identity instanceof Identity.ByKey key
            ? "CASE WHEN o.place IS NULL THEN %s ELSE %s END"
                .formatted(
                    cells.combined(key.columns(), "n.c"), cells.combined(key.columns(), "o.c"))
            : "coalesce(o.place, n.place)";
    String pairs = pairs(side, identity);
    return engine.keep(
        "SELECT %s AS id, o.place AS old_place, n.place AS new_place, %s FROM %s WHERE o.place IS NULL OR n.place IS NULL OR %s%s"
            .formatted(
                id,
                Cells.each(
                    cells.all(), ", ", i -> "o.c%1$d AS o%1$d, n.c%1$d AS n%1$d".formatted(i)),
                pairs,
                Cells.any(cells.all(), i -> cells.differ(i, "o.c" + i, "n.c" + i)),
                alsoThoseIn
                    .map(other -> " OR " + id + " IN (SELECT id FROM " + other + ")")
                    .orElse("")));
  }

  /**
   * A join of each old row {@code o} with the new row {@code n} that continues it. Either may be
   * absent.
   */
  String pairs(int side, Identity identity) throws IOException, SQLException {
    if (identity instanceof Identity.ByKey key) {
      return "%s AS o FULL JOIN %s AS n ON %s = %s"
          .formatted(
              olds(side),
              news(side),
              cells.combined(key.columns(), "o.c"),
              cells.combined(key.columns(), "n.c"));
    }
    String link = link(side, (Identity.ByRowId) identity);
    return "%s AS o LEFT JOIN %s AS l ON o.place = l.old FULL JOIN %s AS n ON n.place = l.new"
        .formatted(olds(side), link, news(side));
  }

  /**
   * DuckLake compacts a sorted table by giving the old ids to the rows in their new order, and
   * later updates pass those ids on.
   */
  private boolean mayHaveShuffledIds(int side, IdMap ids) throws IOException, SQLException {
    TableSide later = sides.get(side);
    if (later.files().keySet().containsAll(base.files().keySet())) {
      return false;
    } else if (base.table().wasEverSorted() || later.table().wasEverSorted()) {
      return true;
    }
    // Earlier releases merged such files, and kept no trace of the sort order. They show by
    // their rows: a compacted file with consecutive ids holds no updated row, so a row in it
    // that differs from the old one of its id is another row.
    List<FileId> counted = new ArrayList<>();
    for (FileId file : later.table().files().keySet()) {
      CatalogState.FileRow row = later.table().lake().row(file);
      if (row.compacted() && row.firstRowId().isPresent()) {
        counted.add(file);
      }
    }
    if (counted.isEmpty()) {
      return false;
    }
    String changed = Cells.any(ownCells(side), i -> cells.differ(i, "o.c" + i, "n.c" + i));
    String query =
        "FROM %s AS o JOIN %s AS n ON %s = n.id WHERE %s AND %s"
            .formatted(
                olds(side), news(side), ids.sql("o.id"), moved.isIn("n.place", counted), changed);
    return engine.db().exists(query);
  }

  /** The cells that a side's table has. What its files hold of a dropped column means nothing. */
  List<Integer> ownCells(int side) {
    Shape shape = sides.get(side).table().shape();
    return cells.all().stream().filter(i -> shape.has(cells.column(i).id())).toList();
  }

  /** A query for the places, {@code old} and {@code new}, of each row that has kept its id. */
  private String sameIds(int side, IdMap ids) {
    return """
      SELECT min(old) AS old, min(new) AS new FROM (
        SELECT %s AS id, place AS old, NULL AS new FROM %s UNION ALL SELECT id, NULL, place FROM %s)
      WHERE id IS NOT NULL GROUP BY id HAVING count(old) = 1 AND count(new) = 1
      """
        .formatted(ids.sql("id"), olds(side), news(side));
  }

  /** A table of the places, {@code old} and {@code new}, of the rows that continue each other. */
  private String link(int side, Identity.ByRowId by) throws IOException, SQLException {
    Db db = engine.db();
    boolean shuffled = !by.ids().isEmpty() && mayHaveShuffledIds(side, by.ids());
    String link = engine.keep(sameIds(side, shuffled ? IdMap.NONE : by.ids()));
    if (db.exists(
        "SELECT 1 FROM %s HAVING count(*) < least((SELECT count(*) FROM %s), (SELECT count(*) FROM %s))"
            .formatted(link, olds(side), news(side)))) {
      // Both have rows left, which are paired by value. That is in doubt where a value is
      // more frequent in one than in the other.
      db.execute(
          """
        INSERT INTO %1$s SELECT min(old), min(new) FROM (
          SELECT *, row_number() OVER (PARTITION BY cells, old IS NULL ORDER BY old, new) AS turn FROM (
            SELECT %2$s AS cells, place AS old, NULL AS new FROM %3$s AS o ANTI JOIN %1$s ON place = old
            UNION ALL SELECT %2$s, NULL, place FROM %4$s AS n ANTI JOIN %1$s ON place = new) %5$s)
        GROUP BY cells, turn HAVING count(*) = 2
        """
              .formatted(
                  link,
                  cells.sortKey(ownCells(side), "c"),
                  olds(side),
                  news(side),
                  by.onlyCertain()
                      ? "QUALIFY count(old) OVER (PARTITION BY cells) = count(new) OVER (PARTITION BY cells)"
                      : ""));
    }
    if (shuffled && !by.onlyCertain()) {
      db.execute(
          "INSERT INTO %1$s FROM (%2$s) ANTI JOIN %1$s AS a USING (old) ANTI JOIN %1$s AS b USING (new)"
              .formatted(link, sameIds(side, by.ids())));
    }
    return link;
  }
}
