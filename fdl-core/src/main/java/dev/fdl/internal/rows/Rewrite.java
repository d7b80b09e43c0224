package dev.fdl.internal.rows;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.TableState;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Writes data files again, with their table's present types and partitions. Rows keep their ids.
 */
public final class Rewrite {
  private Rewrite() {}

  /**
   * Returns the private catalog opened again. The new files go to the engine's drafts.
   *
   * @param files by table uuid, the ids of live data files
   */
  public static Catalog run(RowEngine engine, Catalog catalog, Map<String, Set<Long>> files)
      throws IOException, SQLException {
    catalog.seal();
    CatalogState lake = CatalogState.read(engine.repo().config().dataDir(), catalog).get(0);
    List<RowPatch> patches = new ArrayList<>();
    for (Map.Entry<String, Set<Long>> chosen : files.entrySet()) {
      TableState table = lake.table(chosen.getKey());
      lake.loadFiles(table.uuid());
      lake.state()
          .files()
          .keySet()
          .removeIf(file -> !chosen.getValue().contains(lake.row(file).id()));
      Cells cells = new Cells(table.shape());
      MovedRows moved = new MovedRows(engine);
      String all = moved.all(new TableSide(table, cells));
      String rows = engine.keep("SELECT *, true AS wanted, place AS turn FROM (" + all + ")");
      patches.add(new RowPatch(moved, table.schema(), table.name(), cells, cells.all(), rows));
    }
    catalog.unseal();
    return RowPatch.apply(engine, catalog, patches);
  }
}
