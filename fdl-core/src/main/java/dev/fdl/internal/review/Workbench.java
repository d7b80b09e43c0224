package dev.fdl.internal.review;

import dev.fdl.common.errors.Errors;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;

/** The catalogs and the row engine behind a result that its caller closes. */
record Workbench(OpenVersions open, RowEngine engine) implements AutoCloseable {
  interface Work<T> {
    T run(Workbench bench) throws IOException, SQLException;
  }

  /** The result must close the workbench. If there is none, this does. */
  static <T> T open(Versions versions, Work<T> work) throws IOException, SQLException {
    OpenVersions open = OpenVersions.start(versions);
    Workbench bench = new Workbench(open, new RowEngine(versions.repo(), open.catalogs()));
    try {
      return work.run(bench);
    } catch (IOException | SQLException | RuntimeException e) {
      try (bench) {
        throw e;
      }
    }
  }

  @Override
  public void close() {
    Errors.run(
        () -> {
          try (open) {
            engine.close();
          }
        });
  }
}
