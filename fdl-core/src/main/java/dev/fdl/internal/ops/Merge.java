package dev.fdl.internal.ops;

import static java.util.Objects.requireNonNull;

import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.catalog.Catalog;
import dev.fdl.internal.catalog.Catalogs;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.merge.Replay;
import dev.fdl.internal.repo.History;
import dev.fdl.internal.repo.MergeBase;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Resolver;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.state.CatalogState;
import dev.fdl.internal.state.LakeState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Publishes a version that combines a branch's tip with another version, and has both as parents.
 */
public final class Merge {
  private final Repository repo;
  private final WorkingCatalog work;
  private final Versions versions;
  private final MergeOptions options;
  private final RefName branch;
  private final VersionRecord source;

  private Merge(WorkingCatalog work, Versions versions, MergeOptions options) throws IOException {
    this.repo = versions.repo();
    this.work = work;
    this.versions = versions;
    this.options = options;
    this.branch = work.state().branch().orElseThrow(NoBranchException::new);
    this.source = new Resolver(versions).version(options.source());
  }

  /** Returns nothing if the branch already has all of it, as it does when this is repeated. */
  public static Optional<Version> run(Repository repo, Path path, MergeOptions options)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      return new Merge(work, work.versions(), options).run();
    }
  }

  private Optional<Version> run() throws IOException, SQLException {
    requireNoOwnWork();
    for (Race race = new Race(); ; ) {
      VersionRecord tip = tip();
      try (Inspection inspection = Inspection.start(versions)) {
        Optional<VersionRecord> merged = attempt(inspection, tip);
        VersionRecord now = merged.orElse(tip);
        if (!work.state().base().equals(Optional.of(now.id()))) {
          Pull.catchUp(work, versions, inspection.catalogs(), now);
        }
        return merged.map(Version.class::cast);
      } catch (StaleBaseException lost) {
        race.backOff(lost);
      } catch (Replay.Conflicts e) {
        throw e.explain(
            "%s conflicts with %s at %s".formatted(source.label(), branch, tip.label()),
            "Nothing has changed. Revert the conflicting change on one side, merge, then make it"
                + " again. If both sides added columns to a table, copy it to another name on"
                + " each, drop it on both, merge, and join the copies with SQL.");
      }
    }
  }

  private VersionRecord tip() throws IOException {
    return versions.get(
        Pull.tipOf(work, versions)
            .orElseThrow(
                () ->
                    new FdlException(
                        "The " + branch + " has no version to merge into",
                        "Create it at the other version instead.")));
  }

  private void requireNoOwnWork() throws IOException, SQLException {
    Optional<VersionId> tip = Optional.of(tip().id());
    try (Catalogs catalogs = Catalogs.open()) {
      if (!Rebase.waiting(work.state(), versions, tip).isEmpty()
          || work.freeze(catalogs).changed()) {
        throw new FdlException(
            work.folder().file() + " has uncommitted or unpushed work, which a merge would publish",
            "Commit and push it first.");
      }
    }
  }

  private Optional<VersionRecord> attempt(Inspection inspection, VersionRecord tip)
      throws IOException, SQLException {
    History history = new History(versions);
    if (history.reaches(tip.id(), source.id())) {
      return Optional.empty();
    }
    repo.requireWritable(List.of(tip, source));
    MergeBase base = MergeBase.find(history, tip.id(), source.id());
    Set<VersionRecord> needed = new LinkedHashSet<>(List.of(tip, source));
    for (VersionId id : base.versions()) {
      needed.add(liveBase(id));
    }
    Map<VersionId, CatalogState> states = new HashMap<>();
    Iterator<CatalogState> read =
        inspection.states(needed.toArray(VersionRecord[]::new)).iterator();
    needed.forEach(version -> states.put(version.id(), read.next()));
    LakeState common = stateOf(base, states);
    CatalogState onto = requireNonNull(states.get(tip.id()));
    CatalogState incoming = requireNonNull(states.get(source.id()));
    if (incoming.state().equals(common)) {
      return Optional.empty();
    }
    String message =
        options.message().orElse("Merge " + options.source() + " into " + branch.name());
    Instant now = repo.options().clock().instant();
    Draft draft = new Draft(List.of(tip, source), now, options.author(), message, Map.of());
    Path folder = work.folder().draft();
    Set<String> restored = Restored.onBothSides(versions, tip.id(), source.id());
    Catalog next =
        Replay.run(
            repo,
            inspection.catalogs(),
            common,
            onto,
            incoming,
            restored,
            folder.resolve(Layout.CATALOG));
    VersionRecord merged =
        NewVersion.build(versions, next, Optional.of(onto.catalog()), draft, draft.parents())
            .record();
    Push.probeOnce(work, repo);
    Publish.move(versions, branch, merged, List.of(work.folder().keep(folder, merged.id())));
    return Optional.of(merged);
  }

  private VersionRecord liveBase(VersionId id) throws IOException {
    VersionRecord version = versions.get(id);
    if (versions.isExpired(id)) {
      throw new FdlException(
          "The merge base, v%d (%s), has expired, so what each side changed is not known"
              .formatted(version.seq(), id),
          "Attach both versions, and copy over what you need with SQL.");
    }
    return version;
  }

  private static LakeState stateOf(MergeBase base, Map<VersionId, CatalogState> states) {
    LakeState state = LakeState.empty();
    for (int i = 0; i < base.ancestors().size(); i++) {
      LakeState next = requireNonNull(states.get(base.ancestors().get(i))).state();
      state =
          i == 0 ? next : Replay.combine(stateOf(base.between().get(i - 1), states), state, next);
    }
    return state;
  }
}
