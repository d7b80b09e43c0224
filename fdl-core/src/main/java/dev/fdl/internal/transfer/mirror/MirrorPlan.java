package dev.fdl.internal.transfer.mirror;

import static java.util.Objects.requireNonNull;

import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.OnDamage;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.Original;
import dev.fdl.internal.transfer.Transfer;
import dev.fdl.store.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a mirror has to do, from the refs and history of both sides. It only reads. */
final class MirrorPlan {
  /** A ref of the target that is to be made, or moved forward. */
  record Update(RefName ref, VersionRecord version, Optional<VersionId> from) {}

  /** All that the source's refs reach, parents first. */
  final Map<VersionId, VersionRecord> history = new LinkedHashMap<>();

  /**
   * The refs to make or move. The default branch comes first, since publishing the others then
   * skips the check of the files that it names.
   */
  final List<Update> updates = new ArrayList<>();

  final RefName head;
  final Versions versions;
  final List<Ref> sourceRefs;
  final Set<VersionId> expired;
  final List<Ref> onlyInTarget = new ArrayList<>();
  final List<Ref> targetRefs = new ArrayList<>();
  private final Storage source;

  MirrorPlan(Versions versions) throws IOException {
    source = versions.repo();
    this.versions = versions;
    head = source.refs().head();
    sourceRefs = source.refs().list();
    Optional<RefName> lost = lostRef();
    if (lost.isPresent()) {
      throw Original.missing(source.locate(lost.get().key()));
    }
    Ancestry walker = new Ancestry(versions);
    List<VersionRecord> records = new ArrayList<>(walker.reachedBy(sourceRefs, OnDamage.FAIL));
    Collections.reverse(records);
    records.forEach(record -> history.put(record.id(), record));
    expired = walker.expired(records);
  }

  /**
   * Finds a ref that the source has lost. If it cannot be listed, only the loss of the default
   * branch can be proved.
   */
  private Optional<RefName> lostRef() throws IOException {
    if (source.refs().canList()) {
      List<Key> present = sourceRefs.stream().map(ref -> RefName.of(ref).key()).toList();
      return new RefIndex(source).lost(present).stream().findFirst();
    }
    return sourceRefs.stream().anyMatch(ref -> RefName.of(ref).equals(head))
        ? Optional.empty()
        : new RefIndex(source).lostHead();
  }

  /** Warns of missed refs: a web host gives one answer for a deleted ref and a forbidden one. */
  List<String> warnings() throws IOException {
    if (source.refs().canList()) {
      return List.of();
    }
    if (source.store().stat(Layout.REF_INDEX).isEmpty()) {
      return List.of("The source has no refs.json, so only its default branch was copied.");
    }
    Set<RefName> absent = new LinkedHashSet<>(source.refs().visibleNames());
    absent.remove(head);
    sourceRefs.forEach(ref -> absent.remove(RefName.of(ref)));
    return absent.stream()
        .map(ref -> "The " + ref + " is in refs.json but cannot be read, so it was not copied.")
        .toList();
  }

  /** Works out the updates, and refuses them all if one cannot be made. */
  void compare(Versions target, Versions.Listing listing) throws IOException {
    targetRefs.addAll(target.repo().refs().read(target.repo().refs().names()));
    requireRelated(target);
    Map<RefName, Ref> theirs = new LinkedHashMap<>();
    targetRefs.forEach(ref -> theirs.put(RefName.of(ref), ref));
    String location = target.repo().store().location();
    for (Ref ref : sourceRefs) {
      RefName name = RefName.of(ref);
      VersionRecord version = requireNonNull(history.get(ref.version()));
      Ref old = theirs.remove(name);
      if (old != null && old.version().equals(version.id())) {
        continue;
      }
      if (old != null && !(name.isBranch() && ancestry(version.id()).contains(old.version()))) {
        throw new RefusedException(
            "%s has diverged: its %s is at %s, which does not lead to the source's %s"
                .formatted(location, name, target.get(old.version()), version),
            name.equals(head)
                ? "If the target is only ahead, mirror the other way. To join the two, sync them."
                : "If the name was used anew, delete that ref in the target and run this again. If"
                    + " the target is only ahead, mirror the other way.");
      }
      if (listing.expired().contains(version.id())) {
        throw new RefusedException(
            "The %s names %s, which has expired in %s".formatted(name, version, location),
            "Mirror to a new place, or delete that ref at the source.");
      }
      updates.add(
          name.equals(head) ? 0 : updates.size(),
          new Update(name, version, Optional.ofNullable(old).map(Ref::version)));
    }
    onlyInTarget.addAll(theirs.values());
    for (Update update : updates) {
      requireNoClash(update.ref(), theirs.keySet(), location);
    }
  }

  private static void requireNoClash(RefName ref, Set<RefName> others, String location) {
    for (RefName other : others) {
      if (ref.clashesWith(other)) {
        throw new RefusedException(
            "The %s cannot stand beside the %s in %s".formatted(ref, other, location),
            "Delete that one there, then run this again.");
      }
    }
  }

  private void requireRelated(Versions target) throws IOException {
    if (!Transfer.areRelated(source, target.repo(), () -> sharesHistory(target))) {
      throw new RefusedException(
          "%s is a repository that is unrelated to %s"
              .formatted(target.repo().store().location(), source.store().location()),
          "Mirror to a new or empty place, without running init there.");
    }
  }

  private boolean sharesHistory(Versions target) throws IOException {
    if (targetRefs.isEmpty()) {
      return source.config().id().equals(target.repo().config().id());
    }
    return new Ancestry(target)
        .reachedBy(targetRefs, OnDamage.FAIL).stream()
            .anyMatch(record -> history.containsKey(record.id()));
  }

  /** A version and its ancestors, or nothing if the source's refs do not reach it. */
  Set<VersionId> ancestry(VersionId tip) {
    return history.containsKey(tip) ? Ancestry.within(history, List.of(tip)) : Set.of();
  }
}
