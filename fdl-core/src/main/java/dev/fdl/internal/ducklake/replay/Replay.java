package dev.fdl.internal.ducklake.replay;

import dev.fdl.FdlException;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.freeze.RelativePaths;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.store.Key;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** Brings a copy of one catalog to a merged state, taking what it lacks from another. */
public final class Replay {
  private Replay() {}

  /**
   * Writes one new snapshot into {@code target}, which must be a copy of {@code ours}'s catalog.
   * Then it reads the result back, and refuses it unless it is the merged state.
   *
   * @param rowIds for each table that both have, which of its ids their rows get
   */
  public static void run(
      Catalog target,
      CatalogState ours,
      CatalogState theirs,
      LakeState merged,
      Map<String, IdMap> rowIds,
      String dataDir,
      Instant now)
      throws SQLException {
    target.execute("BEGIN");
    String dataPath = target.dataPath();
    Edit edit = new Edit(target, ours, theirs, merged);
    DefinitionReplay.run(edit, dataPath);
    FileReplay.run(edit, rowIds, dataPath, dataDir);
    edit.writeSnapshot(now);
    RelativePaths.apply(target, dataPath);
    target.execute("COMMIT");
    if (!hasMergedDefinitions(edit) || !hasMergedFiles(edit, dataDir)) {
      throw new FdlException(
          "The combined catalog failed fdl's own check, so nothing was published",
          "Please report this fault. Meanwhile make the change with SQL in a working catalog, and commit it plainly.");
    }
  }

  /** Reads the target back, as any later command would. */
  private static boolean hasMergedDefinitions(Edit edit) throws SQLException {
    CatalogState written = CatalogState.read("", edit.target).get(0);
    Map<Long, String> meant = new HashMap<>();
    Stream.of(edit.merged.schemas(), edit.merged.tables(), edit.merged.views())
        .flatMap(objects -> objects.keySet().stream())
        .forEach(uuid -> meant.put(edit.id(uuid), uuid));
    // A merge may know an object that both sides made by the other side's uuid.
    Map<String, String> uuids = new HashMap<>();
    written.ids().forEach((uuid, id) -> uuids.put(uuid, meant.getOrDefault(id, uuid)));
    return definitions(written.state().renamed(uuids)).equals(definitions(edit.merged));
  }

  private static List<Object> definitions(LakeState lake) {
    Map<String, Object> shapes = new HashMap<>();
    lake.shapes()
        .forEach(
            (table, shape) ->
                shapes.put(
                    table, List.of(Set.copyOf(shape.columns()), shape.partition(), shape.sort())));
    return List.of(
        lake.schemas(), lake.tables(), shapes, lake.views(), lake.macros(), lake.settings());
  }

  /** Whether the live tables gained and lost just the meant files, each with its delete file. */
  private static boolean hasMergedFiles(Edit edit, String dataDir) throws SQLException {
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
    BiConsumer<LakeState, Long> count =
        (lake, side) ->
            lake.files()
                .forEach(
                    (file, deletes) -> {
                      if (edit.merged.tables().containsKey(file.table())) {
                        surplus.merge(
                            List.of(
                                edit.id(file.table()), file.key().path(), deletes.map(Key::path)),
                            side,
                            Long::sum);
                      }
                    });
    count.accept(edit.merged, -1L);
    count.accept(edit.ours.state(), 1L);
    return surplus.values().stream().allMatch(gain -> gain == 0);
  }
}
