package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Bytes;
import java.io.IOException;
import java.io.InputStream;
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

  /** Without the first the client will not attach, and without the second it compresses. */
  public static final Map<String, String> HEADERS =
      Map.of(
          "VGI-Accept-Max-Response-Bytes-Support", "true", "VGI-Supported-Encodings", "identity");

  private static final Pattern CALL =
      Pattern.compile("/(vgi\\.v[0-9]{1,3})/\\w+(/init|/exchange)?");
  private static final String TOKEN = "vgi_rpc.stream_state#b64";
  private static final long MAX_MESSAGE_BYTES = 32 << 20;
  private static final long PAGE_BYTES = 8 << 20;

  private final PausedScans paused = new PausedScans();

  public static boolean isCall(String path) {
    return CALL.matcher(path).matches();
  }

  /**
   * Writes the body of the response. A failure is part of that, under status 200: after a 500 the
   * client would repeat the call.
   *
   * @param acceptedBytes the request's {@code VGI-Accept-Max-Response-Bytes}
   */
  public void answer(
      Dispatcher dispatcher,
      String path,
      @Nullable String acceptedBytes,
      InputStream request,
      OutputStream response)
      throws IOException {
    paused.dropAbandoned();
    MessageOutput out = new MessageOutput(Channels.newChannel(response));
    boolean resumes = path.endsWith("/exchange");
    Reply reply;
    try (Envelope envelope =
        Envelope.read(Channels.newChannel(request), MAX_MESSAGE_BYTES)
            .orElseThrow(() -> ProtocolException.malformed("it is empty"))) {
      reply = resumes ? resume(envelope.metadata()) : dispatcher.dispatch(envelope);
    } catch (ProtocolException e) {
      reply = dispatcher.failure(e);
    }
    if (reply instanceof Reply.Scan scan) {
      page(dispatcher, scan, !resumes, pageBytes(acceptedBytes), out);
    } else if (reply instanceof Reply.Failure failure) {
      out.failure(failure);
    } else {
      out.record((Reply.Value) reply);
    }
  }

  /** A page ends with the batch that fills it, so it leaves room for one. */
  private static long pageBytes(@Nullable String accepted) {
    return accepted != null && accepted.matches("[0-9]{1,18}")
        ? Math.min(PAGE_BYTES, Long.parseLong(accepted) / 4)
        : PAGE_BYTES;
  }

  private Reply resume(Map<String, String> metadata) {
    Optional<Batches> rows = paused.take(metadata.getOrDefault(TOKEN, ""));
    if (metadata.containsKey(PipeTransport.CANCEL)) {
      rows.ifPresent(Batches::close);
      return new Reply.Scan(Bytes.EMPTY, Batches.none());
    }
    return rows.isPresent()
        ? new Reply.Scan(Bytes.EMPTY, rows.get())
        : new Reply.Failure(
            "The server no longer has this scan: it was restarted, a page was lost, or the scan was left waiting. Run the query again.",
            false);
  }

  private void page(
      Dispatcher dispatcher, Reply.Scan scan, boolean first, long bytes, MessageOutput out)
      throws IOException {
    Batches rows = scan.rows();
    String token = null;
    try {
      if (first) {
        out.record(scan.header());
      }
      out.begin(rows.schema());
      try {
        token = fill(rows, bytes, out) ? paused.keep(rows) : null;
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
