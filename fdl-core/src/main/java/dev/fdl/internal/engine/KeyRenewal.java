package dev.fdl.internal.engine;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.store.Store;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.duckdb.DuckDBConnection;

/**
 * Hands an open DuckDB its store's new keys. It has a thread of its own, since users run their SQL
 * straight on the connection. A transaction that is open keeps the keys that it began with.
 */
final class KeyRenewal {
  // Some sources renew keys only 15 seconds before they expire.
  private static final long SECONDS_BETWEEN_LOOKS = 2;
  private static final long SECONDS_AFTER_FAILURE = 30;

  private final Store store;
  private final DuckDBConnection duckDb;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private List<String> applied;

  private KeyRenewal(Store store, DuckDBConnection duckDb, List<String> applied) {
    this.store = store;
    this.duckDb = duckDb;
    this.applied = applied;
  }

  static KeyRenewal start(Store store, DuckDBConnection duckDb, List<String> applied) {
    KeyRenewal renewal = new KeyRenewal(store, duckDb, applied);
    Thread thread = new Thread(renewal::run, "fdl-keys");
    thread.setDaemon(true);
    thread.start();
    return renewal;
  }

  /** Once this returns, no connection of this object keeps the DuckDB open. */
  synchronized void stop() {
    stopped.countDown();
  }

  private void run() {
    try {
      long pause = SECONDS_BETWEEN_LOOKS;
      while (!stopped.await(pause, TimeUnit.SECONDS) && !duckDb.isClosed()) {
        try {
          apply(store.access().duckDbSetup());
          pause = SECONDS_BETWEEN_LOOKS;
        } catch (IOException | SQLException | FdlException notNow) {
          // The old keys may last a while. A statement that they fail says so.
          pause = SECONDS_AFTER_FAILURE;
        }
      }
    } catch (InterruptedException | SQLException ended) {
      stop();
    }
  }

  /** Runs only what is new: a DuckDB whose settings are locked still takes a secret. */
  private synchronized void apply(List<String> setup) throws SQLException {
    if (stopped.getCount() == 0 || setup.equals(applied)) {
      return;
    }
    try (Db db = new Db(duckDb.duplicate())) {
      for (String statement : setup) {
        if (!applied.contains(statement)) {
          db.execute(statement);
        }
      }
    }
    applied = setup;
  }
}
