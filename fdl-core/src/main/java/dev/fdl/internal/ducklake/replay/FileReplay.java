package dev.fdl.internal.ducklake.replay;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.replay.CopiedFiles.Move;
import dev.fdl.internal.ducklake.state.CatalogState.FileRow;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.store.Key;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * The part of a {@link Replay} that brings one table's data and delete files to the merged state.
 */
final class FileReplay {
  private static final List<CatalogTable> FILE_DETAILS =
      List.of(
          CatalogTable.FILE_COLUMN_STATS,
          CatalogTable.FILE_VARIANT_STATS,
          CatalogTable.FILE_PARTITION_VALUE);

  private final Edit edit;
  private final String table;
  private final long tableId;

  /** The table's folder, as the start of a key. */
  private final String folder;

  /** The target's id for each data file that gets their delete file. */
  private final Map<FileId, Long> deletesOn = new LinkedHashMap<>();

  /** The target's id for each of their name mappings that was copied. */
  private final Map<Long, Long> mappings = new HashMap<>();

  private FileReplay(Edit edit, String table, LakeFiles folders) {
    this.edit = edit;
    this.table = table;
    this.tableId = edit.id(table);
    this.folder = edit.ours.dataDir() + folders.folderOfTable(tableId);
  }

  static void run(Edit edit, Map<String, IdMap> rowIds) throws SQLException {
    Map<String, List<FileId>> byTable =
        LakeState.differing(edit.ours.state().files(), edit.merged.files()).stream()
            .filter(file -> edit.merged.tables().containsKey(file.table()))
            .collect(groupingBy(FileId::table, LinkedHashMap::new, toList()));
    LakeFiles folders = LakeFiles.of(edit.target);
    Map<String, Long> nextRowIds = edit.theirs.nextRowIds();
    for (Map.Entry<String, List<FileId>> files : byTable.entrySet()) {
      String table = files.getKey();
      IdMap unchanged = IdMap.span(0, nextRowIds.getOrDefault(table, 0L));
      new FileReplay(edit, table, folders)
          .apply(files.getValue(), rowIds.getOrDefault(table, unchanged));
    }
    // The tables' statistics miss the new files, and a patch of rows would trust them.
    edit.target.execute("TRUNCATE ducklake_table_column_stats");
  }

  private void apply(List<FileId> files, IdMap rowIds) throws SQLException {
    List<FileId> added = new ArrayList<>();
    List<FileId> readded = new ArrayList<>();
    List<Long> ended = new ArrayList<>();
    for (FileId file : files) {
      Optional<Key> ourDeletes = edit.ours.state().files().get(file);
      if (!edit.merged.files().containsKey(file)) {
        ended.add(edit.ours.row(file).id());
      } else if (ourDeletes == null) {
        added.add(file);
      } else if (ourDeletes.isEmpty() && !edit.theirs.row(file).deletesHaveSnapshotIds()) {
        deletesOn.put(file, edit.ours.row(file).id());
      } else {
        // A later DELETE backdates a delete file to the oldest snapshot that it names. So that
        // our old snapshots keep their rows, the data file ends, and comes again under a new id.
        ended.add(edit.ours.row(file).id());
        readded.add(file);
      }
    }
    String isEnded = "data_file_id IN (SELECT unnest('" + ended + "'::BIGINT[]))";
    edit.end(CatalogTable.DATA_FILE, isEnded);
    edit.end(CatalogTable.DELETE_FILE, isEnded);
    if (added.size() < files.size()) {
      edit.note("deleted_from_table", tableId);
    }
    if (!readded.isEmpty()) {
      readd(readded);
    }
    if (!added.isEmpty()) {
      add(added, rowIds);
    }
    if (!deletesOn.isEmpty()) {
      addDeletes();
    }
  }

  /** Copies our own rows of these files, with nothing new but their ids. */
  private void readd(List<FileId> files) throws SQLException {
    List<Move> moves = new ArrayList<>();
    for (FileId file : files) {
      FileRow row = edit.ours.row(file);
      moves.add(new Move(row.id(), newId(file, row), "", true, null, null, null));
    }
    copyRows(edit.ours.catalog(), moves, Map.of());
  }

