package dev.fdl.internal.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.fdl.Conflict;
import dev.fdl.Resolution;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.rows.Cells;
import dev.fdl.internal.rows.Identity;
import dev.fdl.internal.rows.RowChanges;
import dev.fdl.internal.rows.RowConflicts;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.RowMerge;
import dev.fdl.internal.rows.RowPatch;
import dev.fdl.internal.rows.TableSide;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Has the row engine merge one table, and settles or reports what conflicts. */
final class TableRows {
  static final String SUGGEST_KEY = ". Declare a key to tell which row is which";

  private final TableMerge.Context context;
  private final TableMatch table;
  private final String name;
  private final SideChanges host;
  private final SideChanges guest;
  private final Shape compared;
  private final Cells cells;
  private final List<Integer> key;
  private @Nullable RowMerge merge;
  private Optional<RowConflicts> unsettled = Optional.empty();
  private Optional<RowPatch> patch = Optional.empty();

  /**
   * {@code compared} is the merged shape, with the dropped columns whose cells may have been
   * changed.
   */
  TableRows(
      TableMerge.Context context,
      TableMatch table,
      String name,
      SideChanges host,
      SideChanges guest,
      Shape compared,
      List<Shape.Field> key) {
    this.context = context;
    this.table = table;
    this.name = name;
    this.host = host;
    this.guest = guest;
    this.compared = compared;
    this.cells = new Cells(compared);
    this.key = key.stream().map(compared.children(Shape.TOP)::indexOf).toList();
  }

  /** Returns some null or repeated keys, if those stand in the way. */
  List<String> read(boolean needsKey) throws IOException, SQLException {
    RowEngine engine = context.engine();
    engine.repo().progress().update("Merging the rows of " + Text.oneLine(name), 0, 0);
    RowChanges changes =
        new RowChanges(
            engine,
            cells,
            side(context.sides().base(), table.base()),
            List.of(side(host.state, host.part), side(guest.state, guest.part)));
    List<String> badKeys = key.isEmpty() ? List.of() : changes.badKeys(key);
    if (!badKeys.isEmpty() && needsKey) {
      return badKeys;
    }
    // A key may be declared along with the clean-up that makes it one. Row ids still tell rows
    // apart then.
    List<Integer> usedKey = badKeys.isEmpty() ? key : List.of();
    MergeRules rules = context.rules();
    boolean hostWins = context.settlement().oursWins(name) != table.theirsIsHost();
    RowMerge.Winner winner =
        rules.purpose() == MergeRules.Purpose.BASE
            ? RowMerge.Winner.BASE
            : hostWins ? RowMerge.Winner.HOST : RowMerge.Winner.GUEST;
    boolean strict =
        rules.purpose() == MergeRules.Purpose.REBASE && !context.settlement().isSettled(name);
    merge =
        new RowMerge(
            engine,
            cells,
            changes,
            identity(host, context.sides().toOurs(), usedKey),
            identity(guest, context.sides().toTheirs(), usedKey),
            new RowMerge.Rules(
                strict,
                winner,
                (rules.translate(Resolution.Side.OURS) == Resolution.Side.OURS)
                    != table.theirsIsHost(),
                usedKey,
                cellsOf(host),
                cellsOf(guest)));
    merge.decide(resultCells(merge, hostWins ? host : guest));
    report(merge.conflicts(), merge.needsKey());
    return List.of();
  }

  private TableSide side(CatalogState state, TableMatch.Part part) {
    return new TableSide(state, table.uuid(), cells.readAs(part.shape(), part.columns().inverse()));
  }

  private Identity identity(SideChanges side, Lineage fromBase, List<Integer> usedKey)
      throws SQLException {
    if (!usedKey.isEmpty()) {
      return new Identity.ByKey(usedKey);
    }
    boolean doubtful =
        side.state.mayRepeatRowIds(
            table.uuid(), Snapshot.last(context.sides().base().catalog()).id());
    return new Identity.ByRowId(doubtful ? IdMap.NONE : fromBase.of(table.uuid()).rows());
  }

