package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.files.BlockStream;
import dev.fdl.common.text.Text;
import dev.fdl.store.ByteRange;
import dev.fdl.store.Store;
import dev.fdl.store.Store.Tagged;
import dev.fdl.store.StoreException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A range of a file that a server sends. If the transfer breaks, it asks for the rest. */
final class Download extends BlockStream {
  /** How often in a row a transfer may break with no new byte. */
  static final int RESUMES = 3;

  /** A reply's bytes, which throw if they end early, and its ETag if it has one. */
  record Part(InputStream bytes, @Nullable String etag) {
    Tagged tagged(int limit) throws IOException {
      try (bytes) {
        byte[] start = bytes.readNBytes((int) Math.min(limit + 1L, Integer.MAX_VALUE));
        return new Tagged(start, requireNonNullElse(etag, ""));
      }
    }
  }

  /** Asks for a range of the file. The result is empty if the server cannot give it. */
  interface Source {
    Optional<Part> open(ByteRange range) throws IOException;
  }

  private final String url;
  private final ByteRange wanted;
  private final Source source;
  private final String etag;
  private InputStream in;
  private long received;

  Download(String url, ByteRange wanted, Part first, Source source) {
    this.url = url;
    this.wanted = wanted;
    this.source = source;
    this.etag = requireNonNullElse(first.etag(), "");
    this.in = first.bytes();
  }

  /** Reads it as {@link Store#read} does, and closes it. */
  Tagged tagged(int limit) throws IOException {
    return new Part(this, etag).tagged(limit);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    long left = wanted.length() - received;
    if (left <= 0) {
      return -1;
    }
    for (int resumes = 0; ; resumes++) {
      try {
        int count = in.read(buffer, offset, (int) Math.min(length, left));
        received += Math.max(count, 0);
        return count;
      } catch (IOException broken) {
        in.close();
        // Without an ETag, the rest could be that of other content.
        if (resumes == RESUMES || etag.isEmpty() || !resume(left)) {
          throw new StoreException(
              "Cannot read %s: the download was cut short after %s"
                  .formatted(url, Text.count(received, "byte")),
              "Check the network, then run it again.",
              broken);
        }
      }
    }
  }

  private boolean resume(long left) throws IOException {
    Optional<Part> rest = source.open(new ByteRange(wanted.offset() + received, left));
    if (rest.isPresent() && !etag.equals(rest.get().etag())) {
      rest.get().bytes().close();
      return false;
    }
    rest.ifPresent(part -> in = part.bytes());
    return rest.isPresent();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** Makes a reply's body throw if it ends early, which the JDK's HTTP client does not. */
  static InputStream ofLength(long expected, InputStream body) {
    return new BlockStream() {
      private long seen;

      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = body.read(buffer, offset, length);
        if (count < 0 && seen < expected) {
          throw new EOFException("the reply was cut short after " + Text.count(seen, "byte"));
        }
        seen += Math.max(count, 0);
        return count;
      }

      @Override
      public void close() throws IOException {
        body.close();
      }
    };
  }
}
