package dev.fdl.serve.internal.history;

import dev.fdl.Change;
import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.json.Json;
import dev.fdl.common.threads.Caches;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Named;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Reads {@link VersionDetails}, a few at a time, since each takes a copy of a catalog. Remembers
 * the latest.
 */
public final class DetailsReader {
  private static final int AT_ONCE = 8;

  private static final int REMEMBERED = 32;

  /** A record's member that describes its catalog. */
  record Catalog(String path, String sha256) {}

  record Recorded(Catalog catalog) {}

  private final Repo repo;
  private final Store store;
  private final boolean forStaticHost;
  private final Consumer<String> problems;
  private final Semaphore turns = new Semaphore(AT_ONCE, true);
  private final Map<VersionId, VersionDetails> recent = Caches.ofRecent(REMEMBERED);

  public DetailsReader(Repo repo, Store store, boolean forStaticHost, Consumer<String> problems) {
    this.store = store;
    this.forStaticHost = forStaticHost;
    this.repo = repo;
    this.problems = problems;
  }

  /**
   * The caller must check that the version has not expired, since its details may be remembered.
   */
  public VersionDetails read(Version version) {
    VersionDetails known = recent.get(version.id());
    if (known != null) {
      return known;
    }
    turns.acquireUninterruptibly();
    try {
      // Another request may have read it during the wait.
      known = recent.get(version.id());
      if (known == null) {
        known = inspect(version);
        recent.put(version.id(), known);
      }
      return known;
    } catch (ExpiredException justNow) {
      return VersionDetails.unread(version, VersionDetails.State.EXPIRED);
    } catch (FdlException damage) {
      problems.accept(String.valueOf(damage.getMessage()));
      return VersionDetails.unread(version, VersionDetails.State.DAMAGED);
    } finally {
      turns.release();
    }
  }

  /**
   * Reads a version's details from the start of its run, unless its own catalog is damaged or the
   * sizes do not add up.
   */
  public VersionDetails read(Version version, DataRuns.Place place) {
    VersionDetails start = read(place.start());
    if (!start.isReadable()) {
      return read(version);
    }
    VersionDetails derived =
        new VersionDetails(
            version,
            start.state(),
            version.changes(),
            start.tables().stream().map(place::resize).toList(),
            start.views(),
            start.macros(),
            start.declarations(),
            start.needsLakeName(),
            staticHostWarning(version).isPresent());
    return version.size().equals(Optional.of(derived.size()))
            && Errors.call(() -> isCatalogWhole(version))
        ? derived
        : read(version);
  }

  private boolean isCatalogWhole(Version version) throws IOException {
    Catalog catalog =
        Json.parse(version.toJson(), version.id().text()).asLenient(Recorded.class).catalog();
    Key key = new Key("versions/" + version.id() + "/" + catalog.path());
    try (InputStream in = store.open(key).orElse(InputStream.nullInputStream())) {
      // Without a buffer, the digest would read a kilobyte at a time.
      return DigestUtils.sha256Hex(new BufferedInputStream(in, 1 << 16)).equals(catalog.sha256());
    }
  }

  private static <T extends Named> List<T> sorted(List<T> all) {
    return all.stream()
        .sorted(Comparator.<T, String>comparing(Named::schema).thenComparing(Named::name))
        .toList();
  }

  private VersionDetails inspect(Version version) {
    try (LakeView lake = repo.read(version)) {
      return new VersionDetails(
          version,
          VersionDetails.State.READABLE,
          changes(version),
          sorted(lake.tables()),
          sorted(lake.views()),
          sorted(lake.macros()),
          Optional.of(lake.declarations()),
          !lake.tiedToLakeName().isEmpty(),
          staticHostWarning(version).isPresent());
    }
  }

  private List<Change> changes(Version version) {
    try {
      return repo.changes(version);
    } catch (FdlException parentIsDamaged) {
      return version.changes();
    }
  }

  /** Empty on a server, which finds every file, and for a damaged version. */
  public Optional<String> staticHostWarning(Version version) {
    try {
      return forStaticHost ? repo.hosting().staticHostWarning(version) : Optional.empty();
    } catch (FdlException forVerifyToReport) {
      return Optional.empty();
    }
  }
}
