package dev.fdl.common.sql;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;

/** Lets one thread stop the long statement of another. */
public final class Statements {
  /** Quicker ones are left alone, since a call that is being cancelled cleans up with such. */
  private static final long LONG_NANOS = 200_000_000;

  private record Running(Statement statement, long since) {}

  private static final Map<Thread, Running> RUNNING = new ConcurrentHashMap<>();

  /** Executes a statement. */
  @FunctionalInterface
  public interface Execution<T> {
    T run() throws SQLException;
  }

  private Statements() {}

  /**
   * If it is stopped, this throws a {@link CancellationException}, which no caller takes for
   * damage.
   */
  @SuppressWarnings("Finally") // The cancellation takes the place of the failure that it caused.
  public static <T> T run(Statement statement, Execution<T> execution) throws SQLException {
    RUNNING.put(Thread.currentThread(), new Running(statement, System.nanoTime()));
    try {
      return execution.run();
    } finally {
      if (RUNNING.remove(Thread.currentThread()) == null) {
        throw new CancellationException();
      }
    }
  }

  /** Returns whether the thread was running one. */
  public static boolean stopLongOne(Thread thread) {
    Running running = RUNNING.get(thread);
    if (running == null
        || System.nanoTime() - running.since() < LONG_NANOS
        || !RUNNING.remove(thread, running)) {
      return false;
    }
    try {
      running.statement().cancel();
    } catch (SQLException endedMeanwhile) {
      // The thread is told all the same.
    }
    return true;
  }
}
