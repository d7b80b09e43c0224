package dev.fdl.vgi.internal.adapter;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.threads.Caches;
import dev.fdl.lake.LakeView;
import dev.fdl.store.Store;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The repository, and what a worker keeps between calls to go faster. All of it opens on demand.
 */
public final class WorkerRepo implements AutoCloseable {
  private static final int CACHED_VERSIONS = 16;

  private final Store store;
  private final RepoOptions options;
  private final String name;
  private final Map<VersionId, ClientCatalog> contents = Caches.ofRecent(CACHED_VERSIONS);
  private volatile @Nullable Repo repo;
  private @Nullable ScanEngine engine;

  public WorkerRepo(Store store, RepoOptions options, String name) {
    this.store = store;
    this.options = options;
    this.name = name;
  }

  String name() {
    return name;
  }

  /** Whether a client that reads at this root knows where the repository lies. */
  boolean isAt(String root) {
    return store.location().equals(root);
  }

  RepoOptions options() {
    return options;
  }

  Repo repo() {
    Repo opened = repo;
    if (opened == null) {
      opened = Repo.open(store, options.withKeepStoreOpen(true));
      repo = opened;
    }
    return opened;
  }

  /** Finds a version, and fails if it has expired. */
  Version live(Revision revision) {
    return requireLive(repo().resolve(revision));
  }

  Version requireLive(Version version) {
    // Asking for the catalog's URL fails if the version has expired.
    repo().url(version);
    return version;
  }

  LakeView read(VersionId id) {
    return repo().read(live(Revision.of(id)));
  }

  ClientCatalog contents(VersionId id) {
    // The map is synchronized, so threads that want one version read it only once.
    return contents.computeIfAbsent(
        id,
        unused -> {
          try (LakeView lake = read(id)) {
            return Errors.call(() -> ClientCatalog.read(lake));
          }
        });
  }

  /** A connection of its own, with the version attached under its id. */
  synchronized ScanEngine.Session connect(VersionId id) throws IOException, SQLException {
    if (engine != null && engine.needsRestart()) {
      close();
    }
    if (engine == null) {
      engine = ScanEngine.start(repo(), store);
    }
    Version version = live(Revision.of(id));
    repo().hosting().requireNoHiddenFiles(id);
    return engine.connect(version);
  }

  /** DuckDB's errors can quote a store's answer, and that can quote a key. */
  String withoutSecrets(String message) {
    Pattern secret =
        Pattern.compile("(?:KEY_ID|SECRET|SESSION_TOKEN|BEARER_TOKEN) '((?:[^']++|'')++)'");
    String safe = message;
    try {
      for (Matcher found = secret.matcher(String.join(";", store.access().duckDbSetup()));
          found.find(); ) {
        safe = safe.replace(found.group(1).replace("''", "'"), "***");
      }
    } catch (IOException | FdlException noCredentials) {
      // Then there are none to hide.
    }
    return safe;
  }

  @Override
  public synchronized void close() {
    if (engine != null) {
      engine.release();
      engine = null;
    }
  }
}
