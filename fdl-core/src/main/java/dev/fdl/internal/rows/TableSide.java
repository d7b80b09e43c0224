package dev.fdl.internal.rows;

import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One state of a table, as the row engine reads it.
 *
 * @param columns from {@link Cells#readAs}
 */
public record TableSide(CatalogState state, String uuid, List<Shape.Field> columns) {
  /** Returns the name under which the engine reads all its rows. */
  public String attachWhole(RowEngine engine) throws IOException, SQLException {
    return withAllFiles(engine).attachLoaded(engine);
  }

  /** Returns the name under which the engine reads the rows of its loaded files. */
  String attachLoaded(RowEngine engine) throws IOException, SQLException {
    Map<FileId, Long> numbered = new LinkedHashMap<>();
    state
        .state()
        .filesOf(uuid)
        .keySet()
        .forEach(file -> numbered.put(file, (long) numbered.size()));
    return engine.attach(lake -> lake.addTable("whole", state, columns, numbered)) + ".whole";
  }

  /** A copy, since others count on the state having only the files that differ. */
  TableSide withAllFiles(RowEngine engine) throws SQLException {
    CatalogState all = state.renamed(Map.of());
    all.loadFiles(uuid, engine.repo().config().dataDir());
    return new TableSide(all, uuid, columns);
  }

  /**
   * Its loaded files and their delete files, as if of no table, so that two tables' can be
   * compared.
   */
  Map<FileId, Optional<Key>> files() {
    Map<FileId, Optional<Key>> files = new LinkedHashMap<>();
    state.state().filesOf(uuid).forEach((file, deletes) -> files.put(file.in(""), deletes));
    return files;
  }
}
