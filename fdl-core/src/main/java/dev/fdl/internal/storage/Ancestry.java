package dev.fdl.internal.storage;

import static java.util.Objects.requireNonNull;

import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Walks the history of versions through their parents. A walk takes the greatest id first. That is
 * the newest version unless a writer's clock was wrong, which makes a walk longer but never changes
 * its answer.
 */
public final class Ancestry {
  private static final int FROM_ONE = 1;
  private static final int FROM_OTHER = 2;
  private static final int BELOW_COMMON = 4;

  /** How many records to read one by one before a listing and parallel reads are cheaper. */
  private static final int SERIAL_READS = 12;

  private static final int FIRST_BATCH = 64;

  /** More pins would take a record near its size limit. */
  private static final int MOST_PINS = 100_000;

  private final Versions versions;
  private final Storage repo;
  private Versions.@Nullable Listing listing;
  private int reads;
  private int batch = FIRST_BATCH;

  public Ancestry(Versions versions) {
    this.versions = versions;
    this.repo = versions.repo();
  }

  /** These versions and their ancestors, as far as the given records tell. It reads nothing. */
  public static Set<VersionId> within(
      Map<VersionId, VersionRecord> records, Collection<VersionId> tips) {
    Set<VersionId> found = new HashSet<>(tips);
    Deque<VersionId> next = new ArrayDeque<>(found);
    while (!next.isEmpty()) {
      VersionRecord record = records.get(next.remove());
      if (record != null) {
        record.parents().stream().filter(found::add).forEach(next::add);
      }
    }
    return found;
  }

  /** Reads a record, and during a long walk the ones that are likely to come next. */
  public VersionRecord get(VersionId id) throws IOException {

    if (versions.isCached(id)) {
      return versions.get(id);
    }
    if (++reads == SERIAL_READS) {
      versions.loadIndex();
      if (versions.isCached(id)) {
        // Start counting again: if the index lacks many older records, a listing still helps.
        reads = 0;
        return versions.get(id);
      }
      if (repo.store().concurrency() > 1) {
        tryListing();
      }
    }
    if (listing != null) {
      List<VersionId> older =
          listing.folders().headMap(id, true).descendingKeySet().stream()
              .filter(other -> !versions.isCached(other))
              .limit(batch)
              .toList();
      batch = Math.min(batch * 4, 4096);
      // A damaged record matters only if the walk reaches it, and is then read again.
      Parallel.forEach(older, repo.store().concurrency(), versions::findIfSound);
    }
    return versions.get(id);
  }

  /** Reads a record. If it cannot be read, this tells {@code onDamage} and returns nothing. */
  public Optional<VersionRecord> find(VersionId id, OnDamage onDamage) throws IOException {
    Key record = Layout.inVersion(id, Layout.RECORD);
    try {
      return Optional.of(get(id));
    } catch (FdlException damage) {
      onDamage.found(record, damage);
    } catch (StoreException.Denied absentOrHidden) {
      onDamage.found(record, Errors.explain(absentOrHidden));
    }
    return Optional.empty();
  }

  public void forgetListing() {
    listing = null;
  }

  private void tryListing() throws IOException {
    try {
      listing = listing == null ? versions.list() : listing;
    } catch (StoreException.Denied mayNotList) {
      // Parents can still be followed one by one.
    }
  }

  /** All versions or, if the store will not list, all that a ref reaches. */
  public Collection<VersionId> visibleIds() throws IOException {
    tryListing();
    if (listing != null) {
      return listing.recorded();
    }
    return reachedBy(repo.refs().list(), OnDamage.FAIL).stream().map(Version::id).toList();
  }

  /** Which of these versions have expired. */
  public Set<VersionId> expired(List<? extends Version> records) throws IOException {
    if (listing != null) {
      return listing.expired();
    }
    Map<VersionId, Boolean> indexed = versions.indexedExpiry();
    List<VersionId> ids = records.stream().map(Version::id).toList();
    List<VersionId> unknown = ids.stream().filter(id -> !indexed.containsKey(id)).toList();
    if (unknown.size() > FIRST_BATCH) {
      tryListing();
      if (listing != null) {
        return listing.expired();
      }
    }
    Set<VersionId> expired = new HashSet<>(Requests.filter(repo, unknown, versions::seemsExpired));
    ids.stream().filter(id -> indexed.getOrDefault(id, false)).forEach(expired::add);
    return expired;
  }