  private void add(List<FileId> files, IdMap rowIds) throws SQLException {
    PartitionSpecs specs = new PartitionSpecs(edit, table);
    List<Move> moves = new ArrayList<>();
    for (FileId file : files) {
      FileRow row = edit.theirs.row(file);
      long id = newId(file, row);
      String path = pathOf(file.key());
      OptionalLong start =
          row.firstRowId().isEmpty()
              ? OptionalLong.empty()
              : rowIds.startOf(row.firstRowId().getAsLong(), row.rows());
      moves.add(
          new Move(
              row.id(),
              id,
              path,
              isInFolder(file.key()),
              start.isEmpty() ? null : start.getAsLong(),
              row.partitionId().isEmpty() ? null : specs.idFor(row.partitionId().getAsLong(), path),
              row.mappingId().isEmpty() ? null : copyMapping(row.mappingId().getAsLong())));
    }
    copyRows(
        edit.theirs.catalog(),
        moves,
        Map.of(
            "path",
            "m.path",
            "path_is_relative",
            "m.relative",
            "row_id_start",
            "m.row_id_start",
            "partition_id",
            "m.parent",
            "mapping_id",
            "m.mapping"));
    keepTraceOfSorting();
    edit.reserveRowIds(tableId, rowIds.end());
    edit.note("inserted_into_table", tableId);
  }

  /**
   * Compaction shuffles the row ids of a sorted table. Later merges distrust the ids of a table
   * that ever had a sort order, so ours must show that too.
   */
  private void keepTraceOfSorting() throws SQLException {
    if (edit.theirs.table(table).wasEverSorted()
        && !edit.target.exists("FROM ducklake_sort_info WHERE table_id = ?", tableId)) {
      edit.target.execute(
          "INSERT INTO ducklake_sort_info VALUES (?, ?, ?, ?)",
          edit.newCatalogId(),
          tableId,
          edit.snapshotId(),
          edit.snapshotId());
    }
  }

  private long newId(FileId file, FileRow row) {
    long id = edit.newFileId();
    if (edit.theirs.row(file).deleteId().isPresent()) {
      deletesOn.put(file, id);
    }
    if (row.hasSnapshotIds()) {
      // If it were compacted with older files, its rows would show in our old snapshots.
      edit.startSchemaVersion(tableId);
    }
    return id;
  }

  private boolean isInFolder(Key key) {
    return key.path().startsWith(folder);
  }

  /** A path is relative to the table's folder if the file is in it, and otherwise whole. */
  private String pathOf(Key key) {
    return isInFolder(key)
        ? key.path().substring(folder.length())
        : edit.dataPath + key.path().substring(edit.ours.dataDir().length());
  }

  private void copyRows(Catalog source, List<Move> moves, Map<String, String> fileValues)
      throws SQLException {
    CopiedFiles.write(edit.target, moves);
    String join = "JOIN moves AS m ON s.data_file_id = m.old_id";
    Map<String, Object> values = new HashMap<>(Map.of("data_file_id", "m.id", "table_id", tableId));
    for (CatalogTable details : FILE_DETAILS) {
      edit.copy(source, details, join, values);
    }
    values.putAll(fileValues);
    edit.copy(source, CatalogTable.DATA_FILE, join, values);
  }

  private void addDeletes() throws SQLException {
    List<Move> moves = new ArrayList<>();
    deletesOn.forEach(
        (file, dataFileId) -> {
          Key key = requireNonNull(edit.merged.files().get(file)).orElseThrow();
          long old = edit.theirs.row(file).deleteId().orElseThrow();
          moves.add(
              new Move(
                  old, edit.newFileId(), pathOf(key), isInFolder(key), null, dataFileId, null));
        });
    CopiedFiles.write(edit.target, moves);
    edit.copy(
        edit.theirs.catalog(),
        CatalogTable.DELETE_FILE,
        "JOIN moves AS m ON s.delete_file_id = m.old_id",
        Map.of(
            "delete_file_id",
            "m.id",
            "table_id",
            tableId,
            "data_file_id",
            "m.parent",
            "path",
            "m.path",
            "path_is_relative",
            "m.relative"));
  }

  private long copyMapping(long old) throws SQLException {
    Long id = mappings.get(old);
    if (id == null) {
      id = edit.newFileId();
      mappings.put(old, id);
      Map<String, Long> ids = Map.of("mapping_id", id, "table_id", tableId);
      edit.copy(CatalogTable.COLUMN_MAPPING, "mapping_id = " + old, ids);
      edit.copy(CatalogTable.NAME_MAPPING, "mapping_id = " + old, ids);
    }
    return id;
  }
}
