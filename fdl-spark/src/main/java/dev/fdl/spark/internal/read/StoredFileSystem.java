package dev.fdl.spark.internal.read;

import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.http.HttpFileSystem;

/**
 * Spark's Parquet reader opens files only through Hadoop. This file system holds just the file that
 * its {@link ReadSettings} carry, so no key is ever parsed as a URI and no credential is a setting.
 * It extends Hadoop's read-only file system only to refuse every change as that does.
 */
final class StoredFileSystem extends HttpFileSystem {
  static final Path FILE = new Path("fdl://repository/file");

  /** Page indexes are read a few bytes at a time. Larger reads bypass this buffer. */
  private static final int READ_AHEAD = 8 << 10;

  private StoredFile file() {
    return ((ReadSettings) getConf()).file();
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) {
    return new FSDataInputStream(
        new BufferedFSInputStream(new StoredStream(file(), statistics), READ_AHEAD));
  }

  @Override
  public FileStatus getFileStatus(Path path) {
    return new FileStatus(file().size(), false, 1, file().size(), 0, FILE);
  }
}
