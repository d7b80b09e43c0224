package dev.fdl.internal.rows;

import static java.util.Objects.requireNonNull;

import dev.fdl.Conflict;
import dev.fdl.Conflict.Reason;
import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.Resolution;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.ducklake.state.Types;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Merges edits of a table's earlier state, which were made outside any lake, into its later state.
 * Ours is the later state, and theirs the edits.
 */
public final class EditMerge {
  private final RowEngine engine;
  private final MovedRows moved;
  private final TablePair pair;
  private final IdMap earlierIds;
  private final TableState before;
  private final Cells baseCells;
  private final Cells cells;
  private final String baseRows;

  /** For each later cell that the base has, its index there. */
  private final Map<Integer, Integer> earlier = new HashMap<>();

  public EditMerge(RowEngine engine, TablePair pair) throws IOException, SQLException {
    this.engine = engine;
    this.moved = new MovedRows(engine);
    this.pair = pair;
    this.earlierIds = pair.earlierIds();
    this.before = pair.before().withAllFiles();
    this.baseCells = new Cells(before.shape());
    this.cells = new Cells(pair.after().shape());
    this.baseRows = "(" + moved.all(new TableSide(before, baseCells)) + ")";
    List<Long> ids = baseCells.all().stream().map(i -> baseCells.column(i).id()).toList();
    for (int i : cells.all()) {
      earlierIds.apply(cells.column(i).id()).ifPresent(id -> earlier.put(i, ids.indexOf(id)));
    }
  }

  public Cells baseCells() {
    return baseCells;
  }

  /** A query for the base's rows, with {@code place} and the cells. */
  public String baseRows() {
    return baseRows;
  }

  /** The base's cells for some of the later columns; none if it lacks any. */
  public List<Integer> inBase(List<String> names) {
    List<Integer> later = cells.named(names);
    return earlier.keySet().containsAll(later)
        ? later.stream().map(i -> requireNonNull(earlier.get(i))).toList()
        : List.of();
  }

  /**
   * Returns what is left to do to the later state.
   *
   * @param edits a table with a row for each changed row. It has the base's {@code place} and cells
   *     unless it is new. Unless it is deleted, it has a {@code line} to order it by, and the new
   *     cells {@code n0} and so on.
   * @param given the base's cells for which there are new ones
   * @param baseKey some of those
   * @throws ConflictException unless there is a winner
   */
  public RowPatch merge(
      String edits, List<Integer> given, List<Integer> baseKey, Optional<Resolution.Side> winner)
      throws IOException, SQLException {
    requireSameColumns(edits, given, baseKey, winner);
    List<Integer> key =
        cells.all().stream().filter(i -> baseKey.contains(earlier.getOrDefault(i, -1))).toList();
    TableSide base = new TableSide(before, cells.readAs(before.shape(), earlierIds));
    TableState after = pair.after().withAllFiles();
    boolean isAlike = !pair.isReplaced() && before.shape().equals(pair.after().shape());
    String olds =
        isAlike
            ? engine.keep(
                "SELECT place, id, %s FROM %s WHERE place IS NOT NULL"
                    .formatted(Cells.each(cells.all(), ", ", i -> "c" + i), edits))
            : engine.keepInOrder(
                "FROM (%s) SEMI JOIN %s USING (place)".formatted(moved.all(base), edits));
    if (isAlike && before.files().equals(after.files())) {
      // The branch has left the table alone, so there is nothing to merge.
      String rows =
          "SELECT e.place, e.line IS NOT NULL AS wanted, e.line AS turn, %s FROM %s AS e LEFT JOIN %s AS n ON n.place = e.line"
              .formatted(
                  Cells.each(cells.all(), ", ", i -> "n.c" + i),
                  edits,
                  news(edits, given, key, olds, olds));
      return new RowPatch(
          moved, after.schema(), after.name(), cells, cells.all(), engine.keep(rows));
    }
    RowChanges ours =
        new RowChanges(engine, moved, cells, base, List.of(new TableSide(after, cells)));
    String news = news(edits, given, key, olds, ours.news(0));
    String same = cells.sortKey(key, "c");
    ours.keepOnly(
        same, "SELECT %1$s FROM %2$s UNION SELECT %1$s FROM %3$s".formatted(same, olds, news));
    List<String> repeated = ours.badKeys(key);
    if (!repeated.isEmpty()) {
      throw conflict(
          Reason.ROWS,
          "its key is null or repeated on the branch: " + Text.oneLine(String.join("; ", repeated)),
          "Correct those rows with SQL, and import the file again.");
    }
    Identity byKey = new Identity.ByKey(key);
    RowMerge.Side side =
        winner.orElse(null) == Resolution.Side.THEIRS ? RowMerge.Side.THEIRS : RowMerge.Side.OURS;
    RowMerge merge =
        new RowMerge(
            engine,
            ours.withSide(olds, news),
            byKey,
            byKey,
            new RowMerge.Rules(false, side, false, key));
    merge.decide(cells.all());
    if (winner.isEmpty()) {
      RowConflicts found = merge.conflicts();
      if (found.count() > 0) {
        throw conflict(
            new Conflict(
                name(),
                Reason.ROWS,
                Text.count(found.count(), "conflict") + " in its rows",
                found.first(),
                found.count()),
            "Ours is the branch, and theirs is the file. Correct those cells, or choose a side.");
      }
    }
    return merge.patch(pair.after().schema(), pair.after().name());
  }

