package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.text.WebAddress;
import dev.fdl.store.Access;
import dev.fdl.store.Body;
import dev.fdl.store.ByteRange;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Reads a repository from any static web host. It cannot list or write.
 *
 * <p>Hosts answer a missing key with 404, 403 or a page, so all of them mean absent. That is safe
 * only because no write or delete is ever decided by what this store says.
 */
final class HttpStore implements Store {
  private static final int CONCURRENCY = 16;

  private final String root;
  private final Access access;
  private final BearerToken token;
  private final HttpRequests requests;

  HttpStore(String url, Map<String, String> environment, HttpLimits limits) {
    this.root = WebAddress.root(url);
    Variables variables = new Variables(environment);
    Network network = new Network(variables, Optional.empty());
    this.token = BearerToken.of(root, variables);
    this.access = new HttpAccess(root, variables, network, token);
    this.requests = new HttpRequests(root, token, network, limits);
  }

  @Override
  public String location() {
    return root;
  }

  @Override
  public Access access() {
    return access;
  }

  @Override
  public Optional<Tagged> read(Key key, int limit) throws IOException {
    Optional<HttpBody> found = get(key);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    try (HttpBody body = found.get()) {
      byte[] bytes = body.readNBytes((int) Math.min(limit + 1L, Integer.MAX_VALUE));
      return Optional.of(new Tagged(bytes, body.etag()));
    }
  }

  @Override
  public Optional<InputStream> open(Key key) throws IOException {
    return get(key).map(InputStream.class::cast);
  }

  @Override
  public Optional<InputStream> openRange(Key key, long offset, long length) throws IOException {
    ByteRange range = new ByteRange(offset, length);
    Map<String, String> headers = new HashMap<>(headers(key));
    headers.put("Range", range.header());
    return requests.send("GET", key, headers, reply -> part(key, range, reply));
  }

  private Optional<InputStream> part(Key key, ByteRange range, HttpURLConnection reply)
      throws IOException {
    int status = reply.getResponseCode();
    if (status == 416) {
      // The range may lie past the end of the page that stands in for a missing file.
      HttpRequests.discard(reply);
      return stat(key).map(found -> InputStream.nullInputStream());
    }
    if (status != 206) {
      // A host that ignores ranges sends the whole file.
      Optional<HttpBody> whole = body(key, reply);
      return whole.isEmpty() ? Optional.empty() : Optional.of(range.of(whole.get()));
    }
    requireUncompressed(key, reply);
    // Only the start of a file tells it from such a page.
    if (HttpBody.claimsHtml(reply) && stat(key).isEmpty()) {
      HttpRequests.discard(reply);
      return Optional.empty();
    }
    return Optional.of(
        new ByteRange(0, range.length()).of(HttpBody.ofRange(requests, key, range, reply)));
  }

  private void requireUncompressed(Key key, HttpURLConnection reply) throws StoreException {
    if (!requireNonNullElse(reply.getContentEncoding(), "identity").equals("identity")) {
      reply.disconnect();
      throw requests.failure(
          key, "the server sends it compressed", "Upload it with no Content-Encoding.");
    }
  }

  private Optional<HttpBody> get(Key key) throws IOException {
    return requests.send("GET", key, headers(key), reply -> body(key, reply));
  }

  private Optional<HttpBody> body(Key key, HttpURLConnection reply) throws IOException {
    return isThere(key, reply) ? HttpBody.of(requests, key, reply) : Optional.empty();
  }

  @Override
  public Optional<Entry> stat(Key key) throws IOException {
    Optional<HttpURLConnection> head =
        requests.send(
            "HEAD",
            key,
            headers(key),
            reply -> {
              HttpRequests.discard(reply);
              boolean unsupported =
                  reply.getResponseCode() == 405 || reply.getResponseCode() == 501;
              return Optional.of(reply).filter(unused -> !unsupported);
            });
    if (head.isPresent() && !isThere(key, head.get())) {
      return Optional.empty();
    }
    if (head.isPresent()
        && !HttpBody.claimsHtml(head.get())
        && head.get().getContentLengthLong() > 0) {
      return Optional.of(entry(key, head.get().getContentLengthLong(), head.get()));
    }
    return requests.send("GET", key, headers(key), reply -> measure(key, reply));
  }

  private Optional<Entry> measure(Key key, HttpURLConnection reply) throws IOException {
    Optional<HttpBody> found = body(key, reply);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    try (HttpBody body = found.get()) {
      long size = reply.getContentLengthLong();
      return Optional.of(
          entry(key, size >= 0 ? size : body.transferTo(OutputStream.nullOutputStream()), reply));
    }
  }

  private static Entry entry(Key key, long size, HttpURLConnection reply) {
    return new Entry(key, size, Instant.ofEpochMilli(reply.getLastModified()));
  }

  /** Asks caches on the way to check what can change. */
  private static Map<String, String> headers(Key key) {
    return "no-store".equals(ObjectHeaders.cacheControl(key))
        ? Map.of("Cache-Control", "no-cache")
        : Map.of();
  }

  private boolean isThere(Key key, HttpURLConnection reply) throws IOException {
    int status = reply.getResponseCode();
    if (status == 200 || status == 203) {
      requireUncompressed(key, reply);
      return true;
    }
    if (!reply.getRequestMethod().equals("HEAD")) {
      HttpRequests.discard(reply);
    }
    if (status == 401) {
      throw new StoreException.Denied(
          "The server wants credentials for " + root + key + " (401)",
          token.accessHint(reply.getURL()),
          null);
    }
    if (status == 403 && key.equals(Stores.CONFIG)) {
      throw new StoreException.Denied(
          root + " is not an fdl repository, or is private: the server answers 403 for fdl.json",
          token.accessHint(reply.getURL()),
          null);
    }
    // The only redirect that gets here leads to a folder.
    if (status == 403 || status == 404 || status == 410 || status / 100 == 3) {
      return false;
    }
    throw requests.failure(key, "the server answered " + status, "Check the URL.");
  }

  @Override
  public void list(String folder, Consumer<Entry> each) throws IOException {
    throw cannotList();
  }

  @Override
  public boolean isEmpty() throws IOException {
    throw cannotList();
  }

  private StoreException cannotList() {
    return new StoreException.Denied(
        root + " cannot be listed over HTTP", "Use the folder or bucket behind it.", null);
  }

  @Override
  public void requireWritable() throws StoreException {
    throw readOnly();
  }

  private StoreException readOnly() {
    return new StoreException(
        root + " is a read-only store",
        "Use the folder or bucket behind it, or mirror it and work on the copy.",
        null);
  }

  @Override
  public Outcome write(Key key, Body body, Expect expect) throws IOException {
    throw readOnly();
  }

  @Override
  public Map<Key, String> delete(Collection<Key> keys) throws IOException {
    throw readOnly();
  }

  /** Only sweeps compare this with a file's age, and they cannot run here. */
  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public int concurrency() {
    return CONCURRENCY;
  }

  @Override
  public void close() {}
}
