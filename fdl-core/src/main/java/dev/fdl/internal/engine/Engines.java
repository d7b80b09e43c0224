package dev.fdl.internal.engine;

import dev.fdl.RepoOptions;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.threads.Background;
import dev.fdl.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicBoolean;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * Starts the DuckDBs of one repository, and keeps them warm, since starting one takes longer than
 * most of what fdl asks of it. Each starts on first use. They stop when the last user has closed.
 */
public final class Engines {
  /** A busy process may start more of a kind, and stops them after use. */
  private static final int MOST_IDLE = 2;

  /** One user's connection to a DuckDB. Closing it gives the DuckDB back. */
  public final class Lease extends Db {
    private final Db engine;
    private final @Nullable Deque<Db> pool;
    private final AtomicBoolean isClosed = new AtomicBoolean();
    private boolean isReusable = true;

    private Lease(Db engine, @Nullable Deque<Db> pool) throws SQLException {
      super(((DuckDBConnection) engine.connection()).duplicate());
      this.engine = engine;
      this.pool = pool;
      retain();
    }

    /** Keeps the DuckDB from later users, after a failure or a stranger's SQL. */
    public void spoil() {
      isReusable = false;
    }

    @Override
    public void close() throws SQLException {
      if (isClosed.getAndSet(true)) {
        return;
      }
      try {
        super.close();
      } finally {
        giveBack(this);
      }
    }
  }

  private final Store store;
  private final RepoOptions options;
  private final Deque<Db> idleForRows = new ConcurrentLinkedDeque<>();
  private final Deque<Db> idleForTrials = new ConcurrentLinkedDeque<>();
  private @Nullable Db forCatalogs;
  private int users;

  public Engines(Store store, RepoOptions options) {
    this.store = store;
    this.options = options;
  }

  /** A DuckDB with no extension, which all who open catalogs share. Detach what you attach. */
  public synchronized Lease forCatalogs() throws SQLException {
    if (forCatalogs == null) {
      forCatalogs =
          new Db(
              Databases.duckDb(
                  Map.of(
                      "autoload_known_extensions",
                      "false",
                      "enable_external_file_cache",
                      "false")));
    }
    return new Lease(forCatalogs, null);
  }

  /** Starts that DuckDB on another thread, for a caller that has other things to load meanwhile. */
  public Background<?, SQLException> warmUp() {
    return Background.start(
        () -> {
          forCatalogs().close();
          return true;
        });
  }

  /** A DuckDB for fdl's own SQL on the store's rows. It has nothing attached. */
  public Lease forRows() throws IOException, SQLException {
    Db idle = idleForRows.poll();
    return new Lease(idle == null ? DuckSession.start(store, options, false) : idle, idleForRows);
  }

  /** A DuckDB that has DuckLake and reaches no store. Empty if that is not installed. */
  public Optional<Lease> forTrials() throws SQLException {
    Db idle = idleForTrials.poll();
    Db engine = idle == null ? DuckSession.offline(options).orElse(null) : idle;
    return engine == null ? Optional.empty() : Optional.of(new Lease(engine, idleForTrials));
  }

  /**
   * A new DuckDB for a user's SQL, which may change anything in it.
   *
   * @param writes whether it will attach a SQLite catalog
   */
  public Db forUser(boolean writes) throws IOException, SQLException {
    return DuckSession.start(store, options, writes);
  }

  /**
   * A new DuckDB that has a stranger's database attached as {@code stranger}, but not in use, and
   * can reach nothing else.
   */
  public static Db forStranger(Path database) throws SQLException {
    Db db = new Db(Databases.duckDb(Map.of("autoload_known_extensions", "false", "threads", "1")));
    try {
      String file = Sql.literal(database.toAbsolutePath().toString());
      db.execute(
          "SET allowed_paths = [%s, %1$s || '.wal']; SET enable_external_access = false; ATTACH %1$s AS stranger (TYPE duckdb, READ_ONLY)"
              .formatted(file));
      return db;
    } catch (SQLException e) {
      db.close();
      throw e;
    }
  }

  /** Keeps the engines warm until {@link #release}. */
  public synchronized void retain() {
    users++;
  }

  public synchronized void release() throws SQLException {
    if (--users == 0) {
      stopForCatalogs();
      for (Deque<Db> pool : List.of(idleForRows, idleForTrials)) {
        for (Db idle = pool.poll(); idle != null; idle = pool.poll()) {
          idle.close();
        }
      }
    }
  }

  @SuppressWarnings("ReferenceEquality") // A newer DuckDB may have taken its place.
  private void giveBack(Lease lease) throws SQLException {
    try {
      if (lease.pool == null) {
        synchronized (this) {
          if (!lease.isReusable && lease.engine == forCatalogs) {
            stopForCatalogs();
          }
        }
      } else if (lease.isReusable && lease.pool.size() < MOST_IDLE && detachAll(lease.engine)) {
        lease.pool.push(lease.engine);
      } else {
        lease.engine.close();
      }
    } finally {
      release();
    }
  }

  /** Returns false if the DuckDB is of no more use. */
  private static boolean detachAll(Db engine) {
    try {
      for (String name :
          engine.list(
              "SELECT database_name FROM duckdb_databases() WHERE NOT internal AND database_name <> 'memory' ORDER BY 1 DESC",
              row -> row.getString(1))) {
        engine.execute("DETACH DATABASE IF EXISTS " + Sql.identifier(name));
      }
      return true;
    } catch (SQLException unusable) {
      return false;
    }
  }

  /** Its present users keep their connections, and with them the DuckDB. */
  private void stopForCatalogs() throws SQLException {
    Db old = forCatalogs;
    forCatalogs = null;
    if (old != null) {
      old.close();
    }
  }
}
