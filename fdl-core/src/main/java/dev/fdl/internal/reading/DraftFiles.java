package dev.fdl.internal.reading;

import static java.util.stream.Collectors.toSet;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.files.Scratch;
import dev.fdl.common.text.WebAddress;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Data files that an operation has written, and that wait on this machine until it is sure to need
 * them. So a refusal or a dry run leaves nothing in the repository.
 */
public final class DraftFiles implements Closeable {
  private final Storage repo;
  private @Nullable Scratch scratch;

  public DraftFiles(Storage repo) {
    this.repo = repo;
  }

  /** The folder that stands in for the repository's data folder. */
  public Path folder() throws IOException {
    if (scratch == null) {
      scratch = Scratch.create();
    }
    return Files.createDirectories(scratch.resolve("data"));
  }

  public Set<Key> keys() throws IOException {
    return scratch == null
        ? Set.of()
        : LocalFiles.filesBelow(folder()).stream()
            .map(path -> new Key(repo.config().dataDir() + path))
            .collect(toSet());
  }

  /** Empty if the file is not one of these. */
  public Optional<Path> find(Key key) {
    return Optional.ofNullable(scratch)
        .map(
            folder ->
                folder
                    .resolve("data")
                    .resolve(key.path().substring(repo.config().dataDir().length())))
        .filter(Files::exists);
  }

  /** Where DuckDB reads any data file, be it one of these or in the repository. */
  public String locate(Key key) {
    String root = repo.store().location();
    return find(key)
        .map(Path::toString)
        .orElse(root + (WebAddress.isWeb(root) ? WebAddress.pathOf(key) : key.path()));
  }

  public Map<Key, String> hashes(Collection<Key> keys) throws IOException {
    Map<Key, String> hashes = new HashMap<>();
    for (Key key : keys) {
      hashes.put(key, Digest.of(find(key).orElseThrow()).sha256());
    }
    return hashes;
  }

  /** Puts some of them into the repository. */
  public void store(Collection<Key> keys) throws IOException {
    Parallel.forEach(
        keys,
        repo.store().concurrency(),
        repo.progress(),
        "Storing merged rows",
        key -> repo.put(key, Body.of(find(key).orElseThrow())));
  }

  @Override
  public void close() throws IOException {
    if (scratch != null) {
      scratch.close();
    }
  }
}
