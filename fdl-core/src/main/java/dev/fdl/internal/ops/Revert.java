package dev.fdl.internal.ops;

import dev.fdl.RefusedException;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.replay.SpentIds;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.format.Provenance;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.merge.Lineages;
import dev.fdl.internal.merge.RestoredFiles;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Publishes an old version's contents as a new version. The two share all their files. */
public final class Revert {
  private Revert() {}

  /** Returns nothing if the branch already has those contents, as it does when this is repeated. */
  public static Optional<Version> run(Storage repo, RevertOptions options)
      throws IOException, SQLException {
    RefName branch =
        options.branch().isPresent() ? RefName.branch(options.branch().get()) : repo.refs().head();
    Revision line = Revision.of(branch.key().path());
    Resolver resolver = new Resolver(repo.versions());
    VersionRecord tip = resolver.version(line);
    VersionRecord old = resolver.liveVersion(options.target().along(line));
    repo.requireWritable(List.of(tip, old));
    return CommitLoop.run(
        repo,
        stage -> {
          // A revert takes back all that came after its target, which must not include unseen work.
          if (!repo.refs().stillNames(branch.key(), tip.id())) {
            throw new RefusedException(
                "The " + branch + " moved while it was being reverted",
                "Look at the log, then run it again if you still want to.");
          }
          Optional<Version> made = add(stage, options, branch, tip, old);
          made.ifPresent(version -> stage.publishOn(branch, Optional.of(tip.id())));
          return () -> made;
        });
  }

  private static Optional<Version> add(
      Stage stage, RevertOptions options, RefName branch, VersionRecord tip, VersionRecord old)
      throws IOException, SQLException {
    Versions versions = stage.versions();
    String message = options.message().orElseGet(() -> "Revert to " + versions.label(old, branch));
    NewVersion version = new NewVersion(versions, options.author(), message).withFilesOf(old);
    List<CatalogState> states = stage.open().states(tip, old);
    CatalogState now = states.get(0);
    CatalogState then = states.get(1);
    if (haveSameContents(now.state(), then.state())) {
      return Optional.empty();
    }
    version
        .after(tip, now.catalog())
        .noting(RestoredFiles.note(old.id(), now.state(), then.state()))
        .noting(new Lineages(versions).ofRevert(tip, old, now, then))
        .noting(Provenance.ofRevertTo(old.id()));
    Catalog next = stage.copy(then.catalog());
    SpentIds.carryOver(now.catalog(), next, versions.repo().options().clock().instant());
    return Optional.of(stage.add(version, next));
  }

  private static boolean haveSameContents(LakeState one, LakeState other) {
    for (LakeState state : List.of(one, other)) {
      state.shapes().replaceAll((id, s) -> new Shape(s.columns(), 0, s.partition(), s.sort()));
    }
    return one.equals(other);
  }
}
