package dev.fdl.internal.retention;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Follows symbolic links among the data files of a folder. */
final class Links {
  /** More than any system follows, so it only stops a loop. */
  private static final int MOST_HOPS = 64;

  private Links() {}

  /** The names of the files through which a key is read, if it is a link. */
  static List<String> namesBehind(Store store, Key key) throws IOException {
    Optional<Path> root = store.folder();
    if (root.isEmpty()) {
      return List.of();
    }
    List<String> names = new ArrayList<>();
    Path file = resolve(root.get(), key);
    while (names.size() < MOST_HOPS && Files.isSymbolicLink(file)) {
      file = file.resolveSibling(Files.readSymbolicLink(file));
      String path = file.toUri().getPath();
      names.add(path.substring(path.lastIndexOf('/') + 1));
    }
    return names;
  }

  /** Where a key's folder leads, ending in a slash. Empty if it is no folder of this machine. */
  static Optional<String> realFolder(Store store, Key key) {
    Optional<Path> root = store.folder();
    try {
      return root.isEmpty()
          ? Optional.empty()
          : Optional.of(LocalFiles.parent(resolve(root.get(), key)).toRealPath().toUri().getPath());
    } catch (IOException holdsNoFile) {
      return Optional.empty();
    }
  }

  private static Path resolve(Path root, Key key) {
    try {
      return root.resolve(key.path());
    } catch (InvalidPathException outsideTheLocale) {
      // A URI carries a name's bytes even where the locale is ASCII, as under cron.
      String escaped = URLEncoder.encode(key.path(), UTF_8).replace("+", "%20").replace("%2F", "/");
      return Path.of(URI.create(root.toUri() + escaped));
    }
  }
}