  /**
   * Returns the versions in {@code among} that the tips reach. The walk stops once it has found
   * them all, and fails on a record that it cannot read.
   */
  public Set<VersionId> reached(Collection<VersionId> tips, Set<VersionId> among)
      throws IOException {
    Set<VersionId> seen = new HashSet<>(tips);
    Set<VersionId> sought = new HashSet<>(among);
    TreeSet<VersionId> next = new TreeSet<>(tips);
    while (!next.isEmpty() && !sought.isEmpty()) {
      VersionId id = requireNonNull(next.pollLast());
      sought.remove(id);
      get(id).parents().stream().filter(seen::add).forEach(next::add);
      repo.progress().update("Reading history", seen.size(), 0);
    }
    seen.retainAll(among);
    return seen;
  }

  public Optional<VersionRecord> firstParent(VersionRecord child) throws IOException {
    if (child.parents().isEmpty()) {
      return Optional.empty();
    }
    VersionRecord parent = get(child.parents().get(0));
    if (parent.seq() >= child.seq()) {
      throw cycle(Layout.inVersion(child.id(), Layout.RECORD));
    }
    return Optional.of(parent);
  }

  /** The newest of these versions and their ancestors, each before its parents. */
  public List<VersionRecord> walk(Collection<VersionId> tips, int limit) throws IOException {
    return walk(tips, limit, OnDamage.FAIL);
  }

  public List<VersionRecord> walk(Collection<VersionId> tips, int limit, OnDamage onDamage)
      throws IOException {
    Map<VersionId, VersionRecord> found = new HashMap<>();
    Set<VersionId> seen = new HashSet<>(tips);
    TreeSet<VersionId> next = new TreeSet<>(tips);
    while (!next.isEmpty() && found.size() < limit) {
      Optional<VersionRecord> record = find(requireNonNull(next.pollLast()), onDamage);
      if (record.isPresent()) {
        found.put(record.get().id(), record.get());
        record.get().parents().stream().filter(seen::add).forEach(next::add);
        repo.progress().update("Reading history", found.size(), 0);
      }
    }
    return childrenFirst(found, onDamage);
  }

  /** Every version that these refs reach, each before its parents. */
  public List<VersionRecord> reachedBy(List<Ref> refs, OnDamage onDamage) throws IOException {
    return walk(refs.stream().map(Ref::version).toList(), Integer.MAX_VALUE, onDamage);
  }

  private List<VersionRecord> childrenFirst(
      Map<VersionId, VersionRecord> records, OnDamage onDamage) {
    Map<VersionId, Integer> children = new HashMap<>();
    for (VersionRecord record : records.values()) {
      record.parents().forEach(id -> children.merge(id, 1, Integer::sum));
    }
    TreeSet<VersionId> ready = new TreeSet<>(records.keySet());
    ready.removeAll(children.keySet());
    List<VersionRecord> ordered = new ArrayList<>();
    while (!records.isEmpty()) {
      if (ready.isEmpty()) {
        ready.add(Collections.max(records.keySet()));
        Key file = Layout.inVersion(ready.last(), Layout.RECORD);
        onDamage.found(file, cycle(file));
      }
      VersionRecord record = requireNonNull(records.remove(ready.pollLast()));
      ordered.add(record);
      for (VersionId parent : record.parents()) {
        if (children.merge(parent, -1, Integer::sum) == 0 && records.containsKey(parent)) {
          ready.add(parent);
        }
      }
    }

    return ordered;
  }

  private Malformed cycle(Key record) {
    return Malformed.file(
        repo.locate(record), "its parents form a cycle, or their numbers do not fall");
  }

  /** The newest few versions on each of these tips' first-parent lines. */
  public Set<VersionId> newest(Collection<VersionId> tips, int count) throws IOException {
    Set<VersionId> newest = new HashSet<>();
    for (VersionId tip : tips) {
      Optional<VersionRecord> version = Optional.of(get(tip));
      for (int left = count; left > 0 && version.isPresent(); left--) {
        newest.add(version.get().id());
        version = firstParent(version.get());
      }
    }
    return newest;
  }

