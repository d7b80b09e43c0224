package dev.fdl.common.files;

import dev.fdl.store.StoreException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A lock on a file that holds between processes and between threads, and dies with its process. */
public final class ExclusiveLock implements Closeable {
  // The OS lock belongs to the process, and closing any channel on the file would drop it. So
  // threads take turns before they open the file.
  private static final Set<Path> HELD = new HashSet<>();

  private final Path file;
  private final FileChannel channel;

  private ExclusiveLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /** Waits for the lock, and creates its file. The folder must exist. Not reentrant. */
  public static ExclusiveLock acquire(Path folder, String name, Duration patience)
      throws IOException {
    Path file = folder.toRealPath().resolve(name);
    long deadline = System.nanoTime() + patience.toNanos();
    try {
      takeTurn(file, deadline);
      FileChannel channel = null;
      try {
        channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        while (channel.tryLock() == null) {
          if (System.nanoTime() - deadline > 0) {
            throw busy(file);
          }
          Thread.sleep(2);
        }
        return new ExclusiveLock(file, channel);
      } catch (IOException | InterruptedException | RuntimeException e) {
        release(file, channel);
        throw e;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for " + file);
    }
  }

  private static void takeTurn(Path file, long deadline) throws IOException, InterruptedException {
    synchronized (HELD) {
      while (!HELD.add(file)) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          throw busy(file);
        }
        TimeUnit.NANOSECONDS.timedWait(HELD, left);
      }
    }
  }

  private static void release(Path file, @Nullable FileChannel channel) throws IOException {
    try {
      if (channel != null) {
        channel.close();
      }
    } finally {
      synchronized (HELD) {
        HELD.remove(file);
        HELD.notifyAll();
      }
    }
  }

  private static StoreException busy(Path file) {
    return new StoreException(
        "Another fdl command holds the lock " + file, "Wait for it to end, then try again.", null);
  }

  @Override
  public void close() throws IOException {
    if (channel.isOpen()) {
      release(file, channel);
    }
  }
}
