package dev.fdl.vgi.internal.wire;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ReadableByteChannel;
import java.util.Map;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.MessageChannelReader;
import org.apache.arrow.vector.ipc.message.MessageResult;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the messages of one IPC stream, and no byte beyond its end. Each header is looked at before
 * Arrow gets it: Arrow allocates whatever a header claims to need, and drops the metadata in which
 * VGI names its calls.
 */
final class MessageInput extends MessageChannelReader {
  private static final int PREFIX_BYTES = 8;
  private static final int MAX_HEADER_BYTES = 8 << 20;

  private final Lookahead source;
  private final long limit;
  private Map<String, String> metadata = Map.of();

  /** The limit is on the bytes of all the messages together. */
  MessageInput(ReadableByteChannel channel, BufferAllocator allocator, long limit) {
    this(new Lookahead(channel), allocator, limit);
  }

  private MessageInput(Lookahead source, BufferAllocator allocator, long limit) {
    super(new ReadChannel(source), allocator);
    this.source = source;
    this.limit = limit;
  }

  /** The metadata of the last message that was read. */
  Map<String, String> metadata() {
    return metadata;
  }

  boolean hasBegun() {
    return bytesRead() > 0 || source.ahead.hasRemaining();
  }

  /**
   * Returns null at the end marker.
   *
   * @throws EOFException if the input ends before that
   */
  @Override
  public @Nullable MessageResult readNext() throws IOException {
    if (source.peek(Integer.BYTES).getInt() != MessageSerializer.IPC_CONTINUATION_TOKEN) {
      throw ProtocolException.malformed("it is not an Arrow IPC stream");
    }
    int length = source.peek(PREFIX_BYTES).getInt(Integer.BYTES);
    if (length != 0) {
      requireWithin(Integer.toUnsignedLong(length), 0, MAX_HEADER_BYTES);
      Message message =
          Message.getRootAsMessage(
              source.peek(PREFIX_BYTES + length).position(PREFIX_BYTES).slice());
      requireWithin(message.bodyLength(), bytesRead(), limit);
      metadata = HeaderCheck.metadataOf(message, length);
    }
    return super.readNext();
  }

  /** Passes over a message. Returns false at the end marker. */
  boolean skip() throws IOException {
    MessageResult message = readNext();
    if (message != null && message.getBodyBuffer() != null) {
      message.getBodyBuffer().close();
    }
    return message != null;
  }

  private static void requireWithin(long bytes, long earlier, long limit) {
    if (bytes < 0 || bytes > limit - earlier) {
      throw new ProtocolException(
          "A VGI message of %s bytes is over the limit of %d MB. Send fewer or smaller values."
              .formatted(Long.toUnsignedString(bytes), limit >> 20));
    }
  }

  /** A channel whose next bytes can be seen before they are read. */
  private static final class Lookahead implements ReadableByteChannel {
    private final ReadableByteChannel channel;
    private ByteBuffer ahead = ByteBuffer.allocate(0);

    Lookahead(ReadableByteChannel channel) {
      this.channel = channel;
    }

    ByteBuffer peek(int length) throws IOException {
      ahead = ByteBuffer.allocate(length).put(ahead);
      try {
        while (ahead.hasRemaining()) {
          if (channel.read(ahead) < 0) {
            throw new EOFException("the input ends in the middle of a stream");
          }
        }
      } finally {
        ahead.flip();
      }
      return ahead.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
      int length = Math.min(ahead.remaining(), target.remaining());
      if (length == 0) {
        return channel.read(target);
      }
      target.put(ahead.slice(ahead.position(), length));
      ahead.position(ahead.position() + length);
      return length;
    }

    @Override
    public boolean isOpen() {
      return channel.isOpen();
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }
  }
}