  /** Whether {@code older} is {@code newer} or an ancestor of it. */
  public boolean reaches(VersionId newer, VersionId older) throws IOException {
    return newer.equals(older) || commonAncestors(older, newer, new HashMap<>()).contains(older);
  }

  /** The common ancestors that are not ancestors of another, newest first. */
  public List<VersionId> mergeBases(VersionId one, VersionId other) throws IOException {
    return independent(commonAncestors(one, other, new HashMap<>()));
  }

  /** Those of these versions that are not ancestors of another. */
  public List<VersionId> independent(List<VersionId> candidates) throws IOException {
    List<VersionId> best = new ArrayList<>();
    for (VersionId candidate : candidates) {
      boolean covered = false;
      for (VersionId rival : candidates) {
        covered |= !rival.equals(candidate) && reaches(rival, candidate);
      }
      if (!covered) {
        best.add(candidate);
      }
    }
    return best;
  }

  /** The records of {@link #onlyIn}, each before its parents. */
  public List<VersionRecord> between(VersionId older, VersionId newer) throws IOException {
    return childrenFirst(versions.getAll(onlyIn(newer, older)));
  }

  /** Orders some records so that each comes before its parents. */
  public List<VersionRecord> childrenFirst(Collection<VersionRecord> records) {
    Map<VersionId, VersionRecord> byId = new HashMap<>();
    records.forEach(record -> byId.put(record.id(), record));
    return childrenFirst(byId, OnDamage.FAIL);
  }

  /** The versions that one reaches, and the other does not. */
  public List<VersionId> onlyIn(VersionId one, VersionId other) throws IOException {
    Map<VersionId, Integer> marks = new HashMap<>();
    commonAncestors(one, other, marks);
    marks.values().removeIf(mark -> mark != FROM_ONE);
    return List.copyOf(marks.keySet());
  }

  /**
   * Returns common ancestors, among them all the best ones, while reading little of the history
   * below them. In {@code marks} it notes from which of the two each version was reached.
   */
  private List<VersionId> commonAncestors(
      VersionId one, VersionId other, Map<VersionId, Integer> marks) throws IOException {
    marks.put(one, FROM_ONE);
    marks.merge(other, FROM_OTHER, (a, b) -> a | b);
    TreeSet<VersionId> next = new TreeSet<>(marks.keySet());
    List<VersionId> common = new ArrayList<>();
    while (next.stream().anyMatch(id -> marks.getOrDefault(id, 0) < BELOW_COMMON)) {
      VersionId id = requireNonNull(next.pollLast());
      int mark = marks.getOrDefault(id, 0);
      if (mark == (FROM_ONE | FROM_OTHER)) {
        common.add(id);
        mark |= BELOW_COMMON;
      }
      for (VersionId parent : get(id).parents()) {
        int before = marks.getOrDefault(parent, 0);
        if ((before | mark) != before) {
          marks.put(parent, before | mark);
          next.add(parent);
        }
      }
    }
    return common;
  }

  /**
   * The records that a child of these must pin: themselves, and the ancestors that no record on the
   * way pins. Only the first version after an older release's has to read any.
   */
  public List<VersionRecord> toPin(List<VersionRecord> parents) throws IOException {
    List<VersionRecord> found = new ArrayList<>(parents);
    Set<VersionId> covered = new HashSet<>();
    for (VersionRecord parent : parents) {
      covered.add(parent.id());
      parent.pins().forEach(claim -> covered.add(claim.version()));
    }
    for (int i = 0; i < found.size() && found.size() < MOST_PINS; i++) {
      found.get(i).pins().forEach(claim -> covered.add(claim.version()));
      for (VersionId parent : found.get(i).parents()) {
        if (covered.add(parent)) {
          find(parent, OnDamage.SKIP).ifPresent(found::add);
        }
      }
    }
    return found;
  }

  /**
   * Whether {@code older} is on the line of first parents from {@code newer}, and so keeps its
   * number there.
   */
  public boolean leadsStraight(VersionRecord older, VersionRecord newer) throws IOException {
    Optional<VersionRecord> at = Optional.of(newer);
    while (at.isPresent() && at.get().seq() > older.seq()) {
      at = firstParent(at.get());
    }
    return at.equals(Optional.of(older));
  }
}