  private Set<Integer> cellsOf(SideChanges side) {
    return cells.all().stream().filter(i -> side.has(cells.column(i))).collect(toSet());
  }

  /** Where the sides conflict over a column that only one has, it stays if that side wins. */
  private List<Integer> resultCells(RowMerge rows, SideChanges winner)
      throws IOException, SQLException {
    Shape shape = context.merged().shape(table.uuid());
    List<Shape.Field> columns = new ArrayList<>(shape.columns());
    List<Integer> result = new ArrayList<>();
    for (int i : cells.all()) {
      Shape.Field column = cells.column(i);
      boolean merged = shape.field(column.id()).isPresent();
      boolean disputed =
          merged
              ? table.wasDroppedInBase(column)
                  && host.has(column) != guest.has(column)
                  && rows.findStrandedValues(i)
              : rows.findChangesToDropped(i);
      boolean stays = disputed ? winner.has(column) : merged;
      if (stays) {
        result.add(i);
      }
      if (disputed && context.rules().purpose() == MergeRules.Purpose.BASE) {
        // A base with the column, or without it, would hide the dispute from the next merge.
        conflictOverTable("the sides differ over column " + column.name());
      } else if (stays && !merged) {
        if (shape.child(Shape.TOP, column.name()).isPresent()) {
          conflictOverTable(
              "one side replaced column " + column.name() + ", and the other changed its cells");
        }
        columns.addAll(compared.tree(column));
      } else if (merged && !stays) {
        if (!shape.partition().equals(winner.shape.partition())
            || !shape.sort().equals(winner.shape.sort())) {
          conflictOverTable("its partitioning or sort order may need column " + column.name());
        }
        columns.removeAll(shape.tree(column));
      }
    }
    context.merged().shapes().put(table.uuid(), shape.withColumns(columns));
    return result;
  }

  private void conflictOverTable(String detail) {
    context.settlement().conflictOverTable(table, name, Conflict.Reason.SHAPE, detail);
  }

  private void report(RowConflicts conflicts, boolean needsKey) throws SQLException {
    long count = conflicts.count();
    if (count > 0
        && context.rules().purpose() != MergeRules.Purpose.BASE
        && !context.settlement().isSettled(name)) {
      context
          .settlement()
          .oursWins(
              new Conflict(
                  name,
                  Conflict.Reason.ROWS,
                  Text.count(count, "conflict")
                      + " in its rows"
                      + (needsKey
                          ? ", since new rows may stand for deleted ones" + SUGGEST_KEY
                          : ""),
                  conflicts.first(),
                  count));
      unsettled = Optional.of(conflicts);
    }
  }

  /** Whether combining the two sides' files would give other rows than the result has. */
  boolean needsPatch() throws IOException, SQLException {
    Shape shape = context.merged().shape(table.uuid());
    Set<Long> inBase =
        context.sides().base().state().shapes().getOrDefault(table.uuid(), shape).columns().stream()
            .map(Shape.Field::id)
            .collect(toSet());
    return requireNonNull(merge).overlaps()
        || shape.columns().stream()
            .anyMatch(
                field ->
                    (inBase.contains(field.id()) || table.wasDroppedInBase(field))
                        && host.has(field) != guest.has(field));
  }

  /**
   * Returns those of the guest's files that the result takes whole, instead of copies of their
   * rows.
   */
  List<FileId> planPatch(List<FileId> candidates) throws IOException, SQLException {
    List<FileId> whole = requireNonNull(merge).takeWholeFiles(candidates);
    LakeState.Name table = requireNonNull(context.merged().tables().get(this.table.uuid()));
    patch = Optional.of(merge.patch(context.merged().schemaOf(table), table.name()));
    return whole;
  }

  Optional<RowPatch> patch() {
    return patch;
  }

  /** A query for all the conflicts that the user has yet to settle. */
  Optional<String> conflictsQuery() {
    return unsettled.map(conflicts -> conflicts.query(name));
  }
}
