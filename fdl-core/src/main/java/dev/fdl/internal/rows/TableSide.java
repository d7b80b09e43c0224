package dev.fdl.internal.rows;

import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableState;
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
public record TableSide(TableState table, List<Shape.Field> columns) {
  /** Reads a table as cells that have the table's own column ids. */
  public TableSide(TableState table, Cells cells) {
    this(table, cells.readAs(table.shape(), IdMap.SAME));
  }

  /** Returns the name under which the engine reads the rows of its loaded files. */
  public String attach(RowEngine engine) throws IOException, SQLException {
    Map<FileId, Long> numbered = new LinkedHashMap<>();
    table.files().keySet().forEach(file -> numbered.put(file, (long) numbered.size()));
    return engine.attach(lake -> lake.addTable("whole", table.lake(), columns, numbered))
        + ".whole";
  }

  /**
   * Its loaded files and their delete files. They lack the table's uuid, so that they can be
   * compared with another table's.
   */
  Map<FileId, Optional<Key>> files() {
    Map<FileId, Optional<Key>> files = new LinkedHashMap<>();
    table.files().forEach((file, deletes) -> files.put(file.in(""), deletes));
    return files;
  }
}