  /**
   * The edited rows under the later columns. A new row gets the cells that were not given from the
   * branch's row of its key, or else their defaults.
   */
  private String news(
      String edits, List<Integer> given, List<Integer> key, String olds, String ours)
      throws IOException, SQLException {
    List<String> types =
        engine
            .db()
            .list(
                "DESCRIBE SELECT %s FROM %s"
                    .formatted(Cells.each(cells.all(), ", ", i -> "c" + i), olds),
                row -> row.getString(2));
    List<Integer> own =
        cells.all().stream().filter(i -> given.contains(earlier.getOrDefault(i, -1))).toList();
    String cast =
        "(SELECT line, place, %s FROM %s WHERE line IS NOT NULL)"
            .formatted(
                Cells.each(
                    own, ", ", i -> "n%d::%s AS c%d".formatted(earlier.get(i), types.get(i), i)),
                edits);
    String values =
        Cells.each(
            cells.all(),
            ", ",
            i ->
                (own.contains(i)
                        ? "e.c" + i
                        : "CASE WHEN e.place IS NOT NULL THEN o.c%1$d WHEN b.place IS NOT NULL THEN b.c%1$d ELSE (%2$s)::%3$s END"
                            .formatted(i, defaultOf(cells.column(i)), types.get(i)))
                    + " AS c"
                    + i);
    String news =
        engine.keep(
            "SELECT e.line AS place, %s FROM %s AS e LEFT JOIN %s AS o ON e.place = o.place LEFT JOIN %s AS b ON %s = %s"
                .formatted(
                    values,
                    cast,
                    olds,
                    ours,
                    cells.combined(key, "e.c"),
                    cells.combined(key, "b.c")));
    for (int i : cells.all()) {
      if (!cells.column(i).nullable()
          && engine.db().exists("FROM %s WHERE c%d IS NULL".formatted(news, i))) {
        throw new FdlException(
            "The column %s is NOT NULL, but the file has rows with no value for it"
                .formatted(Text.quote(cells.column(i).name())),
            "Export the table again, and fill that column in.");
      }
    }
    return news;
  }

  private static String defaultOf(Shape.Field column) {
    Shape.Default given = column.newRowDefault();
    // DuckLake stores the lack of a default as the literal NULL.
    return given
        .value()
        .map(
            value ->
                value.equals("NULL") || given.kind().equals(Optional.of("expression"))
                    ? value
                    : Sql.literal(value))
        .orElse("NULL");
  }

  /** Refuses edits that the later columns have no place for. */
  private void requireSameColumns(
      String edits, List<Integer> given, List<Integer> key, Optional<Resolution.Side> winner)
      throws IOException, SQLException {
    String again = "Export the table again, and repeat the edits there.";
    for (int i : given) {
      boolean isLost =
          !earlier.containsValue(i)
              && (key.contains(i)
                  || (winner.orElse(null) != Resolution.Side.OURS
                      && engine
                          .db()
                          .exists(
                              "FROM %s WHERE line IS NOT NULL AND %s"
                                  .formatted(edits, baseCells.differ(i, "n" + i, "c" + i)))));
      if (isLost) {
        throw conflict(
            Reason.SHAPE,
            "the branch dropped column " + baseCells.column(i).name() + ", and the file needs it",
            key.contains(i) ? again : "Delete that column from the file, and import it again.");
      }
    }
    for (Map.Entry<Integer, Integer> cell : earlier.entrySet()) {
      Shape.Field now = cells.column(cell.getKey());
      Shape.Field old = baseCells.column(cell.getValue());
      boolean holdsAll =
          now.isNested()
              ? !given.contains(cell.getValue())
                  || before.shape().typeOf(old).equals(pair.after().shape().typeOf(now))
              : Types.common(old.type(), now.type()).equals(now.type());
      if (!holdsAll) {
        throw conflict(Reason.SHAPE, "the branch changed the type of column " + now.name(), again);
      }
    }
  }

  private String name() {
    return pair.after().qualifiedName();
  }

  private ConflictException conflict(Reason reason, String detail, String hint) {
    return conflict(new Conflict(name(), reason, detail), hint);
  }

  public static ConflictException conflict(Conflict conflict, String hint) {
    return new ConflictException(
        "The file conflicts with the branch", List.of(conflict), "Nothing was published. " + hint);
  }
}
