package dev.fdl.common.threads;

import org.jspecify.annotations.Nullable;

/**
 * Work that runs on a thread of its own while its caller does something else. The JDK's executors
 * and futures take milliseconds to load, which every short command would pay.
 */
public final class Background<T, E extends Exception> implements AutoCloseable {
  /** What to work out. */
  @FunctionalInterface
  public interface Work<T, E extends Exception> {
    T run() throws E;
  }

  private final Thread thread;
  private @Nullable T result;
  private @Nullable Throwable failure;

  private Background(Work<T, E> work) {
    thread = new Thread(() -> run(work), "fdl-background");
  }

  public static <T, E extends Exception> Background<T, E> start(Work<T, E> work) {
    Background<T, E> background = new Background<>(work);
    background.thread.setDaemon(true);
    background.thread.start();
    return background;
  }

  private void run(Work<T, E> work) {
    try {
      result = work.run();
    } catch (Exception | Error e) {
      failure = e;
    }
  }

  /** Waits, and fails as the work did. */
  @SuppressWarnings("NullAway") // Work that did not fail has returned a T.
  public T get() throws E {
    close();
    if (failure != null) {
      Background.<E>rethrow(failure);
    }
    return result;
  }

  /** Throws another thread's failure, which must be an {@code X} or unchecked, as it is. */
  @SuppressWarnings("unchecked")
  static <X extends Throwable> void rethrow(Throwable failure) throws X {
    throw (X) failure;
  }

  /** Waits even if interrupted, so that what the work uses can be closed next. */
  @Override
  public void close() {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
