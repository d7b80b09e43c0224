package dev.fdl.internal.retention;

import static java.util.stream.Collectors.toSet;

import dev.fdl.FdlException;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.SweepPlan;
import dev.fdl.VersionId;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.DeclaredRetention;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.SweepList;
import dev.fdl.internal.format.SweepState;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.Resolver;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Sweeps;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out what an expire or a prune would remove. It only reads. */
public final class Planner {

  private static final Pattern OF_A_TRANSACTION = Pattern.compile("/added-[0-9a-f-]{36}[/-]");

  private final Storage repo;
  private final Versions versions;
  private final Selection selection;
  private final RetentionOptions options;
  private final Roots roots;
  private final Selection.Picked picked;
  private final Optional<SweepList> sealed;
  private final Set<VersionId> leaving;
  private final Set<VersionId> retired;

  /** The versions that retention has expired, or is about to. */
  private final Set<VersionId> gone;

  private final Map<String, Long> files = new TreeMap<>();
  private final Map<String, Long> strays = new TreeMap<>();

  /**
   * The files that no kept version names, and that are not in the plan yet. The value is empty for
   * a file that must be spared all the same.
   */
  private final Map<Key, Optional<Store.Entry>> unused = new HashMap<>();

  private List<VersionId> kept = List.of();
  private final Set<VersionId> spentManifests = new ConcurrentSkipListSet<>();
  private long pinnedBytes;
  private long youngBytes;
  private long retiredBytes;

  private Planner(Versions versions, Selection selection, RetentionOptions options)
      throws IOException {
    this.repo = versions.repo();
    this.versions = versions;
    this.selection = selection;
    this.options = options;
    Sweeps sweeps = new Sweeps(repo);
    Sweeps.Seen seen = sweeps.read();
    sealed = seen.is(SweepState.Phase.SEALED) ? sweeps.list(seen) : Optional.empty();
    roots = Roots.take(versions, options);
    picked = selection.pick(versions, roots);
    leaving = picked.all();
    sealed.ifPresent(list -> leaving.addAll(list.versions()));
    leaving.removeAll(roots.tips());
    retired = Retired.among(repo, roots.listing(), roots.listing().expired());
    retired.removeAll(leaving);
    gone = new TreeSet<>(leaving);
    gone.addAll(roots.listing().expired());
    gone.removeAll(retired);
  }

  public static SweepPlan expire(Storage repo, RetentionOptions options) throws IOException {
    return by(repo, options).withoutFiles();
  }

  public static SweepPlan expire(Storage repo, List<Revision> revisions) throws IOException {
    Versions versions = repo.versions();
    Resolver resolver = new Resolver(versions);
    List<VersionRecord> named = new ArrayList<>();
    for (Revision revision : revisions) {
      named.add(resolver.version(revision));
    }
    return new Planner(versions, Selection.of(named), RetentionOptions.defaults()).withoutFiles();
  }

  public static SweepPlan prune(Storage repo, RetentionOptions options) throws IOException {
    return by(repo, options).withFiles();
  }

  private static Planner by(Storage repo, RetentionOptions given) throws IOException {
    Versions versions = repo.versions();
    RetentionOptions options = given;
    Optional<Refs.Tip> tip =
        given.hasRules() ? Optional.empty() : repo.refs().read(repo.refs().head());
    if (tip.isPresent()) {
      options =
          DeclaredRetention.of(versions.get(tip.get().id()))
              .addTo(given, repo.options().clock().instant());
    }
    return new Planner(versions, Selection.by(options), options);
  }

  private Plan withoutFiles() throws IOException {
    KeptFiles.requireReadable(versions, roots.tips());
    return plan();
  }

  private Plan withFiles() throws IOException {
    requireNoLostRecord();
    kept = roots.keptWithout(leaving);
    Set<VersionId> tips = roots.tips();
    // If the refs' own versions name every file, no other version can change the plan.
    if (!leaving.isEmpty() || tips.containsAll(kept) || !survey(KeptFiles.read(versions, tips))) {
      survey(KeptFiles.read(versions, kept));
    }
    Removal.manifests(roots.listing(), gone)
        .keySet()
        .forEach(key -> spentManifests.add(Layout.versionOf(key).orElseThrow()));
    if (!unused.isEmpty()) {
      spareWhatOthersMayNeed();
      takeStrays();
      takeThoseOfExpiredVersions();
    }
    return plan();
  }

  /**
   * Fails if a ref reaches a version that has lost its record. That version would look like an
   * unfinished upload and its files would look unused, though a repair can still save it.
   */
  private void requireNoLostRecord() throws IOException {
    Set<VersionId> unrecorded = new HashSet<>(roots.listing().folders().keySet());
    Stream.of(roots.listing().recorded(), roots.listing().expired(), leaving)
        .forEach(unrecorded::removeAll);
    // The walk throws when it reaches such a version.
    new Ancestry(versions).reached(roots.tips(), unrecorded);
  }

