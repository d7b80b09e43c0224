package dev.fdl.stores;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.errors.Failures;
import dev.fdl.common.files.Clutter;
import dev.fdl.common.files.ExclusiveLock;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store.Expect;
import dev.fdl.store.Store.Outcome;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Changes a folder store. A body is drafted and synced first; only the comparison and the rename
 * happen under the repository's one lock.
 */
final class FolderWriter {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Duration ABANDONED_AFTER = Duration.ofDays(1);
  private static final String DRAFT = ".tmp";

  private final FolderPaths paths;
  private final Path scratch;
  private final AtomicBoolean sweptDrafts = new AtomicBoolean();

  FolderWriter(FolderPaths paths) {
    this.paths = paths;
    this.scratch = paths.root().resolve(FolderPaths.PRIVATE);
  }

  Outcome write(Key key, Body body, Expect expect) throws IOException {
    if (FolderPaths.isPrivate(key.path())) {
      throw new StoreException(key + " is kept for fdl's own use", "Use another name.", null);
    }
    Path file = paths.resolve(key.path());
    if (!holds(expect, file)) {
      return refused(file);
    }
    createFolders(scratch);
    if (!sweptDrafts.getAndSet(true)) {
      deleteAbandonedDrafts();
    }
    // Not createTempFile, whose files only their owner can read.
    Path draft = scratch.resolve(UUID.randomUUID() + DRAFT);
    try {
      String etag = fill(draft, body);
      if (key.path().startsWith("versions/") && key.name().endsWith(".duckdb")) {
        makeReadOnly(draft);
      }
      return install(draft, etag, file, expect);
    } finally {
      discard(draft);
    }
  }

  private Outcome install(Path draft, String etag, Path file, Expect expect) throws IOException {
    boolean renaming = false;
    ExclusiveLock lock = lock();
    try (lock) {
      if (!holds(expect, file)) {
        return refused(file);
      }
      makeRoom(file);
      renaming = true;
      LocalFiles.move(draft, file);
      return new Outcome.Written(etag);
    } catch (IOException e) {
      // A network file system can report a failure for a rename that it made.
      if (renaming && !Files.exists(draft)) {
        return new Outcome.Unknown(Failures.explain(e));
      }
      throw e;
    }
  }

  /** The caller may rely on the file that is there, whose writer may have died before its sync. */
  private static Outcome refused(Path file) {
    LocalFiles.syncFolder(LocalFiles.parent(file));
    return new Outcome.Refused();
  }

  Map<Key, String> delete(Collection<Key> keys) throws IOException {
    Map<Key, String> failures = new LinkedHashMap<>();
    Set<Path> changed = new HashSet<>();
    for (Key key : keys) {
      Path file;
      try {
        file = paths.resolve(key.path());
        if (FolderPaths.isPrivate(key.path()) || !isFile(file)) {
          continue;
        }
      } catch (IOException e) {
        failures.put(key, reason(e));
        continue;
      }
      // Without the lock, a swap that has already compared would bring the key back.
      createFolders(scratch);
      ExclusiveLock lock = lock();
      try (lock) {
        Files.deleteIfExists(file);
        changed.add(tidy(key, LocalFiles.parent(file)));
      } catch (IOException e) {
        failures.put(key, reason(e));
      }
    }
    changed.forEach(LocalFiles::syncFolder);
    return failures;
  }

