package dev.fdl.internal.ops;

import dev.fdl.ExpiredException;
import dev.fdl.PushOptions;
import dev.fdl.PushResult;
import dev.fdl.RefusedException;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.io.Digest;
import dev.fdl.internal.repo.History;
import dev.fdl.internal.repo.Probe;
import dev.fdl.internal.repo.RefIndex;
import dev.fdl.internal.repo.Refs;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Staged;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.work.WorkState;
import dev.fdl.internal.work.WorkingCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Publishes a working catalog's pending versions. */
public final class Push {
  private final Repository repo;
  private final WorkingCatalog work;
  private final Versions versions;
  private final RefName branch;
  private final boolean askedForNew;

  private Push(WorkingCatalog work, Versions versions, RefName branch, boolean askedForNew) {
    this.repo = versions.repo();
    this.work = work;
    this.versions = versions;
    this.branch = branch;
    this.askedForNew = askedForNew;
  }

  public static PushResult run(Repository repo, Path path, PushOptions options)
      throws IOException, SQLException {
    try (WorkingCatalog work = WorkingCatalog.open(repo, path)) {
      return run(work, work.versions(), options);
    }
  }

  static PushResult run(WorkingCatalog work, Versions versions, PushOptions options)
      throws IOException, SQLException {
    WorkState state = work.state();
    Optional<RefName> named = options.newBranch().map(RefName::branch);
    if (state.pending().isEmpty() && (named.isEmpty() || state.base().isEmpty())) {
      return new PushResult(state.branch().map(RefName::name), List.of(), false, 0);
    }
    RefName branch = named.or(state::branch).orElseThrow(NoBranchException::new);
    try {
      return new Push(work, versions, branch, named.isPresent()).run();
    } catch (StaleBaseException stale) {
      // A rebase that was cut short after it had published only has to be finished.
      boolean mayFinish =
          !state.attempts().isEmpty()
              && Rebase.waiting(work.state(), versions, Pull.tipOf(work, versions)).isEmpty();
      if (!options.rebase() && !mayFinish) {
        throw stale;
      }
      probeOnce(work, versions.repo());
      return RebasePush.run(work, branch);
    }
  }

  /**
   * Notes which pending versions an earlier push did publish, though it never heard so.
   *
   * @return the branch's tip
   */
  static Optional<VersionId> settle(
      WorkingCatalog work, Versions versions, Optional<RefName> branch) throws IOException {
    if (branch.isEmpty()) {
      return Optional.empty();
    }
    Optional<VersionId> tip = versions.repo().refs().read(branch.get()).map(Refs.Tip::id);
    WorkState state = work.state();
    Optional<VersionId> arrived = lastArrived(state, versions, tip);
    if (arrived.isPresent()) {
      new RefIndex(versions.repo()).update(branch.get(), Optional.of(RefIndex.UNKNOWN), tip);
      work.save(state.published(arrived.get()).withBranch(branch.get()));
    }
    return tip;
  }

  /**
   * The newest pending version that a tip holds: a push that was cut short may have got through.
   */
  static Optional<VersionId> lastArrived(
      WorkState state, Versions versions, Optional<VersionId> tip) throws IOException {
    if (tip.isPresent() && !tip.equals(state.base())) {
      History history = new History(versions);
      for (int i = state.pending().size() - 1; i >= 0; i--) {
        if (history.reaches(tip.get(), state.pending().get(i))) {
          return Optional.of(state.pending().get(i));
        }
      }
    }
    return Optional.empty();
  }

  private PushResult run() throws IOException {
    List<Version> published = new ArrayList<>();
    work.pending().forEach(staged -> published.add(staged.record()));
    Optional<VersionId> tip = settle(work, versions, Optional.of(branch));
    int waiting = work.state().pending().size();
    boolean followed = work.state().branch().equals(Optional.of(branch));
    if (waiting == 0 && tip.isPresent() && (followed || tip.equals(work.state().base()))) {
      work.save(work.state().withBranch(branch));
      return new PushResult(Optional.of(branch.name()), List.copyOf(published), false, 0);
    }
    requireBaseIsThere(work.state(), repo, tip);
    requireFresh(tip, followed);
    probeOnce(work, repo);
    try {
      publish(tip.isEmpty());
    } catch (ExpiredException e) {
      if (waiting == 0) {
        throw e;
      }
      reissue();
      publish(tip.isEmpty());
    }
    published.subList(published.size() - waiting, published.size()).clear();
    work.pending().forEach(staged -> published.add(staged.record()));
    work.save(work.state().withHistory(work.state().head(), List.of()).withBranch(branch));
    return new PushResult(
        Optional.of(branch.name()), List.copyOf(published), askedForNew && tip.isEmpty(), 0);
  }