  /** Finds the data files that these versions do not name, and tells whether there are none. */
  private boolean survey(KeptFiles keptFiles) throws IOException {
    unused.clear();
    pinnedBytes = 0;
    Set<Key> pinned = keptFiles.pinned(kept);
    AtomicLong listed = new AtomicLong();
    repo.list(
        repo.config().dataDir(),
        file -> {
          repo.progress().update("Listing files", listed.incrementAndGet(), 0);
          pinnedBytes += pinned.contains(file.key()) ? file.size() : 0;
          if (!keptFiles.spares(file.key())) {
            unused.put(file.key(), Optional.of(file));
          } else if (!keptFiles.names(file.key()) && !isWrittenForALake(file)) {
            unused.put(file.key(), Optional.empty());
          }
        });
    return unused.isEmpty();
  }

  private static boolean isWrittenForALake(Store.Entry file) {
    return KeptFiles.DUCKLAKE_NAME.matcher(file.key().name()).matches()
        || OF_A_TRANSACTION.matcher(file.key().path()).find();
  }

  private static Stream<String> transactionOf(Store.Entry file) {
    return OF_A_TRANSACTION.matcher(file.key().path()).results().map(MatchResult::group);
  }

  private List<Store.Entry> candidates() {
    return unused.values().stream().flatMap(Optional::stream).toList();
  }

  private void spareWhatOthersMayNeed() throws IOException {
    KeptFiles ofRetired = KeptFiles.ofRetired(versions, retired);
    KeptFiles unpushed = KeptFiles.ofUnpushed(versions, roots.unpushedLists(false));
    Set<String> beingWritten =
        candidates().stream()
            .filter(roots::isFreshMark)
            .flatMap(Planner::transactionOf)
            .collect(toSet());
    for (Store.Entry file : candidates()) {
      if (ofRetired.spares(file.key())) {
        retiredBytes += file.size();
        unused.put(file.key(), Optional.empty());
      } else if (unpushed.spares(file.key())
          || transactionOf(file).anyMatch(beingWritten::contains)) {
        spareStray(file);
        unused.put(file.key(), Optional.empty());
      }
    }
  }

  /**
   * Plans to delete old files whose names show that DuckLake or a transaction wrote them. They may
   * be someone's unpushed work, so this needs a grace period that the user gave.
   */
  private void takeStrays() {
    for (Store.Entry file : candidates()) {
      if (isWrittenForALake(file) && roots.isGivenUp(file)) {
        files.put(file.key().path(), file.size());
        unused.remove(file.key());
      }
    }
  }

  /**
   * Plans to delete the old files that expired versions name. Only a manifest proves that a file
   * was such a version's, and is not unpushed work or the user's own. So a manifest stays for as
   * long as one of its unused files does.
   */
  private void takeThoseOfExpiredVersions() throws IOException {
    Set<Key> proven = ConcurrentHashMap.newKeySet();
    Parallel.forEach(
        gone.stream().filter(id -> !unused.isEmpty() && roots.listing().hasContents(id)).toList(),
        Math.min(4, repo.store().concurrency()),
        id -> {
          List<Key> named = unusedIn(id);
          proven.addAll(named);
          if (!named.stream().allMatch(this::isOldCandidate)) {
            spentManifests.remove(id);
          }
        });
    for (Store.Entry file : candidates()) {
      if (!proven.contains(file.key())) {
        if (isWrittenForALake(file)) {
          spareStray(file);
        }
      } else if (isOldCandidate(file.key())) {
        files.put(file.key().path(), file.size());
      } else {
        youngBytes += file.size();
      }
    }
  }

  private boolean isOldCandidate(Key key) {
    return unused.getOrDefault(key, Optional.empty()).filter(roots::isPastGrace).isPresent();
  }

  private void spareStray(Store.Entry file) {
    if (options.grace().isPresent()) {
      youngBytes += file.size();
    } else {
      strays.put(file.key().path(), file.size());
    }
  }

  /** The unused files that an expired version names, by its manifest or else its catalog. */
  private List<Key> unusedIn(VersionId id) throws IOException {
    try {
      return versions.files(versions.get(id)).stream().filter(unused::containsKey).toList();
    } catch (FdlException unreadable) {
      // Nothing then proves that a file was this version's, so it stays.
      return List.of();
    }
  }

  private Plan plan() throws IOException {
    long bytes =
        Stream.of(
                files,
                ExportedFiles.unneeded(repo, roots.listing(), gone),
                ExportedFiles.lists(roots.listing(), gone),
                Removal.catalogs(versions, roots.listing(), gone),
                Removal.manifests(roots.listing(), spentManifests))
            .flatMap(sizes -> sizes.values().stream())
            .mapToLong(Long::longValue)
            .sum();
    return new Plan(
        repo.store().location(),
        selection,
        options,
        List.copyOf(versions.getAll(picked.reached())),
        List.copyOf(picked.unreached()),
        Set.copyOf(kept),
        Set.copyOf(spentManifests),
        Collections.unmodifiableMap(files),
        bytes,
        pinnedBytes,
        youngBytes,
        sealed.isPresent(),
        new SweepPlan.Spared(
            Collections.unmodifiableMap(strays),
            List.copyOf(picked.spared()),
            List.copyOf(retired),
            retiredBytes));
  }
}
