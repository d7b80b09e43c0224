package dev.fdl.internal.ops;

import dev.fdl.FdlException;
import dev.fdl.RepoOptions;
import dev.fdl.VersionId;
import dev.fdl.common.files.Clutter;
import dev.fdl.internal.format.Config;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.storage.Ids;
import dev.fdl.internal.storage.Probe;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** Starts a repository. {@code fdl.json} makes it one; the other files are optional. */
public final class Init {
  private static final Key PROBE = new Key(Layout.HOLDS + "probe");

  private Init() {}

  public static Storage run(Store store, RepoOptions options) throws IOException {
    store.requireWritable();
    Optional<String> dataDir = options.dataDir().map(Config::dataDir);
    Optional<Storage> found = Storage.find(store, options);
    Storage repo =
        found.isPresent()
            ? found.get()
            : create(store, newConfig(dataDir.orElse(Config.DEFAULT_DATA_DIR), options), options);
    if (dataDir.isPresent() && !dataDir.get().equals(repo.config().dataDir())) {
      throw new FdlException(
          "%s is already a repository, and keeps its data in %s"
              .formatted(store.location(), repo.config().dataDir()),
          "A repository's data folder cannot change. Use another location for a new one.");
    }
    if (found.isPresent() && !repo.config().readOnly()) {
      probeIfAllowed(repo);
    }
    if (!repo.config().readOnly() && store.stat(Layout.HEAD).isEmpty()) {
      new RefIndex(repo).rebuild();
      repo.put(Layout.HEAD, RefFile.headBody(RefName.MAIN));
    }
    return repo;
  }

  /** The repository as {@link #run} would leave it. Nothing is written. */
  public static Storage preview(Store store, RepoOptions options) throws IOException {
    String dataDir = options.dataDir().map(Config::dataDir).orElse(Config.DEFAULT_DATA_DIR);
    return Storage.find(store, options)
        .orElseGet(() -> new Storage(store, newConfig(dataDir, options), options))
        .inWritableStore();
  }

  /** The repository that is in a store or, if it is empty, a new one with another's settings. */
  public static Storage copyOf(Storage source, Store store) throws IOException {
    Optional<Storage> found = Storage.find(store, source.options());
    return (found.isPresent() ? found.get() : create(store, source.configBytes(), source.options()))
        .asMirrorTarget();
  }

  private static byte[] newConfig(String dataDir, RepoOptions options) {
    return new Config(Optional.of(new Ids(options).next()), dataDir, false).toBytes();
  }

  /** A repository can be copied to a store that was never probed. */
  private static void probeIfAllowed(Storage repo) throws IOException {
    try {
      Probe.run(repo);
    } catch (StoreException.Denied reader) {
      // Whoever cannot write cannot overwrite a commit either.
    }
  }

  private static Storage create(Store store, byte[] config, RepoOptions options)
      throws IOException {
    if (!store.isEmpty() && !holdsOnlyProbes(store)) {
      // A racing init may have just filled it.
      return Storage.find(store, options)
          .orElseThrow(
              () ->
                  new FdlException(
                      store.location() + " is not empty, and is not an fdl repository",
                      "Use a new or empty folder."));
    }
    Storage repo = new Storage(store, config, options);
    String id = repo.config().id().filter(VersionId::isValid).orElseGet(repo.ids()::next);
    // A store that fails the probe must not be left looking like a repository.
    Key probe = new Key(PROBE + "-" + id);
    Body body = RefFile.body(new VersionId(id));
    repo.put(probe, body);
    try {
      Probe.run(store, probe, body);
      repo.put(Layout.CONFIG, Body.of(config));
    } finally {
      repo.tidy(List.of(probe));
    }
    return Storage.open(store, options);
  }

  /** Whether all that is there was left by an init that was cut short. */
  private static boolean holdsOnlyProbes(Store store) throws IOException {
    List<Key> holds = new ArrayList<>();
    store.list(Layout.HOLDS, entry -> holds.add(entry.key()));
    if (holds.isEmpty()) {
      return false;
    }
    AtomicBoolean foreign = new AtomicBoolean();
    store.list("", entry -> foreign.compareAndSet(false, !isProbe(entry.key())));
    return !foreign.get();
  }

  private static boolean isProbe(Key key) {
    return key.path().startsWith(PROBE.path()) || Clutter.is(key.path());
  }
}
