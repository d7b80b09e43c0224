package dev.fdl.stores;

import dev.fdl.common.files.BlockStream;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A response's body, which throws rather than end before its announced length. */
final class Download extends BlockStream {
  private final InputStream in;
  private final long expected;
  private long received;

  Download(InputStream in, long expected) {
    this.in = in;
    this.expected = expected;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int count;
    try {
      count = in.read(buffer, offset, length);
    } catch (IOException e) {
      throw cutShort(e);
    }
    if (count < 0 && received < expected) {
      throw cutShort(null);
    }
    received += Math.max(count, 0);
    return count;
  }

  private StoreException cutShort(@Nullable IOException cause) {
    return new StoreException(
        "A download was cut short after " + received + " bytes",
        "Check the network, then run it again.",
        cause);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
