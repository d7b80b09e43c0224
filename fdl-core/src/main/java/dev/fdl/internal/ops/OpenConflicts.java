package dev.fdl.internal.ops;

import static dev.fdl.common.sql.Sql.literal;

import dev.fdl.FdlException;
import dev.fdl.RowDiff;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.engine.Databases;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** The conflicts of a working catalog's open merge, as a query. */
public record OpenConflicts(Connection connection, String query) implements RowDiff {
  public static RowDiff of(Storage repo, Path path) throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      if (work.state().merge().isEmpty()) {
        throw new FdlException(
            "No merge is open in " + work.folder().file(),
            "A merge that does not commit leaves its conflicts here. A dry run only shows them.");
      }
      return new OpenConflicts(
          Databases.duckDb(Map.of()),
          "FROM read_parquet(%s, hive_partitioning = false)"
              .formatted(literal(Sql.withoutWildcards(work.folder().conflicts().toString()))));
    }
  }

  @Override
  public void close() {
    Errors.run(connection::close);
  }
}
