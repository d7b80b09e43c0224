package dev.fdl.internal.transfer.sync;

import dev.fdl.SyncOptions;
import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.merge.CatalogMerge;
import dev.fdl.internal.merge.MergeRules;
import dev.fdl.internal.merge.Merged;
import dev.fdl.internal.merge.VersionMerge;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Makes the versions of a sync. */
record SyncMerge(Storage repo, SyncOptions options) {
  /** Gives a stage the versions that the clone does not have yet. */
  @FunctionalInterface
  interface Preparation {
    void on(Stage stage) throws IOException;
  }

  /**
   * Merges a branch's two tips. The origin's is the first parent, so that the numbers which its
   * readers know keep their meaning.
   */
  VersionRecord merge(SyncPlan.Step step, Preparation preparation, boolean publishes)
      throws IOException, SQLException {
    return CommitLoop.run(
        repo,
        stage -> {
          preparation.on(stage);
          Versions versions = stage.versions();
          VersionRecord ours = tip(versions, step.ref(), step.ours().orElseThrow());
          VersionRecord theirs = versions.get(step.theirs().orElseThrow());
          repo.requireWritable(List.of(ours, theirs));
          NewVersion version =
              new NewVersion(
                  versions, options.author(), "Sync " + step.ref().name() + " with its origin");
          MergeRules rules =
              new MergeRules(MergeRules.Purpose.MERGE_INTO_THEIRS, options.resolution());
          CatalogMerge merge =
              new VersionMerge(versions, stage.open(), stage.rows()).all(rules, ours, theirs);
          Merged merged;
          try {
            merged = merge.run(stage.newCatalog());
          } catch (CatalogMerge.Conflicts e) {
            // A table may be on another branch only, so its name is wrong for sure only if
            // conflicts remain.
            rules.requireAmong(merge.names());
            throw e.explain(
                "The %s conflicts with the origin's".formatted(step.ref()),
                "No branch has changed. Choose whose side wins where they conflict: ours is the clone's. Or fetch the origin's branch under another name, merge that without committing, and correct the result with SQL.");
          }
          version
              .after(theirs, stage.open().catalog(theirs))
              .merging(ours)
              .noting(merged.note(theirs.id(), ours.id()));
          VersionRecord made = stage.add(version, merged.catalog());
          if (publishes) {
            stage.publishOn(step.ref(), step.ours());
          }
          return () -> made;
        });
  }

  /**
   * Puts the same contents on top of a tip that the other side has expired, and so can never name
   * again.
   */
  VersionRecord renew(RefName branch, VersionId expired) throws IOException, SQLException {
    return CommitLoop.run(
        repo,
        stage -> {
          VersionRecord tip = tip(stage.versions(), branch, expired);
          Catalog catalog = stage.open().catalog(tip);
          NewVersion version =
              new NewVersion(
                  stage.versions(),
                  options.author(),
                  "Repeat " + tip.label() + ", which has expired in another copy");
          VersionRecord made =
              stage.add(version.after(tip, catalog).withoutChecks(), stage.copy(catalog));
          stage.publishOn(branch, Optional.of(expired));
          return () -> made;
        });
  }

  /** Fails if the branch has moved since the plan, which makes the sync start again. */
  private VersionRecord tip(Versions versions, RefName branch, VersionId planned)
      throws IOException {
    VersionRecord tip =
        versions.get(repo.refs().read(branch).orElseThrow(() -> Refusals.deleted(branch)).id());
    if (!tip.id().equals(planned)) {
      throw Refusals.stale(versions, branch, tip);
    }
    return tip;
  }
}
