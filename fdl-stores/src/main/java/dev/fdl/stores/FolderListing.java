package dev.fdl.stores;

import static java.util.Objects.requireNonNull;

import dev.fdl.common.files.Clutter;
import dev.fdl.store.Key;
import dev.fdl.store.Store.Entry;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Walks a folder store while others change it. */
final class FolderListing {
  private final FolderPaths paths;

  FolderListing(FolderPaths paths) {
    this.paths = paths;
  }

  void list(String folder, Consumer<Entry> each) throws IOException {
    Path start = paths.resolve(folder);
    if (FolderPaths.isPrivate(folder) || !Files.isDirectory(start)) {
      // Throws if the folder is there but out of reach.
      FolderPaths.attributes(start);
      return;
    }
    if (leavesRoot(start)) {
      throw unlistable(start);
    }
    walk(start, folder, each);
  }

  boolean isEmpty() throws IOException {
    Optional<BasicFileAttributes> root = FolderPaths.attributes(paths.root());
    if (root.isPresent() && !root.get().isDirectory()) {
      throw new StoreException(
          paths.root() + " is a file, not a folder", "Give the repository's folder.", null);
    }
    for (Path child : children(paths.root())) {
      if (!isHousekeeping(FolderPaths.name(child)) && !holdsOnlyFolders(child)) {
        return false;
      }
    }
    return true;
  }

  /** Whether there is no file below it, apart from those that file managers leave behind. */
  static boolean holdsOnlyFolders(Path path) throws IOException {
    Optional<BasicFileAttributes> found = FolderPaths.attributes(path, LinkOption.NOFOLLOW_LINKS);
    if (found.isPresent() && !found.get().isDirectory()) {
      return Clutter.is(FolderPaths.name(path));
    }
    for (Path child : children(path)) {
      if (!holdsOnlyFolders(child)) {
        return false;
      }
    }
    return true;
  }

  private void walk(Path folder, String prefix, Consumer<Entry> each) throws IOException {
    for (Path child : children(folder)) {
      String path = prefix + FolderPaths.name(child);
      if (isHousekeeping(path) || !Key.isValid(path)) {
        continue;
      }
      Optional<BasicFileAttributes> found =
          FolderPaths.attributes(child, LinkOption.NOFOLLOW_LINKS);
      if (found.isPresent() && found.get().isSymbolicLink()) {
        found = linkedFile(child, path);
      }
      if (found.isPresent() && found.get().isDirectory()) {
        walk(child, path + "/", each);
      } else if (found.isPresent() && found.get().isRegularFile()) {
        each.accept(entry(new Key(path), found.get()));
      }
    }
  }

  /** Follows a link only to a file inside the root: one to a folder could loop. */
  private Optional<BasicFileAttributes> linkedFile(Path link, String path) throws IOException {
    if (!Files.exists(link)) {
      return Optional.empty();
    }
    if (Files.isRegularFile(link) && !leavesRoot(link)) {
      return FolderPaths.attributes(link);
    }
    // A ref or version that can be read but is not listed would lose its files to a prune.
    if (path.startsWith("refs/") || path.startsWith("versions/")) {
      throw unlistable(link);
    }
    return Optional.empty();
  }

  private boolean leavesRoot(Path path) throws IOException {
    try {
      return !path.toRealPath().startsWith(paths.root().toRealPath());
    } catch (NoSuchFileException vanished) {
      return false;
    }
  }

  static Entry entry(Key key, BasicFileAttributes file) {
    return new Entry(key, file.size(), file.lastModifiedTime().toInstant());
  }

  /** Covers the store's own folder, and a mounted disk's lost+found, which only root can read. */
  private static boolean isHousekeeping(String path) {
    return FolderPaths.isPrivate(path) || path.equals("lost+found");
  }

  private static List<Path> children(Path folder) throws IOException {
    List<Path> children = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
      stream.forEach(children::add);
    } catch (DirectoryIteratorException e) {
      throw requireNonNull(e.getCause());
    } catch (FileSystemException e) {
      if (!(e instanceof NotDirectoryException) && !FolderPaths.meansAbsent(e, folder)) {
        throw e;
      }
    }
    return children;
  }

  private static StoreException unlistable(Path link) {
    return new StoreException(
        link + " is reached through a symbolic link, which fdl does not follow",
        "Replace the link with what it points to.",
        null);
  }
}
