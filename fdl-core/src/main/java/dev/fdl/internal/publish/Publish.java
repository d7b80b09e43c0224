package dev.fdl.internal.publish;

import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.RefusedException;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Failures;
import dev.fdl.common.text.Text;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.SweepList;
import dev.fdl.internal.format.SweepState;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Refusals;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.HistoryIndex;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Sweeps;
import dev.fdl.internal.storage.TagNotes;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes a ref name a version, safely against other publishers and against sweeps. The order of the
 * steps is the protocol: docs/spec.md gives the argument. Repeating a publish is harmless.
 */
public final class Publish {
  private static final int SWAP_ATTEMPTS = 6;
  private static final int SWEEP_READS = 50;

  private final Storage repo;
  private final Versions versions;
  private final Ancestry history;
  private final RefIndex refIndex;
  private final HistoryIndex historyIndex;
  private final RefName ref;

  /** What the caller saw the ref name. Empty to make it. */
  private final Optional<VersionId> from;

  private final boolean isNew;
  private final VersionRecord target;
  private final List<Staged> uploads;

  /** Swaps that were sent and not answered. Each may still land. */
  private final List<IOException> unanswered = new ArrayList<>();

  /** Ancestors that the caller has uploaded, and that no ref has reached yet. */
  private List<VersionRecord> uploaded = List.of();

  private boolean landedUnanswered;

  /** Whether the target need not descend from the tip. */
  private boolean isReset;

  /** Whether this makes the default branch. */
  private boolean isFirst;

  /** Whether this run put the target in the store, so that nobody else has seen it in a log. */
  private boolean targetIsFresh;

  private Publish(
      Versions versions,
      RefName ref,
      Optional<VersionId> from,
      VersionRecord target,
      List<Staged> uploads) {
    this.repo = versions.repo();
    this.versions = versions;
    this.history = new Ancestry(versions);
    this.refIndex = new RefIndex(repo);
    this.historyIndex = new HistoryIndex(repo);
    this.ref = ref;
    this.from = from;
    this.isNew = from.isEmpty();
    this.target = target;
    this.uploads = uploads;
    uploads.forEach(versions::remember);
  }

  /**
   * Makes a ref, or moves a branch to a descendant of its tip.
   *
   * @param copied ancestors that the caller has uploaded, and that no ref has reached yet
   * @param uploads the versions that the store may lack, parents first
   */
  public static void upload(
      Versions versions,
      RefName ref,
      Optional<VersionId> from,
      List<VersionRecord> copied,
      List<Staged> uploads)
      throws IOException {
    VersionRecord target = uploads.get(uploads.size() - 1).record();
    Publish publish = new Publish(versions, ref, from, target, uploads);
    publish.uploaded = copied;
    publish.run();
    DeclaredExport.of(target).follow(versions.repo(), ref.at(target.id()));
  }

  /** Makes a ref for a version that the store has. */
  public static void name(Versions versions, RefName ref, VersionRecord target) throws IOException {
    new Publish(versions, ref, Optional.empty(), target, List.of()).run();
    DeclaredExport.of(target).follow(versions.repo(), ref.at(target.id()));
  }

  /** Sets a branch to any version that the store has, if it still names {@code from}. */
  public static void reset(Versions versions, RefName branch, VersionId from, VersionRecord target)
      throws IOException {
    Publish publish = new Publish(versions, branch, Optional.of(from), target, List.of());
    publish.isReset = true;
    publish.run();
    DeclaredExport.of(target).follow(versions.repo(), branch.at(target.id()));
  }

  /**
   * Makes or advances a ref to a version that the caller has uploaded, with its new ancestors. What
   * that declares is not exported.
   */
  public static void copied(
      Versions versions,
      RefName ref,
      Optional<VersionId> from,
      VersionRecord target,
      List<VersionRecord> uploaded)
      throws IOException {
    Publish publish = new Publish(versions, ref, from, target, List.of());
    publish.uploaded = uploaded;
    publish.run();
  }

