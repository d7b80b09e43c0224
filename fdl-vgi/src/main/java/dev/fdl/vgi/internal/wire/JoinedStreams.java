package dev.fdl.vgi.internal.wire;

import dev.fdl.vgi.internal.protocol.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.MessageChannelReader;
import org.apache.arrow.vector.ipc.message.MessageResult;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Reads a file of IPC streams of one schema, laid end to end, as if they were one stream. */
public final class JoinedStreams {
  private JoinedStreams() {}

  /** The reader closes the file. */
  public static ArrowReader read(FileChannel file, BufferAllocator allocator) {
    MessageInput input = new MessageInput(file, allocator, Long.MAX_VALUE);
    return new ArrowStreamReader(
        new MessageChannelReader(new ReadChannel(file), allocator) {
          @Override
          public @Nullable MessageResult readNext() throws IOException {
            while (true) {
              boolean first = input.bytesRead() == 0;
              MessageResult next = input.readNext();
              if (next == null) {
                if (file.position() == file.size()) {
                  return null;
                }
              } else if (first || next.getMessage().headerType() != MessageHeader.Schema) {
                return next;
              }
            }
          }
        },
        allocator);
  }

  /** A stream with no rows. */
  public static Bytes empty(Schema schema) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    MessageOutput out = new MessageOutput(Channels.newChannel(bytes));
    out.begin(schema);
    out.end();
    return new Bytes(bytes.toByteArray());
  }
}
