package dev.fdl.store;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.DigestUtils;

/** A store in memory. It lists in key order and asks for no threads, so runs repeat exactly. */
public final class MemoryStore implements Store {
  private final String location;
  private final NavigableMap<Key, Stored> objects = new ConcurrentSkipListMap<>();
  private volatile Clock clock;

  @SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
  private record Stored(byte[] bytes, String etag, Instant modified) {
    Entry entry(Key key) {
      return new Entry(key, bytes.length, modified);
    }
  }

  public MemoryStore() {
    this("memory://lake/", Clock.systemUTC());
  }

  public MemoryStore(String location, Clock clock) {
    this.location = location;
    this.clock = clock;
  }

  /** Stops the clock at this time. */
  public void setTime(Instant time) {
    clock = Clock.fixed(time, ZoneOffset.UTC);
  }

  /** Stops the clock this much later. */
  public void advance(Duration duration) {
    setTime(now().plus(duration));
  }

  public List<Key> keys() {
    return List.copyOf(objects.keySet());
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public Optional<Tagged> read(Key key, int limit) {
    return find(key)
        .map(
            found -> {
              int length = (int) Math.min(found.bytes().length, limit + 1L);
              return new Tagged(Arrays.copyOf(found.bytes(), length), found.etag());
            });
  }

  @Override
  public Optional<InputStream> open(Key key) {
    return find(key).map(found -> new ByteArrayInputStream(found.bytes()));
  }

  @Override
  public Optional<Entry> stat(Key key) {
    return find(key).map(found -> found.entry(key));
  }

  @Override
  public void list(String folder, Consumer<Entry> each) {
    objects.entrySet().stream()
        .filter(object -> object.getKey().path().startsWith(folder))
        .map(object -> object.getValue().entry(object.getKey()))
        .toList()
        .forEach(each);
  }

  @Override
  public boolean isEmpty() {
    return objects.isEmpty();
  }

  @Override
  public Outcome write(Key key, Body body, Expect expect) throws IOException {
    byte[] bytes;
    try (InputStream in = body.open()) {
      bytes = in.readAllBytes();
    }
    if (bytes.length != body.size()) {
      throw new IOException("The body of " + key + " is not of the size it gave");
    }
    // As on real stores, equal content has an equal tag.
    Stored next = new Stored(bytes, DigestUtils.sha256Hex(bytes), now());
    synchronized (this) {
      Stored current = objects.get(key);
      boolean holds =
          expect instanceof Expect.Unchanged unchanged
              ? current != null && current.etag().equals(unchanged.etag())
              : expect instanceof Expect.Any || current == null;
      if (!holds) {
        return new Outcome.Refused();
      }
      objects.put(key, next);
    }
    return new Outcome.Written(next.etag());
  }

  @Override
  public synchronized Map<Key, String> delete(Collection<Key> keys) {
    keys.forEach(objects::remove);
    return Map.of();
  }

  @Override
  public Instant now() {
    return clock.instant();
  }

  @Override
  public void close() {}

  private Optional<Stored> find(Key key) {
    return Optional.ofNullable(objects.get(key));
  }
}
