package dev.fdl.internal.ops;

import dev.fdl.Lake;
import dev.fdl.internal.io.Scratch;
import dev.fdl.internal.sql.Db;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** A DuckDB, and the catalog copies that it has attached. */
public final class OpenLake implements Lake {
  private final Db db;
  private @Nullable Scratch scratch;
  private int files;

  OpenLake(Connection connection) {
    this.db = new Db(connection);
  }

  public Db db() {
    return db;
  }

  /** A path for a catalog copy that lasts until this is closed. */
  Path newFile() throws IOException {
    if (scratch == null) {
      scratch = Scratch.create();
    }
    return scratch.resolve(files++ + ".duckdb");
  }

  @Override
  public Connection connection() {
    return db.connection();
  }

  @Override
  public void close() {
    Errors.run(
        () -> {
          try {
            db.close();
          } finally {
            if (scratch != null) {
              scratch.close();
            }
          }
        });
  }
}
