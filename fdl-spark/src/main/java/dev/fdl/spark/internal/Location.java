package dev.fdl.spark.internal;

import dev.fdl.store.Store;
import dev.fdl.stores.Stores;
import java.io.Serializable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Where a repository is, and how to reach it. It travels to the executors, keys included. */
public record Location(String url, Map<String, String> settings) implements Serializable {
  /** Spark never closes a catalog, so a process's readers share one store for each location. */
  private static final Map<Location, Store> STORES = new ConcurrentHashMap<>();

  /** Asks the store, since executors may lack the driver's environment and working directory. */
  public static Location of(String url, Map<String, String> options) {
    return QueryFailure.call(
        () -> {
          try (Store store = Stores.open(url, Stores.settingsOf(options))) {
            return new Location(store.location(), Map.copyOf(store.access().settings()));
          }
        });
  }

  /** The shared store, which no caller may close. */
  public Store store() {
    return STORES.computeIfAbsent(this, Location::open);
  }

  /** A store of the caller's own. */
  public Store open() {
    return Stores.open(url, settings);
  }

  /** Leaves out the settings, which may hold keys. */
  @Override
  public String toString() {
    return url;
  }
}
