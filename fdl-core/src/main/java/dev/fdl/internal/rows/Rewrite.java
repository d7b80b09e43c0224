package dev.fdl.internal.rows;

import static java.util.Objects.requireNonNull;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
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
    String dataDir = engine.repo().config().dataDir();
    catalog.seal();
    CatalogState lake = CatalogState.read(dataDir, catalog).get(0);
    List<RowPatch> patches = new ArrayList<>();
    for (Map.Entry<String, Set<Long>> chosen : files.entrySet()) {
      String table = chosen.getKey();
      lake.loadFiles(table, dataDir);
      lake.state()
          .files()
          .keySet()
          .removeIf(file -> !chosen.getValue().contains(lake.row(file).id()));
      Shape shape = lake.state().shape(table);
      Cells cells = new Cells(shape);
      MovedRows moved = new MovedRows(engine);
      String rows = moved.all(new TableSide(lake, table, cells.readAs(shape, IdMap.SAME)));
      LakeState.Name name = requireNonNull(lake.state().tables().get(table));
      patches.add(
          RowPatch.of(
              engine,
              moved,
              lake.state().schemaOf(name),
              name.name(),
              cells,
              cells.all(),
              "SELECT *, true AS wanted, place AS turn FROM (" + rows + ")"));
    }
    catalog.unseal();
    return RowPatch.apply(engine, catalog, patches);
  }
}
