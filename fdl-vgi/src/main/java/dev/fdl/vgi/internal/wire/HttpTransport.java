package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Scanning.InitHeader;
import dev.fdl.vgi.internal.wire.PausedScans.Pages;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.jspecify.annotations.Nullable;

/**
 * Answers calls that come as HTTP requests. A scan goes out in pages, each asked for by a token.
 */
public final class HttpTransport implements AutoCloseable {
  public static final String CONTENT_TYPE = "application/vnd.apache.arrow.stream";

  /**
   * The headers of every response. The client attaches only to a server that supports a limit on
   * responses, compresses in zstd unless told of other encodings, and picks its version from the
   * list.
   */
  public static final Map<String, String> HEADERS =
      Map.of(
          "VGI-Accept-Max-Response-Bytes-Support",
          "true",
          "VGI-Supported-Encodings",
          "gzip",
          "VGI-Protocol-Versions",
          Negotiation.WINDOWS);

  private static final Pattern CALL =
      Pattern.compile("/(vgi|vgi_rpc\\.Reflection)\\.v[0-9]{1,3}/\\w+(/init|/exchange)?");
  private static final String TOKEN = "vgi_rpc.stream_state#b64";

  private static final long PAGE_BYTES = 8 << 20;

  private final PausedScans paused = new PausedScans();

  public static boolean isCall(String path) {
    return CALL.matcher(path).matches();
  }

  /** Writes the body of the response. A failure is part of that. */
  public void answer(Dispatcher dispatcher, HttpCall call, OutputStream response)
      throws IOException {
    paused.dropAbandoned();
    MessageOutput out = new MessageOutput(Channels.newChannel(response));
    Reply reply;
    Map<String, String> metadata;
    try (Envelope envelope = call.message()) {
      metadata = envelope.metadata();
      reply = call.resumes() ? null : dispatcher.dispatch(envelope);
    } catch (ProtocolException e) {
      out.failure(dispatcher.failure(e));
      return;
    }
    if (reply == null) {
      resume(dispatcher, metadata, out);
    } else if (reply instanceof Reply.Scan scan) {
      page(dispatcher, new Pages(scan.rows(), pageBytes(call, metadata)), scan.header(), out);
    } else {
      out.reply(reply);
    }
  }

  /** The last batch of a page goes past this size, so it is well below what the client accepts. */
  private static long pageBytes(HttpCall call, Map<String, String> request) {
    return Negotiation.dialect(request).filter(Dialect::takesLongPages).isPresent()
        ? Math.min(PAGE_BYTES, call.acceptedBytes() / 4)
        : 0;
  }

  private void resume(Dispatcher dispatcher, Map<String, String> request, MessageOutput out)
      throws IOException {
    Optional<Pages> rest = paused.take(request.getOrDefault(TOKEN, ""));
    if (request.containsKey(PipeTransport.CANCEL)) {
      rest.ifPresent(pages -> pages.rows().close());
      page(dispatcher, new Pages(Batches.none(), 0), null, out);
    } else if (rest.isPresent()) {
      page(dispatcher, rest.get(), null, out);
    } else {
      out.failure(
          Reply.Failure.of(
              "The server no longer has this scan: it was restarted, a page was lost, or the scan was left waiting. Run the query again."));
    }
  }

  /** Only the first page has a header. */
  private void page(
      Dispatcher dispatcher, Pages pages, @Nullable InitHeader header, MessageOutput out)
      throws IOException {
    Batches rows = pages.rows();
    String token = null;
    try {
      if (header != null) {
        out.record(header);
      }
      out.begin(rows.schema());
      try {
        token = fill(rows, pages.bytes(), out) ? paused.keep(pages) : null;
      } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
        out.signal(dispatcher.failure(e).metadata());
      }
    } finally {
      if (token == null) {
        rows.close();
      }
    }
    if (token != null) {
      out.signal(Map.of(TOKEN, token));
    }
    out.end();
  }

  /** Returns whether there may be more. */
  private static boolean fill(Batches rows, long bytes, MessageOutput out) throws IOException {
    do {
      try (ArrowRecordBatch batch = rows.next()) {
        if (batch == null) {
          return false;
        }
        out.batch(batch);
      }
    } while (out.bytesWritten() < bytes);
    return true;
  }

  @Override
  public void close() {
    paused.dropAll();
  }
}
