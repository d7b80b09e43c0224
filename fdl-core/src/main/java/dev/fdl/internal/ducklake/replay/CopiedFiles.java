package dev.fdl.internal.ducklake.replay;

import dev.fdl.internal.ducklake.catalog.Catalog;
import java.sql.SQLException;
import java.util.List;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * Fills the temporary table {@code moves}, which says how to copy the rows of files from one
 * catalog to another.
 */
final class CopiedFiles {
  /**
   * The new values for one file's row.
   *
   * @param parent a data file's partitioning, or a delete file's data file
   */
  record Move(
      long oldId,
      long id,
      String path,
      boolean relative,
      @Nullable Long rowIdStart,
      @Nullable Long parent,
      @Nullable Long mapping) {}

  private CopiedFiles() {}

  static void write(Catalog target, List<Move> moves) throws SQLException {
    target.execute(
        "CREATE OR REPLACE TEMP TABLE moves (old_id BIGINT, id BIGINT, path VARCHAR, relative BOOLEAN, row_id_start BIGINT, parent BIGINT, mapping BIGINT)");
    DuckDBConnection connection = (DuckDBConnection) target.connection();
    try (DuckDBAppender out = connection.createAppender("temp", "main", "moves")) {
      for (Move move : moves) {
        out.beginRow().append(move.oldId).append(move.id).append(move.path).append(move.relative);
        out.append(move.rowIdStart).append(move.parent).append(move.mapping).endRow();
      }
      out.flush();
    }
  }
}
