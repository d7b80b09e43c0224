package dev.fdl.internal.ducklake.replay;

import dev.fdl.FdlException;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.freeze.RelativePaths;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.lake.EngineEdits;
import dev.fdl.store.Key;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Brings a copy of our catalog to a merged state, taking what it lacks from theirs. */
public final class Replay {
  private Replay() {}

  /**
   * Writes one new snapshot into {@code target}, which must be a copy of our catalog. Then it reads
   * the result back, and refuses it unless it is the merged state.
   *
   * @param rowIds for each table that both have, the target's ids for their rows
   */
  public static void run(
      Catalog target,
      CatalogState ours,
      CatalogState theirs,
      LakeState merged,
      Map<String, IdMap> rowIds,
      Instant now)
      throws SQLException {
    run(new Edit(target, ours, theirs, merged), rowIds, Map.of(), now);
  }

  /**
   * Like {@link #run}, with no other side: what is new comes from the state alone.
   *
   * @param written by table, the files to add besides
   */
  public static void ofEngine(
      Catalog target,
      CatalogState ours,
      LakeState wanted,
      Map<String, List<EngineEdits.WrittenFile>> written,
      Instant now)
      throws SQLException {
    run(new Edit(target, ours, ours, wanted), Map.of(), written, now);
  }

  /**
   * The folder of a schema or table that is made here, below its parent's, as DuckLake names it.
   */
  public static String folderOfNew(String name, String uuid) {
    return (name.matches("[\\w-]{1,200}") ? name : uuid) + "/";
  }

  private static void run(
      Edit edit,
      Map<String, IdMap> rowIds,
      Map<String, List<EngineEdits.WrittenFile>> written,
      Instant now)
      throws SQLException {
    Catalog target = edit.target;
    target.execute("BEGIN");
    new DefinitionReplay(edit).run();
    FileReplay.run(edit, rowIds);
    for (Map.Entry<String, List<EngineEdits.WrittenFile>> files : written.entrySet()) {
      AddedFiles.run(edit, files.getKey(), files.getValue());
    }
    edit.writeSnapshot(now);
    RelativePaths.apply(target, edit.dataPath);
    target.execute("COMMIT");
    if (!hasMergedDefinitions(edit) || !hasMergedFiles(edit)) {
      throw new FdlException(
          "The combined catalog failed fdl's own check, so nothing was published",
          "Please report this fault. Meanwhile make the change with SQL in a working catalog, and commit it plainly.");
    }
  }

  /** Reads the target back, as any later command would. */
  private static boolean hasMergedDefinitions(Edit edit) throws SQLException {
    CatalogState written = CatalogState.read("", edit.target).get(0);
    Map<Long, String> meant = new HashMap<>();
    edit.merged.uuids().forEach(uuid -> meant.put(edit.id(uuid), uuid));
    // A merge may know an object that both sides made by the other side's uuid.
    Map<String, String> uuids = new HashMap<>();
    written.ids().forEach((uuid, id) -> uuids.put(uuid, meant.getOrDefault(id, uuid)));
    return definitions(written.state().renamed(uuids)).equals(definitions(edit.merged));
  }

  private static List<Object> definitions(LakeState lake) {
    Map<String, Object> shapes = new HashMap<>();
    lake.shapes()
        .forEach(
            (id, s) -> shapes.put(id, List.of(Set.copyOf(s.columns()), s.partition(), s.sort())));
    return List.of(
        lake.schemas(), lake.tables(), shapes, lake.views(), lake.macros(), lake.settings());
  }

  /** Whether the live tables gained and lost just the meant files, each with its delete file. */
  private static boolean hasMergedFiles(Edit edit) throws SQLException {
    String dataDir = edit.ours.dataDir();
    Map<List<Object>, Long> surplus = new HashMap<>();
    String live =
        "SELECT f.table_id, f.file, d.file AS deletes, %d AS side FROM %s WHERE f.table_id IN (SELECT table_id FROM ducklake_table WHERE end_snapshot IS NULL)";
    edit.target.forEach(
        "SELECT table_id, file, deletes, sum(side)::BIGINT AS gain FROM (%s UNION ALL %s) GROUP BY ALL HAVING gain <> 0"
            .formatted(
                live.formatted(1, LakeFiles.live(edit.target)),
                live.formatted(-1, LakeFiles.live(edit.ours.catalog()))),
        row ->
            surplus.put(
                List.of(
                    row.getLong(1),
                    dataDir + row.getString(2),
                    Optional.ofNullable(row.getString(3)).map(path -> dataDir + path)),
                row.getLong(4)));
    count(edit, edit.merged, -1, surplus);
    count(edit, edit.ours.state(), 1, surplus);
    return surplus.values().stream().allMatch(gain -> gain == 0);
  }

  private static void count(Edit edit, LakeState lake, long sign, Map<List<Object>, Long> surplus) {
    for (Map.Entry<FileId, Optional<Key>> entry : lake.files().entrySet()) {
      FileId file = entry.getKey();
      if (edit.merged.tables().containsKey(file.table())) {
        List<Object> found =
            List.of(edit.id(file.table()), file.key().path(), entry.getValue().map(Key::path));
        surplus.merge(found, sign, Long::sum);
      }
    }
  }
}
