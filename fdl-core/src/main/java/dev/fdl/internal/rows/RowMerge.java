package dev.fdl.internal.rows;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Merges one table cell by cell. The <i>host</i> is the side whose files stay, and the result is a
 * patch that gives it the <i>guest's</i> changes. In SQL their cells are {@code h0}, {@code g0}...
 * beside the base's {@code b0}.
 *
 * <p>With no key, a side that both deleted and inserted rows may have <i>replaced</i> them: any new
 * row may stand for any deleted one. If the other side touched one of those, all these deletes and
 * inserts are one conflict, and stand or fall together.
 */
public final class RowMerge {
  /** Whose value a conflict gets. */
  public enum Winner {
    HOST,
    GUEST,
    BASE
  }

  /**
   * The rules of one merge.
   *
   * @param strict whether any row that both changed is a conflict
   * @param inHost the cells that the host's table has. A side changes no cell that it lacks.
   */
  public record Rules(
      boolean strict,
      Winner winner,
      boolean hostIsOurs,
      List<Integer> key,
      Set<Integer> inHost,
      Set<Integer> inGuest) {}

  private static final int HOST = 0;
  private static final int GUEST = 1;

  private final RowEngine engine;
  private final Cells cells;
  private final Rules rules;
  private final RowChanges changes;
  private final String sides;
  private final List<Integer> kept = new ArrayList<>();
  private final List<String> conflicts = new ArrayList<>();
  private String rows = "";
  private boolean needsKey;

  /** Lines up what each side did to each row. {@code changes} has the host first. */
  public RowMerge(
      RowEngine engine,
      Cells cells,
      RowChanges changes,
      Identity ofHost,
      Identity ofGuest,
      Rules rules)
      throws IOException, SQLException {
    this.engine = engine;
    this.cells = cells;
    this.rules = rules;
    this.changes = changes;
    String guest = changes.of(GUEST, ofGuest);
    String host = changes.of(HOST, ofHost, Optional.of(guest));
    String pick = "CASE WHEN %1$s.id IS NULL THEN %2$s.%3$s ELSE %1$s.%4$s END";
    this.sides =
        engine.keep(
            "SELECT %s AS b_place, %s AS h_place, %s AS g_place, %s FROM %s AS h FULL JOIN %s AS g ON h.id = g.id"
                .formatted(
                    pick.formatted("g", "h", "old_place", "old_place"),
                    pick.formatted("h", "g", "old_place", "new_place"),
                    pick.formatted("g", "h", "old_place", "new_place"),
                    Cells.each(
                        cells.all(),
                        ", ",
                        i ->
                            "%s AS b%d, %s AS h%2$d, %s AS g%2$d"
                                .formatted(
                                    pick.formatted("g", "h", "o" + i, "o" + i),
                                    i,
                                    pick.formatted("h", "g", "o" + i, "n" + i),
                                    pick.formatted("g", "h", "o" + i, "n" + i))),
                    host,
                    guest));
  }

  /** A condition for the rows that a side deleted, if it may have replaced them. */
  private String replacedBy(String side) {
    return rules.key().isEmpty()
        ? "(b_place IS NOT NULL AND %1$s_place IS NULL AND EXISTS (FROM %2$s WHERE b_place IS NULL AND %1$s_place IS NOT NULL))"
            .formatted(side, sides)
        : "false";
  }

  /**
   * Notes a conflict for each cell that may have changed in a column that the other side dropped,
   * and tells whether there is any.
   */
  public boolean findChangesToDropped(int cell) throws IOException, SQLException {
    String keeper = rules.inHost().contains(cell) ? "h" : "g";
    boolean changed =
        find(
            cell,
            "b_place IS NOT NULL AND %s_place IS NOT NULL AND %s"
                .formatted(keeper, cells.differ(cell, "b" + cell, keeper + cell)));
    boolean found = findReplaced(cell, keeper) || changed;
    if (found) {
      findStrandedValues(cell);
    }
    return found;
  }

  /** Does so for a column that one side brings back, and each row that its value cannot find. */
  public boolean findStrandedValues(int cell) throws IOException, SQLException {
    return findReplaced(cell, rules.inHost().contains(cell) ? "g" : "h");
  }

  private boolean findReplaced(int cell, String side) throws IOException, SQLException {
    boolean found = find(cell, replacedBy(side));
    needsKey |= found;
    return found;
  }

  private boolean find(int cell, String condition) throws IOException, SQLException {
    String from = "FROM " + sides + " WHERE " + condition;
    boolean found = engine.db().exists(from);
    if (found) {
      conflicts.add(
          "SELECT 'column_dropped', %s, %s, b_place %s"
              .formatted(key(cells.all()), cell(cell), from));
    }
    return found;
  }

