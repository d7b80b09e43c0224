package dev.fdl.internal.checks;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.CheckResult;
import dev.fdl.CheckResult.Outcome;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.rows.Cells;
import dev.fdl.internal.rows.Identity;
import dev.fdl.internal.rows.RowChanges;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.TableSide;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks for rows of one table whose key is null or repeated. */
final class KeyCheck {
  private final RowEngine engine;
  private final CatalogState lake;
  private final String table;
  private final Shape shape;
  private final String name;

  private final List<String> names;

  /** {@code names} are the key's columns. */
  KeyCheck(RowEngine engine, CatalogState lake, String table, List<String> names) {
    this.names = names;
    this.engine = engine;
    this.lake = lake;
    this.table = table;
    this.shape = lake.state().shape(table);
    this.name = nameFor(lake.state().nameOf(table).orElseThrow());
  }

  static String nameFor(String table) {
    return "key of " + table;
  }

  /** {@code sound} is an earlier state in which the table's key held. */
  CheckResult run(Optional<CatalogState> sound) throws IOException, SQLException {
    for (String column : names) {
      if (shape.child(Shape.TOP, column).isEmpty()) {
        return new CheckResult(
            name,
            Outcome.FAILED,
            "the table has no column "
                + Text.quote(column)
                + ". "
                + NearMatches.hint(
                    column, shape.children(Shape.TOP).stream().map(Shape.Field::name).toList()));
      }
    }
    Optional<CatalogState> start =
        sound.filter(
            before ->
                keyFields(before, Declared.keyOf(before.state(), table))
                    .equals(keyFields(lake, names)));
    Map<LakeState.FileId, Optional<Key>> changed = lake.state().filesOf(table);
    if (lake.size(table).rows() == 0 || (start.isPresent() && changed.isEmpty())) {
      return new CheckResult(name, Outcome.PASSED, "");
    }
    engine.repo().progress().update("Checking the " + Text.oneLine(name), 0, 0);
    long added =
        changed.keySet().stream()
            .filter(
                file -> start.filter(before -> before.state().files().containsKey(file)).isEmpty())
            .mapToLong(file -> lake.row(file).rows())
            .sum();
    Cells cells = new Cells(shape);
    List<Integer> key =
        names.stream()
            .map(
                column ->
                    shape.children(Shape.TOP).indexOf(shape.child(Shape.TOP, column).orElseThrow()))
            .toList();
    String columns = Cells.each(key, ", ", i -> "c" + i);
    // DuckDB looks up a BLOB wrongly in a Parquet file's Bloom filter.
    boolean canLookUp = key.stream().noneMatch(i -> cells.column(i).type().equals("blob"));
    // Grouping all keys takes much longer than looking a few up.
    Optional<String> newKeys =
        canLookUp && start.isPresent() && added < lake.size(table).rows() / 10
            ? Optional.of(newKeys(start.get(), key))
            : Optional.empty();
    if (newKeys.isPresent() && !engine.db().exists("FROM " + newKeys.get())) {
      return new CheckResult(name, Outcome.PASSED, "");
    }
    String rows = new TableSide(lake, table, cells.readAs(shape, IdMap.SAME)).attachWhole(engine);
    String suspects =
        newKeys
            .map(
                keys ->
                    "(SELECT %s FROM %s SEMI JOIN %s USING (%1$s) UNION ALL SELECT %1$s FROM %3$s WHERE %4$s)"
                        .formatted(columns, rows, keys, hasNull(key)))
            .orElse(rows);
    String bad =
        engine.keepInOrder(
            "SELECT %s AS id FROM %s GROUP BY id, %s HAVING count(*) > 1 OR %s LIMIT %d"
                .formatted(
                    cells.combined(key, "c"),
                    suspects,
                    columns,
                    hasNull(key),
                    FirstRows.SHOWN + 1));
    if (!engine.db().exists("FROM " + bad)) {
      return new CheckResult(name, Outcome.PASSED, "");
    }
    String shown =
        "SELECT %s FROM %s AS t SEMI JOIN %s AS bad ON %s IS NOT DISTINCT FROM bad.id ORDER BY %s"
            .formatted(
                Cells.each(
                    cells.all(),
                    ", ",
                    i -> "t.c" + i + " AS " + identifier(cells.column(i).name())),
                rows,
                bad,
                cells.combined(key, "t.c"),
                Cells.each(key, ", ", i -> "t.c" + i));
    try (Statement statement = engine.db().connection().createStatement()) {
      return FirstRows.of(
          statement,
          name,
          shown,
          count -> String.join(", ", names) + " is null or repeated in " + count);
    }
  }

  private static String hasNull(List<Integer> key) {
    return Cells.any(key, i -> "c" + i + " IS NULL");
  }

  /** The key's columns and their nested fields, apart from their names. */
  private List<Shape.Field> keyFields(CatalogState state, List<String> columns) {
    Shape own = state.state().shape(table);
    return columns.stream()
        .flatMap(column -> own.child(Shape.TOP, column).stream())
        .flatMap(column -> own.tree(column).stream())
        .map(field -> field.with("", field.type(), true))
        .toList();
  }

  /**
   * A table of the keys that the earlier state does not vouch for. An updated row's is not among
   * them.
   */
  private String newKeys(CatalogState before, List<Integer> key) throws IOException, SQLException {
    Cells cells =
        new Cells(
            new Shape(
                key.stream()
                    .flatMap(i -> shape.tree(shape.children(Shape.TOP).get(i)).stream())
                    .toList(),
                shape.highestColumnId(),
                List.of(),
                List.of()));
    List<Shape.Field> read = cells.readAs(shape, IdMap.SAME);
    RowChanges changes =
        new RowChanges(
            engine,
            cells,
            new TableSide(before, table, read),
            List.of(new TableSide(lake, table, read)));
    String news =
        changes.badKeys(cells.all()).isEmpty()
            ? "(SELECT %s FROM %s WHERE old_place IS NULL)"
                .formatted(
                    Cells.each(cells.all(), ", ", i -> "n" + i + " AS c" + i),
                    changes.of(0, new Identity.ByKey(cells.all())))
            : changes.news(0);
    return engine.keep(
        "SELECT %s FROM %s"
            .formatted(Cells.each(cells.all(), ", ", i -> "c" + i + " AS c" + key.get(i)), news));
  }
}
