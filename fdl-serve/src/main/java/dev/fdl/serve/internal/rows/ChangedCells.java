package dev.fdl.serve.internal.rows;

import dev.fdl.ChangedRow;
import dev.fdl.LakeDiff;
import dev.fdl.RowCounts;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** The first rows that changed in one table. */
public record ChangedCells(
    String table, List<Update> updates, List<String> columns, List<Whole> wholeRows, String note) {
  /** To find the first changed rows, DuckDB must sort all of them. */
  private static final long MAX_SORTED = 200_000;

  private static final int MAX_SEARCHED = 20_000;
  private static final int UPDATED_CELLS = 20;
  private static final int WHOLE_ROWS = 5;
  private static final int MAX_COLUMNS = 50;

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
    return new ChangedCells(table, List.of(), List.of(), List.of(), why);
  }

  private static ChangedCells first(Iterator<ChangedRow> rows, RowCounts counts) {
    List<Update> updates = new ArrayList<>();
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
        updates.addAll(updates(row));
        updated++;
      }
    }
    List<ChangedRow> whole = Stream.concat(removed.stream(), added.stream()).toList();
    long shown = (long) updated + whole.size();
    return new ChangedCells(
        counts.table(),
        updates,
        whole.stream().limit(1).flatMap(ChangedCells::cells).map(ChangedRow.Cell::column).toList(),
        whole.stream().map(ChangedCells::whole).toList(),
        shown < counts.total()
            ? "These are " + shown + " of " + Text.count(counts.total(), "changed row") + "."
            : "");
  }

  private static Stream<ChangedRow.Cell> cells(ChangedRow row) {
    return row.cells().stream().limit(MAX_COLUMNS);
  }

  private static List<Update> updates(ChangedRow row) {
    List<Update> updates = new ArrayList<>();
    for (ChangedRow.Cell cell : cells(row).toList()) {
      String key = updates.isEmpty() ? Cell.key(row.key()) : "";
      updates.add(new Update(key, cell.column(), Cell.of(cell.before()), Cell.of(cell.after())));
    }
    return updates;
  }

  private static Whole whole(ChangedRow row) {
    return row.kind() == ChangedRow.Kind.INSERT
        ? new Whole("added", "+", cells(row).map(cell -> Cell.of(cell.after())).toList())
        : new Whole("removed", "−", cells(row).map(cell -> Cell.of(cell.before())).toList());
  }
}
