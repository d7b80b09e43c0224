package dev.fdl.common.threads;

import dev.fdl.Progress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Runs one I/O task for many items. */
public final class Parallel {
  private Parallel() {}

  /** The work for one item. */
  @FunctionalInterface
  public interface Task<T> {
    void run(T item) throws IOException;
  }

  /** Like {@link #forEach(Collection, int, Task)}, counting the items as they end. */
  public static <T> void forEach(
      Collection<T> items, int threads, Progress progress, String name, Task<T> task)
      throws IOException {
    AtomicLong done = new AtomicLong();
    forEach(
        items,
        threads,
        item -> {
          task.run(item);
          progress.update(name, done.incrementAndGet(), items.size());
        });
  }

  /**
   * Starts no item after one fails, and returns only when none is running. With one thread, the
   * items run in order on the caller's.
   */
  public static <T> void forEach(Collection<T> items, int threads, Task<T> task)
      throws IOException {
    List<T> queue = List.copyOf(items);
    AtomicInteger next = new AtomicInteger();
    List<Throwable> failures = new CopyOnWriteArrayList<>();
    Background.Work<Boolean, RuntimeException> worker =
        () -> {
          try {
            for (int i; failures.isEmpty() && (i = next.getAndIncrement()) < queue.size(); ) {
              task.run(queue.get(i));
            }
          } catch (IOException | RuntimeException | Error e) {
            failures.add(e);
          }
          return true;
        };
    List<Background<?, ?>> others = new ArrayList<>();
    for (int i = 1; i < Math.min(threads, queue.size()); i++) {
      others.add(Background.start(worker));
    }
    worker.run();
    others.forEach(Background::close);
    if (!failures.isEmpty()) {
      Background.<IOException>rethrow(failures.get(0));
    }
  }
}
