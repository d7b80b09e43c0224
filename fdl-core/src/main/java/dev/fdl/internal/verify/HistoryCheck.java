package dev.fdl.internal.verify;

import static dev.fdl.internal.storage.Requests.ifVisible;
import static dev.fdl.internal.storage.Requests.unlessDenied;
import static java.util.Objects.requireNonNull;

import dev.fdl.VersionId;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Pins;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.LostRef;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Sweeps;
import dev.fdl.internal.storage.TagNotes;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** Checks refs, records, parents and pins. */
final class HistoryCheck {
  private static final String LOST_REF = "is missing, though it was not deleted";

  private final Storage repo;
  private final Versions versions;
  private final Findings findings;
  private final Map<Key, VersionId> refs = new ConcurrentHashMap<>();
  private final SortedMap<VersionId, VersionRecord> records = new ConcurrentSkipListMap<>();
  private final Set<VersionId> expired = ConcurrentHashMap.newKeySet();
  private final Map<Key, String> lostRefs = new ConcurrentHashMap<>();
  private final Set<VersionId> absent = ConcurrentHashMap.newKeySet();

  private Optional<Versions.Listing> listing = Optional.empty();

  HistoryCheck(Versions versions, Findings findings) {
    this.repo = versions.repo();
    this.versions = versions;
    this.findings = findings;
  }

  void run() throws IOException {
    repo.together(
        this::checkHead,
        this::checkSweep,
        () -> {
          readRefs();
          readRecords();
        });
    checkRefs();
    nameLikelyTips();
    records.values().forEach(this::checkParents);
    checkPins();
    checkCycles();
  }

  /** The records that could be read, oldest first. */
  Collection<VersionRecord> records() {
    return records.values();
  }

  boolean isExpired(VersionId id) {
    return expired.contains(id);
  }

  /** The versions that a ref reaches. */
  Set<VersionId> reached() {
    return Ancestry.within(records, refs.values());
  }

  boolean isBranchTip(VersionId id) {
    return refs.entrySet().stream()
        .anyMatch(
            ref -> ref.getValue().equals(id) && ref.getKey().path().startsWith("refs/heads/"));
  }

  /** The versions that refs name. */
  Collection<VersionId> tips() {
    return refs.values();
  }

  private <T> Optional<T> attempt(Key key, Requests.Read<Optional<T>> read) throws IOException {
    return findings.attempt(key, read, problem -> findings.add(key, problem, List.of()));
  }

  private void checkHead() throws IOException {
    if (attempt(Layout.HEAD, () -> ifVisible(() -> Optional.of(repo.refs().head()))).isEmpty()) {
      return;
    }
    RefIndex index = new RefIndex(repo);
    index.lostHeadIfVisible().ifPresent(head -> lostRefs.putIfAbsent(head.key(), LOST_REF));
    ifVisible(index::otherHead)
        .map(head -> "names no branch, though refs.json has the default " + head)
        .ifPresent(problem -> findings.add(Layout.HEAD, problem, List.of()));
  }

  /**
   * Damage to {@code sweep.json} or its list stops every publish, and damage to a hold or to {@code
   * origin.json} every sweep.
   */
  private void checkSweep() throws IOException {
    attempt(Layout.SWEEP, () -> ifVisible(() -> Optional.of(new Sweeps(repo).requireReadable())));
    attempt(Layout.ORIGIN, () -> ifVisible(repo::origin));
    for (Key hold : unlessDenied(() -> repo.keys(Layout.HOLDS), List.<Key>of())) {
      attempt(hold, () -> ifVisible(() -> repo.refs().read(hold)));
    }
  }

  private void nameLikelyTips() throws IOException {
    for (Map.Entry<Key, String> lost : lostRefs.entrySet()) {
      String hint =
          ifVisible(() -> likelyTip(lost.getKey()))
              .map(tip -> ". It probably named " + tip.id().abbreviated())
              .orElse("");
      findings.add(lost.getKey(), lost.getValue() + hint, List.of());
    }
  }

  private Optional<VersionRecord> likelyTip(Key lost) throws IOException {
    Optional<RefName> ref = RefName.fromPath(lost.path());
    return ref.isEmpty()
        ? Optional.empty()
        : LostRef.of(repo, ref.get(), records, refs.values()).candidates().stream().findFirst();
  }

  private void readRefs() throws IOException {
    List<Key> keys = new ArrayList<>();
    try {
      keys.addAll(repo.keys(Layout.REFS));
      new RefIndex(repo).lost(keys).forEach(ref -> lostRefs.put(ref.key(), LOST_REF));
    } catch (StoreException.Denied mayNotList) {
      attempt(Layout.REF_INDEX, () -> Optional.of(repo.refs().visibleNames()))
          .orElse(List.of(RefName.MAIN))
          .forEach(name -> keys.add(name.key()));
    }
    Parallel.forEach(
        keys,
        repo.store().concurrency(),
        key ->
            findings
                .attempt(key, () -> repo.refs().read(key), problem -> lostRefs.put(key, problem))
                .ifPresent(tip -> refs.put(key, tip.id())));
  }

