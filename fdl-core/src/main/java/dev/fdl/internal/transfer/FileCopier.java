package dev.fdl.internal.transfer;

import dev.fdl.RefusedException;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** Copies files into a repository, so that a bad one never lands under its key. Thread-safe. */
public final class FileCopier {
  private static final long LARGE_BYTES = 64 << 20;

  private final Storage target;
  private final int threads;
  private final AtomicLong bytes = new AtomicLong();

  /** Limits how many large files are in the temporary folder at once. */
  private final Semaphore largeSpools = new Semaphore(4);

  public FileCopier(Storage target, int threads) {
    this.target = target;
    this.threads = threads;
  }

  /** Runs a step of the copying for many items at once, and shows its progress. */
  public <T> void forEach(Collection<T> items, String step, Parallel.Task<T> task)
      throws IOException {
    Parallel.forEach(items, threads, target.progress(), step, task);
  }

  /** How much has been sent. */
  public long bytes() {
    return bytes.get();
  }

  /** Copies a file, and returns its sha256. */
  public String copy(Original original, Key key) throws IOException {
    CheckedBody checked = new CheckedBody(original);
    boolean isNew;
    if (target.store().folder().isPresent()) {
      isNew = target.put(key, checked);
    } else if (original.isLocal()) {
      // Check it first: a large file is uploaded in parts, so no stream of it sees the whole.
      checked.sha256();
      isNew = target.put(key, original.size() > LARGE_BYTES ? original : checked);
    } else {
      isNew = spool(checked, key);
    }
    bytes.addAndGet(original.size());
    // Another writer may have taken the name since it was found to be free.
    return isNew ? checked.sha256() : requireSame(original, key);
  }

  /** Downloads a file once to a temporary one, since an upload may read its body several times. */
  private boolean spool(CheckedBody checked, Key key) throws IOException {
    int permits = checked.size() > LARGE_BYTES ? 1 : 0;
    largeSpools.acquireUninterruptibly(permits);
    try (Scratch scratch = Scratch.create()) {
      Path file = scratch.resolve("copy");
      try (InputStream in = checked.open()) {
        Files.copy(in, file);
      }
      return target.put(key, Body.of(file));
    } finally {
      largeSpools.release(permits);
    }
  }

  /**
   * Fails unless the target's file is the same as the original, and returns its sha256. It is never
   * replaced.
   */
  public String requireSame(Original original, Key key) throws IOException {
    String sha256 =
        original.sha256().isPresent()
            ? original.sha256().get()
            : new CheckedBody(original).sha256();
    String name = target.locate(key);
    if (!target.digest(key).orElseThrow(() -> Original.missing(name)).sha256().equals(sha256)) {
      throw new RefusedException(
          name + " is already there, and differs from " + original.name(),
          "If no version there needs it as it is, delete it and run this again.");
    }
    return sha256;
  }
}
