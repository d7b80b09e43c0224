package dev.fdl.internal.ops;

import dev.fdl.FdlException;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.TimeUnit;

/** Keeps a fresh mark beside the files that an engine is writing, so that a prune leaves them. */
final class WritingMarks {
  /** A prune respects a mark for at least an hour. */
  private static final long MINUTES = 5;

  private final Storage repo;
  private final Set<Key> marks = new HashSet<>();
  private final Timer timer = new Timer("fdl-writing", true);

  WritingMarks(Storage repo) {
    this.repo = repo;
  }

  /** Returns its argument. */
  synchronized String mark(String keyStart) throws IOException {
    Key mark = new Key(keyStart + Layout.WRITING);
    if (!marks.contains(mark)) {
      repo.put(mark, Body.of(new byte[0]));
      marks.add(mark);
      long period = TimeUnit.MINUTES.toMillis(MINUTES);
      timer.schedule(
          new TimerTask() {
            @Override
            public void run() {
              renew(mark);
            }
          },
          period,
          period);
    }
    return keyStart;
  }

  private synchronized void renew(Key mark) {
    try {
      if (marks.contains(mark)) {
        repo.store().write(mark, Body.of(new byte[0]), new Store.Expect.Any());
      }
    } catch (IOException | FdlException e) {
      // The next try may work, and a commit refuses files that are gone.
    }
  }

  synchronized void stop() {
    timer.cancel();
    marks.clear();
  }
}
