package dev.fdl.internal.retention;

import dev.fdl.FdlException;
import dev.fdl.RefusedException;
import dev.fdl.SweepPlan;
import dev.fdl.SweepResult;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Failures;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.SweepList;
import dev.fdl.internal.format.SweepState;
import dev.fdl.internal.storage.HistoryIndex;
import dev.fdl.internal.storage.Probe;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Sweeps;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Carries out a plan, safely against publishers and other sweeps: propose, look again, seal,
 * remove. A publisher either sees the proposal, or is seen by the second look.
 */
public final class Sweep {
  private static final int ATTEMPTS = 20;

  private final Storage repo;
  private final Versions versions;
  private final Sweeps sweeps;
  private final Plan plan;
  private final Removal removal;
  private final boolean withFiles;

  /** What is left of the plan. It only shrinks. */
  private final SweepList list;

  private final Set<VersionId> examined;

  /**
   * Whether the second look spared a file. The expired versions' manifests must then stay, so that
   * a later prune can still prove whose file it was.
   */
  private boolean sparedLate;

  private Sweep(Storage repo, Plan plan, boolean withFiles) {
    this.repo = repo;
    this.versions = repo.versions();
    this.sweeps = new Sweeps(repo);
    this.plan = plan;
    this.withFiles = withFiles;
    this.removal = new Removal(versions);
    this.list = new SweepList(plan.versions(), new LinkedHashSet<>());
    this.examined = new HashSet<>(plan.kept());
    if (withFiles) {
      plan.files().keySet().forEach(path -> list.files().add(new Key(path)));
    }
  }

  public static SweepResult expire(Storage repo, SweepPlan plan) throws IOException {
    return new Sweep(repo, own(repo, plan), false).run();
  }

  public static SweepResult prune(Storage repo, SweepPlan plan) throws IOException {
    try {
      SweepResult result = new Sweep(repo, own(repo, plan), true).run();
      new RefIndex(repo).rebuild();
      return result;
    } catch (IOException e) {
      throw Failures.isFullDisk(String.valueOf(e.getMessage())) ? fullDisk(repo, plan, e) : e;
    }
  }

  /** Explains how to make room on a full disk, since a prune has to write before it deletes. */
  private static IOException fullDisk(Storage repo, SweepPlan plan, IOException cause) {
    Stream<String> files =
        plan.files().entrySet().stream()
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .map(Map.Entry::getKey);
    Stream<String> catalogs =
        plan.expiring().stream()
            .map(version -> Layout.inVersion(version.id(), Layout.CATALOG).path());
    List<String> safe =
        Stream.concat(catalogs, files).limit(3).map(repo.store().location()::concat).toList();
    return new StoreException(
        "The disk of "
            + repo.store().location()
            + " is full, and a prune needs a little room to start: "
            + cause.getMessage(),
        safe.isEmpty()
            ? Failures.hintFor("no space left")
            : "While nobody writes, it is safe to delete these, which this prune would delete. Then run the same prune again:"
                + Text.indentedList(safe),
        cause);
  }

  private static Plan own(Storage repo, SweepPlan plan) {
    if (plan instanceof Plan made && made.location().equals(repo.store().location())) {
      return made;
    }
    throw new FdlException(
        "This plan was not made for " + repo.store().location(), "Make the plan with this Repo.");
  }

  private SweepResult run() throws IOException {
    repo.requireWritableTip();
    Probe.run(repo);
    for (int attempt = 0; !trySweep(); attempt++) {
      if (attempt == ATTEMPTS) {
        throw new RefusedException(
            "Other commands kept cancelling this sweep", "Run it again when they end.");
      }
    }
    if (!removal.hasFailed()) {
      Roots roots = Roots.take(versions, plan.options());
      Set<VersionId> gone = new TreeSet<>(roots.listing().expired());
      gone.removeAll(retired(roots.listing()));
      removal.deleteCatalogs(roots.listing(), gone);
      // If another sweep has expired a version that the plan kept, the files that it shared with
      // these versions are still there, and these manifests may be the only proof of whose they
      // were.
      if (withFiles && !sparedLate && Collections.disjoint(plan.kept(), gone)) {
        gone.retainAll(plan.spentManifests());
        removal.deleteManifests(roots.listing(), gone);
      }
      if (withFiles && plan.options().grace().isPresent()) {
        removal.deleteLeftovers(roots.unpushedLists(true));
      }
      removal.deleteLeftovers(roots.staleHolds());
      removal.deleteLeftovers(sweeps.abandonLists());
    }
    new HistoryIndex(repo).refresh(versions);
    return removal.result(plan.versions());
  }

  /** The retired versions. Those that this sweep has just marked are not, so it skips them. */
  private Set<VersionId> retired(Versions.Listing listing) throws IOException {
    return Retired.among(
        repo, listing, listing.expired().stream().filter(id -> !removal.hasExpired(id)).toList());
  }

