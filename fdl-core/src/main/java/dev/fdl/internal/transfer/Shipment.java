package dev.fdl.internal.transfer;

import static java.util.Objects.requireNonNull;

import dev.fdl.DamageException;
import dev.fdl.PinException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Pins;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.OnDamage;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Some versions of one repository, for another.
 *
 * @param versions parents first
 * @param leftOut those of which only the record goes along, and which arrive as expired
 */
public record Shipment(
    Versions source, Map<VersionId, VersionRecord> versions, Set<VersionId> leftOut) {
  public static Shipment of(
      Versions source, Collection<VersionRecord> records, Set<VersionId> leftOut) {
    List<VersionRecord> ordered = new ArrayList<>(new Ancestry(source).childrenFirst(records));
    Collections.reverse(ordered);
    Map<VersionId, VersionRecord> versions = new LinkedHashMap<>();
    ordered.forEach(record -> versions.put(record.id(), record));
    return new Shipment(source, versions, leftOut);
  }

  /**
   * All that some tips reach and the target's refs do not. It reads no history that the two share.
   */
  public static Shipment lacking(
      Versions source,
      Collection<VersionId> tips,
      Versions target,
      Collection<VersionId> targetTips)
      throws IOException {
    return lacking(source, new Ancestry(source)::get, tips, target, targetTips);
  }

  /** {@code reader} gives the source's records, and may throw to set a limit. */
  public static Shipment lacking(
      Versions source,
      Requests.Lookup<VersionId, VersionRecord> reader,
      Collection<VersionId> tips,
      Versions target,
      Collection<VersionId> targetTips)
      throws IOException {
    Ancestry targetHistory = new Ancestry(target);
    Set<VersionId> had = new HashSet<>(targetTips);
    TreeSet<VersionId> unopened = new TreeSet<>(had);
    Map<VersionId, VersionRecord> found = new HashMap<>();
    for (TreeSet<VersionId> next = new TreeSet<>(tips); !next.isEmpty(); ) {
      VersionId id = requireNonNull(next.pollLast());
      // A record that no ref reaches may be from a copy that was cut short, so it proves nothing.
      if (!had.contains(id) && target.findIfSound(id).isPresent()) {
        while (!had.contains(id) && unopened.higher(id) != null) {
          targetHistory.get(requireNonNull(unopened.pollLast())).parents().stream()
              .filter(had::add)
              .forEach(unopened::add);
        }
      }
      if (had.contains(id)) {
        // A fork can give its own version the id of one that has yet to arrive.
        requireSame(source, target, id);
      } else if (!found.containsKey(id)) {
        VersionRecord record = reader.of(id);
        found.put(id, record);
        next.addAll(record.parents());
        source.repo().progress().update("Reading history", found.size(), 0);
      }
    }
    return of(source, found.values(), Set.copyOf(expiredAmong(source.repo(), found.keySet())));
  }

  static void requireSame(Versions source, Versions target, VersionId id) throws IOException {
    VersionRecord one = source.get(id);
    VersionRecord other = target.get(id);
    if (!one.pin().equals(other.pin()) && !one.isRepaired() && !other.isRepaired()) {
      throw new DamageException(
          "%s and %s have different records of version %s"
              .formatted(source.repo().store().location(), target.repo().store().location(), id),
          "One of them was edited or forged. Run verify on both. If a fork put it into a clone, make a new clone, and fetch your own branches from the old one.");
    }
  }

  /** Also has those of these versions that the source has whole, and the target has left out. */
  public Shipment fillingIn(Versions target, Collection<VersionId> needed) throws IOException {
    List<VersionRecord> all = new ArrayList<>(versions.values());
    for (VersionId id : new LinkedHashSet<>(needed)) {
      if (!versions.containsKey(id)
          && target.isLeftOut(id)
          && source.find(id).isPresent()
          && !source.seemsExpired(id)) {
        all.add(source.get(id));
      }
    }
    return of(source, all, leftOut);
  }

  /** Leaves out more versions. */
  public Shipment without(Collection<VersionId> more) {
    Set<VersionId> all = new HashSet<>(leftOut);
    all.addAll(more);
    return new Shipment(source, versions, all);
  }

  private static List<VersionId> expiredAmong(Storage repo, Collection<VersionId> ids)
      throws IOException {
    return Requests.filter(
        repo,
        ids,
        id ->
            Requests.ifVisible(
                    () ->
                        repo.store().read(Layout.inVersion(id, Layout.EXPIRED), RefFile.MAX_BYTES))
                .isPresent());
  }

  /** The part that some tips reach. */
  public Shipment reachedBy(Collection<VersionId> tips) {
    Map<VersionId, VersionRecord> part = new LinkedHashMap<>(versions);
    part.keySet().retainAll(Ancestry.within(versions, tips));
    return new Shipment(source, part, leftOut);
  }

  /** The versions that go along whole, parents first. */
  public List<VersionRecord> whole() {
    return versions.values().stream().filter(version -> !leftOut.contains(version.id())).toList();
  }

  /** The parents that are not in it. The target has them. */
  public List<VersionId> bases() {
    return versions.values().stream()
        .flatMap(version -> version.parents().stream())
        .filter(id -> !versions.containsKey(id))
        .distinct()
        .toList();
  }

  /** Whether all of it goes back to versions that the target has. */
  public boolean hasNoRoot() {
    return versions.values().stream().noneMatch(version -> version.parents().isEmpty());
  }

  /** Whether a sweep of the source has since taken a version that was to go along whole. */
  public boolean wasSwept() throws IOException {
    return !expiredAmong(source.repo(), whole().stream().map(Version::id).toList()).isEmpty();
  }

  /** Refuses records that disagree with a pin, be they its own or the target's. */
  public void requirePins(Versions target) throws IOException {
    Ancestry targetHistory = new Ancestry(target);
    for (VersionRecord version : versions.values()) {
      for (Pins.Claim claim : version.pins()) {
        VersionRecord own = versions.get(claim.version());
        Optional<VersionRecord> pinned =
            own == null ? targetHistory.find(claim.version(), OnDamage.SKIP) : Optional.of(own);
        if (pinned.isPresent() && claim.match(pinned.get()) == Pins.Match.EDITED) {
          throw new PinException(
              "%s does not match its pin in %s of %s"
                  .formatted(
                      (own == null ? target : source)
                          .repo()
                          .locate(Layout.inVersion(claim.version(), Layout.RECORD)),
                      version,
                      source.repo().store().location()));
        }
      }
    }
  }
}