  /** Refuses a new name that another ref rules out. */
  public static void requireFreeName(Storage repo, RefName ref) throws IOException {
    List<RefName> taken = new ArrayList<>(repo.refs().names());
    taken.add(repo.refs().head());
    for (RefName other : taken) {
      if (ref.clashesWith(other)) {
        throw new FdlException(
            "There cannot be a " + ref + " beside the " + other, "Choose another name.");
      }
    }
  }

  private void run() throws IOException {
    List<VersionRecord> covered = new ArrayList<>(uploaded);
    uploads.forEach(staged -> covered.add(staged.record()));
    if (!covered.contains(target)) {
      covered.add(target);
    }
    repo.requireWritable(covered);
    // Every other name was checked against the default branch's, so that one is always free.
    isFirst = isNew && ref.equals(repo.refs().head());
    if (isNew && !isFirst) {
      requireFreeName(repo, ref);
    }
    Map<Key, VersionId> holds = new LinkedHashMap<>();
    covered.forEach(
        version ->
            holds.put(
                version.equals(target)
                    ? Claims.newKey(repo, ref)
                    : new Key(Layout.HOLDS + repo.ids().next()),
                version.id()));
    List<Storage.Step> lastWrites = uploadVersions();
    holds.forEach((hold, id) -> lastWrites.add(() -> repo.put(hold, RefFile.body(id))));
    try {
      repo.together(lastWrites);
      if (isNew && !isFirst) {
        requireUnclaimedName();
      }
      clearSweep(covered);
      Optional<VersionId> before = swap(covered, look(covered));
      // A delete finds a late push by its claim or else in the index, so the claim must stay until
      // the index has it. The default branch is never deleted.
      boolean mayReleaseAtOnce = refIndex.sawAsDefault(ref);
      repo.together(
          () -> refIndex.update(ref, before, Optional.of(target.id())),
          () -> {
            if (!uploads.isEmpty()) {
              historyIndex.add(uploads.stream().map(Staged::record).toList());
            }
          },
          () -> {
            if (mayReleaseAtOnce) {
              release(holds.keySet());
            }
          },
          this::noteTag);
    } finally {
      release(holds.keySet());
    }
  }

  private void noteTag() {
    try {
      if (!ref.isBranch()) {
        new TagNotes(repo).note(ref, target);
      }
    } catch (IOException notedWhenDeleted) {
      // The tag is made, and its caller must know that.
    }
  }

  /** Removes the holds from the store and from the set, unless a swap may still land. */
  private void release(Set<Key> holds) {
    // Only we can have published a fresh version, so finding it answers a single swap.
    boolean settled = unanswered.size() == 1 && landedUnanswered && targetIsFresh;
    if (unanswered.isEmpty() || settled) {
      repo.tidy(List.copyOf(holds));
      holds.clear();
    }
  }

  /** Claims before refs: a rival writes its ref and then removes its claim. */
  private void requireUnclaimedName() throws IOException {
    List<Claims.Claim> rivals = Claims.on(repo, ref::clashesWith);
    if (!rivals.isEmpty()) {
      throw new RefusedException(
          "There cannot be a %s beside the %s, which is being written"
              .formatted(ref, rivals.get(0).ref()),
          "Choose another name. If that command was cut short, this one is free in ten minutes.");
    }
    requireFreeName(repo, ref);
  }

  /** Returns the write of the last record, which need not wait for the holds, nor they for it. */
  private List<Storage.Step> uploadVersions() throws IOException {
    List<Storage.Step> lastRecord = new ArrayList<>();
    int done = 0;
    for (Staged staged : uploads) {
      repo.progress().update("Uploading versions", done++, uploads.size());
      repo.together(lastRecord);
      VersionRecord record = staged.record();
      Parallel.forEach(
          staged.parts().entrySet(),
          repo.store().concurrency(),
          part -> repo.put(part.getKey().key(), part.getValue()));
      lastRecord.clear();
      lastRecord.add(
          () ->
              targetIsFresh =
                  repo.put(Layout.inVersion(record.id(), Layout.RECORD), staged.recordBody())
                      && record.equals(target));
    }
    return lastRecord;
  }