  /** One attempt at the protocol. Returns false if the sweep must start over. */
  private boolean trySweep() throws IOException {
    Sweeps.Seen seen = sweeps.read();
    if (seen.is(SweepState.Phase.SEALED)) {
      Optional<SweepList> earlier = sweeps.list(seen);
      return earlier.isPresent() && !resume(seen, earlier.get());
    }
    if (list.isEmpty()) {
      return true;
    }
    Optional<Sweeps.Seen> proposed = sweeps.advance(seen, SweepState.Phase.PROPOSED, list);
    if (proposed.isEmpty()) {
      return false;
    }
    try {
      spareWhatIsInUse();
    } catch (IOException | RuntimeException e) {
      withdraw(proposed.get(), e);
      throw e;
    }
    if (list.isEmpty()) {
      sweeps.end(proposed.get());
      return true;
    }
    Optional<Sweeps.Seen> sealed = sweeps.advance(proposed.get(), SweepState.Phase.SEALED, list);
    if (sealed.isPresent()) {
      finish(sealed.get(), list, plan.files());
    }
    return sealed.isPresent();
  }

  private void withdraw(Sweeps.Seen proposed, Exception cause) {
    try {
      sweeps.end(proposed);
    } catch (IOException harmless) {
      cause.addSuppressed(harmless);
    }
  }

  private void spareWhatIsInUse() throws IOException {
    Roots roots = Roots.take(versions, plan.options());
    list.versions().retainAll(plan.selection().pick(versions, roots).all());
    if (!list.files().isEmpty()) {
      List<VersionId> unexamined =
          roots.keptWithout(list.versions()).stream().filter(v -> !examined.contains(v)).toList();
      list.files().removeIf(KeptFiles.read(versions, unexamined)::spares);
      examined.addAll(unexamined);
      // A repair or a commit may have come between the plan and now.
      Set<VersionId> retired = retired(roots.listing());
      retired.removeAll(list.versions());
      sparedLate |= list.files().removeIf(KeptFiles.ofRetired(versions, retired)::spares);
      List<Key> unpushed = roots.unpushedLists(false);
      sparedLate |= list.files().removeIf(KeptFiles.ofUnpushed(versions, unpushed)::spares);
    }
  }

  /** Finishes a sweep that another process sealed. False if files are left. */
  private boolean resume(Sweeps.Seen sealed, SweepList earlier) throws IOException {
    String dataDir = repo.config().dataDir();
    for (Key key : earlier.files()) {
      if (!key.path().startsWith(dataDir)) {
        throw Malformed.file(
            repo.locate(sealed.state().listKey()), "it lists " + key + ", which is no data file");
      }
    }
    // A crash can leave a sweep sealed for long, and meanwhile a tool that ignores sweeps may have
    // made a ref. Spare what the refs name.
    for (VersionId named : new TreeSet<>(Roots.readRefs(repo).values())) {
      if (!earlier.files().isEmpty()) {
        versions.files(versions.get(named)).forEach(earlier.files()::remove);
      }
      earlier.versions().remove(named);
    }
    Map<String, Long> sizes = new HashMap<>();
    if (!earlier.files().isEmpty()) {
      repo.store()
          .list(
              dataDir,
              file -> {
                if (earlier.files().contains(file.key())) {
                  sizes.put(file.key().path(), file.size());
                }
              });
    }
    list.versions().removeAll(earlier.versions());
    list.files().removeAll(earlier.files());
    if (earlier.files().isEmpty()) {
      return finish(sealed, earlier, sizes);
    }
    boolean mayHaveRival = sweeps.isRecent(sealed);
    Key note = sweeps.share(earlier);
    // If the sweep has ended meanwhile, a mirror may have sent its files again.
    boolean isOver = !sweeps.read().state().equals(sealed.state());
    boolean isDone = isOver || finish(sealed, earlier, sizes);
    if (isOver || !mayHaveRival) {
      repo.tidy(List.of(note));
    }
    return isDone;
  }

  /**
   * Carries out a sealed list, and returns false if a file is left. The sweep then stays sealed.
   * Otherwise a publisher could name that file, and a stalled process that works on the same list
   * could delete it afterwards.
   */
  private boolean finish(Sweeps.Seen sealed, SweepList doomed, Map<String, Long> sizes)
      throws IOException {
    removal.markExpired(doomed.versions());
    if (!doomed.versions().isEmpty()) {
      removal.deleteCatalogs(versions.list(), doomed.versions());
    }
    if (!removal.deleteFiles(doomed.files(), sizes)) {
      return false;
    }
    for (int attempt = 0; attempt < 3 && !sweeps.end(sealed); attempt++) {
      if (!sweeps.read().state().equals(sealed.state())) {
        break;
      }
    }
    return true;
  }
}
