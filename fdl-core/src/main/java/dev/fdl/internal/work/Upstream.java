package dev.fdl.internal.work;

import dev.fdl.NoBranchException;
import dev.fdl.RefusedException;
import dev.fdl.VersionId;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Probe;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Where a working catalog stands against its branch. A push that was cut short may have landed. */
public final class Upstream {
  private final WorkingCatalog work;
  private final Versions versions;
  private final Storage repo;

  public Upstream(WorkingCatalog work) throws IOException {
    this.work = work;
    this.versions = work.versions();
    this.repo = versions.repo();
  }

  /** The tip of the working catalog's branch; empty if the branch has never had one. */
  public Optional<VersionId> tip() throws IOException {
    RefName branch = work.state().branch().orElseThrow(NoBranchException::new);
    Optional<VersionId> tip = settle(Optional.of(branch));
    if (tip.isEmpty() && work.state().base().isPresent()) {
      throw Refusals.deleted(branch);
    }
    requireBaseIsThere(tip);
    return tip;
  }

  /**
   * Notes which pending versions an earlier push published without getting the store's answer.
   *
   * @return the branch's tip
   */
  public Optional<VersionId> settle(Optional<RefName> branch) throws IOException {
    if (branch.isEmpty()) {
      return Optional.empty();
    }
    return settle(branch.get(), repo.refs().read(branch.get()));
  }

  /** Settles the pending versions against a branch's tip, and runs {@link #probeOnce} meanwhile. */
  public Optional<VersionId> settleAndProbe(RefName branch) throws IOException {
    List<Refs.Tip> tip = new ArrayList<>();
    repo.together(() -> repo.refs().read(branch).ifPresent(tip::add), this::probeOnce);
    return settle(branch, tip.stream().findFirst());
  }

  private Optional<VersionId> settle(RefName branch, Optional<Refs.Tip> read) throws IOException {
    Optional<VersionId> tip = read.map(Refs.Tip::id);
    WorkState settled = stateAt(tip);
    if (!settled.equals(work.state())) {
      new RefIndex(repo).update(branch, Optional.of(RefIndex.UNKNOWN), tip);
      work.save(settled.withBranch(branch));
    }
    return tip;
  }

  /** The state, less the pending versions that this tip turns out to hold. */
  public WorkState stateAt(Optional<VersionId> tip) throws IOException {
    WorkState state = work.state();
    if (tip.isPresent() && !tip.equals(state.base())) {
      Ancestry history = new Ancestry(versions);
      for (int i = state.pending().size() - 1; i >= 0; i--) {
        if (history.reaches(tip.get(), state.pending().get(i))) {
          return state.published(state.pending().get(i));
        }
      }
    }
    return state;
  }

  /**
   * The last rebase that a branch turns out to hold. Its pending versions are published under other
   * ids, though the working catalog has not caught up.
   */
  public Optional<WorkState.Attempt> landed(WorkState state, Optional<VersionId> tip)
      throws IOException {
    Optional<WorkState.Attempt> landed = Optional.empty();
    for (WorkState.Attempt attempt : state.attempts()) {
      if (tip.isPresent()
          && versions.find(attempt.copy()).isPresent()
          && new Ancestry(versions).reaches(tip.get(), attempt.copy())) {
        landed = Optional.of(attempt);
      }
    }
    return landed;
  }

  /** The pending versions whose changes a branch lacks. */
  public List<VersionId> waiting(WorkState state, Optional<VersionId> tip) throws IOException {
    return landed(state, tip).map(a -> state.published(a.original())).orElse(state).pending();
  }

  /** A mirror or a restored backup may be behind the working catalog, whose own copy hides that. */
  public void requireBaseIsThere(Optional<VersionId> tip) throws IOException {
    Optional<VersionId> base = work.state().base();
    if (base.isPresent() && !base.equals(tip) && repo.versions().find(base.get()).isEmpty()) {
      throw new RefusedException(
          "%s lacks the version %s, on which this working catalog is based"
              .formatted(repo.store().location(), base.get().abbreviated()),
          "If it is a mirror or a backup, bring it up to date first. If the original is lost, do"
              + " not prune: keep this file, check out another, and copy the rows over with SQL.");
    }
  }

  /** Makes sure that the store honours conditional writes, the first time that it is written to. */
  public void probeOnce() throws IOException {
    WorkState.Remote remote = work.remote();
    if (!remote.probed()) {
      repo.requireWritable(List.of());
      Probe.run(repo);
      work.save(
          work.state().withRemote(new WorkState.Remote(remote.location(), remote.id(), true)));
    }
  }
}
