package dev.fdl.internal.ops;

import dev.fdl.RefusedException;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.replay.SpentIds;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Provenance;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.merge.Lineages;
import dev.fdl.internal.merge.RestoredFiles;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.storage.Probe;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Publishes an old version's contents as a new version. The two share all their files. */
public final class Revert {
  private Revert() {}

  /** Returns nothing if the branch already has those contents, as it does when this is repeated. */
  public static Optional<Version> run(Storage repo, RevertOptions options)
      throws IOException, SQLException {
    Versions versions = repo.versions();
    RefName branch =
        options.branch().isPresent() ? RefName.branch(options.branch().get()) : repo.refs().head();
    Revision line = Revision.of(branch.key().path());
    Resolver resolver = new Resolver(versions);
    VersionRecord tip = resolver.version(line);
    VersionRecord old = resolver.liveVersion(options.target().along(line));
    String message = options.message().orElseGet(() -> "Revert to " + versions.label(old, branch));
    NewVersion version = new NewVersion(versions, options.author(), message).withFilesOf(old);
    repo.requireWritable(List.of(tip, old));
    try (OpenVersions open = OpenVersions.start(versions)) {
      List<CatalogState> states = open.states(tip, old);
      if (haveSameContents(states.get(0).state(), states.get(1).state())) {
        return Optional.empty();
      }
      version.noting(RestoredFiles.note(old.id(), states.get(0).state(), states.get(1).state()));
      version
          .noting(new Lineages(versions).ofRevert(tip, old, states.get(0), states.get(1)))
          .noting(Provenance.ofRevertTo(old.id()));
      Path folder = Files.createDirectory(open.scratch("new"));
      Catalog now = states.get(0).catalog();
      Catalog next =
          open.catalogs().copy(states.get(1).catalog().file(), folder.resolve(Layout.CATALOG));
      next.setDataPath(repo.dataPath());
      SpentIds.carryOver(now, next, repo.options().clock().instant());
      Staged staged = version.after(tip, now).build(next);
      Probe.run(repo);
      try {
        Publish.move(versions, branch, staged.record(), List.of(staged));
      } catch (StaleBaseException e) {
        throw new RefusedException(
            "The " + branch + " moved while it was being reverted",
            "Look at the log, then run it again if you still want to.");
      }
      return Optional.of(staged.record());
    }
  }

  private static boolean haveSameContents(LakeState one, LakeState other) {
    for (LakeState state : List.of(one, other)) {
      state.shapes().replaceAll((id, s) -> new Shape(s.columns(), 0, s.partition(), s.sort()));
    }
    return one.equals(other);
  }
}
