package dev.fdl.serve.internal.http;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.errors.Errors;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.files.Scratch;
import dev.fdl.serve.internal.rows.Refusal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** Files that were made for a download, kept so that a client can come back for their ranges. */
final class KeptDownloads implements Closeable {
  private static final int MOST = 16;

  /** Short, since a file may hold rows that have expired since. */
  private static final Executor LATER = CompletableFuture.delayedExecutor(15, TimeUnit.MINUTES);

  record Kept(Scratch folder, Path path, long size, String etag) {}

  interface Maker {
    /** Writes the file, and returns its ETag. */
    String make(Path file) throws IOException;
  }

  private final long mostBytes;
  private final Map<Object, CompletableFuture<Kept>> files = new ConcurrentHashMap<>();
  private final Map<Kept, Object> oldestFirst = new LinkedHashMap<>();

  KeptDownloads(long mostBytes) {
    this.mostBytes = mostBytes;
  }

  /** Requests for one file wait for the first, and fail as it does. A failure is not kept. */
  Kept get(Object key, Maker maker) {
    CompletableFuture<Kept> own = new CompletableFuture<>();
    CompletableFuture<Kept> file = files.putIfAbsent(key, own);
    if (file == null) {
      try {
        own.complete(Errors.call(() -> make(key, maker)));
      } catch (RuntimeException | Error e) {
        files.remove(key);
        own.completeExceptionally(e);
      }
    }
    try {
      return requireNonNullElse(file, own).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof Refusal refusal ? refusal : e;
    }
  }

  private Kept make(Object key, Maker maker) throws IOException {
    Scratch folder = Scratch.create();
    try {
      Path path = folder.resolve("rows");
      // The command is stopped by a signal, and closes nothing.
      LocalFiles.parent(path).toFile().deleteOnExit();
      path.toFile().deleteOnExit();
      String etag = maker.make(path);
      Kept file = new Kept(folder, path, Files.size(path), etag);
      keep(file, key);
      return file;
    } catch (IOException | RuntimeException e) {
      folder.close();
      throw e;
    }
  }

  private synchronized void keep(Kept file, Object key) {
    while (!oldestFirst.isEmpty()
        && (oldestFirst.size() >= MOST
            || oldestFirst.keySet().stream().mapToLong(Kept::size).sum()
                > mostBytes - file.size())) {
      drop(oldestFirst.keySet().iterator().next());
    }
    oldestFirst.put(file, key);
    LATER.execute(() -> drop(file));
  }

  /** A reader that has the file open reads on. */
  private synchronized void drop(Kept file) {
    Object key = oldestFirst.remove(file);
    if (key != null) {
      files.remove(key);
      try {
        file.folder().close();
      } catch (IOException inUseOnWindows) {
        LATER.execute(() -> Errors.run(file.folder()::close));
      }
    }
  }

  @Override
  public synchronized void close() {
    List.copyOf(oldestFirst.keySet()).forEach(this::drop);
  }
}
