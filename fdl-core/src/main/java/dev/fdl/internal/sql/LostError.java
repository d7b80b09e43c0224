package dev.fdl.internal.sql;

import java.sql.SQLException;
import java.util.List;

/**
 * When one of DuckDB's threads fails while the reader of a streamed result is busy, the result says
 * only that it was interrupted. A query that streams nothing always reports the cause.
 */
public final class LostError {
  private static final String UNKNOWN =
      "The query failed part way, and DuckDB did not say why. It will after SET threads = 1";

  private LostError() {}

  /** The reason as it is, or if it is that one, what a second run of the query fails with. */
  public static String recover(String reason, Db db, String query, List<String> parameters) {
    if (!reason.startsWith("INTERRUPT Error")) {
      return reason;
    }
    try {
      // This fails inside a transaction, without which the query might fail for another cause.
      db.execute("BEGIN");
      try {
        db.execute("EXPLAIN ANALYZE " + query, parameters.toArray());
        return UNKNOWN;
      } catch (SQLException cause) {
        return Sql.reason(cause);
      } finally {
        db.execute("ROLLBACK");
      }
    } catch (SQLException cannotRunAgain) {
      return UNKNOWN;
    }
  }
}
