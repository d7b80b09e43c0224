package dev.fdl.stores;

import dev.fdl.common.errors.Failures;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.threads.Parallel;
import dev.fdl.store.Access;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.IOSupplier;

/** A store in a local or mounted folder. An ETag is the SHA-256 of the content. */
final class FolderStore implements Store {
  private static final int SYNCS_AT_ONCE = 64;

  private final Variables variables;
  private final FolderPaths paths;
  private final FolderListing listing;
  private final FolderWriter writer;

  FolderStore(Path root, Map<String, String> environment) {
    this.variables = new Variables(environment);
    this.paths = new FolderPaths(root);
    this.listing = new FolderListing(paths);
    this.writer = new FolderWriter(paths);
  }

  @Override
  public String location() {
    return FolderPaths.asFolder(paths.root().toString().replace(File.separatorChar, '/'));
  }

  @Override
  public Optional<Tagged> read(Key key, int limit) throws IOException {
    Optional<InputStream> found = open(key);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = found.get()) {
      byte[] bytes = in.readNBytes((int) Math.min(limit + 1L, Integer.MAX_VALUE));
      return Optional.of(new Tagged(bytes, DigestUtils.sha256Hex(bytes)));
    } catch (IOException e) {
      throw Failures.explain(e);
    }
  }

  @Override
  public Optional<InputStream> open(Key key) throws IOException {
    // Closing the lock file, even after only reading it, would release this process's lock.
    return FolderPaths.isPrivate(key.path())
        ? Optional.empty()
        : explained(() -> openFile(paths.resolve(key.path())));
  }

  static Optional<InputStream> openFile(Path file) throws IOException {
    if (FolderPaths.attributes(file).filter(BasicFileAttributes::isRegularFile).isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(Files.newInputStream(file));
    } catch (FileSystemException e) {
      if (FolderPaths.meansAbsent(e, file)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Optional<Entry> stat(Key key) throws IOException {
    return explained(() -> FolderPaths.attributes(paths.resolve(key.path())))
        .filter(file -> file.isRegularFile() && !FolderPaths.isPrivate(key.path()))
        .map(file -> FolderListing.entry(key, file));
  }

  @Override
  public void list(String folder, Consumer<Entry> each) throws IOException {
    try {
      listing.list(Prefixes.checked(folder), each);
    } catch (IOException e) {
      throw Failures.explain(e);
    }
  }

  @Override
  public boolean isEmpty() throws IOException {
    return explained(listing::isEmpty);
  }

  @Override
  public Outcome write(Key key, Body body, Expect expect) throws IOException {
    return explained(() -> writer.write(key, body, expect));
  }

  @Override
  public Map<Key, String> delete(Collection<Key> keys) throws IOException {
    return explained(() -> writer.delete(keys));
  }

  private static <T> T explained(IOSupplier<T> work) throws StoreException {
    try {
      return work.get();
    } catch (IOException e) {
      throw Failures.explain(e);
    }
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public void sync(Collection<Key> keys) throws IOException {
    // Syncs that wait together share one flush of the file system's journal.
    Parallel.forEach(keys, SYNCS_AT_ONCE, this::syncFile);
    Set<Path> folders = new HashSet<>();
    for (Key key : keys) {
      Path folder = paths.resolve(key.path()).getParent();
      while (folder != null && folder.startsWith(paths.root()) && folders.add(folder)) {
        folder = folder.getParent();
      }
    }
    Parallel.forEach(folders, SYNCS_AT_ONCE, LocalFiles::syncFolder);
  }

  private void syncFile(Key key) throws IOException {
    if (stat(key).isEmpty()) {
      return;
    }
    Path file = paths.resolve(key.path());
    // Windows syncs only what is open for writing; elsewhere reading is enough.
    boolean windows = File.separatorChar == '\\';
    try (FileChannel channel =
        FileChannel.open(file, windows ? StandardOpenOption.WRITE : StandardOpenOption.READ)) {
      channel.force(true);
    } catch (IOException e) {
      // A read-only file system may refuse, and has nothing to sync.
      if (Files.isWritable(file)) {
        throw Failures.explain(e);
      }
    }
  }

  @Override
  public Access access() {
    return new NetworkAccess(variables);
  }

  @Override
  public int concurrency() {
    return Runtime.getRuntime().availableProcessors();
  }

  @Override
  public void close() {}
}
