package dev.fdl.stores;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.fdl.store.StoreException;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/** Maps keys to the files below a root, and back. */
final class FolderPaths {
  /** The top folder that holds the store's lock and drafts, and so no key. */
  static final String PRIVATE = ".fdl-tmp";

  // DuckDB names files in UTF-8, but the JDK uses the locale's encoding, which under cron is ASCII.
  // A file URI carries the bytes of a name in both directions, whatever the locale.
  private static final boolean NAMES_NEED_URIS =
      File.separatorChar == '/' && !"UTF-8".equals(System.getProperty("sun.jnu.encoding", "UTF-8"));

  private final Path root;

  FolderPaths(Path root) {
    this.root = root.toAbsolutePath().normalize();
  }

  Path root() {
    return root;
  }

  Path resolve(String path) throws StoreException {
    try {
      if (NAMES_NEED_URIS && !isAscii(path)) {
        String escaped = URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
        return Path.of(URI.create(asFolder(root.toUri().toString()) + escaped));
      }
      Path file = root.resolve(path);
      if (!file.startsWith(root)) {
        throw new InvalidPathException(path, "It leaves the repository");
      }
      return file;
    } catch (InvalidPathException e) {
      throw new StoreException(
          "\"" + path + "\" cannot name a file here: " + e.getReason(), "Use another name.", e);
    }
  }

  /** The last part of a path, as it stands in a key. */
  static String name(Path file) {
    String name = requireNonNull(file.getFileName()).toString();
    if (NAMES_NEED_URIS && !isAscii(name)) {
      String[] parts = file.toUri().getPath().split("/", -1);
      return parts[parts.length - (parts[parts.length - 1].isEmpty() ? 2 : 1)];
    }
    return name;
  }

  static boolean isPrivate(String path) {
    return path.regionMatches(true, 0, PRIVATE, 0, PRIVATE.length())
        && (path.length() == PRIVATE.length() || path.charAt(PRIVATE.length()) == '/');
  }

  static String asFolder(String path) {
    return path.endsWith("/") ? path : path + "/";
  }

  /** Empty only if nothing is there, unlike {@link Files#exists}, which hides every failure. */
  static Optional<BasicFileAttributes> attributes(Path path, LinkOption... options)
      throws IOException {
    try {
      return Optional.of(Files.readAttributes(path, BasicFileAttributes.class, options));
    } catch (FileSystemException e) {
      if (meansAbsent(e, path)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  static boolean meansAbsent(FileSystemException failure, Path path) throws IOException {
    if (failure instanceof NoSuchFileException) {
      return true;
    }
    // "Not a directory" has no type of its own, and its text is translated.
    Path parent = path.getParent();
    return !(failure instanceof AccessDeniedException)
        && parent != null
        && attributes(parent).filter(BasicFileAttributes::isDirectory).isEmpty();
  }

  private static boolean isAscii(String text) {
    return US_ASCII.newEncoder().canEncode(text);
  }
}
