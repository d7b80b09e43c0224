package dev.fdl.stores;

import dev.fdl.common.errors.Failures;
import dev.fdl.store.Body;
import dev.fdl.store.StoreException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.input.BoundedInputStream;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.ContentStreamProvider;

/** A range of a body to upload, with the MD5 by which the store checks what arrives. */
final class BodySlice implements Closeable {
  private final Body body;
  private final long offset;
  private final long length;
  private final String md5;
  private final Queue<InputStream> opened = new ConcurrentLinkedQueue<>();

  /** Reads the range once, so that a local failure shows before anything is sent. */
  BodySlice(Body body, long size, long offset, long length) throws IOException {
    this.body = body;
    this.offset = offset;
    this.length = length;
    try (BoundedInputStream range = open()) {
      md5 = Base64.getEncoder().encodeToString(DigestUtils.md5(range));
      if (range.getRemaining() > 0 || (offset + length == size && range.unwrap().read() >= 0)) {
        throw new StoreException(
            "A file of " + size + " bytes changed size while it was copied",
            "Let its writer finish, then run it again.",
            null);
      }
    } catch (IOException e) {
      throw Failures.explain(e);
    }
  }

  String md5() {
    return md5;
  }

  RequestBody content(String type) {
    ContentStreamProvider provider =
        () -> {
          try {
            InputStream in = open();
            opened.add(in);
            return in;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        };
    return RequestBody.fromContentProvider(provider, length, type);
  }

  /** Closes the streams that the SDK asked for: it leaves them open. */
  @Override
  public void close() {
    for (InputStream in : opened) {
      try {
        in.close();
      } catch (IOException ignored) {
        // The stream was only read, and this failure must not hide the upload's outcome.
      }
    }
  }

  private BoundedInputStream open() throws IOException {
    InputStream in = body.open();
    try {
      in.skipNBytes(offset);
      return BoundedInputStream.builder().setInputStream(in).setMaxCount(length).get();
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }
}
