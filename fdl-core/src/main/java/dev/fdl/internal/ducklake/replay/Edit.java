package dev.fdl.internal.ducklake.replay;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Column;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.LakeState;
import java.sql.SQLException;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The one new snapshot of a {@link Replay}, and the edits that all its parts share. The target
 * starts as a copy of our catalog.
 */
final class Edit {
  final Catalog target;
  final CatalogState ours;
  final CatalogState theirs;
  final LakeState merged;
  final String dataPath;

  private final Snapshot snapshot;
  private final Map<String, Long> ids;
  private final Set<String> changes = new LinkedHashSet<>();
  private final Set<Long> reshaped = new TreeSet<>();
  private long nextCatalogId;
  private long nextFileId;

  Edit(Catalog target, CatalogState ours, CatalogState theirs, LakeState merged)
      throws SQLException {
    this.target = target;
    this.ours = ours;
    this.theirs = theirs;
    this.merged = merged;
    this.dataPath = target.dataPath();
    // Their compacted files and delete files hold their snapshot ids, so this one must be
    // higher.
    this.snapshot = Snapshot.last(target).after(Snapshot.last(theirs.catalog()));
    this.ids = new HashMap<>(ours.ids());
    this.nextCatalogId = snapshot.nextCatalogId();
    this.nextFileId = snapshot.nextFileId();
  }

  long snapshotId() {
    return snapshot.id();
  }

  long newCatalogId() {
    return nextCatalogId++;
  }

  long newFileId() {
    return nextFileId++;
  }

  /** An object's id in the target, given out on first use if the object is new there. */
  long id(String uuid) {
    return ids.computeIfAbsent(uuid, unused -> newCatalogId());
  }

  /** Adds to {@code changes_made}, in DuckLake's words. */
  void note(String change, Object subject) {
    changes.add(change + ":" + subject);
  }

  /** Keeps compaction from joining the table's files across this snapshot. */
  void startSchemaVersion(long tableId) {
    reshaped.add(tableId);
  }

  /** A new version derives the table's other counters from its files. */
  void reserveRowIds(long tableId, long end) throws SQLException {
    target.execute(
        target.exists("FROM ducklake_table_stats WHERE table_id = ?", tableId)
            ? "UPDATE ducklake_table_stats SET next_row_id = greatest(next_row_id, $2) WHERE table_id = $1"
            : "INSERT INTO ducklake_table_stats VALUES ($1, 0, $2, 0)",
        tableId,
        end);
  }

  /** Ends the live rows that match. */
  void end(CatalogTable table, String condition) throws SQLException {
    target.execute(
        "UPDATE %s SET end_snapshot = %d WHERE end_snapshot IS NULL AND %s"
            .formatted(table.sqlName(), snapshot.id(), condition));
  }

  /**
   * Copies matching rows of their catalog.
   *
   * @param values SQL for the columns that are not copied as they are
   */
  void copy(CatalogTable table, String condition, Map<String, ?> values) throws SQLException {
    copy(theirs.catalog(), table, "WHERE " + condition, values);
  }

  /**
   * Copies rows from any catalog. The clauses know them as {@code s}. The copies begin at this
   * snapshot, unless the values say otherwise.
   */
  void copy(Catalog source, CatalogTable table, String clauses, Map<String, ?> values)
      throws SQLException {
    Map<String, Object> given = new HashMap<>(Map.of("begin_snapshot", snapshot.id()));
    given.put("end_snapshot", "NULL");
    given.putAll(values);
    String columns =
        table.columns().stream()
            .map(Column::name)
            .map(name -> given.getOrDefault(name, "s." + identifier(name)).toString())
            .collect(joining(", "));
    target.execute(
        "INSERT INTO %s (%s) SELECT %s FROM %s.%1$s AS s %s ORDER BY s.rowid"
            .formatted(table.sqlName(), table.columnList(), columns, source.alias(), clauses));
  }

  void writeSnapshot(Instant now) throws SQLException {
    for (long table : reshaped) {
      target.execute(
          "INSERT INTO ducklake_schema_versions VALUES (?, ?, ?)",
          snapshot.id(),
          snapshot.schemaVersion(),
          table);
    }
    new Snapshot(snapshot.id(), snapshot.schemaVersion(), nextCatalogId, nextFileId)
        .insert(target, now, String.join(",", changes));
  }
}
