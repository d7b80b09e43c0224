package dev.fdl.internal.transfer.mirror;

import static java.util.stream.Collectors.toSet;

import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.MirrorResult;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.VersionId;
import dev.fdl.common.json.Json;
import dev.fdl.common.text.Text;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.ops.Init;
import dev.fdl.internal.publish.Publish;
import dev.fdl.internal.storage.HistoryIndex;
import dev.fdl.internal.storage.Probe;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Requests;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.transfer.FileCopier;
import dev.fdl.internal.transfer.Original;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Copies what a repository's refs reach to another store: data files, then catalogs, then records,
 * then refs. Each step leaves the target whole, and a second run sends only what is still missing.
 */
public final class Mirror {
  private static final int ATTEMPTS = 3;

  private final Versions source;
  private final Versions target;
  private final Storage repo;
  private final MirrorPlan plan;
  private final Versions.Listing listing;
  private final FileCopier copier;

  private Mirror(Versions source, MirrorPlan plan, Storage repo) throws IOException {
    this.source = source;
    this.plan = plan;
    this.repo = repo;
    this.target = repo.versions();
    this.listing = target.list();
    int threads = Math.max(source.repo().store().concurrency(), repo.store().concurrency());
    this.copier = new FileCopier(repo, threads);
  }

  public static MirrorResult run(Storage source, Store target) throws IOException {
    target.requireWritable();
    if (target.location().equals(source.store().location())
        || target.location().startsWith(source.dataPath())) {
      throw new FdlException(
          target.location() + " is the source itself, or lies in its data folder",
          "Mirror to another place.");
    }
    List<Ref> moved = new ArrayList<>();
    for (int attempt = 1; ; attempt++) {
      Versions versions = source.versions();
      MirrorPlan plan = new MirrorPlan(versions);
      Storage repo = Init.copyOf(source, target);
      try {
        return new Mirror(versions, plan, repo).run(moved);
      } catch (RefusedException e) {
        // A refusal promises that nothing was published, which is untrue once a ref has moved.
        if (moved.isEmpty()) {
          throw e;
        }
        String refs = Text.indentedList(moved.stream().map(Ref::path).toList());
        throw new FdlException(
            "The mirror is incomplete. " + e.getMessage() + ". These refs have been copied:" + refs,
            "Run it again.",
            e);
      } catch (DamageException | ExpiredException e) {
        // A sweep of the source may have taken a version that was being copied.
        boolean swept =
            !new MirrorPlan(source.versions()).expired.stream().allMatch(plan.expired::contains);
        if (!swept || attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  private MirrorResult run(List<Ref> moved) throws IOException {
    plan.compare(target, listing);
    for (MirrorPlan.Update update : plan.updates) {
      if (plan.expired.contains(update.version().id())) {
        throw repo.versions().expired(update.version());
      }
    }
    Probe.run(repo);
    repo.put(Layout.HEAD, RefFile.headBody(plan.head));
    if (listing.recorded().isEmpty()) {
      // Versions with neither a ref nor an index would look like a lost default branch.
      new RefIndex(repo).rebuild();
    }

    Set<VersionId> published = new HashSet<>();
    plan.targetRefs.forEach(ref -> published.addAll(plan.ancestry(ref.version())));
    long files = sendFiles(published);
    copier.forEach(plan.history.values(), "Copying catalogs", this::sendParts);
    long versions = sendRecords();

    for (MirrorPlan.Update update : plan.updates) {
      Set<VersionId> reached = plan.ancestry(update.version().id());
      List<VersionRecord> gained =
          plan.history.values().stream()
              .filter(v -> reached.contains(v.id()) && !published.contains(v.id()) && isLive(v))
              .toList();
      Publish.copied(target, update.ref(), update.isNew(), update.version(), gained);
      moved.add(update.ref().at(update.version().id()));
      published.addAll(reached);
    }
    finishIndex();
    List<Ref> updated = plan.updates.stream().map(u -> u.ref().at(u.version().id())).toList();
    return new MirrorResult(
        versions, files, copier.bytes(), updated, List.copyOf(plan.onlyInTarget), plan.warnings());
  }

  private boolean isLive(VersionRecord version) {
    return !plan.expired.contains(version.id()) && !listing.expired().contains(version.id());
  }

  /**
   * Sends the data files of the new versions and of each ref's. Other versions' files are taken to
   * be there, so that the work does not grow with the history.
   */
  private long sendFiles(Set<VersionId> published) throws IOException {
    Set<VersionId> tips = plan.sourceRefs.stream().map(Ref::version).collect(toSet());
    MirrorFiles files = new MirrorFiles(source, target, copier);
    List<VersionRecord> wanted = new ArrayList<>();
    for (VersionRecord version : plan.history.values()) {
      VersionId id = version.id();
      boolean whole = published.contains(id) && listing.recorded().contains(id);
      if (isLive(version) && (!whole || tips.contains(id))) {
        wanted.add(version);
      }
    }
    source.forEach(wanted, "Reading manifests", files::want);
    Set<VersionRecord> theirTips = new LinkedHashSet<>();
    for (Ref ref : plan.targetRefs) {
      target.find(ref.version()).ifPresent(theirTips::add);
    }
    return files.send(theirTips);
  }

  private void sendParts(VersionRecord version) throws IOException {
    VersionId id = version.id();
    if (isLive(version)) {
      for (VersionRecord.Part part : version.parts()) {
        send(part);
      }
      sendIfThere(version.pythonTables());
    } else if (plan.expired.contains(id) && !listing.recorded().contains(id)) {
      // Copy the expiry mark only while the target has no record of this version. Once it has one,
      // the version may be in use there, and only a sweep of the target may expire it.
      if (repo.store().stat(Layout.inVersion(id, Layout.RECORD)).isEmpty()) {
        sendAsItIs(Layout.inVersion(id, Layout.EXPIRED));
      }
      try {
        sendIfThere(version.manifest());
      } catch (DamageException notNeeded) {
        // Nothing reads an expired version, so verify does not check its manifest either.
      }
    }
  }

  private void sendIfThere(Optional<VersionRecord.Part> part) throws IOException {
    if (part.isPresent() && source.repo().store().stat(part.get().key()).isPresent()) {
      send(part.get());
    }
  }

  private void send(VersionRecord.Part part) throws IOException {
    Key key = part.key();
    VersionId id = Layout.versionOf(key).orElseThrow();
    Digest digest = part.digest();
    Original original =
        Original.in(source.repo(), key, digest.bytes(), Optional.of(digest.sha256()));
    if (listing.file(key).isEmpty()) {
      copier.copy(original, key);
    } else if (!listing.recorded().contains(id)) {
      copier.requireSame(original, key);
    }
  }

  /** Sends the records in any order. That is safe, since no ref moves until all are there. */
  private long sendRecords() throws IOException {
    List<VersionId> absent =
        plan.history.keySet().stream().filter(id -> !listing.recorded().contains(id)).toList();
    copier.forEach(
        absent, "Copying records", id -> sendAsItIs(Layout.inVersion(id, Layout.RECORD)));
    return absent.size();
  }

  private void sendAsItIs(Key json) throws IOException {
    String name = source.repo().locate(json);
    Optional<Store.Tagged> file = source.repo().store().read(json, Json.MAX_BYTES);
    byte[] bytes = file.orElseThrow(() -> Original.missing(name)).bytes();
    // No hash covers a record, but a transfer that broke leaves no whole JSON.
    if (!json.name().equals(Layout.EXPIRED)) {
      Json.parse(bytes, name);
    }
    repo.put(json, Body.of(bytes));
  }

  private void finishIndex() throws IOException {
    if (!repo.refs().head().equals(plan.head)) {
      Requests.write(repo, Layout.HEAD, RefFile.headBody(plan.head), new Store.Expect.Any());
      // The index names the default branch too, so it must be written anew.
      repo.tidy(List.of(Layout.REF_INDEX));
    }
    new RefIndex(repo).rebuild();
    plan.history.values().forEach(target::remember);
    new HistoryIndex(repo).refresh(target);
  }
}
