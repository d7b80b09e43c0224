package dev.fdl.internal.ops;

import dev.fdl.PullResult;
import dev.fdl.PushOptions;
import dev.fdl.Resolution;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.merge.CatalogMerge;
import dev.fdl.internal.merge.WorkReplay;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Brings a working catalog up to a version of its branch, keeping all its own work. */
public final class Pull {
  private Pull() {}

  public static PullResult run(Storage repo, Path path, Resolution resolution)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      return run(work, resolution);
    }
  }

  /** A commit checks rows, which on an expired base may be in files that are gone. */
  static void beforeRebase(WorkingCatalog work, PushOptions push) throws IOException, SQLException {
    Optional<VersionId> base = work.state().base();
    if (push.rebase()
        && work.state().merge().isEmpty()
        && base.isPresent()
        && work.versions().isExpired(base.get())) {
      run(work, push.resolution());
    }
  }

  private static PullResult run(WorkingCatalog work, Resolution resolution)
      throws IOException, SQLException {
    Versions versions = work.versions();
    Optional<VersionId> tip = new Upstream(work).tip();
    boolean behind = tip.isPresent() && !tip.equals(work.state().base());
    if (behind) {
      VersionRecord version = versions.get(tip.get());
      try (Stage stage = Stage.of(work)) {
        new WorkReplay(work, stage, resolution).moveTo(version);
      } catch (CatalogMerge.Conflicts e) {
        throw WorkReplay.explain(e, versions, version);
      }
    }
    List<Version> unpushed = new ArrayList<>();
    work.pending().forEach(staged -> unpushed.add(staged.record()));
    return new PullResult(
        tip.isEmpty() ? Optional.empty() : Optional.of(versions.get(tip.get())),
        behind,
        List.copyOf(unpushed));
  }
}
