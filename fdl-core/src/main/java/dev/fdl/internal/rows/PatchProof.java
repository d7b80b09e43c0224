package dev.fdl.internal.rows;

import static java.util.stream.Collectors.toMap;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.TableState;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * Confirms that patches did what they meant, and nothing else. It knows none of their statements.
 * It compares the catalogs before and after, and reads the delete files and the new data files in
 * which they differ: exactly the meant places must be gone, and exactly the meant values new.
 */
public final class PatchProof {
  /** The patched rows are not those that were meant. */
  public static final class Failed extends FdlException {
    private static final long serialVersionUID = 1L;

    private Failed(String message, String hint) {
      super(message, hint);
    }
  }

  private PatchProof() {}

  static void require(RowEngine engine, Catalog before, Catalog after, List<RowPatch> patches)
      throws IOException, SQLException {
    List<CatalogState> states = CatalogState.read(engine.repo().config().dataDir(), before, after);
    for (RowPatch patch : patches) {
      TableState table =
          states.get(0).tables().stream()
              .filter(
                  one -> one.schema().equals(patch.schema()) && one.name().equals(patch.table()))
              .findFirst()
              .orElseThrow();
      requireMeantRows(engine.db(), patch, table, states.get(1).table(table.uuid()));
      states.forEach(lake -> lake.state().setFiles(table.uuid(), Map.of()));
    }
    // The files that were accounted for are gone from both, so nothing else may differ.
    if (!states.get(0).state().equals(states.get(1).state())) {
      throw failure("the lake", "a definition or another table changed");
    }
  }

  private static void requireMeantRows(Db db, RowPatch patch, TableState before, TableState after)
      throws IOException, SQLException {
    String name = Text.quote(before.qualifiedName());
    Cells cells = new Cells(before.shape());
    TableSide old = new TableSide(before, cells);
    MovedRows.Turnover found = patch.moved().between(old, new TableSide(after, old.columns()));
    String isOld = patch.moved().isIn("place", old.files().keySet());

    String meantGone = "SELECT place FROM %s WHERE place IS NOT NULL".formatted(patch.rows());
    String back = "SELECT place FROM (%s) WHERE %s".formatted(found.arrived(), isOld);
    if (differ(db, found.left(), meantGone + " UNION ALL " + back)) {
      throw failure(name, "other rows were removed than were meant to be");
    }

    Map<String, Integer> indexes =
        patch.columns().stream().collect(toMap(i -> patch.cells().column(i).name(), i -> i));
    String values = "SELECT " + cells.sortKey(cells.all(), "c") + " FROM (%s)";
    String meantNew =
        "SELECT %s FROM %s WHERE wanted"
            .formatted(
                Cells.each(
                    cells.all(),
                    ", ",
                    i -> "c" + indexes.get(cells.column(i).name()) + " AS c" + i),
                patch.rows());
    String added = "FROM %s WHERE NOT (%s)".formatted(found.arrivedRows(), isOld);
    if (differ(db, values.formatted(added), values.formatted(meantNew))) {
      throw failure(name, "other rows were written than were meant to be");
    }

    long gain = db.number("SELECT count_if(wanted) - count(place) FROM " + patch.rows());
    if (after.size().rows() != before.size().rows() + gain) {
      throw failure(name, "the catalog counts another number of rows");
    }
  }

  /** Whether two queries of one column give any value a different number of times. */
  private static boolean differ(Db db, String one, String other) throws SQLException {
    return db.exists(
        "SELECT 1 FROM (SELECT 1, * FROM (%s) UNION ALL SELECT -1, * FROM (%s)) AS t(side, v) GROUP BY v HAVING sum(side) <> 0"
            .formatted(one, other));
  }

  private static FdlException failure(String subject, String fault) {
    return new Failed(
        "The new rows of "
            + subject
            + " failed fdl's own check, so nothing was published: "
            + fault,
        "Please report this fault. Meanwhile make the change with SQL in a working catalog, and commit it plainly.");
  }
}
