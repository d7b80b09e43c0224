package dev.fdl.internal.ops;

import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Publishes a change that is built on each tip anew, with no working catalog, and never twice. */
final class BranchCommit {
  /** Adds the change to the stage as one version, or returns nothing if it does not fit the tip. */
  @FunctionalInterface
  interface Builder {
    Optional<VersionRecord> build(Stage stage, Optional<VersionRecord> tip)
        throws IOException, SQLException;
  }

  private final Storage repo;
  private final RefName branch;
  private final Optional<VersionRecord> base;

  /**
   * The versions that were sent, and are not known to have lost. However a commit failed, one of
   * them may have landed, or may yet.
   */
  private final List<VersionRecord> unsettled = new ArrayList<>();

  BranchCommit(Storage repo, RefName branch, Optional<VersionRecord> base) {
    this.repo = repo;
    this.branch = branch;
    this.base = base;
  }

  boolean isUnsettled() {
    return !unsettled.isEmpty();
  }

  Optional<Version> run(boolean mayRebase, Builder builder) throws IOException, SQLException {
    return CommitLoop.run(
        repo,
        stage -> {
          Optional<Version> made = stage(stage, mayRebase, builder).map(Version.class::cast);
          return () -> made;
        });
  }

  private Optional<VersionRecord> stage(Stage stage, boolean mayRebase, Builder builder)
      throws IOException, SQLException {
    Versions versions = stage.versions();
    base.ifPresent(versions::remember);
    Optional<VersionId> id = repo.refs().read(branch).map(Refs.Tip::id);
    if (id.isEmpty() && base.isPresent()) {
      throw Refusals.deleted(branch);
    }
    Optional<VersionRecord> tip =
        id.isEmpty() ? Optional.empty() : Optional.of(versions.get(id.get()));
    for (VersionRecord tried : unsettled) {
      if (id.isPresent() && new Ancestry(versions).reaches(id.get(), tried.id())) {
        return Optional.of(tried);
      }
    }
    // A swap cannot land once the branch has moved on from the version that it expects.
    unsettled.removeIf(tried -> !tried.parents().equals(id.stream().toList()));
    if (!mayRebase && !tip.equals(base)) {
      throw Refusals.stale(versions, branch, tip.orElseThrow());
    }
    Optional<VersionRecord> made = builder.build(stage, tip);
    made.ifPresent(version -> stage.publishOn(branch, id, () -> unsettled.add(version)));
    return made;
  }
}
