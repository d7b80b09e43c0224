package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.files.BlockStream;
import dev.fdl.common.text.Text;
import dev.fdl.store.ByteRange;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A file or a range that a web server sends. If the transfer breaks, it asks for the rest. */
final class HttpBody extends BlockStream {
  private static final int RESUMES = 3;
  private static final int SNIFFED_BYTES = 128;
  private static final Pattern CONTENT_RANGE =
      Pattern.compile("bytes (\\d{1,18})-(\\d{1,18})/(?:(\\d{1,18})|\\*)");
  private static final String START = "(?s)(\u00ef\u00bb\u00bf)?\\s*";
  private static final Pattern PAGE = Pattern.compile("(?i)" + START + "<(!doctype html|html)");

  /** How refs, records, manifests, data files, catalogs and deletion vectors begin. */
  private static final Pattern REPOSITORY_FILE =
      Pattern.compile(
          START
              + "(ref:|\\{|\\\\?\\p{XDigit}{8}|PAR[1E]|PFA1|SQLite format)|(?s:.{8}DUCK|.{4}\u00d1\u00d39d)");

  private final HttpRequests requests;
  private final Key key;
  private final ByteRange wanted;
  private final long size;
  private final String etag;
  private InputStream in;
  private long received;
  private int resumes;

  private HttpBody(
      HttpRequests requests,
      Key key,
      ByteRange wanted,
      long size,
      HttpURLConnection reply,
      InputStream in) {
    this.requests = requests;
    this.key = key;
    this.wanted = wanted;
    this.size = size;
    this.etag = requireNonNullElse(reply.getHeaderField("ETag"), "");
    this.in = in;
  }

  /**
   * Empty if the reply is a web page, which many hosts send for a missing file. Its type alone does
   * not tell: some hosts call every file HTML whose name has no known ending.
   */
  static Optional<HttpBody> of(HttpRequests requests, Key key, HttpURLConnection reply)
      throws IOException {
    InputStream in = new BufferedInputStream(reply.getInputStream(), SNIFFED_BYTES);
    in.mark(SNIFFED_BYTES);
    String start = new String(in.readNBytes(SNIFFED_BYTES), StandardCharsets.ISO_8859_1);
    in.reset();
    if (start.length() < Math.min(SNIFFED_BYTES, reply.getContentLengthLong())) {
      throw new EOFException("the reply was cut short");
    }
    if (claimsHtml(reply)
        ? !REPOSITORY_FILE.matcher(start).lookingAt()
        : PAGE.matcher(start).lookingAt()) {
      in.close();
      return Optional.empty();
    }
    ByteRange all = new ByteRange(0, Long.MAX_VALUE);
    return Optional.of(new HttpBody(requests, key, all, reply.getContentLengthLong(), reply, in));
  }

  /** The body of a reply with status 206, which may hold only the start of the range. */
  static HttpBody ofRange(HttpRequests requests, Key key, ByteRange wanted, HttpURLConnection reply)
      throws IOException {
    Matcher sent = CONTENT_RANGE.matcher(String.valueOf(reply.getHeaderField("Content-Range")));
    if (!sent.matches() || Long.parseLong(sent.group(1)) != wanted.offset()) {
      reply.disconnect();
      throw requests.failure(
          key, "the server sent another range than was asked for", "Tell the site's owner.");
    }
    long end =
        sent.group(3) != null ? Long.parseLong(sent.group(3)) : Long.parseLong(sent.group(2)) + 1;
    long size = Math.min(wanted.length(), end - wanted.offset());
    return new HttpBody(requests, key, wanted, size, reply, reply.getInputStream());
  }

  static boolean claimsHtml(HttpURLConnection reply) {
    return String.valueOf(reply.getContentType()).toLowerCase(Locale.ROOT).contains("html");
  }

  String etag() {
    return etag;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    while (true) {
      try {
        int count = in.read(buffer, offset, length);
        if (count >= 0 || received >= size) {
          received += Math.max(count, 0);
          return count;
        }
      } catch (IOException broken) {
        // Resuming reports it, if the rest cannot be had.
      }
      resume();
    }
  }

  private void resume() throws IOException {
    in.close();
    // Without an ETag, the rest could be that of other content.
    if (etag.isEmpty() || resumes++ == RESUMES) {
      throw cutShort();
    }
    long next = wanted.offset() + received;
    String last =
        wanted.length() == Long.MAX_VALUE ? "" : Long.toString(wanted.offset() + size - 1);
    in =
        requests.send(
            "GET",
            key,
            Map.of("Range", "bytes=" + next + "-" + last),
            reply -> {
              String range = String.valueOf(reply.getHeaderField("Content-Range"));
              if (etag.equals(reply.getHeaderField("ETag"))
                  && reply.getResponseCode() == 206
                  && range.startsWith("bytes " + next + "-")) {
                return reply.getInputStream();
              }
              reply.disconnect();
              throw cutShort();
            });
  }

  private StoreException cutShort() {
    return requests.failure(
        key,
        "the download was cut short after " + Text.count(received, "byte"),
        "Check the network, then run it again.");
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