  /** A mirror or a restored backup may be behind the working catalog, whose own copy hides that. */
  static void requireBaseIsThere(WorkState state, Repository repo, Optional<VersionId> tip)
      throws IOException {
    Optional<VersionId> base = state.base();
    if (base.isPresent() && !base.equals(tip) && repo.versions().find(base.get()).isEmpty()) {
      throw new RefusedException(
          "%s lacks the version %s, on which this working catalog is based"
              .formatted(repo.store().location(), base.get().abbreviated()),
          "If it is a mirror or a backup, bring it up to date first. If the original is lost, do"
              + " not prune: keep this file, check out another, and copy the rows over with SQL.");
    }
  }

  /** Saves uploading what would be refused. Publishing checks again. */
  private void requireFresh(Optional<VersionId> tip, boolean followed) throws IOException {
    Optional<VersionId> base = work.state().base();
    if (tip.isEmpty()) {
      if (!askedForNew && base.isPresent()) {
        throw Refusals.deleted(branch);
      }
    } else if (!followed) {
      throw Refusals.exists(branch, versions.get(tip.get()));
    } else if (base.isEmpty() || !new History(versions).reaches(base.get(), tip.get())) {
      throw Refusals.stale(branch, versions.get(tip.get()));
    }
  }

  static void probeOnce(WorkingCatalog work, Repository repo) throws IOException {
    WorkState.Remote remote = work.remote();
    if (!remote.probed()) {
      repo.requireWritable(List.of());
      Probe.run(repo);
      work.save(
          work.state().withRemote(new WorkState.Remote(remote.location(), remote.id(), true)));
    }
  }

  private void publish(boolean isNew) throws IOException {
    List<Staged> uploads = work.pending();
    for (Staged staged : uploads) {
      if (!work.folder().hasRightHashes(staged.record())) {
        throw work.damagedCopy(staged.record().id());
      }
    }
    VersionRecord target = versions.get(work.state().head().orElseThrow());
    if (!isNew) {
      Publish.move(versions, branch, target, uploads);
      return;
    }
    try {
      Publish.create(versions, branch, target, uploads);
    } catch (RefusedException e) {
      // Losing the race to make a repository's first version is being stale.
      Optional<Refs.Tip> tip = askedForNew ? Optional.empty() : repo.refs().read(branch);
      throw tip.isEmpty() ? e : Refusals.stale(branch, versions.get(tip.get().id()));
    }
  }

  /**
   * A prune expired an upload that no ref had reached. Its id is spent, but its contents are not.
   */
  private void reissue() throws IOException {
    WorkState state = work.state();
    Map<VersionId, VersionRecord> reissued = new LinkedHashMap<>();
    for (Staged old : work.pending()) {
      VersionRecord record = old.record();
      List<VersionRecord> parents = new ArrayList<>();
      for (VersionId parent : record.parents()) {
        parents.add(reissued.getOrDefault(parent, versions.get(parent)));
      }
      Manifest files =
          versions.manifest(record).orElseThrow().edit(List.of(record.catalog().key()), Map.of());
      Path draft = work.folder().draft();
      Path catalog =
          Files.copy(work.folder().catalogOf(record.id()), draft.resolve(Layout.CATALOG));
      VersionRecord copy =
          NewVersion.write(
                  versions, draft, Digest.of(catalog), Draft.copyOf(record, parents), files)
              .record();
      versions.remember(work.folder().keep(draft, copy.id()));
      reissued.put(record.id(), copy);
    }
    work.save(
        state.withHistory(state.base(), reissued.values().stream().map(Version::id).toList()));
  }
}
