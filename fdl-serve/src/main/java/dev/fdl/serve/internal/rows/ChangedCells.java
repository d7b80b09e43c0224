package dev.fdl.serve.internal.rows;

import dev.fdl.ChangedRow;
import dev.fdl.LakeDiff;
import dev.fdl.RowCounts;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The first rows that changed in one table.
 *
 * @param rest the further cells of the last updated row, which a page folds away
 */
public record ChangedCells(
    String table,
    List<Update> updates,
    List<Update> rest,
    List<String> columns,
    List<Whole> wholeRows,
    String note) {
  /** To find the first changed rows, DuckDB must sort all of them. */
  private static final long MAX_SORTED = 200_000;

  private static final int MAX_SEARCHED = 20_000;
  private static final int UPDATED_CELLS = 20;
  private static final int WHOLE_ROWS = 5;
  private static final int UNFOLDED_CELLS = 50;

  /** One cell. Only the first of its row has the key. */
  record Update(String key, String column, Cell before, Cell after) {}

  /** A row that was {@code added} or {@code removed}. */
  record Whole(String change, String sign, List<Cell> cells) {}

  static ChangedCells of(LakeDiff diff, RowCounts counts) {
    if (counts.total() > MAX_SORTED) {
      return unlisted(counts.table(), "Too many rows changed to list them here.");
    }
    try (Stream<ChangedRow> rows = diff.changedRows(counts.table())) {
      return first(rows.limit(MAX_SEARCHED).iterator(), counts);
    }
  }

  static ChangedCells unlisted(String table, String why) {
    return new ChangedCells(table, List.of(), List.of(), List.of(), List.of(), why);
  }

  private static ChangedCells first(Iterator<ChangedRow> rows, RowCounts counts) {
    List<Update> updates = new ArrayList<>();
    List<Update> rest = List.of();
    List<ChangedRow> added = new ArrayList<>();
    List<ChangedRow> removed = new ArrayList<>();
    int updated = 0;
    while (rows.hasNext()
        && ((updated < counts.updated() && updates.size() < UPDATED_CELLS)
            || added.size() < Math.min(WHOLE_ROWS, counts.added())
            || removed.size() < Math.min(WHOLE_ROWS, counts.removed()))) {
      ChangedRow row = rows.next();
      List<ChangedRow> whole = row.kind() == ChangedRow.Kind.INSERT ? added : removed;
      if (row.kind() != ChangedRow.Kind.UPDATE && whole.size() < WHOLE_ROWS) {
        whole.add(row);
      } else if (row.kind() == ChangedRow.Kind.UPDATE && updates.size() < UPDATED_CELLS) {
        List<Update> all = updates(row);
        int unfolded = Math.min(UNFOLDED_CELLS, all.size());
        updates.addAll(all.subList(0, unfolded));
        rest = all.subList(unfolded, all.size());
        updated++;
      }
    }
    List<ChangedRow> whole = Stream.concat(removed.stream(), added.stream()).toList();
    long shown = (long) updated + whole.size();
    return new ChangedCells(
        counts.table(),
        updates,
        rest,
        whole.stream()
            .limit(1)
            .flatMap(row -> row.cells().stream())
            .map(ChangedRow.Cell::column)
            .toList(),
        Stream.concat(whole(removed, added), whole(added, removed)).toList(),
        shown < counts.total()
            ? "These are "
                + shown
                + " of "
                + Text.count(counts.total(), "changed row")
                + ". fdl diff --cells lists all."
            : "");
  }

  String restInWords() {
    return rest.isEmpty() ? "" : Text.count(rest.size(), "more changed cell");
  }

  private static List<Update> updates(ChangedRow row) {
    List<Update> updates = new ArrayList<>();
    for (ChangedRow.Cell cell : row.cells()) {
      String key = updates.isEmpty() ? Cell.key(row.key()) : "";
      updates.add(
          new Update(
              key,
              cell.column(),
              Cell.beside(cell.before(), cell.after()),
              Cell.beside(cell.after(), cell.before())));
    }
    return updates;
  }

  /**
   * With no key, an edit may show as a removed row and an added one, so each is cut beside its
   * match.
   */
  private static Stream<Whole> whole(List<ChangedRow> rows, List<ChangedRow> others) {
    return IntStream.range(0, rows.size())
        .mapToObj(i -> whole(rows.get(i), (i < others.size() ? others : rows).get(i)));
  }

  private static Whole whole(ChangedRow row, ChangedRow other) {
    List<Cell> cells =
        IntStream.range(0, row.cells().size())
            .mapToObj(i -> Cell.cutBeside(value(row, i), value(other, i)))
            .toList();
    return row.kind() == ChangedRow.Kind.INSERT
        ? new Whole("added", "+", cells)
        : new Whole("removed", "−", cells);
  }

  private static @Nullable String value(ChangedRow row, int column) {
    ChangedRow.Cell cell = row.cells().get(column);
    return row.kind() == ChangedRow.Kind.INSERT ? cell.after() : cell.before();
  }
}
