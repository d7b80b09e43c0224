package dev.fdl.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/** Runs tasks on threads of their own, but one at a time and in an order that a seed decides. */
final class Baton {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "actor");
            thread.setDaemon(true);
            return thread;
          });

  private final Random random;
  private final List<Semaphore> unfinished = new ArrayList<>();
  private final Semaphore allDone = new Semaphore(0);
  private Semaphore holder;

  Baton(Random random) {
    this.random = random;
  }

  /** Returns when all have ended. They must not throw. */
  void run(List<Runnable> tasks) {
    for (Runnable task : tasks) {
      Semaphore turn = new Semaphore(0);
      unfinished.add(turn);
      THREADS.execute(
          () -> {
            turn.acquireUninterruptibly();
            try {
              task.run();
            } finally {
              unfinished.remove(turn);
              handOn();
            }
          });
    }
    handOn();
    allDone.acquireUninterruptibly();
  }

  /** Called by the running task, which then waits for its next turn. */
  void pass() {
    if (unfinished.size() > 1) {
      Semaphore mine = holder;
      handOn();
      mine.acquireUninterruptibly();
    }
  }

  private void handOn() {
    holder = unfinished.isEmpty() ? allDone : unfinished.get(random.nextInt(unfinished.size()));
    holder.release();
  }
}
