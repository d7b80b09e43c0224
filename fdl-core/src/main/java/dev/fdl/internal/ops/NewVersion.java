package dev.fdl.internal.ops;

import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.VersionId;
import dev.fdl.internal.catalog.Catalog;
import dev.fdl.internal.catalog.CatalogTable;
import dev.fdl.internal.catalog.FileChanges;
import dev.fdl.internal.catalog.LakeFiles;
import dev.fdl.internal.catalog.Snapshot;
import dev.fdl.internal.format.ChangeJson;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Json;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.io.Ahead;
import dev.fdl.internal.io.Digest;
import dev.fdl.internal.io.LocalFiles;
import dev.fdl.internal.repo.Repository;
import dev.fdl.internal.repo.Staged;
import dev.fdl.internal.repo.StagedFolder;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.state.CatalogState;
import dev.fdl.internal.state.Diff;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes a whole version of a frozen catalog, in the catalog's own folder. */
public final class NewVersion {
  /** What a catalog changes, and how much it then holds. */
  record Summary(List<Change> changes, Size size) {}

  private NewVersion() {}

  static Summary summarize(Repository repo, Optional<Catalog> parent, Catalog catalog)
      throws SQLException {
    String dataDir = repo.config().dataDir();
    if (parent.isEmpty()) {
      CatalogState state = CatalogState.read(dataDir, catalog).get(0);
      return new Summary(Diff.fromNothing(state), state.totalSize());
    }
    List<CatalogState> both = CatalogState.read(dataDir, parent.get(), catalog);
    return new Summary(Diff.between(both.get(0), both.get(1)), both.get(1).totalSize());
  }

  /**
   * Describes and finishes the catalog, hashes the new files, and writes manifest and record.
   *
   * @param sources the versions whose manifests may already have a file's hash
   */
  static Staged build(
      Versions versions,
      Catalog catalog,
      Optional<Catalog> firstParent,
      Draft draft,
      List<VersionRecord> sources)
      throws IOException, SQLException {
    try (Ahead<Digest, IOException> digest = sealAndHash(catalog)) {
      Manifest files = files(versions, catalog, firstParent, draft.parents(), sources);
      return assemble(versions, catalog, digest, firstParent, draft, files);
    }
  }

  private static Ahead<Digest, IOException> sealAndHash(Catalog catalog) throws SQLException {
    catalog.seal();
    return Ahead.start(() -> Digest.of(catalog.file()));
  }

  /** Like {@link #build}, for a version with no parent, some of whose files are already hashed. */
  public static Staged first(
      Versions versions, Catalog catalog, Draft draft, Map<Key, String> hashed)
      throws IOException, SQLException {
    Map<Key, Long> sizes =
        new HashMap<>(LakeFiles.sizes(catalog, versions.repo().config().dataDir()));
    Map<Key, String> hashes = new HashMap<>(hashed);
    hashes.keySet().retainAll(sizes.keySet());
    sizes.keySet().removeAll(hashes.keySet());
    hashes.putAll(NewFiles.hash(versions, sizes, List.of()));
    try (Ahead<Digest, IOException> digest = sealAndHash(catalog)) {
      return assemble(versions, catalog, digest, Optional.empty(), draft, new Manifest(hashes));
    }
  }

  private static Staged assemble(
      Versions versions,
      Catalog catalog,
      Ahead<Digest, IOException> digest,
      Optional<Catalog> firstParent,
      Draft draft,
      Manifest files)
      throws IOException, SQLException {
    Map<String, Object> details = Json.object("ducklake", snapshots(catalog, draft.parents()));
    Summary summary = summarize(versions.repo(), firstParent, catalog);
    details.put("size", ChangeJson.write(summary.size()));
    details.putAll(ChangeJson.forRecord(summary.changes()));
    details.putAll(draft.details());
    catalog.finish();
    return write(
        versions,
        LocalFiles.parent(catalog.file()),
        digest.get(),
        new Draft(draft.parents(), draft.createdAt(), draft.author(), draft.message(), details),
        files);
  }

  /** The first parent's manifest with the changes, where it has one; the whole list otherwise. */
  private static Manifest files(
      Versions versions,
      Catalog catalog,
      Optional<Catalog> firstParent,
      List<VersionRecord> parents,
      List<VersionRecord> sources)
      throws IOException, SQLException {
    String dataDir = versions.repo().config().dataDir();
    Optional<Manifest> start =
        firstParent.isEmpty() ? Optional.empty() : versions.manifest(parents.get(0));
    Optional<FileChanges> changes =
        start.isEmpty()
            ? Optional.empty()
            : FileChanges.between(firstParent.get(), catalog, dataDir);
    if (changes.isEmpty()) {
      return new Manifest(NewFiles.hash(versions, LakeFiles.sizes(catalog, dataDir), sources));
    }
    List<Key> removed = new ArrayList<>(changes.get().removed());
    removed.add(parents.get(0).catalog().key());
    return start
        .orElseThrow()
        .edit(removed, NewFiles.hash(versions, changes.get().added(), sources));
  }

  /** Gives the catalog in a folder a new id, a manifest of these files, and a record. */
  static Staged write(Versions versions, Path folder, Digest catalog, Draft draft, Manifest files)
      throws IOException {
    VersionId id = versions.repo().ids().after(draft.parents());
    Manifest manifest =
        files.edit(List.of(), Map.of(Layout.inVersion(id, Layout.CATALOG), catalog.sha256()));
    byte[] text = manifest.toBytes();
    Files.write(folder.resolve(Layout.MANIFEST), text);
    VersionRecord record = draft.toRecord(id, catalog, Digest.of(text));
    Files.write(folder.resolve(Layout.RECORD), record.toBytes());
    versions.remember(id, manifest);
    return StagedFolder.read(folder, id);
  }

  private static Map<String, Object> snapshots(Catalog catalog, List<VersionRecord> parents)
      throws SQLException {
    long before = parents.isEmpty() ? -1 : parents.get(0).snapshotId().orElse(-1);
    long last = Snapshot.last(catalog).id();
    Map<String, Object> lake = Json.object("format", CatalogTable.FORMAT, "snapshot_id", last);
    if (last > before) {
      long first =
          catalog.number(
              "SELECT min(snapshot_id) FROM ducklake_snapshot WHERE snapshot_id > ?", before);
      lake.put("snapshots", List.of(first, last));
    }
    return lake;
  }
}
