package dev.fdl.internal.merge;

import dev.fdl.Conflict;
import dev.fdl.Conflict.Reason;
import dev.fdl.Resolution;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.rows.Cells;
import dev.fdl.internal.rows.Identity;
import dev.fdl.internal.rows.RowChanges;
import dev.fdl.internal.rows.RowConflicts;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.RowMerge;
import dev.fdl.internal.rows.TableSide;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Has the row engine merge one table, and settles or reports what conflicts. */
final class TableRows {
  static final String SUGGEST_KEY = ". Declare a key to tell which row is which";

  private final TableMerge.Context context;
  private final TableSides table;
  private final Shape compared;
  private final Cells cells;
  private final List<Integer> declaredKey;

  /**
   * {@code compared} is the merged shape, with the dropped columns whose cells may have been
   * changed.
   */
  TableRows(TableMerge.Context context, TableSides table, Shape compared, List<Shape.Field> key) {
    this.context = context;
    this.table = table;
    this.compared = compared;
    this.cells = new Cells(compared);
    this.declaredKey = key.stream().map(compared.children(Shape.TOP)::indexOf).toList();
  }

  /**
   * Decides each row of the result. It is empty if the winner must give the whole table.
   *
   * @param needsKey says why row ids will not do, if they will not
   */
  Optional<RowMerge> merge(Optional<String> needsKey) throws IOException, SQLException {
    RowEngine engine = context.engine();
    engine.repo().progress().update("Merging the rows of " + Text.oneLine(table.name), 0, 0);
    // The row engine patches the side that it gets as ours, so that must be the kept one.
    TableSides.Side kept = table.kept();
    TableSides.Side other = table.other(kept);
    RowChanges changes =
        new RowChanges(
            engine,
            cells,
            read(table.base, table.match.base()),
            List.of(read(kept.table, kept.part), read(other.table, other.part)));
    List<String> badKeys = declaredKey.isEmpty() ? List.of() : changes.badKeys(declaredKey);
    if (!badKeys.isEmpty() && needsKey.isPresent()) {
      table.conflictOverTable(
          table.match.isRebuilt() ? Reason.DROPPED : Reason.SAME_FILE,
          needsKey.get()
              + ", and its key is null or repeated: "
              + Text.oneLine(String.join("; ", badKeys)));
      return Optional.empty();
    }
    // A key may be declared along with the clean-up that makes it unique. Row ids serve then.
    List<Integer> key = badKeys.isEmpty() ? declaredKey : List.of();
    RowMerge merge =
        new RowMerge(engine, changes, identity(kept, key), identity(other, key), rules(key));
    merge.decide(resultCells(merge));
    report(merge);
    return Optional.of(merge);
  }

  private TableSide read(TableState state, TableMatch.Part part) {
    return new TableSide(state, cells.readAs(part.shape(), part.columns().inverse()));
  }

  private Identity identity(TableSides.Side side, List<Integer> key) throws SQLException {
    return key.isEmpty()
        ? new Identity.ByRowId(side.fromBase.rowIds(new TablePair(table.base, side.table)), true)
        : new Identity.ByKey(key);
  }

  private RowMerge.Rules rules(List<Integer> key) {
    MergeRules rules = context.rules();
    RowMerge.Side winner =
        table.winner() == table.kept() ? RowMerge.Side.OURS : RowMerge.Side.THEIRS;
    Resolution.Side kept =
        table.match.keepsTheirs() ? Resolution.Side.THEIRS : Resolution.Side.OURS;
    return new RowMerge.Rules(
        rules.isRebase() && !context.settlement().isSettled(table.name),
        rules.makesBase() ? RowMerge.Side.BASE : winner,
        rules.translate(kept) != Resolution.Side.OURS,
        key);
  }

  /** Where the sides conflict over a column that only one has, it stays if that side wins. */
  private List<Integer> resultCells(RowMerge rows) throws IOException, SQLException {
    Shape shape = table.shape();
    TableSides.Side winner = table.winner();
    List<Shape.Field> columns = new ArrayList<>(shape.columns());
    List<Integer> result = new ArrayList<>();
    for (int i : cells.all()) {
      Shape.Field column = cells.column(i);
      boolean merged = shape.has(column.id());
      boolean disputed =
          merged
              ? table.match.wasDroppedInBase(column)
                  && table.ours.has(column) != table.theirs.has(column)
                  && rows.findStrandedValues(i)
              : rows.findChangesToDropped(i);
      boolean stays = disputed ? winner.has(column) : merged;
      if (stays) {
        result.add(i);
      }
      if (disputed && context.rules().makesBase()) {
        // A base with the column, or without it, would hide the dispute from the next merge.
        table.conflictOverTable(Reason.SHAPE, "the sides differ over column " + column.name());
      } else if (stays && !merged) {
        if (shape.child(Shape.TOP, column.name()).isPresent()) {
          table.conflictOverTable(
              Reason.SHAPE,
              "one side replaced column " + column.name() + ", and the other changed its cells");
        }
        columns.addAll(compared.tree(column));
      } else if (merged && !stays) {
        if (!shape.partition().equals(winner.shape.partition())
            || !shape.sort().equals(winner.shape.sort())) {
          table.conflictOverTable(
              Reason.SHAPE, "its partitioning or sort order may need column " + column.name());
        }
        columns.removeAll(shape.tree(column));
      }
    }
    table.setShape(shape.withColumns(columns));
    return result;
  }

  private void report(RowMerge merge) throws IOException, SQLException {
    Settlement settlement = context.settlement();
    if (context.rules().makesBase() || settlement.isSettled(table.name)) {
      return;
    }
    RowConflicts conflicts = merge.conflicts();
    long count = conflicts.count();
    if (count > 0) {
      String detail =
          Text.count(count, "conflict")
              + " in its rows"
              + (merge.needsKey()
                  ? ", since new rows may stand for deleted ones" + SUGGEST_KEY
                  : "");
      settlement.oursWins(new Conflict(table.name, Reason.ROWS, detail, conflicts.first(), count));
      context.conflictQueries().add(conflicts.query(table.name));
    }
  }
}
