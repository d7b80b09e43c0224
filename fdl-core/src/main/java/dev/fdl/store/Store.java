package dev.fdl.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Keeps a repository's bytes. Safe to call from many threads, and strongly consistent: a read or a
 * listing sees every write that has returned.
 *
 * <p>An empty result means that the key is known to be absent. When access is denied, a method
 * throws {@link StoreException.Denied}.
 */
public interface Store extends Closeable {
  /** The root as DuckDB names it, ending in {@code /}: an absolute path or a URL. */
  String location();

  /** The root, if it is a folder of this machine and not a URL. */
  default Optional<Path> folder() {
    return location().contains("://") ? Optional.empty() : Optional.of(Path.of(location()));
  }

  /** How other programs, such as DuckDB, reach {@link #location}. It contacts nothing. */
  default Access access() {
    return new Access() {};
  }

  /**
   * Reads a small object along with the ETag that {@link Expect.Unchanged} takes. Stops after
   * {@code limit + 1} bytes, so the caller can tell an oversized object; its ETag then has no use.
   */
  Optional<Tagged> read(Key key, int limit) throws IOException;

  /** Streams an object. A transfer that is cut short throws; it never looks like the end. */
  Optional<InputStream> open(Key key) throws IOException;

  /**
   * Like {@link #open}, for up to {@code length} bytes from {@code offset}: fewer, or none, if the
   * object ends first. Unless a store overrides it, this reads the bytes before the range too.
   *
   * @throws IllegalArgumentException if the offset is negative or the length is not positive
   */
  default Optional<InputStream> openRange(Key key, long offset, long length) throws IOException {
    ByteRange range = new ByteRange(offset, length);
    Optional<InputStream> whole = open(key);
    return whole.isEmpty() ? whole : Optional.of(range.of(whole.get()));
  }

  Optional<Entry> stat(Key key) throws IOException;

  /**
   * Passes on each object at any depth below a folder, in any order, on the calling thread.
   *
   * @param folder a path that ends in {@code /}, or the empty string for the root
   */
  void list(String folder, Consumer<Entry> each) throws IOException;

  /**
   * Like {@link #list}, for the keys that start with any text. Unless a store overrides it, this
   * lists their whole folder.
   */
  default void listStarting(String start, Consumer<Entry> each) throws IOException {
    list(
        start.substring(0, start.lastIndexOf('/') + 1),
        entry -> {
          if (entry.key().path().startsWith(start)) {
            each.accept(entry);
          }
        });
  }

  /** Whether the root holds nothing, the store's own locks and temporary files aside. */
  boolean isEmpty() throws IOException;

  /** Writes all or nothing, durably. Throws only if the write cannot have landed. */
  Outcome write(Key key, Body body, Expect expect) throws IOException;

  /**
   * Deletes what it can. An absent key counts as deleted.
   *
   * @return the reason for each key that may still be there
   */
  Map<Key, String> delete(Collection<Key> keys) throws IOException;

  /** The time by the clock that stamps {@link Entry#modified}. Needs no write access. */
  Instant now() throws IOException;

  /** Makes objects that another program wrote survive a power cut. Needs no write access. */
  default void sync(Collection<Key> keys) throws IOException {}

  /** Throws if every write would fail, and says why. Writers call it before they do any work. */
  default void requireWritable() throws StoreException {}

  /** How many calls are worth making at once. */
  default int concurrency() {
    return 1;
  }

  /** An object's content, and the ETag of that content exactly as the store gave it. */
  @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
  record Tagged(byte[] bytes, String etag) {}

  /** An object in a listing. */
  record Entry(Key key, long size, Instant modified) {}

  /** What must hold for a write to happen, checked atomically with it. */
  sealed interface Expect {
    /** The key does not exist. */
    record Absent() implements Expect {}

    /** The key exists and still has this ETag. */
    record Unchanged(String etag) implements Expect {}

    /** Anything: the write replaces what is there. */
    record Any() implements Expect {}
  }

  /** How a write ended. */
  sealed interface Outcome {
    /** It landed; {@code etag} is the ETag that a read would now give. */
    record Written(String etag) implements Outcome {}

    /** The expectation did not hold, and nothing was written. */
    record Refused() implements Outcome {}

    /** It may have landed, or may yet. Keep everything it points to. */
    record Unknown(IOException cause) implements Outcome {}
  }
}