  /** Whether a conflict is there, or is wider, because it is not certain which row is which. */
  public boolean needsKey() {
    return needsKey;
  }

  /** Works out each row of the result, which has these cells. */
  public void decide(List<Integer> resultCells) throws IOException, SQLException {
    kept.addAll(resultCells);
    List<Integer> shared =
        kept.stream()
            .filter(i -> rules.inHost().contains(i) && rules.inGuest().contains(i))
            .toList();
    String flags =
        "SELECT *, b_place IS NOT NULL AS b, h_place IS NOT NULL AS h, g_place IS NOT NULL AS g, %s AS h_changed, %s AS g_changed FROM %s"
            .formatted(changed("h", rules.inHost()), changed("g", rules.inGuest()), sides);
    String kinds =
        """
        SELECT *, CASE WHEN NOT (h_changed AND g_changed) THEN NULL
          WHEN h <> g THEN if(%1$s, 'deleted_by_theirs', 'deleted_by_ours')
          WHEN NOT h THEN CASE WHEN %2$s THEN 'both_deleted' END
          WHEN %2$s OR %3$s THEN if(b, 'both_changed', 'both_inserted') END AS kind
        FROM (%4$s)
        """
            .formatted(
                rules.hostIsOurs() ? "h" : "g",
                rules.strict(),
                Cells.any(shared, this::clashes),
                flags);
    String found = engine.keep(kinds);
    if (rules.key().isEmpty()) {
      widenToReplacements(found, "h", "g");
      widenToReplacements(found, "g", "h");
    }
    String winner =
        switch (rules.winner()) {
          case HOST -> "h";
          case GUEST -> "g";
          case BASE -> "b";
        };
    rows =
        engine.keep(
            "SELECT *, h AND wanted AND %s AS updated FROM (SELECT h_place, g_place, b, h, g, h_changed AND g_changed AS overlaps_, CASE WHEN kind IS NOT NULL THEN %s WHEN g <> b THEN g ELSE h END AS wanted, %s FROM %s)"
                .formatted(
                    Cells.any(kept, i -> cells.differ(i, "h" + i, "c" + i)),
                    winner,
                    Cells.each(kept, ", ", i -> "h%d, %s AS c%1$d".formatted(i, result(i, winner))),
                    found));
    listConflicts(found, shared);
  }

  private void widenToReplacements(String found, String side, String other)
      throws IOException, SQLException {
    if (engine
        .db()
        .exists("FROM %s WHERE %s AND %s_changed".formatted(found, replacedBy(side), other))) {
      needsKey = true;
      engine
          .db()
          .execute(
              "UPDATE %1$s SET kind = CASE WHEN h = g THEN 'both_deleted' WHEN b THEN 'deleted_by_%4$s' ELSE 'inserted_by_%4$s' END WHERE %2$s <> b AND NOT (%2$s AND %3$s)"
                  .formatted(
                      found,
                      side,
                      other,
                      side.equals("h") == rules.hostIsOurs() ? "ours" : "theirs"));
    }
  }

  private String changed(String side, Set<Integer> own) {
    List<Integer> compared = kept.stream().filter(own::contains).toList();
    return "((b_place IS NULL) <> (%1$s_place IS NULL) OR (b_place IS NOT NULL AND %2$s))"
        .formatted(side, Cells.any(compared, i -> cells.differ(i, "b" + i, side + i)));
  }

  /** For a row that both sides have: whether they gave a cell different values. */
  private String clashes(int i) {
    return "(%s AND (NOT b OR (%s AND %s)))"
        .formatted(
            cells.differ(i, "h" + i, "g" + i),
            cells.differ(i, "b" + i, "h" + i),
            cells.differ(i, "b" + i, "g" + i));
  }

  private String result(int i, String winner) {
    String host = "CASE WHEN h THEN h%1$d WHEN b THEN b%1$d ELSE g%1$d END".formatted(i);
    String guest = "CASE WHEN g THEN g%1$d WHEN b THEN b%1$d ELSE h%1$d END".formatted(i);
    if (!rules.inGuest().contains(i) || !rules.inHost().contains(i)) {
      String own = rules.inHost().contains(i) ? host : guest;
      // A base that took the keeper's value would hide its conflict with the side that deleted the
      // row.
      return rules.winner() == Winner.BASE
          ? "CASE WHEN kind IS NOT NULL AND b AND h <> g THEN b%d ELSE %s END".formatted(i, own)
          : own;
    }
    return "CASE WHEN kind IS NOT NULL AND (h <> g OR %s) THEN %s%d WHEN g AND (NOT h OR (b AND %s)) THEN g%3$d ELSE h%3$d END"
        .formatted(clashes(i), winner, i, cells.differ(i, "b" + i, "g" + i));
  }

