package dev.fdl.cli.worker;

import dev.fdl.FdlException;
import dev.fdl.Progress;
import dev.fdl.Repo;
import dev.fdl.cli.base.Exits;
import dev.fdl.cli.output.Terminal;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.store.Access;
import dev.fdl.store.Store;
import dev.fdl.stores.Stores;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** Keeps a few repositories open, so that their engines stay warm. */
final class WarmRepos {
  private static final int MOST = 8;

  private final Map<String, Repo> repos = new ConcurrentHashMap<>();

  /** Readers open handles, while the writer closes repositories. */
  private final ReadWriteLock opening = new ReentrantReadWriteLock();

  /** A store remembers its region and its keys, so asking it again is quick. */
  private final Map<String, Store> stores = new ConcurrentHashMap<>();

  Repo open(String location, Supplier<Repo> anew, Progress progress) {
    if (repos.size() >= MOST && !repos.containsKey(location)) {
      close();
    }
    opening.readLock().lock();
    try {
      return repos.computeIfAbsent(location, unused -> anew.get()).reopen(progress);
    } finally {
      opening.readLock().unlock();
    }
  }

  /** Prints what a DuckDB needs to reach a store. That holds its keys, so no command does this. */
  int describeAccess(String location, Terminal terminal) {
    try {
      Store store = stores.computeIfAbsent(location, url -> Stores.open(url, System.getenv()));
      try {
        Access access = store.access();
        terminal.result(
            Json.text(
                JsonObject.of("settings", access.duckDbSettings())
                    .with("setup", Errors.call(access::duckDbSetup))
                    .with("expires", access.keysExpire())));
      } finally {
        if (stores.size() > MOST && stores.remove(location, store)) {
          Errors.run(store::close);
        }
      }
      return 0;
    } catch (FdlException e) {
      terminal.note("error: " + e.getMessage() + "\nhint: " + e.hint());
      return Exits.ERROR;
    }
  }

  /** Calls that are under way keep their own handles. */
  void close() {
    if (opening.writeLock().tryLock()) {
      try {
        repos.values().forEach(Repo::close);
        repos.clear();
      } finally {
        opening.writeLock().unlock();
      }
    }
  }
}
