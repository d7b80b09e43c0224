package dev.fdl.simulation;

import dev.fdl.RepoOptions;
import dev.fdl.RetentionOptions;
import dev.fdl.SweepResult;
import dev.fdl.VersionId;
import dev.fdl.internal.format.HistoryFile;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Key;
import dev.fdl.store.MemoryStore;
import dev.fdl.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One seeded run: a few actors interleaved at each store call, with faults, and then a recovery.
 */
final class Schedule {
  static final Start START = new Start();

  private static final List<Actor.Role> ROLES = List.of(Actor.Role.values());
  private static final double[] SWITCH_RATES = {0.03, 0.08, 0.2, 0.5};
  private static final double[] FAULT_RATES = {0, 0.02, 0.05, 0.15};

  /** For how many steps after a write the store may turn down another to the same key. */
  private static final int RATE_WINDOW = 20;

  private record Step(String actor, Object event) {
    @Override
    public String toString() {
      return actor + ": " + event;
    }
  }

  final MemoryStore store = new MemoryStore();
  final Model model = new Model(store);
  final Random random;
  final Map<String, Long> counts = new TreeMap<>();

  private final long seed;
  private final Store guarded;
  private final Baton baton;
  private final List<Step> steps = new ArrayList<>();
  private final List<FaultyStore> withDelayedWrites = new ArrayList<>();
  private final Map<String, Integer> lastWrites = new HashMap<>();
  private final double switchRate;
  private double faultRate;
  private boolean sweepFailed;
  private String failure;

