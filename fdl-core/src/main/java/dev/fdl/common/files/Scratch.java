package dev.fdl.common.files;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder that is deleted, with all it holds, on closing. */
public final class Scratch implements Closeable {
  private final Path folder;

  private Scratch(Path folder) {
    this.folder = folder;
  }

  /** A private folder in the system's temporary one. */
  public static Scratch create() throws IOException {
    return new Scratch(Files.createTempDirectory("fdl-"));
  }

  public Path resolve(String name) {
    return folder.resolve(name);
  }

  @Override
  public void close() throws IOException {
    LocalFiles.deleteTree(folder);
  }
}
