package dev.fdl.internal.ducklake.catalog;

import dev.fdl.common.sql.Db;
import java.sql.SQLException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A query of {@code duckdb_tables()} or the like holds every database of its DuckDB while it runs,
 * those of other threads too. Such a database can neither be checkpointed, nor does a detach close
 * its file. So listings and detaches take turns.
 */
public final class Listings {
  private static final ReadWriteLock TURNS = new ReentrantReadWriteLock();

  /** One or more statements. */
  @FunctionalInterface
  public interface Step<T> {
    T run() throws SQLException;
  }

  private Listings() {}

  /** It must not be inside a transaction, which would go on holding the databases. */
  public static <T> T list(Step<T> query) throws SQLException {
    return holding(TURNS.writeLock(), query);
  }

  /** Any number of these run at once. */
  static void detach(Db db, String statements) throws SQLException {
    holding(
        TURNS.readLock(),
        () -> {
          db.execute(statements);
          return true;
        });
  }

  private static <T> T holding(Lock lock, Step<T> step) throws SQLException {
    lock.lock();
    try {
      return step.run();
    } finally {
      lock.unlock();
    }
  }
}
