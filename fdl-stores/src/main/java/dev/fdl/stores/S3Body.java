package dev.fdl.stores;

import dev.fdl.common.files.BlockStream;
import dev.fdl.common.text.Text;
import dev.fdl.store.ByteRange;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** An object or a range that S3 sends. If the transfer breaks, it asks for the rest. */
final class S3Body extends BlockStream {
  /** How often in a row a transfer may break with no new byte. */
  private static final int RESUMES = 3;

  /** Opens a range of the same content. Empty if the object has changed or gone. */
  interface Rest {
    Optional<InputStream> open(ByteRange range) throws IOException;
  }

  private final String url;
  private final ByteRange wanted;
  private final Rest rest;
  private InputStream in;
  private long received;

  S3Body(String url, ByteRange wanted, InputStream in, Rest rest) {
    this.url = url;
    this.wanted = wanted;
    this.in = in;
    this.rest = rest;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    for (int resumes = 0; received < wanted.length(); resumes++) {
      try {
        int count = in.read(buffer, offset, length);
        received += Math.max(count, 0);
        return count;
      } catch (IOException broken) {
        in.close();
        if (resumes == RESUMES) {
          throw cutShort(broken);
        }
        ByteRange left = new ByteRange(wanted.offset() + received, wanted.length() - received);
        in = rest.open(left).orElseThrow(() -> cutShort(broken));
      }
    }
    return -1;
  }

  private StoreException cutShort(IOException cause) {
    return new StoreException(
        "Cannot read " + url + ": the download was cut short after " + Text.count(received, "byte"),
        "Check the network, then run it again.",
        cause);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
