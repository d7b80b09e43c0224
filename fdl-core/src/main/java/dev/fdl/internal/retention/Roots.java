package dev.fdl.internal.retention;

import dev.fdl.DamageException;
import dev.fdl.RetentionOptions;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Origin;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * One look at what keeps versions from expiring, and at which versions there are.
 *
 * @param now by the store's clock, from before anything was read
 * @param held the versions that a ref may be about to name
 * @param refs everything under {@code refs/}, whatever its name
 */
record Roots(
    Storage repo,
    RetentionOptions options,
    Instant now,
    Set<VersionId> held,
    List<VersionId> sharedWithOrigin,
    List<Key> staleHolds,
    SortedMap<Key, VersionId> refs,
    Versions.Listing listing) {
  /** A short grace period must not take a running publisher's hold away. */
  private static final Duration SHORTEST_HOLD = Duration.ofHours(1);

  /**
   * Reads holds, then refs, then versions. A publisher drops its hold only after its swap, so in
   * this order it is seen in one or the other.
   */
  static Roots take(Versions versions, RetentionOptions options) throws IOException {
    Storage repo = versions.repo();
    Instant now = repo.store().now();
    List<Key> holds = new ArrayList<>();
    List<Key> stale = new ArrayList<>();
    repo.list(
        Layout.HOLDS,
        hold -> (isOlder(hold, holdLife(options), now) ? stale : holds).add(hold.key()));
    Set<VersionId> held = new HashSet<>(read(repo, holds).values());
    SortedMap<Key, VersionId> refs = readRefs(repo);
    List<VersionId> shared = repo.origin().map(Origin::keep).orElse(List.of());
    Roots roots = new Roots(repo, options, now, held, shared, stale, refs, versions.list());
    roots.requireLiveRefs();
    List<RefName> lost = new RefIndex(repo).lost(refs.keySet());
    if (!lost.isEmpty()) {
      // Its versions would look unused.
      throw new DamageException(
          repo.locate(lost.get(0).key()) + " is missing, though it was not deleted");
    }
    return roots;
  }

  static SortedMap<Key, VersionId> readRefs(Storage repo) throws IOException {
    return read(repo, repo.keys(Layout.REFS));
  }

  private static SortedMap<Key, VersionId> read(Storage repo, List<Key> keys) throws IOException {
    return new TreeMap<>(
        Requests.findEach(repo, keys, key -> repo.refs().read(key).map(Refs.Tip::id)));
  }

  private void requireLiveRefs() throws IOException {
    for (Map.Entry<Key, VersionId> ref : refs.entrySet()) {
      VersionId id = ref.getValue();
      if (!listing.recorded().contains(id)) {
        throw new DamageException(
            repo.locate(ref.getKey()) + " names version " + id + ", which is missing");
      }
      // The ref may have moved on since it was read, and another sweep expired this version.
      if (listing.expired().contains(id) && repo.refs().stillNames(ref.getKey(), id)) {
        throw new DamageException(
            repo.locate(ref.getKey()) + " names version " + id + ", which has expired");
      }
    }
  }

  /**
   * A period of zero makes everything old. Comparing times would not, since S3 gives its time only
   * to the second.
   */
  private static boolean isOlder(Store.Entry entry, Duration period, Instant now) {
    return period.isZero() || Duration.between(entry.modified(), now).compareTo(period) > 0;
  }

  private static Duration holdLife(RetentionOptions options) {
    return options.minimumAge().compareTo(SHORTEST_HOLD) > 0 ? options.minimumAge() : SHORTEST_HOLD;
  }

  /** Whether this is the mark of an engine that may still be writing. */
  boolean isFreshMark(Store.Entry file) {
    return file.key().name().endsWith(Layout.WRITING) && !isOlder(file, holdLife(options), now);
  }

  boolean isPastGrace(Store.Entry entry) {
    return isOlder(entry, options.minimumAge(), now);
  }

  /**
   * Whether something that no version accounts for may go. That takes a grace period that the user
   * gave.
   */
  boolean isGivenUp(Store.Entry stray) {
    return options.grace().isPresent() && isPastGrace(stray);
  }

  /**
   * The lists in which working catalogs name the files of their unpushed commits. It returns either
   * those that are old enough to delete, or those that still count.
   */
  List<Key> unpushedLists(boolean givenUp) throws IOException {
    List<Key> lists = new ArrayList<>();
    repo.list(
        Layout.UNPUSHED,
        list -> {
          if (isGivenUp(list) == givenUp && VersionId.isValid(list.key().name())) {
            lists.add(list.key());
          }
        });
    return lists;
  }

  /** The versions that are whole, have not expired, and are not among these. Newest first. */
  List<VersionId> keptWithout(Set<VersionId> leaving) {
    return listing.recorded().stream()
        .filter(id -> !listing.expired().contains(id) && !leaving.contains(id))
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  /** The distinct versions that refs name. */
  Set<VersionId> tips() {
    return new TreeSet<>(refs.values());
  }

  /** The distinct versions that branches name. */
  List<VersionId> branchTips() {
    return refs.entrySet().stream()
        .filter(ref -> ref.getKey().path().startsWith(Layout.REFS + "heads/"))
        .map(Map.Entry::getValue)
        .distinct()
        .toList();
  }
}
