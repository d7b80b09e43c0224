package dev.fdl.store;

import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Wraps a store to count its calls and make them fail. A hook may throw to fail or crash a call,
 * block to order a race, or work on the wrapped store as a rival would.
 */
public final class FaultyStore implements Store {
  public enum Op {
    READ,
    OPEN,
    STAT,
    LIST,
    IS_EMPTY,
    WRITE,
    DELETE,
    NOW,
    SYNC
  }

  /**
   * One call.
   *
   * @param number counts from 1, since the last {@link #resetCalls}
   * @param paths its key, its folder, or a delete's keys
   */
  public record Call(int number, Op op, List<String> paths) {
    /** The first path, or the empty string. */
    public String path() {
      return paths.isEmpty() ? "" : paths.get(0);
    }

    /** Whether this is such a call, on a path that starts so. */
    public boolean is(Op kind, String prefix) {
      return op == kind && paths.stream().anyMatch(path -> path.startsWith(prefix));
    }
  }

  @FunctionalInterface
  public interface Hook {
    void on(Call call) throws IOException;
  }

  /** What becomes of a write. All but the first end as {@code Unknown}. */
  public enum Fate {
    NORMAL,
    /** It never arrives. */
    REQUEST_LOST,
    /** It is carried out, if its condition holds. */
    REPLY_LOST,
    /** It arrives at {@link #deliverDelayed}. */
    DELAYED
  }

  /** Thrown by a hook to stand for the death of the process: no handler of exceptions sees it. */
  public static final class Crash extends Error {
    private static final long serialVersionUID = 1L;

    public Crash(Call call) {
      super("Crashed at " + call);
    }
  }

  private interface Action<T> {
    T run() throws IOException;
  }

  private final Store store;
  private final List<Call> calls = new ArrayList<>();
  private final Queue<Action<Outcome>> delayed = new ConcurrentLinkedQueue<>();
  private volatile Hook before = call -> {};
  private volatile Hook after = call -> {};
  private volatile Function<Call, Fate> fate = call -> Fate.NORMAL;
  private volatile Predicate<Key> undeletable = key -> false;
  private volatile boolean ignoresConditions;

  public FaultyStore(Store store) {
    this.store = store;
  }

  /** Sets the hook that runs before each call. If it throws, the call is not made. */
  public FaultyStore before(Hook hook) {
    before = hook;
    return this;
  }

  /**
   * Sets the hook that runs after each call. After a write, its {@link IOException} becomes {@code
   * Unknown}, since a write that may have landed must not throw one.
   */
  public FaultyStore after(Hook hook) {
    after = hook;
    return this;
  }

  /** Sets what decides each write's fate. */
  public FaultyStore onWrite(Function<Call, Fate> decide) {
    fate = decide;
    return this;
  }

  /** Makes deletes leave these keys, and report them. */
  public FaultyStore failDeletes(Predicate<Key> keys) {
    undeletable = keys;
    return this;
  }

  /** Makes every write succeed whatever it expects, as Garage does. */
  public FaultyStore ignoreConditions() {
    ignoresConditions = true;
    return this;
  }

  /** Takes away every hook and fault. Delayed writes stay on their way. */
  public FaultyStore heal() {
    ignoresConditions = false;
    return before(call -> {})
        .after(call -> {})
        .onWrite(call -> Fate.NORMAL)
        .failDeletes(key -> false);
  }

  /** Lets the delayed writes arrive, oldest first. Their conditions are checked now. */
  public List<Outcome> deliverDelayed() throws IOException {
    List<Outcome> outcomes = new ArrayList<>();
    for (Action<Outcome> write = delayed.poll(); write != null; write = delayed.poll()) {
      outcomes.add(write.run());
    }
    return outcomes;
  }

  public synchronized List<Call> calls() {
    return List.copyOf(calls);
  }

  public long count(Op op) {
    return calls().stream().filter(call -> call.op() == op).count();
  }

  public synchronized void resetCalls() {
    calls.clear();
  }

  @Override
  public Outcome write(Key key, Body body, Expect expect) throws IOException {
    Call call = begin(Op.WRITE, List.of(key.path()));
    Expect applied = ignoresConditions ? new Expect.Any() : expect;
    Outcome outcome = new Outcome.Unknown(new IOException("No reply to the write of " + key));
    switch (fate.apply(call)) {
      case NORMAL -> outcome = store.write(key, body, applied);
      case REPLY_LOST -> store.write(key, body, applied);
      case REQUEST_LOST -> {}
      case DELAYED -> {
        try (InputStream in = body.open()) {
          Body copy = Body.of(in.readAllBytes());
          delayed.add(() -> store.write(key, copy, applied));
        }
      }
    }
    try {
      after.on(call);
    } catch (IOException e) {
      return new Outcome.Unknown(e);
    }
    return outcome;
  }

  @Override
  public Map<Key, String> delete(Collection<Key> keys) throws IOException {
    return call(
        Op.DELETE,
        keys.stream().map(Key::path).toList(),
        () -> {
          Map<Boolean, List<Key>> stays =
              keys.stream().collect(Collectors.partitioningBy(undeletable));
          Map<Key, String> failures = new TreeMap<>(store.delete(stays.get(false)));
          stays.get(true).forEach(key -> failures.put(key, "Access denied"));
          return failures;
        });
  }

  @Override
  public Optional<Tagged> read(Key key, int limit) throws IOException {
    return call(Op.READ, List.of(key.path()), () -> store.read(key, limit));
  }

  @Override
  public Optional<InputStream> open(Key key) throws IOException {
    return call(Op.OPEN, List.of(key.path()), () -> store.open(key));
  }

  @Override
  public Optional<Entry> stat(Key key) throws IOException {
    return call(Op.STAT, List.of(key.path()), () -> store.stat(key));
  }

  @Override
  public void list(String folder, Consumer<Entry> each) throws IOException {
    Call call = begin(Op.LIST, List.of(folder));
    store.list(folder, each);
    after.on(call);
  }

  @Override
  public boolean isEmpty() throws IOException {
    return call(Op.IS_EMPTY, List.of(), store::isEmpty);
  }

  @Override
  public Instant now() throws IOException {
    return call(Op.NOW, List.of(), store::now);
  }

  @Override
  public void sync(Collection<Key> keys) throws IOException {
    Call call = begin(Op.SYNC, keys.stream().map(Key::path).toList());
    store.sync(keys);
    after.on(call);
  }

  @Override
  public String location() {
    return store.location();
  }

  /** Always one, so that calls are numbered alike in every run. */
  @Override
  public int concurrency() {
    return 1;
  }

  @Override
  public Access access() {
    return store.access();
  }

  @Override
  public void close() throws IOException {
    store.close();
  }

  private <T> T call(Op op, List<String> paths, Action<T> action) throws IOException {
    Call call = begin(op, paths);
    T result = action.run();
    after.on(call);
    return result;
  }

  private Call begin(Op op, List<String> paths) throws IOException {
    Call call;
    synchronized (this) {
      call = new Call(calls.size() + 1, op, paths);
      calls.add(call);
    }
    before.on(call);
    return call;
  }
}
