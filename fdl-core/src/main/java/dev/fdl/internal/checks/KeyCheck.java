package dev.fdl.internal.checks;

import static dev.fdl.common.sql.Sql.identifier;

import dev.fdl.CheckResult;
import dev.fdl.CheckResult.Outcome;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.rows.Cells;
import dev.fdl.internal.rows.Identity;
import dev.fdl.internal.rows.RowChanges;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.TableSide;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Looks for rows of one table whose key is null or repeated. */
final class KeyCheck {
  private final RowEngine engine;
  private final TableState table;
  private final List<String> names;
  private final String name;
  private final Cells cells;
  private final List<Integer> key;

  /** {@code names} are the key's columns. */
  KeyCheck(RowEngine engine, TableState table, List<String> names) {
    this.engine = engine;
    this.table = table;
    this.names = names;
    this.name = nameFor(table.qualifiedName());
    this.cells = new Cells(table.shape());
    this.key = cells.named(names);
  }

  static String nameFor(String table) {
    return Checks.KEY + table;
  }

  /** {@code sound} is an earlier state of the table, which is known to have kept to its key. */
  CheckResult run(Optional<TableState> sound) throws IOException, SQLException {
    for (String column : names) {
      if (table.shape().child(Shape.TOP, column).isEmpty()) {
        String hint = NearMatches.hint(column, table.shape().names());
        return new CheckResult(
            name, Outcome.FAILED, "the table has no column " + Text.quote(column) + ". " + hint);
      }
    }
    CheckResult passed = new CheckResult(name, Outcome.PASSED, "");
    Optional<TableState> start =
        sound.filter(old -> keyFields(old, old.key()).equals(keyFields(table, names)));
    if (table.size().rows() == 0 || (start.isPresent() && table.files().isEmpty())) {
      return passed;
    }
    engine.repo().progress().update("Checking the " + Text.oneLine(name), 0, 0);
    Optional<String> newKeys =
        start.isPresent() && canLookUp(start.get())
            ? Optional.of(newKeys(start.get()))
            : Optional.empty();
    if (newKeys.isPresent() && !engine.db().exists("FROM " + newKeys.get())) {
      return passed;
    }
    String rows = new TableSide(table.withAllFiles(), cells).attach(engine);
    String columns = Cells.each(key, ", ", i -> "c" + i);
    String hasNull = Cells.any(key, i -> "c" + i + " IS NULL");
    String suspects =
        newKeys.isEmpty()
            ? rows
            : "(SELECT %s FROM %s SEMI JOIN %s USING (%1$s) UNION ALL SELECT %1$s FROM %3$s WHERE %4$s)"
                .formatted(columns, rows, newKeys.get(), hasNull);
    String bad =
        engine.keepInOrder(
            "SELECT %s AS id FROM %s GROUP BY id, %s HAVING count(*) > 1 OR %s LIMIT %d"
                .formatted(
                    cells.combined(key, "c"), suspects, columns, hasNull, FirstRows.SHOWN + 1));
    if (!engine.db().exists("FROM " + bad)) {
      return passed;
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

  /**
   * Looking a few new keys up is much quicker than grouping all keys. But DuckDB looks up a BLOB,
   * or a zero that was stored as -0.0, wrongly in a Parquet file's Bloom filter.
   */
  private boolean canLookUp(TableState before) {
    Set<LakeState.FileId> added = table.files().keySet();
    added.removeAll(before.files().keySet());
    long rows = added.stream().mapToLong(file -> table.lake().row(file).rows()).sum();
    return rows < table.size().rows() / 10
        && key.stream().noneMatch(i -> cells.column(i).type().matches("blob|float.*"));
  }

  /** The key's columns and their nested fields, apart from their names. */
  private static List<Shape.Field> keyFields(TableState table, List<String> columns) {
    return table.shape().named(columns).stream()
        .flatMap(column -> table.shape().tree(column).stream())
        .map(field -> field.with("", field.type(), true))
        .toList();
  }

  /**
   * A table of the keys that are new since an earlier state. An update that keeps its key adds
   * none.
   */
  private String newKeys(TableState before) throws IOException, SQLException {
    Shape shape = table.shape();
    List<Shape.Field> fields =
        key.stream().flatMap(i -> shape.tree(cells.column(i)).stream()).toList();
    Cells parts = new Cells(new Shape(fields, shape.highestColumnId(), List.of(), List.of()));
    TableSide after = new TableSide(table, parts);
    RowChanges changes =
        new RowChanges(engine, parts, new TableSide(before, after.columns()), List.of(after));
    String news =
        changes.badKeys(parts.all()).isEmpty()
            ? "(SELECT %s FROM %s WHERE old_place IS NULL)"
                .formatted(
                    Cells.each(parts.all(), ", ", i -> "n" + i + " AS c" + i),
                    changes.of(0, new Identity.ByKey(parts.all())))
            : changes.news(0);
    return engine.keep(
        "SELECT %s FROM %s"
            .formatted(Cells.each(parts.all(), ", ", i -> "c" + i + " AS c" + key.get(i)), news));
  }
}
