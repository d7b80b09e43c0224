package dev.fdl.common.threads;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Work that runs on a thread of its own while its caller does something else. */
public final class Background<T, E extends Exception> implements AutoCloseable {
  /** What to work out. */
  @FunctionalInterface
  public interface Work<T, E extends Exception> {
    T run() throws E;
  }

  private final CompletableFuture<T> result = new CompletableFuture<>();

  private Background() {}

  public static <T, E extends Exception> Background<T, E> start(Work<T, E> work) {
    Background<T, E> background = new Background<>();
    Thread thread = new Thread(() -> background.run(work), "fdl-background");
    thread.setDaemon(true);
    thread.start();
    return background;
  }

  private void run(Work<T, E> work) {
    try {
      result.complete(work.run());
    } catch (Exception | Error e) {
      result.completeExceptionally(new CompletionException(e));
    }
  }

  /** Waits, even if interrupted, and fails as the work did. */
  @SuppressWarnings({"unchecked", "UnusedException"}) // The work can throw nothing else.
  public T get() throws E {
    try {
      return result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (E) requireNonNull(e.getCause());
    }
  }

  /** Waits, so that what the work uses can be closed next. */
  @Override
  public void close() {
    try {
      result.join();
    } catch (CompletionException onlyMattersIfAskedFor) {
      // get() reports it.
    }
  }
}
