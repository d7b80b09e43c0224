package dev.fdl.vgi.internal.wire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** Saves up small writes, and passes large ones on without a copy. */
final class GatheringChannel implements WritableByteChannel {
  private final WritableByteChannel target;
  private final ByteBuffer saved = ByteBuffer.allocate(16 << 10);

  GatheringChannel(WritableByteChannel target) {
    this.target = target;
  }

  @Override
  public int write(ByteBuffer bytes) throws IOException {
    int length = bytes.remaining();
    if (length > saved.remaining()) {
      flush();
    }
    if (length > saved.remaining()) {
      send(bytes);
    } else {
      saved.put(bytes);
    }
    return length;
  }

  void flush() throws IOException {
    send(saved.flip());
    saved.clear();
  }

  private void send(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      target.write(bytes);
    }
  }

  @Override
  public boolean isOpen() {
    return target.isOpen();
  }

  @Override
  public void close() throws IOException {
    target.close();
  }
}
