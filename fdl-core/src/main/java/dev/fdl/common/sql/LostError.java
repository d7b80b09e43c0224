package dev.fdl.common.sql;

import java.sql.SQLException;
import java.util.List;

/**
 * When one of DuckDB's threads fails while the reader of a streamed result is busy, the result says
 * only that it was interrupted. A query that streams nothing always reports the cause.
 */
public final class LostError {
  private static final String LOST = "DuckDB stopped the query part way, and lost the cause. ";

  private LostError() {}

  /**
   * If the reason says only "interrupted", runs the query again to find the cause. Any other reason
   * is returned as it is.
   */
  public static String recover(String reason, Db db, String query, List<String> parameters) {
    if (!reason.startsWith("INTERRUPT Error")) {
      return reason;
    }
    if (!succeeds(db, "BEGIN")) {
      // The user's transaction is open, and outside it the query might fail for another cause.
      return LOST + "It keeps the cause after SET threads = 1";
    }
    try {
      db.execute("EXPLAIN ANALYZE " + query, parameters.toArray());
      return LOST + "A second run found no fault, so try again";
    } catch (SQLException cause) {
      return Sql.reason(cause) + "\n" + LOST + "This error is from a second run";
    } finally {
      succeeds(db, "ROLLBACK");
    }
  }

  private static boolean succeeds(Db db, String statement) {
    try {
      db.execute(statement);
      return true;
    } catch (SQLException refused) {
      return false;
    }
  }
}
