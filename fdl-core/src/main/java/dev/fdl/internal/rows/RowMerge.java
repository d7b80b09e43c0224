package dev.fdl.internal.rows;

import static dev.fdl.common.sql.Sql.literal;
import static dev.fdl.internal.rows.RowMerge.Side.OURS;
import static dev.fdl.internal.rows.RowMerge.Side.THEIRS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Merges one table cell by cell. The result is a patch that gives our table their changes. In SQL a
 * row has the cells {@code base0}, {@code ours0} and {@code theirs0}, and so on. Its place on a
 * side, such as {@code ours_place}, is null if that side lacks it.
 *
 * <p>With no key, a side that both deleted and inserted rows may have <i>replaced</i> them: any new
 * row may stand for any deleted one. If the other side touched one of those, all these deletes and
 * inserts are one conflict, and stand or fall together.
 */
public final class RowMerge {
  /** One of the three states. As text, it is what the names of its columns start with. */
  public enum Side {
    OURS,
    THEIRS,
    BASE;

    Side other() {
      return this == OURS ? THEIRS : OURS;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * The rules of one merge.
   *
   * @param strict whether any row that both changed is a conflict
   * @param winner whose value a conflict gets
   * @param swapped whether conflicts must call our side theirs, and theirs ours
   * @param key none if rows go by their ids
   */
  public record Rules(boolean strict, Side winner, boolean swapped, List<Integer> key) {}

  private final RowEngine engine;
  private final Cells cells;
  private final Rules rules;
  private final RowChanges changes;

  /** The cells that each side's table has. A side changes no cell that it lacks. */
  private final Map<Side, Set<Integer>> ownCells;

  /** A table with a row for each row that either side changed. */
  private final String sides;

  /** The cells that the result has. */
  private final List<Integer> kept = new ArrayList<>();

  /** Queries for the conflicts. */
  private final List<String> conflicts = new ArrayList<>();

  /** A table that says what becomes of each row of {@link #sides}, once that is decided. */
  private String rows = "";

  private boolean needsKey;

  /** Lines up what each side did to each row. {@code changes} has ours first, and then theirs. */
  public RowMerge(
      RowEngine engine, RowChanges changes, Identity ofOurs, Identity ofTheirs, Rules rules)
      throws IOException, SQLException {
    this.engine = engine;
    this.cells = changes.cells();
    this.rules = rules;
    this.changes = changes;
    this.ownCells =
        Map.of(OURS, Set.copyOf(changes.ownCells(0)), THEIRS, Set.copyOf(changes.ownCells(1)));
    String theirs = changes.of(1, ofTheirs);
    String ours = changes.of(0, ofOurs, Optional.of(theirs));
    this.sides =
        engine.keep(
            "SELECT %s, %s FROM %s AS ours FULL JOIN %s AS theirs ON ours.id = theirs.id"
                .formatted(
                    lineUp("old_place", "new_place", "_place"),
                    Cells.each(cells.all(), ", ", i -> lineUp("o" + i, "n" + i, "" + i)),
                    ours,
                    theirs));
  }

  /**
   * Selects one column for each of the three. A side that left a row alone has the base's value.
   */
  private static String lineUp(String old, String now, String suffix) {
    return
"""
CASE WHEN theirs.id IS NULL THEN ours.%1$s ELSE theirs.%1$s END AS base%3$s,
CASE WHEN ours.id IS NULL THEN theirs.%1$s ELSE ours.%2$s END AS ours%3$s,
CASE WHEN theirs.id IS NULL THEN ours.%1$s ELSE theirs.%2$s END AS theirs%3$s
"""
        .formatted(old, now, suffix);
  }

  private boolean has(Side side, int cell) {
    return requireNonNull(ownCells.get(side)).contains(cell);
  }

  /** A condition that a side's value of a cell is not the base's. */
  private String changed(Side side, int cell) {
    return cells.differ(cell, "base" + cell, side.toString() + cell);
  }

  /** What the user calls a side. */
  private Side label(Side side) {
    return rules.swapped() ? side.other() : side;
  }

  /** A condition for the rows that a side deleted, if it may have replaced them. */
  private String replacedBy(Side side) {
    return rules.key().isEmpty()
        ? "(base_place IS NOT NULL AND %1$s_place IS NULL AND EXISTS (FROM %2$s WHERE base_place IS NULL AND %1$s_place IS NOT NULL))"
            .formatted(side, sides)
        : "false";
  }

  /**
   * For a column that one side dropped: notes a conflict for each cell that the other side may have
   * changed, and tells whether there is any.
   */
  public boolean findChangesToDropped(int cell) throws IOException, SQLException {
    Side keeper = has(OURS, cell) ? OURS : THEIRS;
    boolean changed =
        find(
            cell,
            "base_place IS NOT NULL AND %s_place IS NOT NULL AND %s"
                .formatted(keeper, changed(keeper, cell)));
    boolean found = findReplaced(cell, keeper) || changed;
    if (found) {
      findStrandedValues(cell);
    }
    return found;
  }

  /**
   * For a column that only one side has: notes a conflict for each row that the other side may have
   * replaced, since its value then has no row to go to. Tells whether there is any.
   */
  public boolean findStrandedValues(int cell) throws IOException, SQLException {
    return findReplaced(cell, has(OURS, cell) ? THEIRS : OURS);
  }

  private boolean findReplaced(int cell, Side side) throws IOException, SQLException {
    boolean found = find(cell, replacedBy(side));
    needsKey |= found;
    return found;
  }

  private boolean find(int cell, String condition) throws IOException, SQLException {
    String from = "FROM " + sides + " WHERE " + condition;
    boolean found = engine.db().exists(from);
    if (found) {
      conflicts.add(
          "SELECT 'column_dropped', %s, %s, base_place %s"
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
    String found =
        engine.keep(
"""
SELECT *, CASE WHEN NOT (ours_changed AND theirs_changed) THEN NULL
  WHEN in_ours <> in_theirs THEN if(in_ours, 'deleted_by_%1$s', 'deleted_by_%2$s')
  WHEN NOT in_ours THEN CASE WHEN %3$s THEN 'both_deleted' END
  WHEN %3$s OR %4$s THEN if(in_base, 'both_changed', 'both_inserted') END AS kind
FROM (SELECT *, base_place IS NOT NULL AS in_base, %5$s, %6$s FROM %7$s)
"""
                .formatted(
                    label(THEIRS),
                    label(OURS),
                    rules.strict(),
                    Cells.any(kept, this::clashes),
                    flags(OURS),
                    flags(THEIRS),
                    sides));
    if (rules.key().isEmpty()) {
      widenToReplacements(found, OURS);
      widenToReplacements(found, THEIRS);
    }
    rows =
        engine.keep(
"""
SELECT *, in_ours AND wanted AND %s AS updated FROM (
  SELECT ours_place, theirs_place, in_base, in_ours, ours_changed AND theirs_changed AS overlaps_,
    CASE WHEN kind IS NOT NULL THEN in_%s WHEN in_theirs <> in_base THEN in_theirs ELSE in_ours END AS wanted, %s
  FROM %s)
"""
                .formatted(
                    Cells.any(kept, i -> cells.differ(i, "ours" + i, "c" + i)),
                    rules.winner(),
                    Cells.each(kept, ", ", i -> "ours%d, %s AS c%1$d".formatted(i, result(i))),
                    found));
    conflicts.add(
        "SELECT kind, key, unnest(if(cells = [], [NULL], cells)), place FROM (SELECT kind, %s AS key, list_filter([%s], lambda cell: cell IS NOT NULL) AS cells, coalesce(base_place, ours_place, theirs_place) AS place FROM %s WHERE kind IS NOT NULL)"
            .formatted(key(kept), Cells.each(kept, ", ", this::cellIfToBlame), found));
  }

  /** Selects whether a side has the row, and whether it inserted, deleted or updated it. */
  private String flags(Side side) {
    List<Integer> compared = kept.stream().filter(i -> has(side, i)).toList();
    return "%1$s_place IS NOT NULL AS in_%1$s, ((base_place IS NULL) <> (%1$s_place IS NULL) OR (base_place IS NOT NULL AND %2$s)) AS %1$s_changed"
        .formatted(side, Cells.any(compared, i -> changed(side, i)));
  }

  /**
   * If the other side changed a row that this one may have replaced, all the deletes and inserts of
   * this one conflict.
   */
  private void widenToReplacements(String found, Side side) throws IOException, SQLException {
    Db db = engine.db();
    if (db.exists(
        "FROM %s WHERE %s AND %s_changed".formatted(found, replacedBy(side), side.other()))) {
      needsKey = true;
      db.execute(
          "UPDATE %1$s SET kind = CASE WHEN in_ours = in_theirs THEN 'both_deleted' WHEN in_base THEN 'deleted_by_%3$s' ELSE 'inserted_by_%3$s' END WHERE in_%2$s <> in_base AND NOT (in_ours AND in_theirs)"
              .formatted(found, side, label(side)));
    }
  }

  /** A condition, for a row that both sides have, that they gave a cell different values. */
  private String clashes(int i) {
    return has(OURS, i) && has(THEIRS, i)
        ? "(%s AND (NOT in_base OR (%s AND %s)))"
            .formatted(
                cells.differ(i, "ours" + i, "theirs" + i), changed(OURS, i), changed(THEIRS, i))
        : "false";
  }

  /** The result's value of a cell. */
  private String result(int i) {
    if (has(OURS, i) && has(THEIRS, i)) {
      return "CASE WHEN kind IS NOT NULL AND (NOT (in_ours AND in_theirs) OR %s) THEN %s%d WHEN in_theirs AND (NOT in_ours OR (in_base AND %s)) THEN theirs%3$d ELSE ours%3$d END"
          .formatted(clashes(i), rules.winner(), i, changed(THEIRS, i));
    }
    Side owner = has(OURS, i) ? OURS : THEIRS;
    String own =
        "CASE WHEN in_%2$s THEN %2$s%1$d WHEN in_base THEN base%1$d ELSE %3$s%1$d END"
            .formatted(i, owner, owner.other());
    // A base that took the owner's value would hide its conflict with a side that deleted the row.
    return rules.winner() == Side.BASE
        ? "CASE WHEN kind IS NOT NULL AND in_base AND in_ours <> in_theirs THEN base%d ELSE %s END"
            .formatted(i, own)
        : own;
  }

  /**
   * A conflicting row is listed once for each cell that shows why it conflicts, or just once if no
   * cell does.
   */
  private String cellIfToBlame(int i) {
    String changed =
        Stream.of(OURS, THEIRS)
            .map(
                side -> has(side, i) ? "(in_%s AND %s)".formatted(side, changed(side, i)) : "false")
            .collect(joining(" OR "));
    return "CASE WHEN (in_ours AND in_theirs AND %s) OR ((in_ours <> in_theirs OR %s) AND in_base AND (%s)) THEN %s END"
        .formatted(clashes(i), rules.strict(), changed, cell(i));
  }

  /** A cell's name and its three values, as a conflict shows them. */
  private String cell(int i) {
    Function<Side, String> value = side -> has(side, i) ? side.toString() + i : "NULL";
    return "{name: %s, base: base%d::VARCHAR, ours: %s::VARCHAR, theirs: %s::VARCHAR}"
        .formatted(
            literal(cells.column(i).name()),
            i,
            value.apply(label(OURS)),
            value.apply(label(THEIRS)));
  }

  /** A row's key or, if the table has none, its values in these cells. */
  private String key(List<Integer> shown) {
    List<Integer> key = rules.key().isEmpty() ? shown : rules.key();
    String value =
        "(CASE WHEN base_place IS NOT NULL THEN base%1$d WHEN ours_place IS NOT NULL THEN ours%1$d ELSE theirs%1$d END)::VARCHAR";
    return "map(%s, [%s])"
        .formatted(
            Sql.list(key.stream().map(i -> cells.column(i).name()).toList()),
            Cells.each(key, ", ", i -> value.formatted(i)));
  }

  /** The conflicts that were found, whoever won them. */
  public RowConflicts conflicts() throws IOException, SQLException {
    String all = String.join(" UNION ALL ", conflicts);
    return new RowConflicts(
        engine.db(), engine.keep("FROM (" + all + ") AS found(kind, key, cell, place)"));
  }

  /** Whether both sides changed any one row, be it in conflict or not. */
  public boolean overlaps() throws IOException, SQLException {
    return engine.db().exists("FROM " + rows + " WHERE overlaps_");
  }

  /**
   * Takes those of their files out of the patch that hold nothing but new rows of the result.
   *
   * @return those files, for the caller to add as they are
   */
  public List<FileId> takeWholeFiles(Collection<FileId> candidates)
      throws IOException, SQLException {
    MovedRows moved = changes.moved();
    String query =
        "SELECT %s FROM %s AS n LEFT JOIN (FROM %s WHERE wanted AND NOT in_base AND NOT in_ours) ON place = theirs_place WHERE %s GROUP BY ALL HAVING count(*) = count(theirs_place) ORDER BY 1"
            .formatted(
                MovedRows.fileOf("place"), changes.news(1), rows, moved.isIn("place", candidates));
    List<FileId> whole = engine.db().list(query, row -> moved.file(row.getLong(1)));
    engine
        .db()
        .execute("DELETE FROM %s WHERE %s".formatted(rows, moved.isIn("theirs_place", whole)));
    return whole;
  }

  /** What is left to do to our table, which has this name in the result. */
  public RowPatch patch(String schema, String table) throws IOException, SQLException {
    String query =
        "SELECT ours_place AS place, wanted, coalesce(theirs_place, 0) AS turn, %s FROM %s WHERE in_ours <> wanted OR updated"
            .formatted(Cells.each(kept, ", ", i -> "c" + i), rows);
    return new RowPatch(changes.moved(), schema, table, cells, kept, engine.keep(query));
  }
}
