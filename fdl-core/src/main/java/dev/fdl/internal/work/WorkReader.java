package dev.fdl.internal.work;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.freeze.ChangeLog;
import dev.fdl.internal.ducklake.freeze.Freeze;
import dev.fdl.internal.ducklake.freeze.IncrementalFreeze;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.Ignored;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Freezes a working catalog in the cheapest way that is sure to be right. */
final class WorkReader {
  /** Below this a full freeze is as quick, and its tight layout keeps an attach over HTTP small. */
  private static final long INCREMENTAL_BYTES = 1 << 20;

  private final Storage repo;
  private final WorkFolder folder;
  private final WorkState state;
  private final Db sqlite;
  private final Catalogs catalogs;
  private final Path baseline;

  WorkReader(Storage repo, WorkFolder folder, WorkState state, Db sqlite, Catalogs catalogs) {
    this.repo = repo;
    this.folder = folder;
    this.state = state;
    this.sqlite = sqlite;
    this.catalogs = catalogs;
    this.baseline = folder.resolve(state.baseline());
  }

  WorkContents run() throws IOException, SQLException {
    Optional<ChangeLog.Mark> now = ChangeLog.mark(sqlite);
    Optional<ChangeLog.Changes> changes = Optional.empty();
    if (now.isPresent() && state.checkpoint().isPresent()) {
      changes = ChangeLog.between(sqlite, state.checkpoint().get().mark(), now.get());
    }
    Freeze.check(sqlite);
    if (!state.uncommitted() && changes.filter(logged -> logged.tables().isEmpty()).isPresent()) {
      return WorkContents.UNCHANGED;
    }
    Optional<Catalog> updated = changes.isEmpty() ? Optional.empty() : update(changes.get());
    Catalog frozen =
        updated.isPresent()
            ? updated.get()
            : Freeze.rows(sqlite, catalogs, draft(), repo.progress());
    boolean pathsMoved = Freeze.settlePaths(sqlite, frozen, repo.dataPath());
    addDeclarations(frozen);
    Optional<Catalog> published = Ignored.without(frozen, this::draft);
    if (published.isPresent()) {
      // The change log does not lead from such a catalog to the next.
      return !state.uncommitted() && hasBaselinesContents(published.get())
          ? WorkContents.UNCHANGED
          : new WorkContents(published.get(), Optional.empty());
    }
    if (!state.uncommitted() && equalsBaseline(frozen)) {
      return WorkContents.UNCHANGED;
    }
    return new WorkContents(frozen, pathsMoved ? Optional.empty() : now);
  }

  /** The SQLite file has none. If the baseline is lost, those of the last commit stand in. */
  private void addDeclarations(Catalog frozen) throws IOException {
    try {
      Declared.carryOver(catalogs.read(baseline), frozen);
    } catch (SQLException missingOrDamaged) {
      if (state.head().isPresent()) {
        Versions versions = repo.versions();
        versions.fromCatalog(
            versions.get(state.head().get()),
            head -> {
              Declared.carryOver(head, frozen);
              return true;
            });
      }
    }
  }

  private Path draft() throws IOException {
    return folder.draft().resolve(Layout.CATALOG);
  }

  private Optional<Catalog> update(ChangeLog.Changes changes) throws IOException, SQLException {
    // Blocks that DuckDB does not read would carry damage into the new version.
    if (!Files.exists(baseline)
        || Files.size(baseline) < INCREMENTAL_BYTES
        || !folder.digest(baseline).sha256().equals(state.checkpoint().orElseThrow().sha256())
        || !IncrementalFreeze.suits(catalogs.read(baseline), changes)) {
      return Optional.empty();
    }
    Catalog copy = catalogs.copy(baseline, draft());
    return IncrementalFreeze.apply(sqlite, copy, changes, repo.progress())
        ? Optional.of(copy)
        : Optional.empty();
  }

  /** False if the baseline cannot be read, so that no work is taken for unchanged. */
  private boolean equalsBaseline(Catalog frozen) {
    try {
      return frozen.sameAs(catalogs.read(baseline));
    } catch (SQLException missingOrDamaged) {
      return false;
    }
  }

  /** The snapshots of ignored work are no reason for a version. */
  private boolean hasBaselinesContents(Catalog frozen) {
    try {
      List<CatalogState> both =
          CatalogState.read(repo.config().dataDir(), catalogs.read(baseline), frozen);
      return both.get(0).state().equals(both.get(1).state());
    } catch (SQLException missingOrDamaged) {
      return false;
    }
  }
}
