package dev.fdl.internal.storage;

import dev.fdl.DamageException;
import dev.fdl.FdlException;
import dev.fdl.Progress;
import dev.fdl.RepoOptions;
import dev.fdl.common.files.Clutter;
import dev.fdl.common.json.Json;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.engine.Engines;
import dev.fdl.internal.format.Config;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Origin;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An open repository: what every operation starts from. */
public final class Storage {
  private final Store store;
  private final byte[] configBytes;
  private final Config config;
  private final RepoOptions options;
  private final Shared shared;
  private final Ids ids;
  private final boolean isMirrorTarget;
  private final boolean runsChecks;

  private @Nullable Random order;
  private volatile RefIndex.@Nullable Listed lastIndexed;

  /** What all who use one store have in common. */
  private static final class Shared {
    final Engines engines;
    volatile boolean isProbed;

    Shared(Engines engines) {
      this.engines = engines;
    }
  }

  /** A request, or a few in a row. */
  @FunctionalInterface
  public interface Step {
    void run() throws IOException;
  }

  public Storage(Store store, byte[] configBytes, RepoOptions options) {
    this(store, configBytes, options, new Shared(new Engines(store, options)), false, true);
  }

  private Storage(
      Store store,
      byte[] configBytes,
      RepoOptions options,
      Shared shared,
      boolean isMirrorTarget,
      boolean runsChecks) {
    this.shared = shared;
    this.runsChecks = runsChecks;
    this.isMirrorTarget = isMirrorTarget;
    this.store = store;
    this.configBytes = configBytes;
    this.config = Config.parse(configBytes, store.location() + Layout.CONFIG);
    this.options = options;
    this.ids = new Ids(options);
  }

  public static Optional<Storage> find(Store store, RepoOptions options) throws IOException {
    return store
        .read(Layout.CONFIG, Json.MAX_BYTES)
        .map(file -> new Storage(store, file.bytes(), options));
  }

  public static Storage open(Store store, RepoOptions options) throws IOException {
    Optional<Storage> found = find(store, options);
    if (found.isEmpty() && hasRefs(store)) {
      throw new DamageException(store.location() + Layout.CONFIG + " is missing");
    }
    return found.orElseThrow(() -> notARepository(store));
  }

  /** Reads the settings again, and keeps the engines. */
  public Storage reopen(Progress progress) throws IOException {
    RepoOptions next = options.withProgress(progress);
    return new Storage(
        store, open(store, next).configBytes, next, shared, isMirrorTarget, runsChecks);
  }

  private static boolean hasRefs(Store store) throws IOException {
    try {
      return store.stat(Layout.HEAD).isPresent() && store.stat(Layout.REF_INDEX).isPresent();
    } catch (StoreException.Denied absentOrHidden) {
      return false;
    }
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

  public Engines engines() {
    return shared.engines;
  }

  /** For the catalogs of one operation, which closes it. */
  public Catalogs catalogs() {
    return new Catalogs(engines());
  }

  public Ids ids() {
    return ids;
  }

  public Refs refs() {
    return new Refs(this);
  }

  /** Empty unless this is a clone. */
  public Optional<Origin> origin() throws IOException {
    return store
        .read(Layout.ORIGIN, Json.MAX_BYTES)
        .map(file -> Json.parse(file.bytes(), locate(Layout.ORIGIN)).as(Origin.class));
  }

  public void remember(Origin origin) throws IOException {
    Requests.write(this, Layout.ORIGIN, Body.of(Json.bytes(origin)), new Store.Expect.Any());
  }

  /** The refs as the last change of one found them. Good for labels only. */
  Optional<RefIndex.Listed> lastIndexed() {
    return Optional.ofNullable(lastIndexed);
  }

  void noteIndexed(RefIndex.Listed refs) {
    lastIndexed = refs;
  }

  /** A reader with a cache of its own. Use one for each operation. */
  public Versions versions() {
    return new Versions(this, false);
  }

  /**
   * A reader that takes records from the {@link HistoryIndex} on a long walk. What it reads must
   * decide no write and no delete.
   */
  public Versions indexedVersions() {
    return new Versions(this, true);
  }

  /**
   * Runs steps that need not wait for each other: at once, or in this order if the store takes one
   * call at a time.
   */
  public void together(Step... steps) throws IOException {
    together(List.of(steps));
  }

  public void together(List<Step> steps) throws IOException {
    List<Step> all = new ArrayList<>(steps);
    if (order != null) {
      Collections.shuffle(all, order);
    }
    Parallel.forEach(all, store.concurrency(), Step::run);
  }

  /** Lets a simulation try every order of the steps that go together. */
  public void shuffleSteps(Random random) {
    order = random;
  }

  /** A key's whole path or URL. */
  public String locate(Key key) {
    return store.location() + key;
  }

  /** Lists one of fdl's own folders, without the files that file managers leave there. */
  public void list(String below, Consumer<Store.Entry> each) throws IOException {
    store.list(
        below,
        entry -> {
          if (!Clutter.is(entry.key().path())) {
            each.accept(entry);
          }
        });
  }

  /** The keys that {@link #list} gives. */
  public List<Key> keys(String below) throws IOException {
    List<Key> keys = new ArrayList<>();
    list(below, entry -> keys.add(entry.key()));
    return keys;
  }

  /** Reads and hashes a file. Empty if it is absent. */
  public Optional<Digest> digest(Key key) throws IOException {
    try (InputStream in = store.open(key).orElse(null)) {
      return in == null ? Optional.empty() : Optional.of(Digest.of(in));
    }
  }

  /** The data folder as DuckLake's {@code data_path}. */
  public String dataPath() {
    return store.location() + config.dataDir();
  }

  /**
   * Allows writes to a layout that is otherwise read-only. A mirror only copies bytes, so it cannot
   * break that layout.
   */
  public Storage asMirrorTarget() {
    return new Storage(store, configBytes, options, shared, true, runsChecks);
  }

  /** The same repository, whose new versions skip their declared checks. */
  public Storage withoutChecks() {
    return new Storage(store, configBytes, options, shared, isMirrorTarget, false);
  }

  public boolean runsChecks() {
    return runsChecks;
  }

  /** Makes sure that the store honours conditional writes. */
  public void probeOnce() throws IOException {
    if (!shared.isProbed) {
      Probe.run(this);
      shared.isProbed = true;
    }
  }

  /** Returns this, unless its store takes no writes. */
  public Storage inWritableStore() throws StoreException {
    store.requireWritable();
    return this;
  }

  /** Refuses a repository that fdl only reads, judging by its settings and the given versions. */
  public void requireWritable(Collection<VersionRecord> seen) {
    if (!isMirrorTarget
        && (config.readOnly() || seen.stream().anyMatch(VersionRecord::isPythonLayout))) {
      throw new FdlException(
          store.location()
              + " is read-only here: a later release of the Python tool fdl-cli wrote it, in a"
              + " layout that fdl reads but does not write",
          "Make the change with that tool, or copy its tip into a new repository with init --from.");
    }
  }

  /** Refuses a repository that fdl only reads, judging by the default branch's version. */
  public void requireWritableTip() throws IOException {
    Optional<Refs.Tip> tip = refs().read(refs().head());
    requireWritable(tip.isEmpty() ? List.of() : List.of(versions().get(tip.get().id())));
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
