package dev.fdl.internal.rows;

import static java.util.stream.Collectors.toMap;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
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

  private final RowEngine engine;
  private final CatalogState before;
  private final CatalogState after;

  private PatchProof(RowEngine engine, CatalogState before, CatalogState after) {
    this.engine = engine;
    this.before = before;
    this.after = after;
  }

  static void require(RowEngine engine, Catalog before, Catalog after, List<RowPatch> patches)
      throws IOException, SQLException {
    List<CatalogState> states = CatalogState.read(engine.repo().config().dataDir(), before, after);
    PatchProof proof = new PatchProof(engine, states.get(0), states.get(1));
    LakeState was = states.get(0).state().renamed(Map.of());
    LakeState is = states.get(1).state().renamed(Map.of());
    for (RowPatch patch : patches) {
      String table = proof.uuidOf(patch);
      proof.requireMeantRows(table, patch);
      was.files().keySet().removeIf(file -> file.table().equals(table));
      is.files().keySet().removeIf(file -> file.table().equals(table));
    }
    if (!was.equals(is)) {
      throw failure("the lake", "a definition or another table changed");
    }
  }

  private String uuidOf(RowPatch patch) {
    LakeState lake = before.state();
    return lake.tables().entrySet().stream()
        .filter(table -> table.getValue().name().equals(patch.table()))
        .filter(table -> lake.schemaOf(table.getValue()).equals(patch.schema()))
        .findFirst()
        .orElseThrow()
        .getKey();
  }

  private void requireMeantRows(String table, RowPatch patch) throws IOException, SQLException {
    Db db = engine.db();
    String name = Text.quote(before.state().nameOf(table).orElseThrow());
    Shape shape = before.state().shape(table);
    Cells cells = new Cells(shape);
    List<Shape.Field> columns = cells.readAs(shape, IdMap.SAME);
    TableSide old = new TableSide(before, table, columns);
    MovedRows.Turnover found = patch.moved().between(old, new TableSide(after, table, columns));
    String isOld = patch.moved().isIn("place", old.files().keySet());

    String meantGone = "SELECT place FROM %s WHERE place IS NOT NULL".formatted(patch.rows());
    String back = "SELECT place FROM (%s) WHERE %s".formatted(found.arrived(), isOld);
    if (differ(found.left(), meantGone + " UNION ALL " + back)) {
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
    if (differ(values.formatted(added), values.formatted(meantNew))) {
      throw failure(name, "other rows were written than were meant to be");
    }

    long gain = db.number("SELECT count_if(wanted) - count(place) FROM " + patch.rows());
    if (after.size(table).rows() != before.size(table).rows() + gain) {
      throw failure(name, "the catalog counts another number of rows");
    }
  }

  /** Whether two queries of one column give any value a different number of times. */
  private boolean differ(String one, String other) throws IOException, SQLException {
    return engine
        .db()
        .exists(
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
