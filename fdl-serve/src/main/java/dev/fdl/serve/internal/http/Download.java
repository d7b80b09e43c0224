package dev.fdl.serve.internal.http;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Something to send.
 *
 * @param etag with its quotes
 * @param immutable whether its address will never hold anything else
 */
record Download(String type, long size, String etag, boolean immutable, RangeOpener opener) {
  /** Opens a range of it; empty if it has gone since. */
  @FunctionalInterface
  interface RangeOpener {
    Optional<InputStream> open(long offset, long length) throws IOException;
  }

  /** Content that may differ at the next request. */
  static Download of(String type, byte[] bytes) {
    return new Download(
        type,
        bytes.length,
        '"' + DigestUtils.sha256Hex(bytes).substring(0, 32) + '"',
        false,
        (offset, length) ->
            Optional.of(new ByteArrayInputStream(bytes, (int) offset, (int) length)));
  }
}
