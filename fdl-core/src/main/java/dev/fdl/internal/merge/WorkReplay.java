package dev.fdl.internal.merge;

import static java.util.stream.Collectors.toSet;

import dev.fdl.ConflictException;
import dev.fdl.FdlException;
import dev.fdl.RefusedException;
import dev.fdl.Resolution;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.replay.LastSnapshot;
import dev.fdl.internal.format.CheckSummary;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.MergeBase;
import dev.fdl.internal.history.Picks;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
import dev.fdl.internal.work.WorkContents;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Carries a working catalog's commits, and the work beyond them, onto another version. */
public final class WorkReplay {
  private final WorkingCatalog work;
  private final Versions versions;
  private final Catalogs catalogs;
  private final Stage stage;
  private final MergeRules rules;
  private final Lineages lineages;

  private final Map<String, String> remade = new HashMap<>();

  public WorkReplay(WorkingCatalog work, Stage stage, Resolution resolution) {
    this.work = work;
    this.stage = stage;
    this.versions = stage.versions();
    this.catalogs = stage.catalogs();
    this.rules = new MergeRules(MergeRules.Purpose.REBASE, resolution);
    this.lineages = new Lineages(versions);
  }

  public static ConflictException explain(
      CatalogMerge.Conflicts conflicts, Versions versions, Version tip) {
    return conflicts.explain(
        "This work conflicts with " + versions.label(tip),
        "Nothing has changed. Choose whose side wins where they conflict, publish the work as a new branch, or force a checkout and do it again on the new tip.");
  }

  /** Follows a publish, which stands whatever happens here. Returns a note if it stays behind. */
  public Optional<String> catchUp(VersionRecord tip) {
    try {
      Errors.run(() -> moveTo(tip));
      return Optional.empty();
    } catch (CatalogMerge.Conflicts e) {
      String summary =
          versions.label(tip) + " is published, but later changes here conflict with it";
      FdlException why =
          e.explain(summary, "Commit them to a new branch, or force a checkout to discard them.");
      return Optional.of(why.getMessage() + "\n" + why.hint());
    } catch (FdlException e) {
      return Optional.of(
          "%s is published, but the working catalog has not caught up: %s\nFix that cause, then pull."
              .formatted(versions.label(tip), e.getMessage()));
    }
  }

  /** Gives the working catalog a version's contents, with all its own work on top. */
  public void moveTo(VersionRecord tip) throws IOException, SQLException {
    WorkState state = work.state();
    work.requireNoOpenMerge();
    work.folder().fetch(versions, tip);
    List<VersionId> waiting = new Upstream(work).waiting(state, Optional.of(tip.id()));
    List<VersionId> copies = commits(waiting, tip).stream().map(Version::id).toList();
    VersionId head = copies.isEmpty() ? tip.id() : copies.get(copies.size() - 1);
    // A rebase onto this same tip may be on its way still.
    List<WorkState.Attempt> undecided =
        state.attempts().stream()
            .filter(a -> a.onto().equals(tip.id()) && waiting.contains(a.original()))
            .map(
                a ->
                    new WorkState.Attempt(
                        copies.get(waiting.indexOf(a.original())), a.copy(), a.onto()))
            .toList();
    WorkState next =
        state
            .withRemote(work.remote())
            .withHistory(Optional.of(tip.id()), copies)
            .withAttempts(undecided);
    work.rewrite(
        catalogs,
        sqlite -> {
          WorkContents frozen = work.freeze(sqlite, catalogs);
          Path contents = work.folder().catalogOf(head);
          if (frozen.changed()) {
            Merged merged = uncommitted(frozen, head);
            stage.rows().drafts().store(merged.written());
            contents = merged.catalog().file();
          }
          stage.storeFiles();
          return Optional.of(
              new WorkingCatalog.Replacement(contents, next.withBaseline("", frozen.changed())));
        });
  }

  /** Makes a local copy of each commit on top of {@code tip}. Its own parent is its base. */
  public List<VersionRecord> commits(List<VersionId> originals, VersionRecord tip)
      throws IOException, SQLException {
    List<VersionRecord> copies = new ArrayList<>();
    VersionRecord onto = tip;
    for (VersionId id : originals) {
      VersionRecord original = versions.get(id);
      Catalog parent = catalogOf(onto.id());
      onto = copy(original, onto, parent, copies.size() == originals.size() - 1);
      copies.add(onto);
      // Each open catalog holds memory, and slows the opening of the next.
      parent.finish();
      if (!original.parents().isEmpty()) {
        catalogOf(original.parents().get(0)).finish();
      }
    }
    return copies;
  }

