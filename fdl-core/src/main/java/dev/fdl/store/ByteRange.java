package dev.fdl.store;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * Up to {@code length} bytes from {@code offset}, for stores that implement {@link
 * Store#openRange}.
 */
public record ByteRange(long offset, long length) {
  /** The whole of an object. */
  public static final ByteRange ALL = new ByteRange(0, Long.MAX_VALUE);

  /** Refuses a range that no object can have. */
  public ByteRange {
    if (offset < 0 || length < 1) {
      throw new IllegalArgumentException("Not a range: " + length + " bytes from " + offset);
    }
  }

  /** Whether it covers every object whole. */
  public boolean isAll() {
    return offset == 0 && length == Long.MAX_VALUE;
  }

  /** As the value of HTTP's {@code Range} header. */
  public String header() {
    return "bytes="
        + offset
        + "-"
        + (length >= Long.MAX_VALUE - offset ? "" : Long.toString(offset + length - 1));
  }

  /** This part of a stream, or less if that ends first. Closing it closes the stream. */
  public InputStream of(InputStream whole) throws IOException {
    long available = length;
    try {
      whole.skipNBytes(offset);
    } catch (EOFException pastTheEnd) {
      available = 0;
    } catch (IOException e) {
      whole.close();
      throw e;
    }
    return BoundedInputStream.builder().setInputStream(whole).setMaxCount(available).get();
  }
}
