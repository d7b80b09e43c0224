package dev.fdl.internal.sheets;

import dev.fdl.common.errors.Errors;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.rows.RowEngine;
import java.io.IOException;
import java.sql.SQLException;

/** Settings of the row engine that files need. */
final class Session {
  private Session() {}

  /** Makes the text of a zoned time the same on every machine. */
  static Db of(RowEngine engine) throws IOException, SQLException {
    engine.db().execute("SET SESSION TimeZone = 'UTC'; SET SESSION Calendar = 'gregorian'");
    return engine.db();
  }

  /** Runs a step whose rows must keep their order. */
  static <T> T inOrder(Db db, Errors.Call<T> step) throws IOException, SQLException {
    db.execute("SET preserve_insertion_order = true");
    try {
      return step.call();
    } finally {
      db.execute("SET preserve_insertion_order = false");
    }
  }
}