  private VersionRecord copy(
      VersionRecord original, VersionRecord onto, Catalog ontoCatalog, boolean isLast)
      throws IOException, SQLException {
    NewVersion version =
        new NewVersion(versions, original.author(), original.message())
            .after(onto, ontoCatalog)
            .withFilesOf(original);
    // Only the last copy must pass, so that a further commit can correct an earlier one.
    if (!isLast || CheckSummary.of(original).overridden()) {
      version.withoutChecks();
    }
    Ancestry ancestry = new Ancestry(versions);
    if (original.provenance().isReplay()) {
      if (new Picks(ancestry).carrier(onto.id(), original).isPresent()) {
        throw new RefusedException(
            "This work picks or undoes a version, and the branch has since done the same",
            "Publish the work as a new branch and merge that, or force a checkout to discard it.");
      }
      version.noting(original.provenance());
    }
    for (VersionId source : original.parents().stream().skip(1).toList()) {
      if (!MergeBase.find(ancestry, onto.id(), source)
          .equals(MergeBase.find(ancestry, original.parents().get(0), source))) {
        throw new RefusedException(
            "This work merges %s, and the branch has since merged some of the same changes"
                .formatted(versions.label(versions.get(source))),
            "Publish the work as a new branch and merge that, or force a checkout and merge again.");
      }
      version.merging(versions.get(source));
    }
    Merged merged =
        replay(
            original.parents().stream().findFirst(),
            onto.id(),
            catalogOf(original.id()),
            Optional.of(original.id()));

    version.noting(merged.noteOfCopy(onto.id(), original));
    Catalog catalog =
        original.note().forgetsSnapshots().orElse(false)
            ? LastSnapshot.copy(merged.catalog(), stage.newCatalog())
            : merged.catalog();
    return stage.add(version.noting(original.note()), catalog);
  }

  /**
   * Applies what the working catalog has not committed to a version. The result's catalog is
   * finished.
   */
  public Merged uncommitted(WorkContents frozen, VersionId onto) throws IOException, SQLException {
    Merged merged = replay(work.state().head(), onto, frozen.catalog(), Optional.empty());
    merged.catalog().finish();
    return merged;
  }

  private Merged replay(
      Optional<VersionId> baseId, VersionId onto, Catalog incoming, Optional<VersionId> committedAs)
      throws IOException, SQLException {
    Optional<Catalog> base = Optional.empty();
    Lineage toOnto = Lineage.UNTRACED;
    Lineage toIncoming = Lineage.SAME;
    RebuiltTables rebuilt = RebuiltTables.NONE;
    if (baseId.isPresent()) {
      base = Optional.of(catalogOf(baseId.get()));
      toOnto = lineages.between(versions.get(baseId.get()), onto);
      toIncoming = lineages.between(versions.get(baseId.get()), committedAs.orElse(baseId.get()));
      rebuilt =
          new RebuiltTables(
              committedAs.isPresent()
                  ? RebuiltTables.recorded(versions, committedAs.get(), baseId.get())
                  : RebuiltTables.between(versions.repo(), base.get(), incoming).stream()
                      .map(pair -> pair.before().uuid())
                      .collect(toSet()),
              RebuiltTables.recorded(versions, onto, baseId.get()));
    }
    CatalogMerge merge =
        new CatalogMerge(
            stage.rows(),
            rules,
            new CatalogMerge.Input(
                base,
                incoming,
                catalogOf(onto),
                toIncoming,
                toOnto,
                Set.of(),
                rebuilt,
                Doubts.NONE));
    // A table may be new in a later commit, so its name is wrong for sure only if conflicts remain.
    try {
      merge.follow(remade);
      Merged merged = merge.run(stage.newCatalog());
      remade.putAll(merge.remade());
      return merged;
    } catch (CatalogMerge.Conflicts e) {
      rules.requireAmong(merge.names());
      throw e;
    }
  }

  private Catalog catalogOf(VersionId id) throws IOException, SQLException {
    return work.catalogOf(id, catalogs);
  }
}
