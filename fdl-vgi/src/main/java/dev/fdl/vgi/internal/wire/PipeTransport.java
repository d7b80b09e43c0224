package dev.fdl.vgi.internal.wire;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** Answers one client's calls in turn, on standard streams or on a socket. */
public final class PipeTransport {
  private static final long MAX_MESSAGE_BYTES = 128 << 20;
  static final String CANCEL = "vgi_rpc.cancel";

  private final Dispatcher dispatcher;
  private final ReadableByteChannel in;
  private final MessageOutput out;

  public PipeTransport(Dispatcher dispatcher, ReadableByteChannel in, WritableByteChannel out) {
    this.dispatcher = dispatcher;
    this.in = in;
    this.out = new MessageOutput(out);
  }

  /**
   * Returns when the client hangs up, which it also does to end a scan early.
   *
   * @throws ProtocolException after telling the client of a message that cannot be read. There is
   *     no telling where the next one starts.
   */
  public void serve() {
    try {
      for (Optional<Envelope> request = read(); request.isPresent(); request = read()) {
        Reply reply;
        try (Envelope envelope = request.get()) {
          reply = dispatcher.dispatch(envelope);
        }
        if (reply instanceof Reply.Scan scan) {
          stream(scan);
        } else {
          out.reply(reply);
        }
      }
    } catch (IOException clientLeft) {
      // Nobody is there to tell.
    }
  }

  private Optional<Envelope> read() throws IOException {
    try {
      return Envelope.read(in, MAX_MESSAGE_BYTES);
    } catch (ProtocolException e) {
      out.failure(dispatcher.failure(e));
      throw e;
    }
  }

  /** The client opens a stream of empty batches, and each asks for one batch of rows. */
  private void stream(Reply.Scan scan) throws IOException {
    try (Batches rows = scan.rows();
        BufferAllocator allocator = new RootAllocator(MAX_MESSAGE_BYTES)) {
      out.record(scan.header());
      MessageInput ticks = new MessageInput(in, allocator, Long.MAX_VALUE);
      boolean open = ticks.skip();
      out.begin(rows.schema());
      try {
        while (open) {
          // Fetched first, so that it is made while the client works on the last one.
          try (ArrowRecordBatch batch = rows.next()) {
            open = ticks.skip();
            if (!open || batch == null || ticks.metadata().containsKey(CANCEL)) {
              break;
            }
            out.batch(batch);
          }
        }
      } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
        // Without this, the client would take the end of the stream for the end of the rows.
        out.signal(dispatcher.failure(e).metadata());
      }
      out.end();
      while (open) {
        open = ticks.skip();
      }
    }
  }
}
