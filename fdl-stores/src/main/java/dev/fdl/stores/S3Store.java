package dev.fdl.stores;

import dev.fdl.store.Access;
import dev.fdl.store.Body;
import dev.fdl.store.ByteRange;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A store under a prefix of an S3 bucket, kept consistent by conditional writes. */
final class S3Store implements Store {
  private final S3Location location;
  private final Map<String, String> environment;
  private final S3Limits limits;
  private @Nullable Session session;

  private record Session(S3Connection connection, S3Reader reader, S3Writer writer) {}

  S3Store(S3Location location, Map<String, String> environment, S3Limits limits) {
    this.location = location;
    this.environment = Map.copyOf(environment);
    this.limits = limits;
  }

  @Override
  public String location() {
    return location.url();
  }

  @Override
  public Access access() {
    return new S3Access(this, environment);
  }

  @Override
  public Optional<Tagged> read(Key key, int limit) throws IOException {
    return session().reader().read(key, limit);
  }

  @Override
  public Optional<InputStream> open(Key key) throws IOException {
    return session().reader().open(key, ByteRange.ALL);
  }

  @Override
  public Optional<InputStream> openRange(Key key, long offset, long length) throws IOException {
    return session().reader().open(key, new ByteRange(offset, length));
  }

  @Override
  public Optional<Entry> stat(Key key) throws IOException {
    return session().reader().stat(key);
  }

  @Override
  public void list(String folder, Consumer<Entry> each) throws IOException {
    session().reader().list(Prefixes.checked(folder), each);
  }

  @Override
  public void listStarting(String start, Consumer<Entry> each) throws IOException {
    session().reader().list(new Key(start).path(), each);
  }

  @Override
  public boolean isEmpty() throws IOException {
    return session().reader().isEmpty();
  }

  @Override
  public Outcome write(Key key, Body body, Expect expect) throws IOException {
    requireWritable();
    return session().writer().write(key, body, expect);
  }

  @Override
  public Map<Key, String> delete(Collection<Key> keys) throws IOException {
    requireWritable();
    return new S3Deleter(location, connection()).delete(keys);
  }

  /** A write needs keys. Once they are found, reads are signed too, also DuckDB's. */
  @Override
  public void requireWritable() throws StoreException {
    connection().credentials().require();
  }

  @Override
  public Instant now() throws IOException {
    S3Connection connection = contacted();
    return connection.now().orElseThrow(() -> connection.notS3("Date header"));
  }

  @Override
  public int concurrency() {
    return 32;
  }

  @Override
  public synchronized void close() {
    if (session != null) {
      session.connection().close();
      session = null;
    }
  }

  /** Any reply gives the time and the region, so this asks only if nothing has been asked yet. */
  S3Connection contacted() throws IOException {
    S3Connection connection = connection();
    if (!connection.bucketSeen()) {
      try {
        read(Stores.CONFIG, 0);
      } catch (StoreException.Denied ignored) {
        // A denial is a reply too.
      }
    }
    return connection;
  }

  S3Connection connection() throws StoreException {
    return session().connection();
  }

  private synchronized Session session() throws StoreException {
    if (session == null) {
      S3Connection connection =
          new S3Connection(location, S3Settings.resolve(location, environment), limits.stall());
      S3Reader reader = new S3Reader(location, connection);
      session = new Session(connection, reader, new S3Writer(location, connection, reader, limits));
    }
    return session;
  }
}
