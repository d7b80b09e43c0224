package dev.fdl.internal.repair;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.fdl.Author;
import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.RefusedException;
import dev.fdl.VersionId;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.replay.LostFiles;
import dev.fdl.internal.format.ExpiryMark;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefFile;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.CommitLoop;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Names;
import dev.fdl.internal.storage.Refs;
import dev.fdl.internal.storage.SeenFile;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.verify.Verify;
import dev.fdl.store.Body;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Expires the versions that cannot be read whole, after moving each ref off them. Where only data
 * files are lost, a new version has all the others, and the branch goes on from it. No sweep
 * deletes what a retired version holds, until someone expires it by name.
 */
final class Retirement {
  private final Storage repo;
  private final Versions versions;
  private final Names names;
  private final Edits edits;
  private final boolean dryRun;

  /** The files that each damaged version lacks, or has with other contents. */
  private final SortedMap<VersionId, Set<Key>> damaged = new TreeMap<>();

  Retirement(Storage repo, Edits edits, boolean dryRun) {
    this.repo = repo;
    this.versions = repo.versions();
    this.names = new Names(versions, Optional.empty());
    this.edits = edits;
    this.dryRun = dryRun;
  }

  void run() throws IOException, SQLException {
    Verify.lostFiles(repo)
        .forEach(
            (file, affected) ->
                affected.forEach(
                    id -> damaged.computeIfAbsent(id, unused -> new TreeSet<>()).add(file)));
    for (Ref ref : repo.refs().list()) {
      if (damaged.containsKey(ref.version()) || versions.isExpired(ref.version())) {
        move(RefName.of(ref), versions.get(ref.version()));
      }
    }
    for (Map.Entry<VersionId, Set<Key>> version : damaged.entrySet()) {
      leaveManifest(version.getKey());
      SeenFile mark = edits.look(Layout.inVersion(version.getKey(), Layout.EXPIRED));
      edits.replace(
          mark,
          ExpiryMark.of(repo.options().clock().instant(), ExpiryMark.DAMAGE),
          "Retire "
              + names.label(versions.get(version.getKey()))
              + ", which lacks "
              + describe(version.getValue()));
    }
  }

  /**
   * Leaves an empty manifest if there is none. A sweep takes a version for retired only if its
   * folder has more than the record and the mark.
   */
  private void leaveManifest(VersionId id) throws IOException {
    Key manifest = Layout.inVersion(id, Layout.MANIFEST);
    if (repo.store().stat(manifest).isEmpty()) {
      repo.put(manifest, Body.of(new byte[0]));
    }
  }

  private static String describe(Set<Key> files) {
    return Text.oneLine(files.iterator().next().path())
        + (files.size() > 1 ? " and " + Text.count(files.size() - 1L, "more file") : "");
  }

  private boolean hasCatalog(VersionRecord version) throws IOException {
    return !versions.isExpired(version.id())
        && damaged.getOrDefault(version.id(), Set.of()).stream()
            .allMatch(file -> Layout.versionOf(file).isEmpty());
  }

  /**
   * Moves a ref off a damaged version. A branch goes back to its newest version that has a catalog.
   * A tag is deleted, since it must never name other contents.
   */
  private void move(RefName ref, VersionRecord tip) throws IOException, SQLException {
    SeenFile seen = edits.look(ref.key());
    if (!repo.refs().stillNames(ref.key(), tip.id())) {
      throw new FdlException("The " + ref + " moved while it was being repaired", "Run it again.");
    }
    Optional<VersionRecord> kept = Optional.of(tip);
    while (kept.isPresent() && !hasCatalog(kept.get())) {
      kept = ref.isBranch() ? new Ancestry(versions).firstParent(kept.get()) : Optional.empty();
    }
    if (kept.isPresent() && !kept.get().equals(tip)) {
      edits.replace(
          seen,
          RefFile.body(kept.get().id()),
          "Move it back from " + names.label(tip) + " to " + names.label(kept.get()));
    }
    if (kept.isPresent() && damaged.containsKey(kept.get().id())) {
      edits.keepCopy(seen);
      salvage(ref.isBranch() ? ref : RefName.tag(ref.name() + "-salvaged"), kept.get());
    }
    if (kept.isEmpty() || !ref.isBranch()) {
      edits.remove(seen, "Delete the " + ref + ", since " + names.label(tip) + " cannot be read");
    }
  }

  private void salvage(RefName ref, VersionRecord version) throws IOException, SQLException {
    Set<Key> lost = requireNonNull(damaged.get(version.id()));
    VersionRecord salvaged =
        CommitLoop.run(
            repo,
            stage -> {
              Optional<VersionId> tip = Optional.of(version.id()).filter(id -> ref.isBranch());
              if (!dryRun && !repo.refs().read(ref).map(Refs.Tip::id).equals(tip)) {
                throw new RefusedException(
                    "The "
                        + ref
                        + (ref.isBranch()
                            ? " moved while it was being repaired"
                            : " already exists"),
                    ref.isBranch() ? "Run it again." : "Delete that tag, and run it again.");
              }
              Catalog old = stage.open().catalog(version);
              Catalog next = stage.copy(old);
              LostFiles.remove(next, lost, repo.config().dataDir());
              String message =
                  "Leave out "
                      + Text.count(lost.size(), "lost file")
                      + " of "
                      + names.label(version);
              VersionRecord made =
                  stage.add(
                      new NewVersion(stage.versions(), Author.login(), message)
                          .after(version, old)
                          .withoutChecks(),
                      next);
              if (!dryRun) {
                stage.publishOn(ref, tip);
              }
              return () -> made;
            });
    String rows =
        salvaged.changes().stream()
            .flatMap(
                change ->
                    change
                        .data()
                        .map(
                            data ->
                                Text.count(data.before().rows() - data.after().rows(), "row")
                                    + " of "
                                    + Text.oneLine(change.name()))
                        .stream())
            .collect(joining(", "));
    edits.note(
        ref.key().path(),
        "Publish a version that has all of "
            + names.label(version)
            + " but "
            + describe(lost)
            + ". That loses "
            + (rows.isEmpty() ? "no current row" : rows));
  }
}
