package dev.fdl.vgi.internal.adapter;

import dev.fdl.FdlException;
import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.sql.Db;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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

  private final Repo repo;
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
    this.repo = repo;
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
  Session connect(VersionId id) throws IOException, SQLException {
    Version version = Revisions.live(repo, Revision.of(id));
    refuseHiddenFiles(version);
    if (!attached.contains(id)) {
      lake.attach(version, id.text());
      attached.add(id);
    }
    return new Session();
  }

  /** DuckDB reads a folder directly, so it would follow a link that a server's store hides. */
  private void refuseHiddenFiles(Version version) throws IOException {
    if (!isServedFolder()) {
      return;
    }
    try (LakeView view = repo.read(version)) {
      for (Table table : view.tables()) {
        for (DataFile file : view.files(table, List.of())) {
          refuseIfHidden(file.key());
          if (file.deletes().isPresent()) {
            refuseIfHidden(file.deletes().get().key());
          }
        }
      }
    }
  }

  /** A folder's store refuses all writes only when a server has wrapped it. */
  private boolean isServedFolder() {
    try {
      if (store.folder().isPresent()) {
        store.requireWritable();
      }
      return false;
    } catch (StoreException readOnly) {
      return true;
    }
  }

  private void refuseIfHidden(Key key) throws IOException {
    if (store.stat(key).isEmpty() && Files.exists(Path.of(store.location() + key))) {
      throw new FdlException(
          key + " is not served: it is hidden, or a link that leads elsewhere",
          "Ask the publisher to replace it with a plain file.");
    }
  }

  void release() {
    if (users.decrementAndGet() == 0) {
      lake.close();
    }
  }
}
