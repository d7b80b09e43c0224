package dev.fdl.cli;

import dev.fdl.FdlException;
import dev.fdl.common.errors.Errors;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file that a user wrote, or standard input for "-". */
final class TextFile {
  private TextFile() {}

  static byte[] bytes(Path file, int limit, String ifTooLarge) {
    if (Files.isDirectory(file)) {
      throw new FdlException(file + " is a folder", "Give a file.");
    }
    byte[] bytes =
        Errors.call(
            () -> {
              try (InputStream in =
                  file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
                return in.readNBytes(limit + 1);
              }
            });
    if (bytes.length > limit) {
      throw new FdlException(
          file + " is larger than the limit of " + (limit >> 20) + " MB", ifTooLarge);
    }
    return bytes;
  }
}
