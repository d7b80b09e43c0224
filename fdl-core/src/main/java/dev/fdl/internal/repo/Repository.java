package dev.fdl.internal.repo;

import dev.fdl.FdlException;
import dev.fdl.Progress;
import dev.fdl.RepoOptions;
import dev.fdl.internal.format.Config;
import dev.fdl.internal.format.Json;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.io.Failures;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.Collection;
import java.util.Optional;

/** An open repository: what every operation starts from. */
public final class Repository {
  private final Store store;
  private final byte[] configBytes;
  private final Config config;
  private final RepoOptions options;
  private final Ids ids;
  private final boolean takesCopies;

  public Repository(Store store, byte[] configBytes, RepoOptions options) {
    this(store, configBytes, options, false);
  }

  private Repository(Store store, byte[] configBytes, RepoOptions options, boolean takesCopies) {
    this.takesCopies = takesCopies;
    this.store = store;
    this.configBytes = configBytes;
    this.config = Config.parse(configBytes, store.location() + Layout.CONFIG);
    this.options = options;
    this.ids = new Ids(options);
  }

  public static Optional<Repository> find(Store store, RepoOptions options) throws IOException {
    return store
        .read(Layout.CONFIG, Json.MAX_BYTES)
        .map(file -> new Repository(store, file.bytes(), options));
  }

  public static Repository open(Store store, RepoOptions options) throws IOException {
    return find(store, options).orElseThrow(() -> notARepository(store));
  }

  private static FdlException notARepository(Store store) {
    return new FdlException(
        store.location() + " is not an fdl repository: it has no fdl.json",
        "Check the location, or start a repository there with init.");
  }

  public Store store() {
    return store;
  }

  public Config config() {
    return config;
  }

  public byte[] configBytes() {
    return configBytes;
  }

  public RepoOptions options() {
    return options;
  }

  public Progress progress() {
    return options.progress();
  }

  public Ids ids() {
    return ids;
  }

  public Refs refs() {
    return new Refs(this);
  }

  /** A reader with a cache of its own. Use one for each operation. */
  public Versions versions() {
    return new Versions(this);
  }

  /** A key's whole path or URL. */
  public String locate(Key key) {
    return store.location() + key;
  }

  /** The data folder as DuckLake's {@code data_path}. */
  public String dataPath() {
    return store.location() + config.dataDir();
  }

  /** The same as a mirror's target, which can take any layout, since it gets the same bytes. */
  public Repository takingCopies() {
    return new Repository(store, configBytes, options, true);
  }

  /** Returns this, unless its store takes no writes. */
  public Repository inWritableStore() throws StoreException {
    if (store.isReadOnly()) {
      throw Failures.readOnly(store.location());
    }
    return this;
  }

  /** Refuses a repository that fdl only reads, judging by its settings and the given versions. */
  public void requireWritable(Collection<VersionRecord> seen) {
    if (!takesCopies
        && (config.readOnly() || seen.stream().anyMatch(VersionRecord::isPythonLayout))) {
      throw new FdlException(
          store.location()
              + " is read-only here: a later release of the Python tool fdl-cli wrote it, in a"
              + " layout that fdl reads but does not write",
          "Make the change with that tool.");
    }
  }

  /**
   * Writes an object whose content follows from its key, so one that is there already will do.
   *
   * @return whether it is known not to have been there
   */
  public boolean put(Key key, Body body) throws IOException {
    for (int attempt = 1; ; attempt++) {
      Store.Outcome outcome = store.write(key, body, new Store.Expect.Absent());
      if (!(outcome instanceof Store.Outcome.Unknown unknown)) {
        return outcome instanceof Store.Outcome.Written;
      }
      if (attempt == 3) {
        throw unknown.cause();
      }
    }
  }

  /** Deletes what only takes up space. A later prune removes what this leaves. */
  public void tidy(Collection<Key> keys) {
    try {
      if (!keys.isEmpty()) {
        store.delete(keys);
      }
    } catch (IOException leftForPrune) {
      // The operation has already succeeded or failed for its own reasons.
    }
  }
}
