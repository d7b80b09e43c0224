package dev.fdl.common.files;

import java.io.IOException;
import java.io.InputStream;

/** A stream for which a subclass implements only the read of a block. */
public abstract class BlockStream extends InputStream {
  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public abstract int read(byte[] buffer, int offset, int length) throws IOException;
}
