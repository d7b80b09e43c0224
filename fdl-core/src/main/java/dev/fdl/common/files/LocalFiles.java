package dev.fdl.common.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;

/** Durable changes to local files. */
public final class LocalFiles {
  private LocalFiles() {}

  /** Replaces a file all at once. The caller must be its only writer. */
  public static void replace(Path file, byte[] content) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".tmp");
    Files.write(draft, content);
    sync(draft);
    move(draft, file);
  }

  /** Renames atomically, over any file that is there. */
  public static void move(Path from, Path to) throws IOException {
    Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
    syncFolder(parent(to));
  }

  public static void sync(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.force(true);
    }
  }

  /** Makes a folder's entries durable, where the platform has a way to. */
  public static void syncFolder(Path folder) {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    } catch (IOException unsupported) {
      // Windows and some network file systems cannot sync a folder.
    }
  }

  public static Path parent(Path file) {
    return requireNonNull(file.toAbsolutePath().getParent());
  }

  public static List<Path> children(Path folder) throws IOException {
    if (!Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    }
  }

  /**
   * The paths of all files at any depth, from the folder and with {@code /} between their parts.
   */
  public static List<String> filesBelow(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile)
          .map(file -> folder.relativize(file).toString().replace(java.io.File.separatorChar, '/'))
          .toList();
    }
  }

  /** Deletes a file or a tree, following no link. */
  public static void deleteTree(Path root) throws IOException {
    for (Path child : children(root)) {
      deleteTree(child);
    }
    Files.deleteIfExists(root);
  }
}
