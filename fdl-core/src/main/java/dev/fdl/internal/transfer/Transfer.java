package dev.fdl.internal.transfer;

import dev.fdl.Copied;
import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.errors.Failures;
import dev.fdl.common.json.Json;
import dev.fdl.internal.format.Config;
import dev.fdl.internal.format.ExpiryMark;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.HistoryIndex;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.TagNotes;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.store.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Copies a {@link Shipment} into a repository: data files, then catalogs, then records, then refs.
 * Each step leaves the target whole, and a second run sends only what is still missing.
 */
public final class Transfer {
  private final Shipment shipment;
  private final Versions source;
  private final Versions target;
  private final Storage repo;
  private final Versions.Listing listing;
  private final Collection<VersionId> targetTips;
  private final FileCopier copier;

  /** What the target's refs reach of the shipment. */
  private final Set<VersionId> published;

  private Function<Key, Optional<Path>> copies = key -> Optional.empty();

  /** Whether records and what is left of expired versions are copied byte for byte. */
  private boolean isMirror;

  /** The listing must have the target's folders of the shipment's versions. */
  public Transfer(
      Shipment shipment,
      Versions target,
      Versions.Listing listing,
      Collection<VersionId> targetTips) {
    this.shipment = shipment;
    this.source = shipment.source();
    this.target = target;
    this.repo = target.repo();
    this.listing = listing;
    this.targetTips = targetTips;
    this.published = Ancestry.within(shipment.versions(), targetTips);
    this.copier =
        new FileCopier(
            repo, Math.max(source.repo().store().concurrency(), repo.store().concurrency()));
  }

  public static Transfer of(Shipment shipment, Versions target, Collection<VersionId> targetTips)
      throws IOException {
    return new Transfer(shipment, target, target.list(shipment.versions().keySet()), targetTips);
  }

  /** Takes the files that have already been downloaded from there. */
  public Transfer from(Arrivals arrivals) {
    copies = arrivals::find;
    return this;
  }

  /** Whether two are copies of one repository. If either has no id, they must share a version. */
  public static boolean areRelated(Storage one, Storage other, Requests.Read<Boolean> shareAVersion)
      throws IOException {
    Config ours = one.config();
    Config theirs = other.config();
    return ours.dataDir().equals(theirs.dataDir())
        && ((ours.id().isPresent() && theirs.id().isPresent())
            ? ours.id().equals(theirs.id())
            : shareAVersion.run());
  }

  /** Copies all but the refs, with requests that follow the shipment and not the history. */
  public Copied send() throws IOException {
    shipment.requirePins(target);
    List<VersionId> marked =
        shipment.whole().stream().map(Version::id).filter(listing.expired()::contains).toList();
    List<VersionId> late = Requests.filter(repo, marked, target::isLeftOut);
    late.forEach(
        id -> {
          listing.expired().remove(id);
          published.remove(id);
        });
    try {
      Copied sent = sendAll(Set.of());
      unmark(late);
      return sent;
    } catch (DamageException | ExpiredException e) {
      if (shipment.wasSwept()) {
        throw new StaleBaseException(
            source.repo().store().location() + " was pruned while it was being copied",
            "Run it again.");
      }
      throw e;
    }
  }

  /** Lets versions that were left out be opened, now that they are whole. */
  private void unmark(List<VersionId> late) throws IOException {
    if (late.isEmpty()) {
      return;
    }
    Optional<String> failure =
        repo
            .store()
            .delete(late.stream().map(id -> Layout.inVersion(id, Layout.EXPIRED)).toList())
            .values()
            .stream()
            .findFirst();
    new HistoryIndex(repo).discard();
    if (failure.isPresent()) {
      throw new StoreException(
          "A version's mark of expiry cannot be deleted: " + failure.get(),
          Failures.hintFor(failure.get()),
          null);
    }
  }

  /**
   * Makes an exact copy, and also puts back whichever files of these versions the target has lost.
   */
  public Copied mirror(Set<VersionId> mended) throws IOException {
    isMirror = true;
    return sendAll(mended);
  }

  private Copied sendAll(Set<VersionId> mended) throws IOException {
    List<VersionId> unreached =
        shipment.versions().keySet().stream()
            .filter(id -> listing.recorded().contains(id) && !published.contains(id))
            .toList();
    copier.forEach(unreached, "Checking earlier copies", this::requireSameRecord);
    long files = sendFiles(mended);
    copier.forEach(shipment.versions().values(), "Copying catalogs", this::sendParts);
    // In any order, which is safe since no ref moves until all are there.
    List<VersionRecord> absent =
        shipment.versions().values().stream()
            .filter(version -> !listing.recorded().contains(version.id()))
            .toList();
    copier.forEach(
        absent,
        "Copying records",
        version -> {
          if (!repo.put(
              Layout.inVersion(version.id(), Layout.RECORD),
              Body.of(isMirror ? asStored(version) : version.toBytes()))) {
            requireSameRecord(version.id());
          }
        });
    return new Copied(absent.size(), files, copier.bytes());
  }

