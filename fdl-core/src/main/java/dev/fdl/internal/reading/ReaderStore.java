package dev.fdl.internal.reading;

import dev.fdl.common.errors.Failures;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.history.HistoryReader;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Access;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The part of a store that may be shown: read-only, and only {@link ReaderLayout}. In a folder, a
 * key that leads anywhere else through a symbolic link is absent.
 */
public final class ReaderStore implements Store {
  private final Storage repo;
  private final Store store;
  private final ReaderLayout layout;
  private final @Nullable Path folder;

  public ReaderStore(Storage repo) {
    this.repo = repo;
    this.store = repo.store();
    this.layout = new ReaderLayout(repo);
    this.folder = store.folder().orElse(null);
  }

  private boolean shows(Key key) throws IOException {
    if (!layout.contains(key)) {
      return false;
    }
    if (folder == null) {
      return true;
    }
    try {
      Path root = folder.toRealPath();
      Path file = root.resolve(key.path()).toRealPath();
      String path = root.relativize(file).toString().replace(File.separatorChar, '/');
      return file.startsWith(root) && Key.isValid(path) && layout.contains(new Key(path));
    } catch (AccessDeniedException e) {
      throw Failures.explain(e);
    } catch (FileSystemException | InvalidPathException noSuchFile) {
      return false;
    }
  }

  @Override
  public String location() {
    return store.location();
  }

  @Override
  public Optional<Tagged> read(Key key, int limit) throws IOException {
    if (key.equals(Layout.REF_INDEX)) {
      byte[] index = RefIndex.current(new HistoryReader(repo.versions()));
      return Optional.of(new Tagged(index, Digest.of(index).sha256()));
    }
    return shows(key) ? store.read(key, limit) : Optional.empty();
  }

  @Override
  public Optional<InputStream> open(Key key) throws IOException {
    return shows(key) ? store.open(key) : Optional.empty();
  }

  @Override
  public Optional<InputStream> openRange(Key key, long offset, long length) throws IOException {
    return shows(key) ? store.openRange(key, offset, length) : Optional.empty();
  }

  @Override
  public Optional<Entry> stat(Key key) throws IOException {
    return shows(key) ? store.stat(key) : Optional.empty();
  }

  @Override
  public void list(String below, Consumer<Entry> each) throws IOException {
    // Callers list only refs and versions, and a folder's listing follows no link out of the root.
    store.list(below, each);
  }

  @Override
  public boolean isEmpty() throws IOException {
    return store.isEmpty();
  }

  @Override
  public Outcome write(Key key, Body body, Expect expect) throws IOException {
    throw readOnly();
  }

  @Override
  public Map<Key, String> delete(Collection<Key> keys) throws IOException {
    throw readOnly();
  }

  private static StoreException readOnly() {
    return new StoreException("A served repository is read-only", "Write to it directly.", null);
  }

  @Override
  public void requireWritable() throws StoreException {
    throw readOnly();
  }

  @Override
  public Instant now() throws IOException {
    return store.now();
  }

  @Override
  public int concurrency() {
    return store.concurrency();
  }

  @Override
  public Access access() {
    return store.access();
  }

  @Override
  public void close() {}
}
