package dev.fdl.internal.ops;

import dev.fdl.Change;
import dev.fdl.OpenMerge;
import dev.fdl.Status;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.format.Provenance;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkContents;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Compares a working catalog with its last commit and with its branch. It changes nothing. */
public final class WorkStatus {
  private WorkStatus() {}

  public static Status run(Storage repo, Path path) throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path);
        Catalogs catalogs = repo.catalogs()) {
      Optional<RefName> branch = work.state().branch();
      Versions versions = work.versions();
      Optional<VersionId> tip = Optional.empty();
      if (branch.isPresent()) {
        tip = repo.refs().read(branch.get()).map(Refs.Tip::id);
      }
      Upstream upstream = new Upstream(work);
      WorkState state = upstream.stateAt(tip);
      List<Version> unpushed = new ArrayList<>();
      for (VersionId id : upstream.waiting(state, tip)) {
        unpushed.add(versions.get(id));
      }
      WorkContents frozen = work.freeze(catalogs);
      List<Change> changes = List.of();
      if (frozen.changed()) {
        Optional<Catalog> head = work.head(catalogs);
        changes = Comparison.of(repo.config().dataDir(), head, frozen.catalog()).changes();
      }
      return new Status(
          state.branch().map(RefName::name),
          version(versions, state.base()),
          version(versions, tip),
          List.copyOf(unpushed),
          frozen.changed(),
          changes,
          state.merge().map(WorkStatus::describe));
    }
  }

  private static OpenMerge describe(WorkState.Merging merge) {
    Provenance note = Provenance.of(merge.note());
    OpenMerge.Kind kind =
        note.undoes().isPresent()
            ? OpenMerge.Kind.UNDO
            : note.isReplay() ? OpenMerge.Kind.PICK : OpenMerge.Kind.MERGE;
    return new OpenMerge(note.undoes().orElse(merge.source()), merge.conflicts(), kind);
  }

  private static Optional<Version> version(Versions versions, Optional<VersionId> id)
      throws IOException {
    return id.isEmpty() ? Optional.empty() : Optional.of(versions.get(id.get()));
  }
}
