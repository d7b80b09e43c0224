package dev.fdl.internal.ducklake.replay;

import static java.util.Objects.requireNonNull;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.store.Key;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Brings one table's data and delete files to the merged state. */
final class FileReplay {
  private static final List<CatalogTable> FILE_DETAILS =
      List.of(
          CatalogTable.FILE_COLUMN_STATS,
          CatalogTable.FILE_VARIANT_STATS,
          CatalogTable.FILE_PARTITION_VALUE);

  /** What copying a data file's row needs to know of it. */
  private record Source(boolean baked, Optional<Long> spec, Optional<Long> mapping) {}

  private final Edit edit;
  private final String table;
  private final long tableId;
  private final Function<Key, String> locate;
  private final String folder;

  private final List<FileId> added = new ArrayList<>();
  private final List<FileId> readded = new ArrayList<>();
  private final List<FileId> ended = new ArrayList<>();

  /** The target's id for each data file that gets their delete file. */
  private final Map<FileId, Long> deletesOn = new LinkedHashMap<>();

  private final IdMap rowIds;

  private FileReplay(
      Edit edit, String table, IdMap rowIds, Function<Key, String> locate, String folder) {
    this.rowIds = rowIds;
    this.edit = edit;
    this.table = table;
    this.tableId = edit.id(table);
    this.locate = locate;
    this.folder = folder;
  }

  static void run(Edit edit, Map<String, IdMap> rowIds, String dataPath, String dataDir)
      throws SQLException {
    Map<String, List<FileId>> byTable = new LinkedHashMap<>();
    for (FileId file : DefinitionReplay.differing(edit.ours.state().files(), edit.merged.files())) {
      if (edit.merged.tables().containsKey(file.table())) {
        byTable.computeIfAbsent(file.table(), unused -> new ArrayList<>()).add(file);
      }
    }
    LakeFiles folders = LakeFiles.of(edit.target);
    Map<String, Long> nextRowIds = edit.theirs.nextRowIds();
    for (Map.Entry<String, List<FileId>> files : byTable.entrySet()) {
      new FileReplay(
              edit,
              files.getKey(),
              rowIds.getOrDefault(
                  files.getKey(), IdMap.span(0, nextRowIds.getOrDefault(files.getKey(), 0L))),
              key -> dataPath + key.path().substring(dataDir.length()),
              dataPath + folders.folderOfTable(edit.id(files.getKey())))
          .apply(files.getValue());
    }
    // They miss the new files, and a patch of rows would trust them.
    edit.target.execute("TRUNCATE ducklake_table_column_stats");
  }

  private void apply(List<FileId> files) throws SQLException {
    Set<Long> bakedDeletes =
        new HashSet<>(
            edit.theirs
                .catalog()
                .list(
                    "SELECT delete_file_id FROM ducklake_delete_file"
                        + " WHERE table_id = ? AND partial_max IS NOT NULL",
                    row -> row.getLong(1),
                    edit.theirs.id(table)));
    files.forEach(file -> sort(file, bakedDeletes));
    String endedIds = in(ended.stream().map(file -> edit.ours.row(file).id()).toList());
    edit.end(CatalogTable.DATA_FILE, "data_file_id " + endedIds);
    edit.end(CatalogTable.DELETE_FILE, "data_file_id " + endedIds);
    if (added.size() < files.size()) {
      edit.note("deleted_from_table", tableId);
    }
    if (!readded.isEmpty()) {
      readd();
    }
    if (!added.isEmpty()) {
      add();
      edit.note("inserted_into_table", tableId);
    }
    addDeletes();
  }

  private void sort(FileId file, Set<Long> bakedDeletes) {
    Optional<Key> was = edit.ours.state().files().get(file);
    if (!edit.merged.files().containsKey(file)) {
      ended.add(file);
    } else if (was == null) {
      added.add(file);
    } else if (was.isEmpty() && !bakedDeletes.contains(deleteId(file))) {
      deletesOn.put(file, edit.ours.row(file).id());
    } else {
      // A later DELETE backdates a delete file to its oldest baked snapshot id. On the old data
      // row, that would change what the target's old snapshots hold.
      ended.add(file);
      readded.add(file);
    }
  }

  private long deleteId(FileId file) {
    return edit.theirs.row(file).deleteId().orElseThrow();
  }

  private void readd() throws SQLException {
    Map<Long, Source> sources = sources(edit.ours, readded);
    List<CopiedFiles.Move> planned = new ArrayList<>();
    for (FileId file : readded) {
      long old = edit.ours.row(file).id();
      planned.add(move(old, newId(file, requireNonNull(sources.get(old))), file.key()));
    }
    CopiedFiles.write(edit.target, planned);
    copyRows(edit.ours.catalog(), Map.of());
  }

