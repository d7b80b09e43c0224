package dev.fdl;

import dev.fdl.store.Store;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which DuckLake {@link Repo#adopt} takes in, and what its version says. Immutable. */
public final class AdoptOptions {
  private final Path catalog;
  private final CommitOptions commit;
  private final @Nullable String dataPath;
  private final @Nullable String dataDir;
  private final @Nullable Function<String, Store> stores;

  private AdoptOptions(
      Path catalog,
      CommitOptions commit,
      @Nullable String dataPath,
      @Nullable String dataDir,
      @Nullable Function<String, Store> stores) {
    this.catalog = catalog;
    this.commit = commit;
    this.dataPath = dataPath;
    this.dataDir = dataDir;
    this.stores = stores;
  }

  /** Adopts the lake whose catalog is this DuckDB or SQLite file. */
  public static AdoptOptions of(Path catalog) {
    return new AdoptOptions(
        catalog, CommitOptions.of("Adopt " + catalog.getFileName()), null, null, null);
  }

  /** The message, the author, and whether an encrypted lake is allowed. It is always pushed. */
  public AdoptOptions withCommit(CommitOptions commit) {
    return new AdoptOptions(catalog, commit, dataPath, dataDir, stores);
  }

  /** Where the lake's data is now, as a path or URL, instead of its recorded {@code data_path}. */
  public AdoptOptions withDataPath(String dataPath) {
    return new AdoptOptions(catalog, commit, dataPath, dataDir, stores);
  }

  /** The new repository's data folder, instead of {@code data/}. */
  public AdoptOptions withDataDir(String dataDir) {
    return new AdoptOptions(catalog, commit, dataPath, dataDir, stores);
  }

  /** Opens a root such as {@code s3://bucket/}, for data that is not on this machine. */
  public AdoptOptions withStores(Function<String, Store> stores) {
    return new AdoptOptions(catalog, commit, dataPath, dataDir, stores);
  }

  public Path catalog() {
    return catalog;
  }

  public CommitOptions commit() {
    return commit;
  }

  public Optional<String> dataPath() {
    return Optional.ofNullable(dataPath);
  }

  public Optional<String> dataDir() {
    return Optional.ofNullable(dataDir);
  }

  public Optional<Function<String, Store>> stores() {
    return Optional.ofNullable(stores);
  }
}
