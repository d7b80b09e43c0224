package dev.fdl.internal.transfer;

import static java.util.Objects.requireNonNull;

import dev.fdl.DamageException;
import dev.fdl.common.files.BlockStream;
import dev.fdl.store.Body;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Checks a file's size and hash while it is copied. If either is wrong, the stream throws instead
 * of giving its last bytes, so the copy never lands.
 */
final class CheckedBody implements Body {
  private final Original original;
  private volatile @Nullable String sha256;

  CheckedBody(Original original) {
    this.original = original;
  }

  @Override
  public long size() {
    return original.size();
  }

  /** The file's hash. This reads the whole file, unless a stream already has. */
  String sha256() throws IOException {
    if (sha256 == null) {
      try (InputStream in = open()) {
        in.transferTo(OutputStream.nullOutputStream());
      }
    }
    return requireNonNull(sha256);
  }

  @Override
  public InputStream open() throws IOException {
    return new Checking(original.open());
  }

  private final class Checking extends BlockStream {
    private final InputStream in;
    private final MessageDigest hash = DigestUtils.getSha256Digest();
    private long left = original.size();
    private boolean ended;

    Checking(InputStream in) {
      this.in = in;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      if (ended) {
        return -1;
      }
      int count = in.read(buffer, offset, length);
      if (count > 0) {
        hash.update(buffer, offset, count);
        left -= count;
      }
      if (count < 0 || left <= 0) {
        check();
      }
      return count;
    }

    private void check() throws IOException {
      if (left != 0 || in.read() >= 0) {
        throw damaged("it does not have its recorded size");
      }
      String found = HexFormat.of().formatHex(hash.digest());
      if (!found.equals(original.sha256().orElse(found))) {
        throw damaged("it does not match its recorded sha256");
      }
      sha256 = found;
      ended = true;
    }

    private DamageException damaged(String problem) {
      return new DamageException(original.name() + " is damaged: " + problem);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