  private void readRecords() throws IOException {
    listing = ifVisible(() -> Optional.of(versions.list()));
    Set<VersionId> next = new TreeSet<>(refs.values());
    listing.ifPresent(all -> next.addAll(all.recorded()));
    listing.ifPresent(all -> expired.addAll(all.expired()));
    Set<VersionId> tried = new HashSet<>();
    while (tried.addAll(next)) {
      Parallel.forEach(next, repo.store().concurrency(), id -> readRecord(id, listing.isEmpty()));
      List<VersionId> parents = next.stream().flatMap(id -> parentsOf(id).stream()).toList();
      next.clear();
      parents.stream().filter(id -> !tried.contains(id)).forEach(next::add);
    }
  }

  private void readRecord(VersionId id, boolean askIfExpired) throws IOException {
    findings
        .attempt(
            Layout.inVersion(id, Layout.RECORD),
            () -> Optional.of(versions.find(id)),
            problem -> report(id, problem))
        .ifPresent(
            record ->
                record.ifPresentOrElse(found -> records.put(id, found), () -> absent.add(id)));
    if (absent.contains(id)) {
      report(id, "is missing");
    }
    if (askIfExpired && versions.seemsExpired(id)) {
      expired.add(id);
    }
    repo.progress().update("Reading history", records.size(), 0);
  }

  private void checkRefs() throws IOException {
    for (Map.Entry<Key, VersionId> ref : refs.entrySet()) {
      Key key = ref.getKey();
      VersionId id = ref.getValue();
      if (absent.contains(id)) {
        findings.add(key, "names a version that is missing", List.of(id));
      } else if (expired.contains(id)
          && attempt(key, () -> Optional.of(repo.refs().stillNames(key, id))).orElse(false)) {
        findings.add(key, "names a version that has expired", List.of(id));
      }
    }
  }

  private void checkPins() throws IOException {
    for (VersionRecord record : records.values()) {
      record.pins().forEach(claim -> check(claim, record.label()));
      if (record.isRepaired()) {
        findings.warn(
            Layout.inVersion(record.id(), Layout.RECORD).path(),
            "was written again by a repair, so no earlier pin proves "
                + record.label()
                + " or what came before it");
      }
    }
    List<RefName> tags =
        refs.keySet().stream()
            .sorted()
            .flatMap(key -> RefName.fromPath(key.path()).stream())
            .filter(ref -> !ref.isBranch())
            .toList();
    Requests.findEach(repo, tags, new TagNotes(repo)::first)
        .forEach(
            (tag, first) -> {
              VersionId now = requireNonNull(refs.get(tag.key()));
              check(first, "the note of the " + tag);
              if (!now.equals(first.version())) {
                findings.warn(tag.key().path(), TagNotes.remade(now, first.version()));
              }
            });
  }

  private void check(Pins.Claim claim, String witness) {
    VersionRecord record = records.get(claim.version());
    if (record != null && claim.match(record) == Pins.Match.EDITED) {
      report(record.id(), "has been edited: it does not match its pin in " + witness);
    }
  }

  private void checkParents(VersionRecord record) {
    for (VersionId parent : record.parents()) {
      if (absent.contains(parent)) {
        findings.add(Layout.inVersion(parent, Layout.RECORD), "is missing", List.of(record.id()));
      }
    }
    long expected = 1;
    if (!record.parents().isEmpty()) {
      VersionRecord parent = records.get(record.parents().get(0));
      expected = parent == null ? record.seq() : parent.seq() + 1;
    }
    if (record.seq() != expected
        && !record.isRepaired()
        && !parentsOf(record.id()).stream()
            .flatMap(id -> Stream.ofNullable(records.get(id)))
            .anyMatch(VersionRecord::isRepaired)) {
      report(record.id(), "has seq " + record.seq() + ", where its parents give " + expected);
    }
  }

  /**
   * Ids cannot fall all the way round a cycle, so the search starts only where a parent's id is the
   * greater. That is rare: it takes a wrong clock, or damage.
   */
  private void checkCycles() {
    List<VersionId> onCycles =
        records.keySet().stream()
            .filter(id -> parentsOf(id).stream().anyMatch(parent -> parent.compareTo(id) > 0))
            .filter(this::isOwnAncestor)
            .toList();
    Ancestry.within(records, onCycles).stream()
        .filter(this::isOwnAncestor)
        .forEach(id -> report(id, "is its own ancestor: its parents form a cycle"));
  }

  private boolean isOwnAncestor(VersionId id) {
    return Ancestry.within(records, parentsOf(id)).contains(id);
  }

  private void report(VersionId id, String problem) {
    findings.add(Layout.inVersion(id, Layout.RECORD), problem, List.of(id));
  }

  private List<VersionId> parentsOf(VersionId id) {
    VersionRecord record = records.get(id);
    return record == null ? List.of() : record.parents();
  }

  /** Empty if the store may not be listed. */
  Optional<Versions.Listing> listing() {
    return listing;
  }
}
