package dev.fdl.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.fdl.common.threads.Parallel;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The ways of asking a store that many operations share. */
public final class Requests {
  /** One request, or a few in a row, with an answer. */
  @FunctionalInterface
  public interface Read<T> {
    T run() throws IOException;
  }

  /** A request about one item. */
  @FunctionalInterface
  public interface Lookup<K, V> {
    V of(K item) throws IOException;
  }

  private Requests() {}

  /**
   * Gives a fallback if access is denied, which is how a store that forbids listing answers for an
   * absent key. Only readers may assume that: to a writer, denied never means absent.
   */
  public static <T> T unlessDenied(Read<T> read, T fallback) throws IOException {
    try {
      return read.run();
    } catch (StoreException.Denied absentOrHidden) {
      return fallback;
    }
  }

  /** Like {@link #unlessDenied}, with an empty fallback. */
  public static <T> Optional<T> ifVisible(Read<Optional<T>> read) throws IOException {
    return unlessDenied(read, Optional.empty());
  }

  /** Looks items up in parallel, and returns those that were found, in the order given. */
  public static <K, V> Map<K, V> findEach(
      Storage repo, Collection<K> items, Lookup<K, Optional<V>> lookup) throws IOException {
    Map<K, Optional<V>> answers = new ConcurrentHashMap<>();
    Parallel.forEach(items, repo.store().concurrency(), item -> answers.put(item, lookup.of(item)));
    Map<K, V> found = new LinkedHashMap<>();
    items.forEach(item -> requireNonNull(answers.get(item)).ifPresent(v -> found.put(item, v)));
    return found;
  }

  /** Tests items in parallel, and returns those that pass, in the order given. */
  public static <K> List<K> filter(Storage repo, Collection<K> items, Lookup<K, Boolean> test)
      throws IOException {
    Map<K, K> passed =
        findEach(repo, items, item -> test.of(item) ? Optional.of(item) : Optional.empty());
    return items.stream().filter(passed::containsKey).toList();
  }

  /** Writes once, and returns false if that was refused. Throws if the outcome is unknown. */
  public static boolean write(Storage repo, Key key, Body body, Store.Expect expect)
      throws IOException {
    Store.Outcome outcome = repo.store().write(key, body, expect);
    if (outcome instanceof Store.Outcome.Unknown unknown) {
      throw unknown.cause();
    }
    return outcome instanceof Store.Outcome.Written;
  }
}
