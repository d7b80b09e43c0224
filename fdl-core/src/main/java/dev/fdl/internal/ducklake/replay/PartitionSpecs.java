package dev.fdl.internal.ducklake.replay;

import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.lake.PartitionKey;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Chooses the target's partition id for each of their files. Compaction joins the files that share
 * an id, and fails if their folders are named differently. So a file gets the live id only if its
 * folders are named as new ones would be. Other files get the id of an ended copy of their
 * partitioning.
 */
final class PartitionSpecs {
  private final Edit edit;
  private final String table;
  private final Shape shape;
  private final Map<Long, List<PartitionKey>> keys = new HashMap<>();
  private final Map<List<Object>, Long> ids = new HashMap<>();

  PartitionSpecs(Edit edit, String table) throws SQLException {
    this.edit = edit;
    this.table = table;
    this.shape = edit.merged.shape(table);
    edit.theirs
        .catalog()
        .forEach(
            "SELECT partition_id, column_id, transform FROM ducklake_partition_column"
                + " WHERE table_id = ? ORDER BY partition_key_index",
            row ->
                keys.computeIfAbsent(row.getLong(1), id -> new ArrayList<>())
                    .add(new PartitionKey(row.getLong(2), row.getString(3))),
            edit.theirs.id(table));
  }

  /**
   * {@code spec} is the file's partition id in their catalog, and {@code path} is as the target
   * will store it.
   */
  long idFor(long spec, String path) throws SQLException {
    List<String> parts = List.of(path.split("/", -1));
    List<String> parents = parts.subList(0, parts.size() - 1);
    List<String> folders = parents.stream().map(part -> part.replaceFirst("=.*", "")).toList();
    List<Object> kind = List.of(spec, folders);
    Long id = ids.get(kind);
    if (id == null) {
      boolean inPlace = parents.stream().allMatch(part -> part.contains("="));
      boolean current =
          inPlace && shape.partition().equals(keys.get(spec)) && usesTodaysNames(folders);
      id = current ? liveId() : endedCopy(spec);
      ids.put(kind, id);
    }
    return id;
  }

  private boolean usesTodaysNames(List<String> folders) {
    for (int i = 0; i < shape.partition().size(); i++) {
      PartitionKey key = shape.partition().get(i);
      String name = shape.field(key.field()).map(Shape.Field::name).orElse("");
      boolean neverRenamed =
          Stream.of(edit.ours, edit.theirs)
              .allMatch(side -> Set.of(name).containsAll(side.table(table).namesOf(key.field())));
      String today =
          key.transform().equals("identity") ? name : key.transform().replaceAll("\\(.*", "");
      if (!neverRenamed && !(folders.size() > i && folders.get(i).equals(today))) {
        return false;
      }
    }
    return true;
  }

  private long liveId() throws SQLException {
    return edit.target.number(
        "SELECT partition_id FROM ducklake_partition_info"
            + " WHERE table_id = ? AND end_snapshot IS NULL",
        edit.id(table));
  }

  private long endedCopy(long spec) throws SQLException {
    long id = edit.newCatalogId();
    Map<String, Long> values =
        Map.of("partition_id", id, "table_id", edit.id(table), "end_snapshot", edit.snapshotId());
    String rows = "table_id = %d AND partition_id = %d".formatted(edit.theirs.id(table), spec);
    edit.copy(CatalogTable.PARTITION_INFO, rows, values);
    edit.copy(CatalogTable.PARTITION_COLUMN, rows, values);
    return id;
  }
}
