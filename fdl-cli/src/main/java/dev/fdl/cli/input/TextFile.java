package dev.fdl.cli.input;

import dev.fdl.FdlException;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file that a user wrote, or standard input for "-". */
public final class TextFile {
  private TextFile() {}

  /** Reads declarations. TOML is always UTF-8. */
  public static String toml(Path file) {
    byte[] bytes = bytes(file, 1 << 20, "Shorten it. A long check can read a view.");
    try {
      return Text.utf8(bytes, file.toString());
    } catch (Malformed e) {
      throw new FdlException(file + " is not UTF-8, as TOML must be", "Save it as UTF-8.", e);
    }
  }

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