  /** Removes emptied folders, and returns the nearest that is left. */
  private Path tidy(Key deleted, Path parent) {
    // Data folders stay, since DuckDB takes no lock and may be about to write into one. A
    // partition's
    // folder goes all the same: its name holds a value, which may have to be erased.
    boolean isOwn = deleted.path().startsWith("refs/") || deleted.path().startsWith("versions/");
    Path folder = parent;
    while ((isOwn || String.valueOf(folder.getFileName()).contains("="))
        && folder.getNameCount() > paths.root().getNameCount() + 1
        && Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)
        && discardIfEmpty(folder)) {
      folder = LocalFiles.parent(folder);
    }
    return folder;
  }

  /** It stops at the first real file, since a folder of data may hold very many. */
  private static boolean discardIfEmpty(Path folder) {
    List<Path> clutter = new ArrayList<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
      for (Path child : children) {
        if (!Clutter.is(FolderPaths.name(child))) {
          return false;
        }
        clutter.add(child);
      }
    } catch (IOException | DirectoryIteratorException e) {
      return false;
    }
    clutter.forEach(FolderWriter::discard);
    return discard(folder);
  }

  private ExclusiveLock lock() throws IOException {
    return ExclusiveLock.acquire(scratch, "lock", PATIENCE);
  }

  private static boolean holds(Expect expect, Path file) throws IOException {
    if (expect instanceof Expect.Unchanged unchanged) {
      Optional<InputStream> current = FolderStore.openFile(file);
      if (current.isEmpty()) {
        return false;
      }
      try (InputStream in = current.get()) {
        return DigestUtils.sha256Hex(in).equals(unchanged.etag());
      }
    }
    return expect instanceof Expect.Any || !isFile(file);
  }

  private static boolean isFile(Path path) throws IOException {
    return FolderPaths.attributes(path).filter(BasicFileAttributes::isRegularFile).isPresent();
  }

  /** Copies the body to a new, synced file, and returns its ETag. */
  private static String fill(Path draft, Body body) throws IOException {
    MessageDigest digest = DigestUtils.getSha256Digest();
    long size = body.size();
    long copied;
    try (InputStream in = new DigestInputStream(body.open(), digest)) {
      copied = Files.copy(in, draft);
    }
    if (copied != size) {
      throw new StoreException(
          "A file of " + size + " bytes changed to " + copied + " while it was copied",
          "Let its writer finish, then run it again.",
          null);
    }
    LocalFiles.sync(draft);
    return HexFormat.of().formatHex(digest.digest());
  }

  /**
   * DuckDB then attaches a frozen catalog only as read-only, and DuckLake's clean-up cannot run on
   * it. Windows is left out, since it will not delete or replace a read-only file.
   */
  private static void makeReadOnly(Path file) {
    try {
      Set<PosixFilePermission> permissions = new HashSet<>(Files.getPosixFilePermissions(file));
      permissions.removeAll(PosixFilePermissions.fromString("-w--w--w-"));
      Files.setPosixFilePermissions(file, permissions);
    } catch (IOException | UnsupportedOperationException hasNoPermissions) {
      // Some mounted file systems have none to set.
    }
  }

  private static void makeRoom(Path file) throws IOException {
    createFolders(LocalFiles.parent(file));
    if (Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)) {
      if (!FolderListing.holdsOnlyFolders(file)) {
        throw new StoreException("A folder is in the way: " + file, "Use another name.", null);
      }
      deleteEmptyFolders(file);
    }
  }

  /** Unlike deleting a tree, this fails if a file has appeared meanwhile. */
  private static void deleteEmptyFolders(Path folder) throws IOException {
    for (Path child : LocalFiles.children(folder)) {
      if (Files.isDirectory(child, LinkOption.NOFOLLOW_LINKS)) {
        deleteEmptyFolders(child);
      } else if (Clutter.is(FolderPaths.name(child))) {
        Files.deleteIfExists(child);
      }
    }
    Files.delete(folder);
  }

  private static void createFolders(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Path parent = folder.getParent();
      if (parent != null) {
        createFolders(parent);
      }
      Files.createDirectories(folder);
      LocalFiles.syncFolder(requireNonNullElse(parent, folder));
    }
  }

  private void deleteAbandonedDrafts() throws IOException {
    Instant cutoff = Instant.now().minus(ABANDONED_AFTER);
    for (Path file : LocalFiles.children(scratch)) {
      if (file.toString().endsWith(DRAFT)
          && FolderPaths.attributes(file, LinkOption.NOFOLLOW_LINKS)
              .filter(draft -> draft.lastModifiedTime().toInstant().isBefore(cutoff))
              .isPresent()) {
        discard(file);
      }
    }
  }

  /** Deletes a harmless leftover if it can. */
  private static boolean discard(Path path) {
    try {
      return Files.deleteIfExists(path);
    } catch (IOException e) {
      return false;
    }
  }

  private static String reason(IOException failure) {
    return String.valueOf(Failures.explain(failure).getMessage());
  }
}