  /** What was read once no sweep stood in the way. */
  private static final class Look {
    Optional<Refs.Tip> tip = Optional.empty();

    /** The files that are missing, if the ref names the version that the uploads follow. */
    @Nullable Set<Key> missing;
  }

  /** Reads at once all that must come after the sweep's state and before the swap. */
  private Look look(List<VersionRecord> covered) throws IOException {
    Look look = new Look();
    Set<VersionId> expired = ConcurrentHashMap.newKeySet();
    List<Storage.Step> steps = new ArrayList<>();
    covered.forEach(
        version ->
            steps.add(
                () -> {
                  if (versions.isExpired(version.id())) {
                    expired.add(version.id());
                  }
                }));
    steps.add(() -> look.tip = repo.refs().read(ref));
    Optional<VersionId> expected =
        isNew
            ? Optional.empty()
            : uploads.stream()
                .limit(1)
                .flatMap(first -> first.record().parents().stream())
                .findFirst();
    if (expected.isPresent()) {
      steps.add(() -> look.missing = missingFiles(covered, expected));
    }
    steps.add(refIndex::readAhead);
    if (!uploads.isEmpty()) {
      steps.add(historyIndex::readAhead);
    }
    repo.together(steps);
    for (VersionRecord version : covered) {
      if (expired.contains(version.id())) {
        throw versions.expired(version);
      }
    }
    if (!look.tip.map(Refs.Tip::id).equals(expected)) {
      look.missing = null;
    }
    return look;
  }

  /** A sweep proposed after our holds will see them. One proposed before must be dealt with. */
  private void clearSweep(List<VersionRecord> covered) throws IOException {
    Sweeps sweeps = new Sweeps(repo);
    for (int attempt = 0; attempt < SWEEP_READS; attempt++) {
      Sweeps.Seen seen = sweeps.read();
      if (seen.is(SweepState.Phase.IDLE)) {
        return;
      }
      Optional<SweepList> list = sweeps.list(seen);
      if (list.isEmpty()) {
        continue;
      }
      Optional<VersionRecord> listed =
          covered.stream().filter(v -> list.get().versions().contains(v.id())).findFirst();
      List<Key> lost = listed.isPresent() ? List.of() : list.get().among(filesOf(covered));
      if (listed.isEmpty() && lost.isEmpty()) {
        return;
      }
      if (seen.is(SweepState.Phase.SEALED)) {
        throw listed.isPresent() ? versions.expired(listed.get()) : NewFiles.lost(repo, lost);
      }
      if (sweeps.end(seen)) {
        return;
      }
    }
    throw new RefusedException(
        "Prunes kept starting while this was being published", "Run it again when they end.");
  }

  private Set<Key> filesOf(List<VersionRecord> covered) throws IOException {
    Set<Key> files = ConcurrentHashMap.newKeySet();
    versions.forEach(
        covered, "Reading manifests", version -> files.addAll(versions.files(version)));
    return new TreeSet<>(files);
  }

  private Set<Key> filesBeyond(List<VersionRecord> covered, VersionRecord kept) throws IOException {
    repo.requireWritable(List.of(kept));
    try {
      return versions.filesBeyond(covered, kept);
    } catch (DamageException | ExpiredException vouchesForNothing) {
      return filesOf(covered);
    }
  }

