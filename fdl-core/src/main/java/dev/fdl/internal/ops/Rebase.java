package dev.fdl.internal.ops;

import dev.fdl.VersionId;
import dev.fdl.internal.catalog.Catalog;
import dev.fdl.internal.catalog.Catalogs;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.io.LocalFiles;
import dev.fdl.internal.merge.Replay;
import dev.fdl.internal.repo.History;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Staged;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.state.CatalogState;
import dev.fdl.internal.state.LakeState;
import dev.fdl.internal.work.Frozen;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Carries a working catalog's commits, and the work beyond them, onto another version. */
final class Rebase {
  static final String WAY_OUT =
      "Nothing has changed. Publish the work as a new branch to keep it, or force a checkout and"
          + " do it again on the new tip.";

  private final Repository repo;
  private final WorkingCatalog work;
  private final Versions versions;
  private final Catalogs catalogs;

  Rebase(WorkingCatalog work, Versions versions, Catalogs catalogs) {
    this.repo = versions.repo();
    this.work = work;
    this.versions = versions;
    this.catalogs = catalogs;
  }

  /**
   * The last rebase that a branch turns out to hold. Its pending versions are published under other
   * ids, though the working catalog has not caught up.
   */
  static Optional<WorkState.Attempt> landed(
      WorkState state, Versions versions, Optional<VersionId> tip) throws IOException {
    Optional<WorkState.Attempt> landed = Optional.empty();
    for (WorkState.Attempt attempt : state.attempts()) {
      if (tip.isPresent()
          && versions.find(attempt.copy()).isPresent()
          && new History(versions).reaches(tip.get(), attempt.copy())) {
        landed = Optional.of(attempt);
      }
    }
    return landed;
  }

  /** The pending versions whose changes a branch lacks. */
  static List<VersionId> waiting(WorkState state, Versions versions, Optional<VersionId> tip)
      throws IOException {
    return waiting(state, landed(state, versions, tip));
  }

  static List<VersionId> waiting(WorkState state, Optional<WorkState.Attempt> landed) {
    return landed.map(a -> state.published(a.original())).orElse(state).pending();
  }

  /** Makes a local copy of each commit on top of {@code tip}. Its own parent is its base. */
  List<Staged> commits(List<VersionId> originals, VersionRecord tip)
      throws IOException, SQLException {
    List<Staged> copies = new ArrayList<>();
    VersionRecord onto = tip;
    for (VersionId id : originals) {
      VersionRecord original = versions.get(id);
      Catalog parent = catalogOf(onto.id());
      Catalog next = replay(original.parents().stream().findFirst(), parent, catalogOf(id));
      Instant now = repo.options().clock().instant();
      Draft draft = new Draft(List.of(onto), now, original.author(), original.message(), Map.of());
      Staged built =
          NewVersion.build(versions, next, Optional.of(parent), draft, List.of(onto, original));
      Staged copy = work.folder().keep(LocalFiles.parent(next.file()), built.record().id());
      versions.remember(copy);
      copies.add(copy);
      onto = copy.record();
      // Each open catalog holds memory, and slows the opening of the next.
      parent.finish();
      if (!original.parents().isEmpty()) {
        catalogOf(original.parents().get(0)).finish();
      }
    }
    return copies;
  }

  /** Applies what the working catalog has not committed to a version, and returns that file. */
  Path uncommitted(Frozen frozen, VersionId onto) throws IOException, SQLException {
    Catalog next = replay(work.state().head(), catalogOf(onto), frozen.catalog());
    next.finish();
    return next.file();
  }

  private Catalog replay(Optional<VersionId> base, Catalog onto, Catalog incoming)
      throws IOException, SQLException {
    String dataDir = repo.config().dataDir();
    List<CatalogState> states =
        base.isEmpty()
            ? CatalogState.read(dataDir, onto, incoming)
            : CatalogState.read(dataDir, onto, incoming, catalogOf(base.get()));
    return Replay.run(
        repo,
        catalogs,
        base.isEmpty() ? LakeState.empty() : states.get(2).state(),
        states.get(0),
        states.get(1),
        Set.of(),
        work.folder().draft().resolve(Layout.CATALOG));
  }

  private Catalog catalogOf(VersionId id) throws IOException, SQLException {
    return LocalCopies.open(work, versions, catalogs, id);
  }
}