  private byte[] asStored(VersionRecord version) throws IOException {
    Key key = Layout.inVersion(version.id(), Layout.RECORD);
    String name = source.repo().locate(key);
    byte[] bytes =
        source
            .repo()
            .store()
            .read(key, Json.MAX_BYTES)
            .orElseThrow(() -> Original.missing(name))
            .bytes();
    if (!VersionRecord.parse(bytes, version.id(), name).pin().equals(version.pin())) {
      throw new DamageException(name + " changed while it was being copied", "Run it again.");
    }
    return bytes;
  }

  private void requireSameRecord(VersionId id) throws IOException {
    Shipment.requireSame(source, repo.versions(), id);
  }

  /** The live versions that the target would gain by a ref to this one. */
  public List<VersionRecord> gainedBy(VersionId tip) {
    return shipment.reachedBy(List.of(tip)).whole().stream()
        .filter(version -> !published.contains(version.id()) && isLive(version))
        .toList();
  }

  /** Makes a ref of the target or, if it names {@code from}, advances it. */
  public void publish(RefName ref, Optional<VersionId> from, VersionId tip) throws IOException {
    if (!ref.isBranch()) {
      new TagNotes(repo).copy(ref, source.repo());
    }
    VersionRecord version = shipment.versions().get(tip);
    Publish.copied(target, ref, from, version == null ? target.get(tip) : version, gainedBy(tip));
    published.addAll(Ancestry.within(shipment.versions(), List.of(tip)));
  }

  /** Adds what was sent to the target's history index. */
  public void index() {
    List<VersionRecord> live = shipment.whole().stream().filter(this::isLive).toList();
    if (!live.isEmpty()) {
      new HistoryIndex(repo).add(live);
    }
  }

  private boolean isLive(VersionRecord version) {
    return !shipment.leftOut().contains(version.id()) && !listing.expired().contains(version.id());
  }

  private long sendFiles(Set<VersionId> mended) throws IOException {
    TransferFiles files = new TransferFiles(source, target, copier, copies);
    List<VersionRecord> wanted = new ArrayList<>();
    for (VersionRecord version : shipment.versions().values()) {
      VersionId id = version.id();
      boolean isThere = published.contains(id) && listing.recorded().contains(id);
      if (isLive(version) && (!isThere || mended.contains(id))) {
        wanted.add(version);
      }
    }
    source.forEach(wanted, "Reading manifests", files::want);
    return isMirror ? files.sendAll(targetTips) : files.sendBeyond(shipment.bases(), targetTips);
  }

  private void sendParts(VersionRecord version) throws IOException {
    VersionId id = version.id();
    if (isLive(version)) {
      for (VersionRecord.Part part : version.parts()) {
        send(part);
      }
      sendIfThere(version.pythonTables());
    } else if (!listing.recorded().contains(id)) {
      sendExpired(version);
    }
  }

  private void sendExpired(VersionRecord version) throws IOException {
    Key key = Layout.inVersion(version.id(), Layout.EXPIRED);
    Optional<Store.Tagged> mark =
        isMirror
            ? Requests.ifVisible(() -> source.repo().store().read(key, Json.MAX_BYTES))
            : Optional.empty();
    // Once the target has the record, the version may be in use there, and only a sweep of the
    // target may expire it.
    if (repo.store().stat(Layout.inVersion(version.id(), Layout.RECORD)).isEmpty()) {
      repo.put(
          key,
          mark.map(file -> Body.of(file.bytes()))
              .orElseGet(
                  () -> ExpiryMark.of(repo.options().clock().instant(), ExpiryMark.LEFT_OUT)));
    }
    try {
      sendIfThere(version.manifest().filter(manifest -> mark.isPresent()));
    } catch (DamageException notNeeded) {
      // Nothing reads an expired version, so verify does not check its manifest either.
    }
  }

  private void sendIfThere(Optional<VersionRecord.Part> part) throws IOException {
    if (part.isPresent() && source.repo().store().stat(part.get().key()).isPresent()) {
      send(part.get());
    }
  }

  private void send(VersionRecord.Part part) throws IOException {
    Key key = part.key();
    Optional<String> sha256 = Optional.of(part.digest().sha256());
    Optional<Path> copy = copies.apply(key);
    Original original =
        copy.isPresent()
            ? Original.of(copy.get(), sha256)
            : Original.in(source.repo(), key, part.digest().bytes(), sha256);
    if (listing.file(key).isEmpty()) {
      copier.copy(original, key);
    } else if (!listing.recorded().contains(Layout.versionOf(key).orElseThrow())) {
      copier.requireSame(original, key);
    }
  }
}
