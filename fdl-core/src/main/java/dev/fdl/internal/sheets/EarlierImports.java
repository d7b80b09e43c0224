package dev.fdl.internal.sheets;

import dev.fdl.FdlException;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.TablePair;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.rows.Cells;
import dev.fdl.internal.rows.Identity;
import dev.fdl.internal.rows.RowChanges;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.rows.TableSide;
import dev.fdl.internal.storage.Ancestry;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The versions that a file has made before, from the same base. If it has since put one of those
 * edits back, a merge would see no change there, and the edit would stay.
 */
final class EarlierImports {
  private final Stage stage;
  private final VersionRecord base;
  private final VersionRecord tip;
  private final Map<String, String> facts;

  EarlierImports(Stage stage, VersionRecord base, VersionRecord tip, Path file) {
    this.stage = stage;
    this.base = base;
    this.tip = tip;
    this.facts =
        Map.of("import.file", String.valueOf(file.getFileName()), "import.base", base.id().text());
  }

  /** The meta by which a later import knows this one. */
  Map<String, String> facts() {
    return facts;
  }

  /**
   * {@code edits} is what the file now changes in the base's table, and {@code given} are the cells
   * that it has.
   */
  void requireKept(TableState table, List<Integer> key, List<Integer> given, String edits)
      throws IOException, SQLException {
    Ancestry history = new Ancestry(stage.versions());
    for (VersionRecord version = tip; version.seq() > base.seq(); ) {
      VersionRecord parent = history.firstParent(version).orElse(base);
      if (version.meta().entrySet().containsAll(facts.entrySet())
          && isTakenBack(parent, version, table, key, given, edits)) {
        throw new FdlException(
            "The file was imported before, as %s, and may have put back an edit that it made then"
                .formatted(stage.versions().label(version)),
            "Export the table again, and make the edits there. If that version was undone, or came from another copy, rename the file.");
      }
      version = parent;
    }
  }

  private boolean isTakenBack(
      VersionRecord parent,
      VersionRecord version,
      TableState table,
      List<Integer> key,
      List<Integer> given,
      String edits)
      throws IOException, SQLException {
    if (stage.versions().seemsExpired(parent.id()) || stage.versions().seemsExpired(version.id())) {
      return true;
    }
    List<CatalogState> states = stage.open().states(parent, version);
    Optional<TablePair> pair =
        TablePair.all(states.get(0), states.get(1)).stream()
            .filter(
                one ->
                    one.after().uuid().equals(table.uuid())
                        || one.after().qualifiedName().equals(table.qualifiedName()))
            .findFirst();
    if (pair.isEmpty()
        || !pair.get().after().shape().columns().containsAll(table.shape().columns())) {
      return true;
    }
    RowEngine engine = stage.rows();
    Cells cells = new Cells(table.shape());
    String made =
        new RowChanges(
                engine,
                cells,
                new TableSide(pair.get().before(), cells),
                List.of(new TableSide(pair.get().after(), cells)))
            .of(0, new Identity.ByKey(key));
    return engine
        .db()
        .exists(
            "FROM %s AS m LEFT JOIN %s AS e ON m.id = if(e.line IS NULL, %s, %s) WHERE (e.line IS NULL AND e.place IS NULL) OR (e.line IS NOT NULL AND e.place IS NOT NULL AND %s)"
                .formatted(
                    made,
                    edits,
                    cells.combined(key, "e.c"),
                    cells.combined(key, "e.n"),
                    Cells.any(
                        given,
                        i ->
                            "m.old_place IS NOT NULL AND "
                                + cells.differ(i, "m.o" + i, "m.n" + i)
                                + " AND NOT "
                                + cells.differ(i, "e.c" + i, "e.n" + i))));
  }
}
