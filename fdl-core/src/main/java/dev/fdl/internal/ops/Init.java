package dev.fdl.internal.ops;

import dev.fdl.FdlException;
import dev.fdl.RepoOptions;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Config;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.io.Failures;
import dev.fdl.internal.repo.Ids;
import dev.fdl.internal.repo.Probe;
import dev.fdl.internal.repo.RefIndex;
import dev.fdl.internal.repo.Repository;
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

  public static Repository run(Store store, Optional<String> typedDataDir, RepoOptions options)
      throws IOException {
    if (store.isReadOnly()) {
      throw Failures.readOnly(store.location());
    }
    Optional<String> dataDir = typedDataDir.map(Config::dataDir);
    Optional<Repository> found = Repository.find(store, options);
    Repository repo =
        found.isPresent()
            ? found.get()
            : create(store, dataDir.orElse(Config.DEFAULT_DATA_DIR), options);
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

  /** A repository can be copied to a store that was never probed. */
  private static void probeIfAllowed(Repository repo) throws IOException {
    try {
      Probe.run(repo);
    } catch (StoreException.Denied reader) {
      // Whoever cannot write cannot overwrite a commit either.
    }
  }

  private static Repository create(Store store, String dataDir, RepoOptions options)
      throws IOException {
    if (!store.isEmpty() && !holdsOnlyProbes(store)) {
      // A racing init may have just filled it.
      return Repository.find(store, options)
          .orElseThrow(
              () ->
                  new FdlException(
                      store.location() + " is not empty, and is not an fdl repository",
                      "Use a new or empty folder."));
    }
    Config config = new Config(Optional.of(new Ids(options).next()), dataDir, false);
    Repository repo = new Repository(store, config.toBytes(), options);
    // A store that fails the probe must not be left looking like a repository.
    Key probe = new Key(PROBE + "-" + config.id().orElseThrow());
    Body body = RefFile.body(new VersionId(config.id().orElseThrow()));
    repo.put(probe, body);
    try {
      Probe.run(store, probe, body);
      repo.put(Layout.CONFIG, Body.of(config.toBytes()));
    } finally {
      repo.tidy(List.of(probe));
    }
    return Repository.open(store, options);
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
    return key.path().startsWith(PROBE.path());
  }
}
