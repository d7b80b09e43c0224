package dev.fdl.spark.internal.read;

import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileSystem;

/** A stored file as Hadoop reads it. Each large read is one request for just those bytes. */
final class StoredStream extends FSInputStream {
  /** Page indexes are read a few bytes at a time. */
  private static final int READ_AHEAD = 8 << 10;

  private final StoredFile file;
  private final FileSystem.Statistics statistics;
  private final byte[] single = new byte[1];
  private byte[] ahead = new byte[0];
  private long aheadStart;
  private long position;

  StoredStream(StoredFile file, FileSystem.Statistics statistics) {
    this.file = file;
    this.statistics = statistics;
  }

  @Override
  public int read() throws IOException {
    return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    long left = file.size() - position;
    if (left <= 0) {
      return -1;
    }
    int count = (int) Math.min(length, left);
    if (count >= READ_AHEAD) {
      file.read(position, into, offset, count);
    } else {
      if (position < aheadStart || position + count > aheadStart + ahead.length) {
        byte[] fetched = new byte[(int) Math.min(READ_AHEAD, left)];
        file.read(position, fetched, 0, fetched.length);
        ahead = fetched;
        aheadStart = position;
      }
      System.arraycopy(ahead, (int) (position - aheadStart), into, offset, count);
    }
    position += count;
    statistics.incrementBytesRead(count);
    return count;
  }

  @Override
  public void seek(long target) throws IOException {
    if (target < 0) {
      throw new EOFException("Cannot seek before the start of " + file);
    }
    position = target;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public boolean seekToNewSource(long target) {
    return false;
  }
}
