package dev.fdl.internal.ops;

import dev.fdl.ExpiredException;
import dev.fdl.NoBranchException;
import dev.fdl.PushOptions;
import dev.fdl.PushResult;
import dev.fdl.RefusedException;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Failures;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.Upstream;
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
  private final Storage repo;
  private final WorkingCatalog work;
  private final Versions versions;
  private final Upstream upstream;
  private final RefName branch;
  private final boolean askedForNew;

  private Push(WorkingCatalog work, Versions versions, RefName branch, boolean askedForNew) {
    this.repo = versions.repo();
    this.work = work;
    this.versions = versions;
    this.upstream = new Upstream(work, versions);
    this.branch = branch;
    this.askedForNew = askedForNew;
  }

  public static PushResult run(Storage repo, Path path, PushOptions options)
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
      return new PushResult(
          state.branch().map(RefName::name), List.of(), false, 0, Optional.empty());
    }
    RefName branch = named.or(state::branch).orElseThrow(NoBranchException::new);
    try {
      return new Push(work, versions, branch, named.isPresent()).run();
    } catch (StaleBaseException stale) {
      Upstream upstream = new Upstream(work, versions);
      // A rebase that was cut short after it had published only has to be finished.
      boolean mayFinish =
          !state.attempts().isEmpty() && upstream.waiting(work.state(), upstream.tip()).isEmpty();
      if (!options.rebase() && !mayFinish) {
        throw stale;
      }
      return Rebase.run(work, branch, options.resolution());
    }
  }

  private PushResult run() throws IOException {
    List<Version> published = new ArrayList<>();
    work.pending().forEach(staged -> published.add(staged.record()));
    Optional<VersionId> tip = upstream.settleAndProbe(branch);
    int waiting = work.state().pending().size();
    boolean followed = work.state().branch().equals(Optional.of(branch));
    if (waiting == 0 && tip.isPresent() && (followed || tip.equals(work.state().base()))) {
      work.save(work.state().withBranch(branch));
      return new PushResult(
          Optional.of(branch.name()), List.copyOf(published), false, 0, Optional.empty());
    }
    upstream.requireBaseIsThere(tip);
    requireFresh(tip, followed);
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
    boolean created = askedForNew && tip.isEmpty();
    return new PushResult(
        Optional.of(branch.name()), List.copyOf(published), created, 0, recordPush());
  }

  /** The push stands even if this fails, and repeating it finds that out. */
  private Optional<String> recordPush() {
    try {
      work.save(work.state().withHistory(work.state().head(), List.of()).withBranch(branch));
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(
          "The work is published, but the working catalog could not record that: %s\nFix that cause, then push to the %s again."
              .formatted(Failures.explain(e).getMessage(), branch));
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
      throw Refusals.exists(versions, branch, versions.get(tip.get()));
    } else if (base.isEmpty() || !new Ancestry(versions).reaches(base.get(), tip.get())) {
      throw Refusals.stale(versions, branch, versions.get(tip.get()));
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
      throw tip.isEmpty() ? e : Refusals.stale(versions, branch, versions.get(tip.get().id()));
    }
  }

  /**
   * Gives the pending versions new ids, after a prune expired an upload that no ref had reached.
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
      Path catalog = work.folder().draft().resolve(Layout.CATALOG);
      Files.copy(work.folder().catalogOf(record.id()), catalog);
      reissued.put(
          record.id(),
          work.keep(NewVersion.reissue(versions, record, parents, catalog), catalog, versions)
              .record());
    }
    work.save(
        state.withHistory(state.base(), reissued.values().stream().map(Version::id).toList()));
  }
}
