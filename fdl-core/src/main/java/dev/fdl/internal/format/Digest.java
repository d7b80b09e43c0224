package dev.fdl.internal.format;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.regex.Pattern;
import org.apache.commons.codec.binary.Hex;
import org.apache.commons.codec.digest.DigestUtils;

/** The size and SHA-256 of some bytes. */
public record Digest(long bytes, String sha256) {
  private static final Pattern SHA256 = Pattern.compile("[0-9a-f]{64}");

  public static Digest of(byte[] content) {
    return new Digest(content.length, DigestUtils.sha256Hex(content));
  }

  public static Digest of(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return of(in);
    }
  }

  public static Digest of(InputStream in) throws IOException {
    return copy(in, OutputStream.nullOutputStream(), Long.MAX_VALUE);
  }

  /** Copies and hashes, giving up soon after {@code limit} bytes. Closes neither stream. */
  public static Digest copy(InputStream in, OutputStream out, long limit) throws IOException {
    MessageDigest hash = DigestUtils.getSha256Digest();
    byte[] buffer = new byte[64 * 1024];
    long size = 0;
    for (int read; size <= limit && (read = in.read(buffer)) >= 0; size += read) {
      hash.update(buffer, 0, read);
      out.write(buffer, 0, read);
    }
    return new Digest(size, Hex.encodeHexString(hash.digest()));
  }

  public static boolean isSha256(String text) {
    return SHA256.matcher(text).matches();
  }
}
