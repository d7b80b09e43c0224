package dev.fdl.internal.retention;

import dev.fdl.RefusedException;
import dev.fdl.RetentionOptions;
import dev.fdl.VersionId;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.history.MergeBase;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Picks the versions to expire. It is asked when the plan is made, and again after the sweep has
 * been proposed.
 */
interface Selection {
  /**
   * Versions to expire, by whether a ref reaches them.
   *
   * @param spared those that no ref reaches, and that stay for want of a grace period
   */
  record Picked(
      SortedSet<VersionId> reached, SortedSet<VersionId> unreached, SortedSet<VersionId> spared) {
    Picked() {
      this(newestFirst(), newestFirst(), newestFirst());
    }

    private static SortedSet<VersionId> newestFirst() {
      return new TreeSet<>(Comparator.reverseOrder());
    }

    Set<VersionId> all() {
      Set<VersionId> all = new LinkedHashSet<>(reached);
      all.addAll(unreached);
      return all;
    }
  }

  Picked pick(Versions versions, Roots roots) throws IOException;

  /**
   * Picks every version that the options do not keep. The history index is trusted only when it
   * finds nothing to expire; otherwise the records themselves are read.
   */
  static Selection by(RetentionOptions options) {
    return (versions, roots) -> {
      if (!options.hasRules()) {
        return new Picked();
      }
      Picked indexed = outside(options, versions.repo().indexedVersions(), roots);
      return indexed.all().isEmpty() ? indexed : outside(options, versions, roots);
    };
  }

  /** Picks just these versions, retired ones included. It refuses one that must stay. */
  static Selection of(List<VersionRecord> named) {
    return (versions, roots) -> {
      Picked picked = new Picked();
      Set<VersionId> bases = MergeBase.ofEachPair(new Ancestry(versions), roots.branchTips());
      for (VersionRecord version : named) {
        if (!roots.listing().expired().contains(version.id())) {
          requireFree(versions, version, roots, bases);
          picked.reached().add(version.id());
        }
      }
      List<VersionId> ids = named.stream().map(VersionRecord::id).toList();
      picked.reached().addAll(Retired.among(versions.repo(), roots.listing(), ids));
      return picked;
    };
  }

  private static void requireFree(
      Versions versions, VersionRecord version, Roots roots, Set<VersionId> bases) {
    Supplier<String> cannot = () -> "Version " + versions.label(version) + " cannot expire: ";
    for (Map.Entry<Key, VersionId> ref : roots.refs().entrySet()) {
      if (ref.getValue().equals(version.id())) {
        String path = ref.getKey().path();
        throw new RefusedException(
            cannot.get() + RefName.fromPath(path).map(RefName::toString).orElse(path) + " names it",
            "Delete that ref first or, if it is a branch, commit to it.");
      }
    }
    if (bases.contains(version.id())) {
      throw new RefusedException(
          cannot.get() + "it is the merge base of two branches",
          "Merge those branches or delete one of them first.");
    }
    if (roots.sharedWithOrigin().contains(version.id())) {
      throw new RefusedException(cannot.get() + "the next sync may merge from it", "Sync first.");
    }
    if (roots.held().contains(version.id())) {
      throw new RefusedException(
          cannot.get() + "it is being published",
          "Run it again later. If that publisher was cut short, a prune discards its hold after"
              + " the grace period, or after an hour if that is longer.");
    }
  }

  private static Picked outside(RetentionOptions options, Versions versions, Roots roots)
      throws IOException {
    Ancestry history = new Ancestry(versions);

    Set<VersionId> kept = MergeBase.ofEachPair(history, roots.branchTips());
    kept.addAll(roots.tips());
    kept.addAll(roots.held());
    kept.addAll(roots.sharedWithOrigin());
    kept.addAll(history.newest(roots.branchTips(), options.keep().orElse(0)));
    for (VersionId tip : roots.branchTips()) {
      kept.addAll(Calendar.kept(history, tip, options.periods(), roots.listing().expired()));
    }
    Set<VersionId> outside = new HashSet<>();
    for (VersionId id : roots.listing().folders().descendingKeySet()) {
      if (!kept.contains(id)
          && !roots.listing().expired().contains(id)
          && (options.since().isEmpty()
              || !roots.listing().recorded().contains(id)
              || history.get(id).createdAt().isBefore(options.since().get()))) {
        outside.add(id);
      }
    }
    Set<VersionId> reached = history.reached(roots.tips(), outside);
    Picked picked = new Picked();
    for (VersionId id : outside) {
      if (reached.contains(id)) {
        picked.reached().add(id);
      } else if (roots.listing().folder(id).stream().allMatch(roots::isGivenUp)) {
        picked.unreached().add(id);
      } else if (options.grace().isEmpty()) {
        picked.spared().add(id);
      }
    }
    return picked;
  }
}