  private void add() throws SQLException {
    Map<Long, Source> sources = sources(edit.theirs, added);
    PartitionSpecs specs = new PartitionSpecs(edit, table);
    Map<Long, Long> mappings = new HashMap<>();

    List<CopiedFiles.Move> planned = new ArrayList<>();
    for (FileId file : added) {
      long old = edit.theirs.row(file).id();
      Source source = requireNonNull(sources.get(old));
      CopiedFiles.Move move = move(old, newId(file, source), file.key());
      CatalogState.FileRow row = edit.theirs.row(file);
      if (row.firstRowId().isPresent()) {
        rowIds
            .startOf(row.firstRowId().getAsLong(), row.rows())
            .ifPresent(start -> move.rowIdStart = start);
      }
      move.parent = source.spec().isEmpty() ? null : specs.idFor(source.spec().get(), move.path);
      move.mapping =
          source.mapping().isEmpty() ? null : copyMapping(source.mapping().get(), mappings);
      planned.add(move);
    }
    CopiedFiles.write(edit.target, planned);
    copyRows(
        edit.theirs.catalog(),
        Map.of(
            "path", "m.path",
            "path_is_relative", "m.relative",
            "row_id_start", "m.row_id_start",
            "partition_id", "m.parent",
            "mapping_id", "m.mapping"));
    keepTraceOfSorting();
    TableStats.reserveRowIds(edit, table, rowIds.end());
  }

  /**
   * A sorted table's files may have shuffled ids, which later merges tell by any past sort order.
   */
  private void keepTraceOfSorting() throws SQLException {
    if (edit.theirs.wasEverSorted(table)
        && !edit.target.exists("FROM ducklake_sort_info WHERE table_id = ?", tableId)) {
      edit.target.execute(
          "INSERT INTO ducklake_sort_info VALUES (?, ?, ?, ?)",
          edit.newCatalogId(),
          tableId,
          edit.snapshotId(),
          edit.snapshotId());
    }
  }

  private long newId(FileId file, Source source) {
    long id = edit.newFileId();
    if (edit.theirs.row(file).deleteId().isPresent()) {
      deletesOn.put(file, id);
    }
    if (source.baked()) {
      // Compacted with older files, its rows would show in the target's old snapshots.
      edit.startSchemaVersion(tableId);
    }
    return id;
  }

  private CopiedFiles.Move move(long old, long id, Key key) {
    String path = locate.apply(key);
    boolean relative = path.startsWith(folder);
    return new CopiedFiles.Move(
        old, id, relative ? path.substring(folder.length()) : path, relative);
  }

  private void copyRows(Catalog source, Map<String, String> fileValues) throws SQLException {
    String join = "JOIN moves AS m ON s.data_file_id = m.old_id";
    Map<String, Object> values = new HashMap<>(Map.of("data_file_id", "m.id", "table_id", tableId));
    for (CatalogTable details : FILE_DETAILS) {
      edit.copy(source, details, join, values);
    }
    values.putAll(fileValues);
    edit.copy(source, CatalogTable.DATA_FILE, join, values);
  }

  private void addDeletes() throws SQLException {
    if (deletesOn.isEmpty()) {
      return;
    }
    List<CopiedFiles.Move> planned = new ArrayList<>();
    deletesOn.forEach(
        (file, dataFileId) -> {
          Key key = requireNonNull(edit.merged.files().get(file)).orElseThrow();
          CopiedFiles.Move move = move(deleteId(file), edit.newFileId(), key);
          move.parent = dataFileId;
          planned.add(move);
        });
    CopiedFiles.write(edit.target, planned);
    edit.copy(
        edit.theirs.catalog(),
        CatalogTable.DELETE_FILE,
        "JOIN moves AS m ON s.delete_file_id = m.old_id",
        Map.of(
            "delete_file_id", "m.id",
            "table_id", tableId,
            "data_file_id", "m.parent",
            "path", "m.path",
            "path_is_relative", "m.relative"));
  }

  private long copyMapping(long old, Map<Long, Long> copied) throws SQLException {
    Long id = copied.get(old);
    if (id == null) {
      id = edit.newFileId();
      copied.put(old, id);
      Map<String, Long> ids = Map.of("mapping_id", id, "table_id", tableId);
      edit.copy(CatalogTable.COLUMN_MAPPING, "mapping_id = " + old, ids);
      edit.copy(CatalogTable.NAME_MAPPING, "mapping_id = " + old, ids);
    }
    return id;
  }

  private static Map<Long, Source> sources(CatalogState side, List<FileId> files)
      throws SQLException {
    Map<Long, Source> sources = new HashMap<>();
    side.catalog()
        .forEach(
            "SELECT data_file_id, partial_max IS NOT NULL,"
                + " partition_id, mapping_id FROM ducklake_data_file WHERE data_file_id "
                + in(files.stream().map(file -> side.row(file).id()).toList()),
            row ->
                sources.put(row.getLong(1), new Source(row.getBoolean(2), id(row, 3), id(row, 4))));
    return sources;
  }

  private static Optional<Long> id(ResultSet row, int column) throws SQLException {
    long id = row.getLong(column);
    return row.wasNull() ? Optional.empty() : Optional.of(id);
  }

  private static String in(List<Long> ids) {
    return "IN (SELECT unnest('" + ids + "'::BIGINT[]))";
  }
}
