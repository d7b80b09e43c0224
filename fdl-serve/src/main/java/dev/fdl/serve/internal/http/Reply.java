package dev.fdl.serve.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.common.text.Text;
import dev.fdl.serve.internal.pages.Html;
import dev.fdl.serve.internal.pages.Templates;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jetty.http.ByteRange;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;

/** Writes the answer to one request, blocking until it is sent. */
final class Reply {
  static final String TEXT = "text/plain; charset=utf-8";

  private static final String HTML = "text/html; charset=utf-8";
  private static final int BUFFER_BYTES = 64 << 10;

  /** File systems take 255, and a browser adds an ending of its own while it saves. */
  private static final int MAX_NAME_BYTES = 240;

  private static final Pattern ONE_RANGE =
      Pattern.compile("bytes=(\\d{1,18}-\\d{0,18}|-\\d{1,18})");

  /** The client went away, which is no fault of the server's. */
  static final class ClientGone extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ClientGone(IOException cause) {
      super(cause);
    }
  }

  private final Request request;
  private final Response response;
  private final HttpFields.Mutable headers;
  private final boolean confidential;

  /** Shared caches must not keep a confidential answer. */
  Reply(Request request, Response response, boolean confidential) {
    this.request = request;
    this.response = response;
    this.headers = response.getHeaders();
    this.confidential = confidential;
    headers.put("X-Content-Type-Options", "nosniff");
    headers.put("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'");
    headers.put(HttpHeader.CACHE_CONTROL, "no-store");
  }

  void text(int status, String message) {
    whole(status, TEXT, (message + "\n").getBytes(UTF_8));
  }

  void whole(int status, String type, byte[] bytes) {
    response.setStatus(status);
    headers.put(HttpHeader.CONTENT_TYPE, type);
    headers.put(HttpHeader.CONTENT_LENGTH, bytes.length);
    write(true, ByteBuffer.wrap(bytes));
  }

  void page(Html html) throws IOException {
    byte[] bytes = html.text().getBytes(UTF_8);
    headers.put("Content-Security-Policy", Templates.POLICY + "; frame-ancestors 'none'");
    headers.remove(HttpHeader.CONTENT_DISPOSITION);
    headers.remove(HttpHeader.TRANSFER_ENCODING);
    if (html.status() == HttpStatus.OK_200) {
      send(Download.of(HTML, bytes));
      return;
    }
    if (html.status() == HttpStatus.SERVICE_UNAVAILABLE_503) {
      headers.put(HttpHeader.RETRY_AFTER, 5);
    }
    whole(html.status(), HTML, bytes);
  }

  /** Has a browser save the answer under a name, as far as file systems allow that. */
  void nameFile(String name, String ending) {
    String kept =
        Text.cut(name, MAX_NAME_BYTES)
            .replaceAll("[\\p{Cc}\\u202A-\\u202E\\u2066-\\u2069/\\\\]", "_");
    while (kept.getBytes(UTF_8).length + ending.length() > MAX_NAME_BYTES) {
      kept = kept.substring(0, kept.offsetByCodePoints(kept.length(), -1));
    }
    String plain = kept.replaceAll("[^\\w.-]", "_");
    String exact =
        plain.equals(kept)
            ? ""
            : "; filename*=UTF-8''"
                + URLEncoder.encode(kept + ending, UTF_8).replace("+", "%20").replace("*", "%2A");
    headers.put(
        HttpHeader.CONTENT_DISPOSITION, "attachment; filename=\"" + plain + ending + "\"" + exact);
  }

  /** Announces a file of unknown length, whose bytes {@link #write} then sends. */
  void startStream(String type) {
    headers.put(HttpHeader.CONTENT_TYPE, type);
    headers.put(HttpHeader.TRANSFER_ENCODING, "chunked");
  }

  /**
   * Whether the client wants all the bytes, and can tell a whole file from a cut one without its
   * length.
   */
  boolean takesStream() {
    return request.getConnectionMetaData().getHttpVersion() == HttpVersion.HTTP_1_1
        && !isHead()
        && Stream.of(HttpHeader.RANGE, HttpHeader.IF_MATCH)
            .noneMatch(request.getHeaders()::contains);
  }

  void redirect(String location) {
    headers.put(HttpHeader.LOCATION, location);
    text(HttpStatus.FOUND_302, "This page has another address.");
  }

  private boolean isHead() {
    return request.getMethod().equals("HEAD");
  }

  boolean isStarted() {
    return response.isCommitted();
  }

  void notFound() {
    text(HttpStatus.NOT_FOUND_404, "This repository has nothing at that address.");
  }

  /** Sends all of it, the range that was asked for, or word that the client's copy is current. */
  void send(Download download) throws IOException {
    if (request.getHeaders().contains(HttpHeader.IF_MATCH)
        && !names(HttpHeader.IF_MATCH, download.etag())) {
      text(HttpStatus.PRECONDITION_FAILED_412, "It has changed.");
      return;
    }
    if (names(HttpHeader.IF_NONE_MATCH, download.etag())
        || names(HttpHeader.IF_NONE_MATCH, "W/" + download.etag())) {
      describe(HttpStatus.NOT_MODIFIED_304, download, download.size());
      return;
    }
    if (isHead() || download.size() == 0) {
      describe(HttpStatus.OK_200, download, download.size());
      return;
    }
    Optional<String> asked = askedRange(download);
    List<ByteRange> ranges =
        asked.isEmpty()
            ? List.of(new ByteRange(0, download.size() - 1))
            : ByteRange.parse(List.of(asked.get()), download.size());
    if (ranges.isEmpty() || ranges.get(0).getLength() < 1) {
      headers.put(HttpHeader.CONTENT_RANGE, "bytes */" + download.size());
      text(HttpStatus.RANGE_NOT_SATISFIABLE_416, "The file has no such range.");
      return;
    }
    ByteRange range = ranges.get(0);
    Optional<InputStream> opened = download.opener().open(range.first(), range.getLength());
    if (opened.isEmpty()) {
      notFound();
      return;
    }
    try (InputStream in = opened.get()) {
      describe(
          asked.isEmpty() ? HttpStatus.OK_200 : HttpStatus.PARTIAL_CONTENT_206,
          download,
          range.getLength());
      if (asked.isPresent()) {
        headers.put(HttpHeader.CONTENT_RANGE, range.toHeaderValue(download.size()));
      }
      copy(in, range.getLength());
    }
  }

  /**
   * Empty unless one range is asked for. HTTP lets a server answer any other request with the
   * whole.
   */
  private Optional<String> askedRange(Download download) {
    String condition = request.getHeaders().get(HttpHeader.IF_RANGE);
    return Optional.ofNullable(request.getHeaders().get(HttpHeader.RANGE))
        .filter(range -> ONE_RANGE.matcher(range).matches())
        .filter(range -> condition == null || condition.equals(download.etag()));
  }

  private boolean names(HttpHeader header, String etag) {
    return request.getHeaders().getValuesList(header).stream()
        .flatMap(tags -> Arrays.stream(tags.split(",", -1)))
        .map(String::strip)
        .anyMatch(tag -> tag.equals(etag) || tag.equals("*"));
  }

  private void describe(int status, Download download, long length) {
    response.setStatus(status);
    headers.put(HttpHeader.CONTENT_TYPE, download.type());
    headers.put(HttpHeader.CONTENT_LENGTH, length);
    headers.put(HttpHeader.ACCEPT_RANGES, "bytes");
    headers.put(HttpHeader.ETAG, download.etag());
    if (download.immutable()) {
      headers.put(
          HttpHeader.CACHE_CONTROL,
          (confidential ? "private, " : "") + "max-age=31536000, immutable");
    }
  }

  private void copy(InputStream in, long length) throws IOException {
    byte[] buffer = new byte[(int) Math.min(BUFFER_BYTES, length)];
    for (long left = length; left > 0; ) {
      int count = in.readNBytes(buffer, 0, (int) Math.min(buffer.length, left));
      if (count == 0) {
        throw new EOFException("The file ended " + Text.count(left, "byte") + " early");
      }
      left -= count;
      write(left == 0, ByteBuffer.wrap(buffer, 0, count));
    }
  }

  void write(boolean last, ByteBuffer bytes) {
    try {
      Content.Sink.write(response, last, bytes);
    } catch (IOException e) {
      throw new ClientGone(e);
    }
  }
}
