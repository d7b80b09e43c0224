package dev.fdl.internal.history;

import static java.util.Objects.requireNonNull;

import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.OnDamage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Tells from the records which changes a line of history holds, given its cherry-picks and undos.
 */
public final class Picks {
  /**
   * A change that two lines of history each got without a common ancestor that has it.
   *
   * @param from empty if {@code to} is a first version
   * @param carrier the pick or undo whose record says how conflicts were settled
   */
  public record Shared(Optional<VersionId> from, VersionId to, VersionId carrier) {}

  /**
   * What a version does in the end: it makes the change that {@code origin} first made, or takes it
   * back.
   */
  private record Effect(VersionId origin, boolean undone) {}

  private final Ancestry history;

  public Picks(Ancestry history) {
    this.history = history;
  }

  /**
   * The version by which a tip holds this one's changes: itself, or a pick of it. Empty if the tip
   * never got them, or they were undone since.
   */
  public Optional<VersionId> carrier(VersionId tip, VersionRecord version) throws IOException {
    Effect wanted = effectOf(version);
    for (VersionRecord other : standing(List.of(tip), floorOf(version))) {
      Effect effect = effectOf(other);
      if (effect.origin().equals(wanted.origin())) {
        return effect.equals(wanted) ? Optional.of(other.id()) : Optional.empty();
      }
    }
    return wanted.undone() ? Optional.of(version.id()) : Optional.empty();
  }

  /** Whether a tip's history has this version or a pick of it, be it undone or not. */
  public boolean everHad(VersionId tip, VersionRecord version) throws IOException {
    Effect wanted = effectOf(version);
    for (VersionId id : beyond(tip, floorOf(version))) {
      if (effectOf(history.get(id)).equals(wanted)) {
        return true;
      }
    }
    return false;
  }

  /**
   * The parent of the version that first made this one's change. No pick or undo of that change can
   * be older, so a search may stop there.
   */
  private List<VersionId> floorOf(VersionRecord version) throws IOException {
    return find(effectOf(version).origin()).orElse(version).parents().stream().limit(1).toList();
  }

  /** What picks and undos gave both sides beyond their common ancestors, oldest first. */
  List<Shared> shared(List<VersionId> one, List<VersionId> other, List<VersionId> ancestors)
      throws IOException {
    List<VersionRecord> ours = replays(one, other);
    List<VersionRecord> theirs = replays(other, one);
    Map<VersionId, Shared> found = new TreeMap<>();
    for (VersionRecord replay : ours) {
      match(replay, beyond(other, one), theirs).ifPresent(shared -> found.put(replay.id(), shared));
    }
    for (VersionRecord replay : theirs) {
      match(replay, beyond(one, other), ours).ifPresent(shared -> found.put(replay.id(), shared));
    }
    // A change that is applied twice would double its rows.
    Map<VersionId, Effect> last = new HashMap<>();
    List<Shared> once = new ArrayList<>();
    for (Shared shared : found.values()) {
      VersionRecord carrier = history.get(shared.carrier());
      Effect effect = effectOf(carrier);
      Effect before = last.put(effect.origin(), effect);
      if (before == null ? !allOf(ancestors, carrier) : !before.equals(effect)) {
        once.add(shared);
      }
    }
    return once;
  }

  /**
   * Whether the merge of these ancestors already has a version's effect. One of them is enough to
   * bring a change, but an undo counts only if all have it.
   */
  private boolean allOf(List<VersionId> ancestors, VersionRecord version) throws IOException {
    int holding = 0;
    for (VersionId ancestor : ancestors) {
      holding += carrier(ancestor, version).isPresent() ? 1 : 0;
    }
    return effectOf(version).undone() ? holding == ancestors.size() : holding > 0;
  }

  /** The picks and undos that only this side has, and that were not taken back. */
  public List<VersionRecord> replays(List<VersionId> side, List<VersionId> other)
      throws IOException {
    return standing(side, other).stream()
        .filter(version -> version.provenance().isReplay())
        .toList();
  }

  /** Whether a version takes a change back, itself or as the pick of an undo. */
  public boolean takesBack(VersionRecord version) throws IOException {
    return effectOf(version).undone();
  }