  /** One entry for each cell that shows why, or one for the row if no cell does. */
  private void listConflicts(String found, List<Integer> shared) {
    String entries =
        Cells.each(
            kept,
            ", ",
            i -> {
              String changed =
                  "(b AND (%s OR %s))"
                      .formatted(
                          rules.inHost().contains(i)
                              ? "(h AND " + cells.differ(i, "b" + i, "h" + i) + ")"
                              : "false",
                          rules.inGuest().contains(i)
                              ? "(g AND " + cells.differ(i, "b" + i, "g" + i) + ")"
                              : "false");
              String clashes = shared.contains(i) ? clashes(i) : "false";
              return "CASE WHEN (h AND g AND %s) OR ((h <> g OR %s) AND %s) THEN %s END"
                  .formatted(clashes, rules.strict(), changed, cell(i));
            });
    conflicts.add(
        "SELECT kind, key, unnest(if(cells = [], [NULL], cells)), place FROM (SELECT kind, %s AS key, list_filter([%s], lambda cell: cell IS NOT NULL) AS cells, coalesce(b_place, h_place, g_place) AS place FROM %s WHERE kind IS NOT NULL)"
            .formatted(key(kept), entries, found));
  }

  private String cell(int i) {
    String host = rules.inHost().contains(i) ? "h" + i : "NULL";
    String guest = rules.inGuest().contains(i) ? "g" + i : "NULL";
    return "{name: %s, base: b%d::VARCHAR, ours: %s::VARCHAR, theirs: %s::VARCHAR}"
        .formatted(
            literal(cells.column(i).name()),
            i,
            rules.hostIsOurs() ? host : guest,
            rules.hostIsOurs() ? guest : host);
  }

  /** A row's key or, if the table has none, its values in these cells. */
  private String key(List<Integer> shown) {
    List<Integer> key = rules.key().isEmpty() ? shown : rules.key();
    return "map(%s, [%s])"
        .formatted(
            Sql.list(key.stream().map(i -> cells.column(i).name()).toList()),
            Cells.each(
                key,
                ", ",
                i ->
                    "(CASE WHEN b_place IS NOT NULL THEN b%1$d WHEN h_place IS NOT NULL THEN h%1$d ELSE g%1$d END)::VARCHAR"
                        .formatted(i)));
  }

  /** The conflicts that were found, whoever won them. */
  public RowConflicts conflicts() throws IOException, SQLException {
    return new RowConflicts(
        engine.db(),
        engine.keep(
            "FROM ("
                + String.join(" UNION ALL ", conflicts)
                + ") AS found(kind, key, cell, place)"));
  }

  /** Whether both sides changed any one row, be it in conflict or not. */
  public boolean overlaps() throws IOException, SQLException {
    return engine.db().exists("FROM " + rows + " WHERE overlaps_");
  }

  /**
   * Takes those of the guest's files out of the patch that hold nothing but new rows of the result.
   *
   * @return those files, for the caller to add as they are
   */
  public List<FileId> takeWholeFiles(Collection<FileId> candidates)
      throws IOException, SQLException {
    MovedRows moved = changes.moved();
    List<FileId> whole =
        engine
            .db()
            .list(
                "SELECT %s FROM %s AS n LEFT JOIN (FROM %s WHERE wanted AND NOT b AND NOT h) ON place = g_place WHERE %s GROUP BY ALL HAVING count(*) = count(g_place) ORDER BY 1"
                    .formatted(
                        MovedRows.fileOf("place"),
                        changes.news(GUEST),
                        rows,
                        moved.isIn("place", candidates)),
                row -> moved.file(row.getLong(1)));
    engine.db().execute("DELETE FROM %s WHERE %s".formatted(rows, moved.isIn("g_place", whole)));
    return whole;
  }

  /** What is left to do to the host's table. */
  public RowPatch patch(String schema, String table) throws IOException, SQLException {
    return RowPatch.of(
        engine,
        changes.moved(),
        schema,
        table,
        cells,
        kept,
        "SELECT h_place AS place, wanted, coalesce(g_place, 0) AS turn, %s FROM %s WHERE h <> wanted OR updated"
            .formatted(Cells.each(kept, ", ", i -> "c" + i), rows));
  }
}