  /** Returns what the ref named before. */
  private Optional<VersionId> swap(List<VersionRecord> covered, Look look) throws IOException {
    try {
      boolean filesChecked = false;
      for (int attempt = 0; ; attempt++) {
        Optional<Refs.Tip> tip = attempt == 0 ? look.tip : repo.refs().read(ref);
        if (tip.isPresent() && holdsTarget(tip.get().id())) {
          landedUnanswered = true;
          return Optional.of(RefIndex.UNKNOWN);
        }
        try {
          requireSwappable(tip);
        } catch (RefusedException e) {
          // Only the default branch is never deleted, so only there does a landed swap always show.
          if (unanswered.isEmpty() || ref.equals(repo.refs().head())) {
            throw e;
          }
          throw unknown(e);
        }
        if (attempt == SWAP_ATTEMPTS) {
          throw new StoreException(
              "The store kept refusing to write " + repo.locate(ref.key()), "Run it again.", null);
        }
        if (!filesChecked) {
          requireNone(
              look.missing != null
                  ? look.missing
                  : missingFiles(
                      covered,
                      (tip.isPresent() || isFirst ? tip : repo.refs().read(repo.refs().head()))
                          .map(Refs.Tip::id)));
          filesChecked = true;
        }
        Store.Expect expect =
            tip.isEmpty()
                ? new Store.Expect.Absent()
                : new Store.Expect.Unchanged(tip.get().etag());
        Store.Outcome outcome = repo.store().write(ref.key(), RefFile.body(target.id()), expect);
        if (outcome instanceof Store.Outcome.Written) {
          return tip.map(Refs.Tip::id);
        }
        if (outcome instanceof Store.Outcome.Unknown unknown) {
          unanswered.add(unknown.cause());
        }
      }
    } catch (IOException e) {
      if (unanswered.isEmpty()) {
        throw e;
      }
      throw unknown(e);
    }
  }

  private OutcomeUnknownException unknown(Exception cause) {
    return new OutcomeUnknownException(
        "It is not known whether %s now names %s: %s"
            .formatted(ref, target, Failures.explain(unanswered.get(0)).getMessage()),
        target.id(),
        cause);
  }

  private boolean holdsTarget(VersionId tip) throws IOException {
    if (tip.equals(target.id())) {
      return true;
    }
    boolean mayHaveMovedOn = ref.isBranch() && !isReset && !(isNew && uploads.isEmpty());
    return mayHaveMovedOn && !isKnownAncestor(tip) && history.reaches(tip, target.id());
  }

  /** The usual case, which needs no request. */
  private boolean isKnownAncestor(VersionId tip) {
    return target.parents().contains(tip)
        || uploads.stream().anyMatch(staged -> staged.record().parents().contains(tip));
  }

  private void requireSwappable(Optional<Refs.Tip> tip) throws IOException {
    if (tip.isEmpty()) {
      if (!isNew) {
        throw Refusals.deleted(ref);
      }
    } else if (isNew) {
      VersionRecord rival = versions.get(tip.get().id());
      // Two writers may race to make a repository's first version.
      throw isFirst && !uploads.isEmpty()
          ? Refusals.stale(versions, ref, rival)
          : Refusals.exists(versions, ref, rival);
    } else if (isReset && !from.equals(Optional.of(tip.get().id()))) {
      throw new RefusedException(
          "The " + ref + " changed while it was being moved",
          "Look at its log, and move it again if you still mean to.");
    } else if (!isReset && !isOnTheWay(tip.get().id())) {
      throw Refusals.stale(versions, ref, versions.get(tip.get().id()));
    }
  }

  /**
   * Whether a tip lies between the one that the caller saw and the target. One that was moved back
   * does not.
   */
  private boolean isOnTheWay(VersionId tip) throws IOException {
    return history.reaches(tip, from.orElseThrow())
        && (isKnownAncestor(tip) || history.reaches(target.id(), tip));
  }

  /** A ref keeps its version's files, so only the others can have been pruned. */
  private Set<Key> missingFiles(List<VersionRecord> covered, Optional<VersionId> tip)
      throws IOException {
    Set<Key> files =
        tip.isEmpty() ? filesOf(covered) : filesBeyond(covered, versions.get(tip.get()));
    if (uploads.isEmpty()) {
      files.add(target.catalog().key());
    }
    Set<Key> missing = ConcurrentHashMap.newKeySet();
    Parallel.forEach(
        files,
        repo.store().concurrency(),
        repo.progress(),
        "Checking files",
        key -> {
          if (repo.store().stat(key).isEmpty()) {
            missing.add(key);
          }
        });
    return missing;
  }

  private void requireNone(Set<Key> missing) {
    if (!missing.isEmpty()) {
      throw uploads.isEmpty()
          ? new DamageException(
              "Version " + target + " has lost files:" + Text.indentedList(new TreeSet<>(missing)))
          : NewFiles.lost(repo, missing);
    }
  }
}