  private Optional<Shared> match(
      VersionRecord replay, Set<VersionId> otherSide, List<VersionRecord> itsReplays)
      throws IOException {
    Set<VersionId> known = new HashSet<>(otherSide);
    boolean sameEffect = false;
    Effect effect = effectOf(replay);
    for (VersionRecord other : itsReplays) {
      known.addAll(sourcesOf(other));
      sameEffect |= effectOf(other).equals(effect);
    }
    // The nearest source is best, since a pick may have been corrected before it was committed.
    Optional<VersionId> source = sourcesOf(replay).stream().filter(known::contains).findFirst();
    if (source.isEmpty() && !sameEffect) {
      return Optional.empty();
    }
    Optional<VersionRecord> made = find(source.orElse(effect.origin()));
    VersionRecord version = made.orElse(replay);
    Optional<VersionId> parent = version.parents().stream().findFirst();
    return Optional.of(
        made.isPresent() && source.isEmpty() && effect.undone() && parent.isPresent()
            ? new Shared(Optional.of(version.id()), parent.get(), replay.id())
            : new Shared(parent, version.id(), replay.id()));
  }

  /** What a version was picked from, what that was picked from, and so on. */
  private Set<VersionId> sourcesOf(VersionRecord version) throws IOException {
    Set<VersionId> sources = new LinkedHashSet<>();
    Optional<VersionId> next = version.pickedFrom();
    while (next.isPresent() && sources.add(next.get())) {
      next = find(next.get()).flatMap(Version::pickedFrom);
    }
    return sources;
  }

  private Effect effectOf(VersionRecord version) throws IOException {
    Effect effect = new Effect(version.id(), false);
    Set<VersionId> seen = new HashSet<>();
    for (Optional<VersionRecord> at = Optional.of(version);
        at.isPresent() && at.get().provenance().isReplay() && seen.add(at.get().id());
        at = find(effect.origin())) {
      effect =
          new Effect(
              at.get().undoes().or(at.get()::pickedFrom).orElseThrow(),
              effect.undone() != at.get().undoes().isPresent());
    }
    return effect;
  }

  /**
   * The versions above a floor whose changes the tips still hold, newest first. An undo and what it
   * undoes cancel out, and a revert to an old version leaves only that one's history.
   */
  private List<VersionRecord> standing(List<VersionId> tips, List<VersionId> floor)
      throws IOException {
    Set<VersionId> scope = beyond(tips, floor);
    Set<VersionId> left = new HashSet<>(scope);
    Set<VersionId> cancelled = new HashSet<>();
    List<VersionRecord> standing = new ArrayList<>();
    for (TreeSet<VersionId> next = new TreeSet<>(tips); !next.isEmpty(); ) {
      VersionId id = requireNonNull(next.pollLast());
      if (!left.remove(id)) {
        continue;
      }
      VersionRecord version = history.get(id);
      Optional<VersionId> old =
          cancelled.contains(id) ? Optional.empty() : version.provenance().revertedTo();
      if (old.isPresent() && !scope.contains(old.get()) && find(old.get()).isPresent()) {
        beyond(old.get(), floor).stream().filter(scope::add).forEach(left::add);
      }
      next.addAll(old.map(List::of).orElse(version.parents()));
      Optional<VersionId> undone = version.undoes().filter(scope::contains);
      if (undone.isPresent() && !cancelled.contains(id)) {
        cancelled.addAll(undoneBy(version, history.get(undone.get()), left));
      } else if (!cancelled.contains(id)) {
        standing.add(version);
      }
    }
    return standing;
  }

  /**
   * The versions that an undo cancels: the undone version, what that merged, and the versions
   * before the undo that had the same effect.
   */
  private Set<VersionId> undoneBy(VersionRecord undo, VersionRecord undone, Set<VersionId> older)
      throws IOException {
    Set<VersionId> all = beyond(undone.id(), undone.parents().stream().limit(1).toList());
    Effect effect = effectOf(undone);
    for (VersionId id : older) {
      if (effectOf(history.get(id)).equals(effect) && history.reaches(undo.id(), id)) {
        all.add(id);
      }
    }
    return all;
  }

  private Set<VersionId> beyond(List<VersionId> tips, List<VersionId> floor) throws IOException {
    Set<VersionId> all = new HashSet<>();
    for (VersionId tip : tips) {
      all.addAll(beyond(tip, floor));
    }
    return all;
  }

  /** The versions that a tip reaches, and none of the floor does. */
  private Set<VersionId> beyond(VersionId tip, List<VersionId> floor) throws IOException {
    if (floor.isEmpty()) {
      return history.walk(List.of(tip), Integer.MAX_VALUE).stream()
          .map(Version::id)
          .collect(Collectors.toCollection(HashSet::new));
    }
    Set<VersionId> ids = new HashSet<>(history.onlyIn(tip, floor.get(0)));
    for (VersionId other : floor.subList(1, floor.size())) {
      ids.retainAll(new HashSet<>(history.onlyIn(tip, other)));
    }
    return ids;
  }

  /** A prune removes the records of a deleted branch, though a pick may still name one. */
  private Optional<VersionRecord> find(VersionId id) throws IOException {
    return history.find(id, OnDamage.SKIP);
  }
}
