package dev.fdl.cli.output;

import dev.fdl.Progress;
import dev.fdl.common.text.Text;
import java.io.PrintWriter;
import java.util.function.LongSupplier;

/** One line on a terminal that is drawn over, and only once the work has proved long. */
public final class ProgressLine implements Progress {
  private static final long QUIET_NANOS = 700_000_000;
  private static final long REDRAW_NANOS = 100_000_000;

  private final PrintWriter err;
  private final boolean enabled;
  private final LongSupplier nanos;
  private long nextDraw;
  private int width;

  public ProgressLine(PrintWriter err, boolean enabled, LongSupplier nanos) {
    this.err = err;
    this.enabled = enabled;
    this.nanos = nanos;
    this.nextDraw = nanos.getAsLong() + QUIET_NANOS;
  }

  @Override
  public synchronized void update(String task, long done, long total) {
    if (enabled && nanos.getAsLong() - nextDraw >= 0) {
      nextDraw = nanos.getAsLong() + REDRAW_NANOS;
      String line = task + ": " + Text.grouped(done);
      draw(total > 0 ? line + " of " + Text.grouped(total) : line);
    }
  }

  @Override
  public synchronized void note(String text) {
    clear();
    err.print(Terminal.safe(text) + "\n");
    err.flush();
  }

  public synchronized void clear() {
    if (width > 0) {
      draw("");
    }
  }

  private void draw(String line) {
    err.print("\r" + line + " ".repeat(Math.max(0, width - line.length())) + "\r");
    err.flush();
    width = line.length();
  }
}
