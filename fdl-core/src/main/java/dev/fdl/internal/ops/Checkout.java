package dev.fdl.internal.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.CheckoutOptions;
import dev.fdl.CheckoutResult;
import dev.fdl.FdlException;
import dev.fdl.UnsavedWorkException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.sql.Db;
import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Background;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.NewerFormat;
import dev.fdl.internal.ducklake.freeze.Thaw;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Makes a working catalog, or gives one the contents of another version. */
public final class Checkout {
  private final Storage repo;
  private final Versions versions;
  private final Resolver.Target target;
  private final WorkingCatalog work;
  private final Catalogs catalogs;
  private final boolean force;

  private Checkout(
      Versions versions,
      Resolver.Target target,
      WorkingCatalog work,
      Catalogs catalogs,
      boolean force) {
    this.repo = versions.repo();
    this.versions = versions;
    this.target = target;
    this.work = work;
    this.catalogs = catalogs;
    this.force = force;
  }

  public static CheckoutResult run(Storage repo, Path path, CheckoutOptions options)
      throws IOException, SQLException {
    return run(
        repo, path, new Resolver(repo.versions()).resolveLive(options.revision()), options.force());
  }

  static CheckoutResult run(Storage repo, Path path, Resolver.Target target, boolean force)
      throws IOException, SQLException {
    Versions versions = repo.versions();
    target.version().ifPresent(versions::remember);
    try (Background<?, ?> unused = repo.engines().warmUp();
        WorkingCatalog work = WorkingCatalog.openForCheckout(repo, path, force);
        Catalogs catalogs = repo.catalogs()) {
      boolean rewritten = new Checkout(versions, target, work, catalogs, force).run();
      return new CheckoutResult(
          work.attachSql(target.version()),
          target.version().map(Version.class::cast),
          target.branch().map(RefName::name),
          rewritten);
    }
  }

  private boolean run() throws IOException, SQLException {
    if (!force) {
      requireNothingUnpushed();
    }
    if (!work.exists()) {
      work.create(catalogs, contents());
      return false;
    }
    if (!force && !work.isWhole()) {
      throw unsaved("may hold uncommitted work: it does not match the state in its .fdl folder");
    }
    WorkingCatalog.Replacement contents = contents();
    try {
      return work.rewrite(catalogs, sqlite -> plan(sqlite, contents));
    } catch (SQLException e) {
      if (!WorkingCatalog.isDamage(e)) {
        throw e;
      }
      if (!force) {
        throw unsaved("is damaged, and may hold uncommitted work");
      }
      work.create(catalogs, contents);
      return true;
    }
  }

  private void requireNothingUnpushed() throws IOException {
    Optional<WorkState> state = work.savedState();
    if (state.isEmpty() || state.get().pending().isEmpty()) {
      return;
    }
    int waiting = state.get().pending().size();
    if (work.belongsHere()) {
      Upstream upstream = new Upstream(work);
      Optional<VersionId> tip = upstream.settle(state.get().branch());
      waiting = upstream.waiting(work.state(), tip).size();
    }
    if (waiting > 0) {
      throw unsaved("has " + Text.count(waiting, "unpushed commit"));
    }
  }

  private Optional<WorkingCatalog.Replacement> plan(Db sqlite, WorkingCatalog.Replacement contents)
      throws IOException, SQLException {
    if (force) {
      return Optional.of(contents);
    }
    if (hasChanges(sqlite)) {
      throw unsaved("has uncommitted changes");
    }
    WorkState now = work.state();
    boolean moved = !Thaw.dataPathOf(sqlite).equals(Optional.of(repo.dataPath()));
    if (moved
        || NewerFormat.isFormatOf(sqlite)
        || !now.remote().equals(work.remote())
        || !now.head().equals(contents.state().base())) {
      return Optional.of(contents);
    }
    work.save(
        contents.state().withBaseline(now.baseline(), false).withCheckpoint(now.checkpoint()));
    return Optional.empty();
  }

  private boolean hasChanges(Db sqlite) throws IOException, SQLException {
    try {
      return work.freeze(sqlite, catalogs).changed();
    } catch (FdlException couldNotBeCommitted) {
      return true;
    }
  }

  private UnsavedWorkException unsaved(String finding) {
    return new UnsavedWorkException(work.folder().file() + " " + finding);
  }

  private WorkingCatalog.Replacement contents() throws IOException, SQLException {
    Path catalog;
    if (target.version().isPresent()) {
      catalog = work.folder().fetch(versions, target.version().get());
    } else {
      catalog = work.folder().draft().resolve(Layout.CATALOG);
      Instant now = repo.options().clock().instant();
      catalogs.createEmpty(catalog, repo.dataPath(), now, mainSchemaUuid()).finish();
    }
    Optional<VersionId> base = target.version().map(VersionRecord::id);
    return new WorkingCatalog.Replacement(
        catalog,
        new WorkState(
            work.remote(),
            target.branch(),
            0,
            base,
            List.of(),
            "",
            false,
            List.of(),
            Optional.empty(),
            Optional.empty()));
  }

  /** All who check out the empty repository get this uuid, so that their work can be combined. */
  private String mainSchemaUuid() {
    String seed = "main of " + repo.config().id().orElse("");
    return UUID.nameUUIDFromBytes(seed.getBytes(UTF_8)).toString();
  }
}
