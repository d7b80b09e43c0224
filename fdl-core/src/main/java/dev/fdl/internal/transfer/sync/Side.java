package dev.fdl.internal.transfer.sync;

import static java.util.Objects.requireNonNull;

import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Origin;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.Shipment;
import dev.fdl.store.Key;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** One repository of a sync, and its refs as they were just seen. */
record Side(Versions versions, Map<RefName, Origin.Seen> refs) {
  /**
   * Reads only the refs that may have changed since an earlier look. One has not if the listing
   * gives it the same time, and {@code refs.json} the same version.
   */
  static Side look(Storage repo, List<Origin.Seen> earlier) throws IOException {
    Map<RefName, Optional<String>> times = new ConcurrentHashMap<>();
    Map<RefName, VersionId> indexed = new ConcurrentHashMap<>();
    AtomicBoolean isListed = new AtomicBoolean();
    repo.together(
        () -> isListed.set(list(repo, times)),
        () -> indexed.putAll(Requests.unlessDenied(new RefIndex(repo)::entries, Map.of())));
    if (!isListed.get()) {
      indexed.keySet().forEach(ref -> times.put(ref, Optional.empty()));
      // With no listing to tell that the index lags, at least the default branch is read.
      RefName head = repo.refs().head();
      times.put(head, Optional.empty());
      indexed.remove(head);
    }
    Set<Origin.Seen> known = new HashSet<>(earlier);
    List<RefName> names =
        times.keySet().stream().sorted(Comparator.comparing(RefName::key)).toList();
    return new Side(
        repo.versions(),
        Requests.findEach(
            repo,
            names,
            ref -> {
              Function<VersionId, Origin.Seen> seen =
                  id -> new Origin.Seen(ref.key().path(), id, requireNonNull(times.get(ref)));
              Optional<Origin.Seen> same =
                  Optional.ofNullable(indexed.get(ref)).map(seen).filter(known::contains);
              return same.isPresent() ? same : repo.refs().read(ref).map(Refs.Tip::id).map(seen);
            }));
  }

  private static boolean list(Storage repo, Map<RefName, Optional<String>> times)
      throws IOException {
    try {
      repo.list(
          Layout.REFS,
          file ->
              RefName.fromPath(file.key().path())
                  .ifPresent(ref -> times.put(ref, Optional.of(file.modified().toString()))));
      return true;
    } catch (StoreException.Denied mayNotList) {
      return false;
    }
  }

  Storage repo() {
    return versions.repo();
  }

  Optional<VersionId> tip(RefName ref) {
    return Optional.ofNullable(refs.get(ref)).map(Origin.Seen::version);
  }

  List<VersionId> tips() {
    return refs.values().stream().map(Origin.Seen::version).distinct().toList();
  }

  List<Origin.Seen> seen() {
    return List.copyOf(refs.values());
  }

  /**
   * What some of its versions would add to the other side. What only a fork has given that side
   * does not count as there.
   */
  Shipment lackedBy(Side other, Collection<VersionId> tips) throws IOException {
    return Shipment.lacking(
        versions, tips, other.versions, tips.isEmpty() ? List.of() : other.ownTips());
  }

  /** The versions of the refs that no fetch has made. */
  List<VersionId> ownTips() throws IOException {
    Set<Key> notes = Set.copyOf(Requests.unlessDenied(() -> repo().keys(Layout.NOTES), List.of()));
    return refs.keySet().stream()
        .filter(ref -> !ref.isBranch() || !notes.contains(Layout.noteOf(ref)))
        .flatMap(ref -> tip(ref).stream())
        .distinct()
        .toList();
  }
}