  /** The actors reach the store through {@code wrapper}. */
  Schedule(long seed, UnaryOperator<Store> wrapper) {
    this.seed = seed;
    random = new Random(new SplittableRandom(seed).nextLong());
    guarded = wrapper.apply(store);
    baton = new Baton(random);
    switchRate = SWITCH_RATES[random.nextInt(SWITCH_RATES.length)];
    faultRate = FAULT_RATES[random.nextInt(FAULT_RATES.length)];
    try {
      START.copyTo(store, model);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    check();
    baton.run(cast());
    recover();
    counts.put(
        "store calls", steps.stream().filter(s -> s.event() instanceof FaultyStore.Call).count());
  }

  /** The first promise that was broken, with the seed and the steps that led there. */
  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  String trace() {
    return steps.stream().map(Step::toString).collect(Collectors.joining("\n"));
  }

  private List<Runnable> cast() {
    List<Runnable> actors = new ArrayList<>();
    for (int i = 0, size = 2 + random.nextInt(4); i < size; i++) {
      Actor actor = new Actor(this, "actor " + i);
      List<Actor.Role> roles = new ArrayList<>();
      if (i == 0) {
        roles.add(Actor.Role.PRUNE);
      } else if (i == 1) {
        roles.add(random.nextBoolean() ? Actor.Role.COMMIT : Actor.Role.MAKE_REF);
      }
      while (roles.isEmpty() || random.nextInt(4) == 0) {
        roles.add(ROLES.get(random.nextInt(ROLES.size())));
      }
      actors.add(() -> play(actor, roles));
    }
    return actors;
  }

  private void play(Actor actor, List<Actor.Role> roles) {
    try {
      roles.forEach(actor::play);
    } catch (RuntimeException | Error e) {
      fail("An actor threw " + e);
    }
  }

  /** The store as one process sees it. Once that has crashed, no call gets through. */
  Store newProcess(String actor, Model.Run run) {
    FaultyStore process = new FaultyStore(noticingRefWrites(run));
    AtomicBoolean dead = new AtomicBoolean();
    Set<String> stuck = new HashSet<>();
    return process
        .before(call -> beforeCall(actor, call, dead))
        .onWrite(call -> fate(process))
        .failDeletes(key -> happens("failed deletes", faultRate / 2) && stuck.add(key.path()))
        .after(
            call -> {
              if (call.is(FaultyStore.Op.DELETE, Layout.REFS) && !stuck.contains(call.path())) {
                model.deleted(new Key(call.path()));
              }
              stuck.clear();
              if (call.op() == FaultyStore.Op.WRITE || call.op() == FaultyStore.Op.DELETE) {
                check();
              }
            });
  }

  /** Lies below the faults, so it also sees a write whose reply is lost, or that comes late. */
  private Store noticingRefWrites(Model.Run run) {
    AtomicReference<Map<Key, VersionId>> before = new AtomicReference<>();
    return new FaultyStore(guarded)
        .before(
            call -> before.set(call.is(FaultyStore.Op.WRITE, Layout.REFS) ? model.refs() : null))
        .after(call -> run.wroteRef |= before.get() != null && !before.get().equals(model.refs()));
  }

  private void beforeCall(String actor, FaultyStore.Call call, AtomicBoolean dead)
      throws IOException {
    if (dead.get() || happens("crashes", faultRate / 6)) {
      dead.set(true);
      throw new FaultyStore.Crash(call);
    }
    // A stall just before a change is the likeliest to do harm.
    boolean changes = call.op() == FaultyStore.Op.WRITE || call.op() == FaultyStore.Op.DELETE;
    if (random.nextDouble() < (changes ? 2 * switchRate : switchRate / 2)) {
      baton.pass();
    }
    if (!withDelayedWrites.isEmpty() && random.nextInt(40) == 0) {
      deliver(withDelayedWrites.remove(random.nextInt(withDelayedWrites.size())));
    }
    if (happens("failed calls", faultRate / 12)) {
      throw new IOException("The store did not answer");
    }
    if (call.op() == FaultyStore.Op.WRITE) {
      Integer last = lastWrites.get(call.path());
      if (last != null
          && steps.size() - last < RATE_WINDOW
          && happens("limited writes", faultRate * 3)) {
        throw new IOException("429 Too Many Requests");
      }
      lastWrites.put(call.path(), steps.size());
    }
    steps.add(new Step(actor, call));
  }

  private FaultyStore.Fate fate(FaultyStore process) {
    FaultyStore.Fate fate = FaultyStore.Fate.NORMAL;
    if (happens("lost replies", faultRate)) {
      fate = FaultyStore.Fate.REPLY_LOST;
    } else if (happens("lost requests", faultRate / 2)) {
      fate = FaultyStore.Fate.REQUEST_LOST;
    } else if (happens("delayed writes", faultRate)) {
      withDelayedWrites.add(process);
      fate = FaultyStore.Fate.DELAYED;
    }
    if (fate != FaultyStore.Fate.NORMAL) {
      steps.add(new Step("network", fate));
    }
    return fate;
  }

  private void deliver(FaultyStore process) {
    try {
      steps.add(
          new Step(
              "network",
              process.deliverDelayed().stream().map(o -> o.getClass().getSimpleName()).toList()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    check();
  }

  private boolean happens(String fault, double rate) {
    boolean happens = random.nextDouble() < rate;
    if (happens) {
      count(fault);
    }
    return happens;
  }

  Key writeData(Key key) {
    try {
      return OpaqueVersions.write(store, key);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void note(SweepResult result) {
    counts.merge("versions expired", (long) result.expired().size(), Long::sum);
    counts.merge("versions spared", (long) result.spared().size(), Long::sum);
    counts.merge("files deleted", result.files(), Long::sum);
    sweepFailed = !result.failures().isEmpty();
  }

  void count(String event) {
    counts.merge(event, 1L, Long::sum);
  }

  void check() {
    model.violation().ifPresent(this::fail);
  }

  void fail(String problem) {
    if (failure == null) {
      failure = problem + "\nwith seed " + seed + ", after:\n" + trace();
    }
  }

  /** Whatever is left, a commit and a prune must just work, and leave nothing needless behind. */
  private void recover() {
    faultRate = 0;
    Actor user = new Actor(this, "recovery");
    List.copyOf(withDelayedWrites).forEach(this::deliver);
    withDelayedWrites.clear();
    if (random.nextBoolean() && !user.commit(RefName.MAIN, false)) {
      fail("The next commit failed");
    }
    store.advance(Duration.ofHours(2));
    if (!user.prune(RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO))
        || sweepFailed) {
      fail("The next prune failed");
    }
    Set<Key> needed = new HashSet<>();
    List<Key> removable = new ArrayList<>();
    for (Key key : store.keys()) {
      Optional<VersionId> version = Layout.versionOf(key);
      if (version.isEmpty()) {
        if (Stream.of("data/", Layout.HOLDS, Layout.SWEEPS).anyMatch(key.path()::startsWith)) {
          removable.add(key);
        }
      } else if (!model.exists(Layout.inVersion(version.get(), Layout.EXPIRED))) {
        needed.addAll(model.files(version.get()));
      } else if (key.name().equals(Layout.CATALOG) || key.name().equals(Layout.MANIFEST)) {
        removable.add(key);
      }
    }
    removable.removeAll(needed);
    if (!removable.isEmpty()) {
      fail("The next prune left " + removable);
    }
    checkIndex();
  }

  private void checkIndex() {
    try {
      HistoryFile index =
          HistoryFile.parse(
              store.read(Layout.HISTORY, HistoryFile.MAX_BYTES).orElseThrow().bytes());
      Versions.Listing listing =
          new Storage(store, START.config(), RepoOptions.defaults()).versions().list();
      Set<VersionId> expired = new HashSet<>(listing.expired());
      expired.retainAll(listing.recorded());
      if (!index.expired().equals(expired)) {
        fail("The index has " + index.expired() + " as expired, and not " + expired);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
