package dev.fdl.spark.internal.read;

import dev.fdl.FdlException;
import dev.fdl.spark.internal.FileToRead;
import dev.fdl.spark.internal.QueryFailure;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads ranges of one object. Its end, with the footer, is fetched once. */
final class StoredFile {
  private static final int LEAST_TAIL = 64 << 10;
  private static final int MOST_TAIL = 64 << 20;

  private final Store store;
  private final Key key;
  private final long size;
  private final long tailStart;
  private byte @Nullable [] tail;

  StoredFile(Store store, FileToRead.Stored file) {
    this.store = store;
    this.key = new Key(file.key());
    this.size = file.bytes();
    // The footer's length and a magic number follow it.
    long wanted = Math.min(MOST_TAIL, Math.max(LEAST_TAIL, file.footerBytes() + 8));
    this.tailStart = Math.max(0, size - wanted);
  }

  long size() {
    return size;
  }

  /** Reads the whole range, which must lie inside the file. */
  void read(long position, byte[] into, int offset, int length) throws IOException {
    if (position < tailStart) {
      fetch(position, into, offset, length);
      return;
    }
    if (tail == null) {
      byte[] fetched = new byte[(int) (size - tailStart)];
      fetch(tailStart, fetched, 0, fetched.length);
      tail = fetched;
    }
    System.arraycopy(tail, (int) (position - tailStart), into, offset, length);
  }

  private void fetch(long position, byte[] into, int offset, int length) throws IOException {
    try (InputStream in = store.openRange(key, position, length).orElseThrow(this::missing)) {
      if (in.readNBytes(into, offset, length) < length) {
        throw new QueryFailure(
            this + " is damaged: it is shorter than the catalog says",
            "Check the repository with verify, and restore the file from a copy.");
      }
    }
  }

  private FdlException missing() {
    return new QueryFailure(
        this + " is missing",
        "If its version has just been pruned, run the query again. Otherwise check the repository"
            + " with verify. Every executor must see a folder at the same path.");
  }

  @Override
  public String toString() {
    return store.location() + key;
  }
}
