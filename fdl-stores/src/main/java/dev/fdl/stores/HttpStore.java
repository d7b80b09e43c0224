package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.text.WebAddress;
import dev.fdl.store.Access;
import dev.fdl.store.Body;
import dev.fdl.store.ByteRange;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import dev.fdl.stores.Download.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a repository from any static web host. It cannot list or write.
 *
 * <p>Hosts answer a missing key with 404, 403 or a page, so all of them mean absent. That is safe
 * only because no write or delete is ever decided by what this store says.
 */
final class HttpStore implements Store {
  private static final int CONCURRENCY = 16;
  private static final Pattern CONTENT_RANGE =
      Pattern.compile("bytes (\\d{1,18})-(\\d{1,18})/(?:(\\d{1,18})|\\*)");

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
    Optional<Download> found = requests.send("GET", key, ByteRange.ALL, reply -> whole(key, reply));
    return found.isEmpty() ? Optional.empty() : Optional.of(found.get().tagged(limit));
  }

  @Override
  public Optional<InputStream> openRange(Key key, long offset, long length) throws IOException {
    ByteRange range = new ByteRange(offset, length);
    return requests.send("GET", key, range, reply -> part(key, range, reply));
  }

  @Override
  public Optional<InputStream> open(Key key) throws IOException {
    return requests.send(
        "GET", key, ByteRange.ALL, reply -> whole(key, reply).map(InputStream.class::cast));
  }

  private Optional<Download> whole(Key key, HttpURLConnection reply) throws IOException {
    Optional<InputStream> file = isThere(key, reply) ? ErrorPages.fileIn(reply) : Optional.empty();
    return file.map(in -> download(key, ByteRange.ALL, reply.getContentLengthLong(), reply, in));
  }

  private Optional<InputStream> part(Key key, ByteRange range, HttpURLConnection reply)
      throws IOException {
    int status = reply.getResponseCode();
    if (status == 416) {
      // The range may lie past the end of an error page, and not of the file.
      HttpRequests.discard(reply);
      return stat(key).map(found -> InputStream.nullInputStream());
    }
    if (status != 206) {
      // A host that ignores ranges sends the whole file.
      Optional<Download> whole = whole(key, reply);
      return whole.isEmpty() ? Optional.empty() : Optional.of(range.of(whole.get()));
    }
    requireUncompressed(key, reply);
    // Only the start of a file tells it from an error page.
    if (ErrorPages.claimsHtml(reply) && stat(key).isEmpty()) {
      HttpRequests.discard(reply);
      return Optional.empty();
    }
    Matcher sent = CONTENT_RANGE.matcher(String.valueOf(reply.getHeaderField("Content-Range")));
    if (!sent.matches() || Long.parseLong(sent.group(1)) != range.offset()) {
      reply.disconnect();
      throw requests.failure(
          key, "the server sent another range than was asked for", "Tell the site's owner.");
    }
    long end =
        sent.group(3) != null ? Long.parseLong(sent.group(3)) : Long.parseLong(sent.group(2)) + 1;
    long size = Math.min(range.length(), end - range.offset());
    return Optional.of(
        download(key, range, size, reply, Download.ofLength(size, reply.getInputStream())));
  }

  /** {@code size} is how many bytes of the range the file has, or -1 if that is unknown. */
  private Download download(
      Key key, ByteRange range, long size, HttpURLConnection reply, InputStream in) {
    AtomicInteger resumes = new AtomicInteger();
    return new Download(
        root + key,
        range,
        new Part(in, reply.getHeaderField("ETag")),
        left ->
            resumes.incrementAndGet() > Download.RESUMES
                ? Optional.empty()
                : requests.send(
                    "GET", key, left, next -> rest(left.offset(), range.offset() + size, next)));
  }

  private static Optional<Part> rest(long from, long end, HttpURLConnection reply)
      throws IOException {
    if (reply.getResponseCode() != 206
        || !String.valueOf(reply.getHeaderField("Content-Range"))
            .startsWith("bytes " + from + "-")) {
      reply.disconnect();
      return Optional.empty();
    }
    InputStream in = Download.ofLength(end - from, reply.getInputStream());
    return Optional.of(new Part(in, reply.getHeaderField("ETag")));
  }

  private void requireUncompressed(Key key, HttpURLConnection reply) throws StoreException {
    if (!requireNonNullElse(reply.getContentEncoding(), "identity").equals("identity")) {
      reply.disconnect();
      throw requests.failure(
          key, "the server sends it compressed", "Upload it with no Content-Encoding.");
    }
  }

  @Override
  public Optional<Entry> stat(Key key) throws IOException {
    HttpURLConnection head = requests.send("HEAD", key, ByteRange.ALL, reply -> reply);
    HttpRequests.discard(head);
    boolean supportsHead = head.getResponseCode() != 405 && head.getResponseCode() != 501;
    if (supportsHead && !isThere(key, head)) {
      return Optional.empty();
    }
    if (supportsHead && !ErrorPages.claimsHtml(head) && head.getContentLengthLong() > 0) {
      return Optional.of(entry(key, head.getContentLengthLong(), head));
    }
    return requests.send("GET", key, ByteRange.ALL, reply -> measure(key, reply));
  }

  private Optional<Entry> measure(Key key, HttpURLConnection reply) throws IOException {
    Optional<Download> found = whole(key, reply);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    try (Download body = found.get()) {
      long size = reply.getContentLengthLong();
      return Optional.of(
          entry(key, size >= 0 ? size : body.transferTo(OutputStream.nullOutputStream()), reply));
    }
  }

  private static Entry entry(Key key, long size, HttpURLConnection reply) {
    return new Entry(key, size, Instant.ofEpochMilli(reply.getLastModified()));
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
