package dev.fdl.cli.output;

import dev.fdl.Repo;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Says what a command is waiting for, once that has taken long. */
public final class Waits {
  private static final int FIRST_NOTE_SECONDS = 10;
  private static final int NEXT_NOTE_SECONDS = 60;

  private final Consumer<String> notes;
  private final Set<Wait> open = new LinkedHashSet<>();
  private @Nullable Timer timer;
  private long seconds;
  private long nextNote;

  /** Something that is under way until it is closed. */
  public final class Wait implements AutoCloseable {
    private final String what;
    private final long since;

    private Wait(String what, long since) {
      this.what = what;
      this.since = since;
    }

    @Override
    public void close() {
      synchronized (Waits.this) {
        open.remove(this);
      }
    }
  }

  public Waits(Consumer<String> notes) {
    this.notes = notes;
  }

  /** Starts a wait. The text completes "waiting for". */
  public synchronized Wait start(String what) {
    if (timer == null) {
      timer = new Timer("fdl-waits", true);
      timer.schedule(
          new TimerTask() {
            @Override
            public void run() {
              tick();
            }
          },
          1000,
          1000);
    }
    Wait wait = new Wait(what, seconds);
    open.add(wait);
    return wait;
  }

  /** Starts a wait for DuckDB, which does not tell what file it is reading. */
  public Wait forDuckDb(String task, Repo repo) {
    return start("DuckDB to " + task + ", which may be reading data files from " + repo.location());
  }

  /** Counts one second. If several waits are open, only the oldest gets a note. */
  public synchronized void tick() {
    seconds++;
    if (!open.isEmpty() && seconds >= nextNote) {
      Wait oldest = open.iterator().next();
      if (seconds - oldest.since >= FIRST_NOTE_SECONDS) {
        nextNote = seconds + NEXT_NOTE_SECONDS;
        notes.accept("Still waiting after " + (seconds - oldest.since) + " s for " + oldest.what);
      }
    }
  }

  synchronized void stop() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
