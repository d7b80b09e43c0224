package dev.fdl.spark.internal.read;

import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileSystem;

/** A stored file as Hadoop reads it. Each read is one request for just those bytes. */
final class StoredStream extends FSInputStream {
  private final StoredFile file;
  private final FileSystem.Statistics statistics;

  private long position;

  StoredStream(StoredFile file, FileSystem.Statistics statistics) {
    this.file = file;
    this.statistics = statistics;
  }

  @Override
  public int read() throws IOException {
    byte[] single = new byte[1];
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
    file.read(position, into, offset, count);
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
