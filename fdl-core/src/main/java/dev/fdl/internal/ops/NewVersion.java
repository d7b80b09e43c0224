package dev.fdl.internal.ops;

import dev.fdl.Change;
import dev.fdl.Size;
import dev.fdl.VersionId;
import dev.fdl.internal.catalog.Catalog;
import dev.fdl.internal.catalog.CatalogTable;
import dev.fdl.internal.catalog.LakeFiles;
import dev.fdl.internal.catalog.Snapshot;
import dev.fdl.internal.format.ChangeJson;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Json;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.VersionRecord;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes a whole version of a frozen catalog, in the catalog's own folder. */
final class NewVersion {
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
    Map<Key, Long> sizes = LakeFiles.sizes(catalog, versions.repo().config().dataDir());
    Map<String, Object> details = Json.object("ducklake", snapshots(catalog, draft.parents()));
    Summary summary = summarize(versions.repo(), firstParent, catalog);
    details.put("size", ChangeJson.write(summary.size()));
    details.putAll(ChangeJson.forRecord(summary.changes()));
    details.putAll(draft.details());
    catalog.finish();
    return write(
        versions,
        LocalFiles.parent(catalog.file()),
        new Draft(draft.parents(), draft.createdAt(), draft.author(), draft.message(), details),
        NewFiles.hash(versions, sizes, sources));
  }

  /** Gives the catalog in a folder a new id, a manifest of these files, and a record. */
  static Staged write(Versions versions, Path folder, Draft draft, Map<Key, String> hashes)
      throws IOException {
    VersionId id = versions.repo().ids().after(draft.parents());
    Digest catalog = Digest.of(folder.resolve(Layout.CATALOG));
    hashes.put(Layout.inVersion(id, Layout.CATALOG), catalog.sha256());
    Manifest manifest = new Manifest(hashes);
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
