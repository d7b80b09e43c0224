package dev.fdl.vgi.internal.adapter;

import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.sql.Db;
import dev.fdl.store.Store;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.duckdb.DuckDBConnection;

/**
 * The DuckDB that runs scans. It closes once its owner has released it and every session is closed.
 */
final class ScanEngine {
  private static final int MAX_VERSIONS = 16;

  private final Store store;
  private final Lake lake;
  private final List<String> credentials;
  private final Set<VersionId> attached = new HashSet<>();
  private final AtomicInteger users = new AtomicInteger(1);

  /** One scan's connection. */
  final class Session extends Db {
    private Session() throws SQLException {
      super(((DuckDBConnection) lake.connection()).duplicate());
      users.incrementAndGet();
    }

    @Override
    public void close() throws SQLException {
      try {
        super.close();
      } finally {
        release();
      }
    }
  }

  private ScanEngine(Repo repo, Store store) throws IOException {

    this.store = store;
    this.credentials = store.access().duckDbSetup();
    this.lake = repo.hosting().connect();
  }

  static ScanEngine start(Repo repo, Store store) throws IOException, SQLException {
    ScanEngine engine = new ScanEngine(repo, store);
    try {
      Db db = new Db(engine.lake.connection());
      ArrowExport.configure(db);
      // The cache would grow with the bytes that are scanned.
      db.execute("SET GLOBAL enable_external_file_cache = false");
      return engine;
    } catch (SQLException e) {
      engine.release();
      throw e;
    }
  }

  /** Whether it has many versions open, or its credentials have been renewed since it started. */
  boolean needsRestart() throws IOException {
    return attached.size() > MAX_VERSIONS || !credentials.equals(store.access().duckDbSetup());
  }

  /** For one thread at a time. */
  Session connect(Version version) throws SQLException {
    if (!attached.contains(version.id())) {
      lake.attach(version, version.id().text());
      attached.add(version.id());
    }
    return new Session();
  }

  void release() {
    if (users.decrementAndGet() == 0) {
      lake.close();
    }
  }
}
