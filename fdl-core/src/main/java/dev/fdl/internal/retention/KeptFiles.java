package dev.fdl.internal.retention;

import dev.fdl.DamageException;
import dev.fdl.ExpiredException;
import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.common.text.Malformed;
import dev.fdl.common.threads.Parallel;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.format.SweepList;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * The data files that a sweep must not delete. Each is held once, however many versions name it.
 */
final class KeptFiles {

  static final Pattern DUCKLAKE_NAME =
      Pattern.compile(
          "ducklake-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(-delete)?\\.(parquet|puffin)");

  private final Versions versions;
  private final Storage repo;
  private final Set<Key> keys = ConcurrentHashMap.newKeySet();
  private final Set<String> names = ConcurrentHashMap.newKeySet();

  private final Map<String, String> realFolders = new ConcurrentHashMap<>();

  /** Set when a list of files cannot be read, so that any file may be on it. */
  private volatile boolean sparesAll;

  private KeptFiles(Versions versions) {
    this.versions = versions;
    this.repo = versions.repo();
  }

  /**
   * The files of the versions that stay. Fails if one cannot be read, since its files would look
   * unused.
   */
  static KeptFiles read(Versions versions, Collection<VersionId> kept) throws IOException {
    KeptFiles files = new KeptFiles(versions);
    forEach(versions, kept, files::add);
    return files;
  }

  /** The files of versions that a repair has retired. */
  static KeptFiles ofRetired(Versions versions, Collection<VersionId> retired) throws IOException {
    KeptFiles files = new KeptFiles(versions);
    for (VersionId id : retired) {
      try {
        files.addAll(versions.files(versions.get(id)));
      } catch (FdlException unreadable) {
        files.sparesAll = true;
      }
    }
    return files;
  }

  /** The files on the lists that working catalogs have left for their unpushed commits. */
  static KeptFiles ofUnpushed(Versions versions, List<Key> lists) throws IOException {
    KeptFiles files = new KeptFiles(versions);
    for (Key key : lists) {
      Optional<Store.Tagged> list = files.repo.store().read(key, SweepList.MAX_BYTES);
      try {
        // A list that has just been deleted may have been replaced by one that the listing missed.
        files.sparesAll |= list.isEmpty();
        if (list.isPresent()) {
          files.addAll(SweepList.parse(list.get().bytes(), key.path()).files());
        }
      } catch (Malformed unreadable) {
        files.sparesAll = true;
      }
    }
    return files;
  }

  /**
   * Fails if a version that stays cannot be read, since the versions that are about to expire may
   * then be the only copies of the data.
   */
  static void requireReadable(Versions versions, Collection<VersionId> kept) throws IOException {
    forEach(versions, kept, record -> versions.check(record, record.catalog()));
  }

  private static void forEach(
      Versions versions, Collection<VersionId> ids, Parallel.Task<VersionRecord> task)
      throws IOException {
    versions.forEach(
        versions.getAll(ids),
        "Reading kept versions",
        record -> {
          try {
            task.run(record);
          } catch (ExpiredException byAnotherSweep) {
            // An expired version needs no files.
          }
        });
  }

  private void add(VersionRecord record) throws IOException {
    if (record.manifest().isPresent()) {
      versions.check(record, record.catalog());
    }
    addAll(versions.files(record));
  }

  private void addAll(Set<Key> more) throws IOException {
    for (Key key : more) {
      if (keys.add(key)) {
        names.add(identity(key));
        Links.namesBehind(repo.store(), key).forEach(name -> names.add(SweepList.fold(name)));
      }
    }
  }

  boolean names(Key key) {
    return keys.contains(key);
  }

  boolean spares(Key key) {
    return sparesAll || names.contains(SweepList.fold(key.name())) || names.contains(identity(key));
  }

  /**
   * A text that is the same for every key that may lead to this file. One file can have several
   * keys, through links or because macOS and Windows ignore case. DuckLake never repeats a name, so
   * for its files the name is enough. A user's {@code data_0.parquet} may be in every folder, so
   * its real folder counts too: otherwise one such file would keep all the others from being
   * deleted.
   */
  private String identity(Key key) {
    String name = SweepList.fold(key.name());
    if (DUCKLAKE_NAME.matcher(name).matches()) {
      return name;
    }
    String folder = key.path().substring(0, key.path().length() - key.name().length());
    return realFolders.computeIfAbsent(
            folder, unused -> SweepList.fold(Links.realFolder(repo.store(), key).orElse(folder)))
        + name;
  }

  /**
   * The files that only old snapshots need: none of these versions has them in its last snapshot.
   * Only catalogs tell that, so it reads as few as it can. For a lake that only grows, that is just
   * the newest.
   */
  Set<Key> pinned(List<VersionId> newestFirst) throws IOException {
    Set<Key> pinned = new HashSet<>(keys);
    int done = 0;
    for (VersionId id : newestFirst) {
      if (pinned.isEmpty()) {
        break;
      }
      repo.progress().update("Reading old snapshots", done++, newestFirst.size());
      VersionRecord record = versions.get(id);
      try {
        if (record.manifest().isEmpty() || !Collections.disjoint(pinned, versions.files(record))) {
          liveFiles(record).forEach(pinned::remove);
        }
      } catch (ExpiredException byAnotherSweep) {
        // An expired version needs no files.
      }
    }
    return pinned;
  }

  private Set<Key> liveFiles(VersionRecord record) throws IOException {
    if (record.manifest().isPresent() && record.snapshotId().isEmpty()) {
      // If the record names no snapshot, count all of the version's files as current.
      return versions.files(record);
    }
    Set<Key> live =
        versions.fromCatalog(
            record, catalog -> LakeFiles.liveKeys(catalog, repo.config().dataDir()));
    if (!keys.containsAll(live) && !versions.files(record).containsAll(live)) {
      throw new DamageException(
          repo.locate(record.catalog().key()) + " names files that its manifest lacks");
    }
    return live;
  }
}
