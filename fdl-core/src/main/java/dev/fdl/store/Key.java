package dev.fdl.store;

import dev.fdl.FdlException;
import org.jspecify.annotations.Nullable;

/**
 * A path below a repository's root: parts joined by {@code /}, taken literally and never decoded.
 * Keys sort by their UTF-8 bytes.
 */
public record Key(String path) implements Comparable<Key> {
  /**
   * Checks the path.
   *
   * @throws FdlException if it could leave the root
   */
  public Key {
    if (!isValid(path)) {
      throw new FdlException(
          "\"" + path + "\" is not a path inside the repository",
          "Use a relative path with no empty, \".\" or \"..\" part.");
    }
  }

  /** Whether the constructor accepts this path. */
  public static boolean isValid(String path) {
    int start = 0;
    for (int i = 0; i <= path.length(); i++) {
      char c = i == path.length() ? '/' : path.charAt(i);
      // Windows splits at a backslash too, so a step up must not hide behind one.
      if (c == '/' || c == '\\') {
        int length = i - start;
        boolean besideBackslash = c == '\\' || (start > 0 && path.charAt(start - 1) == '\\');
        if (length == 0 && (i == 0 || !besideBackslash)) {
          return false;
        }
        if (length > 0 && length <= 2 && path.charAt(start) == '.' && path.charAt(i - 1) == '.') {
          return false;
        }
        start = i + 1;
      } else if (c == 0) {
        return false;
      }
    }
    return !path.endsWith("/");
  }

  /** The last part. */
  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  @Override
  public int compareTo(Key other) {
    int shared = Math.min(path.length(), other.path.length());
    for (int i = 0; i < shared; i++) {
      if (path.charAt(i) != other.path.charAt(i)) {
        return Integer.compare(path.codePointAt(i), other.path.codePointAt(i));
      }
    }
    return Integer.compare(path.length(), other.path.length());
  }

  // Written out, since the first call of a record's own methods slows a command's start.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && path.equals(key.path);
  }

  @Override
  public int hashCode() {
    return path.hashCode();
  }

  @Override
  public String toString() {
    return path;
  }
}
