package dev.fdl.internal.ducklake.state;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.fdl.Size;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.lake.Field;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.Named;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One live table in one state of a lake. */
public record TableState(CatalogState lake, String uuid) implements Named {
  private LakeState.Name ownName() {
    return requireNonNull(lake.state().tables().get(uuid));
  }

  @Override
  public String schema() {
    return lake.state().schemaOf(ownName());
  }

  @Override
  public String name() {
    return ownName().name();
  }

  /** Such as {@code main.towns}. */
  public String qualifiedName() {
    return lake.state().qualify(ownName());
  }

  public Shape shape() {
    return lake.state().shape(uuid);
  }

  /** The names of its declared key's columns; none if it has no key. */
  public List<String> key() {
    return Declared.keyOf(lake.state(), uuid);
  }

  public Size size() {
    return lake.size(uuid);
  }

  /** Those of its data files that are loaded, each with its delete file. */
  public Map<LakeState.FileId, Optional<Key>> files() {
    return lake.state().filesOf(uuid);
  }

  /**
   * Returns a copy with all its files loaded, since others count on having only those that differ.
   */
  public TableState withAllFiles() throws SQLException {
    CatalogState copy = lake.renamed(Map.of());
    copy.loadFiles(uuid);
    return copy.table(uuid);
  }

  /** By column id, every name and type that each column has had, be it dropped or not. */
  public Map<Long, List<Shape.Field>> pastColumns() {
    return lake.pastColumns().getOrDefault(uuid, Map.of());
  }

  /** Every name that a column has had. */
  public Set<String> namesOf(long column) {
    return pastColumns().getOrDefault(column, List.of()).stream()
        .map(Shape.Field::name)
        .collect(toSet());
  }

  /** Whether it has a sort order in any snapshot. */
  public boolean wasEverSorted() throws SQLException {
    return lake.state().tables().containsKey(uuid)
        && lake.catalog().exists("FROM ducklake_sort_info WHERE table_id = ?", lake.id(uuid));
  }

  /**
   * Whether fdl 0.1 merged or rebased files into the table since an earlier catalog. That release
   * let two rows have one id. Its snapshots have no extra info, and skip both a catalog id and a
   * file id.
   */
  public boolean mayRepeatRowIds(Catalog earlier) throws SQLException {
    return lake.catalog()
        .exists(
            """
      FROM (SELECT *, lag(next_catalog_id) OVER earlier AS first_id, lag(next_file_id) OVER earlier AS first_file
            FROM ducklake_snapshot WINDOW earlier AS (ORDER BY snapshot_id))
      JOIN ducklake_snapshot_changes USING (snapshot_id)
      WHERE snapshot_id > ? AND commit_extra_info IS NULL AND next_catalog_id > first_id
        AND list_contains(string_split(changes_made, ','), 'inserted_into_table:' || ?)
        AND first_id NOT IN (
          SELECT schema_id FROM ducklake_schema UNION ALL SELECT table_id FROM ducklake_table
          UNION ALL SELECT view_id FROM ducklake_view UNION ALL SELECT macro_id FROM ducklake_macro
          UNION ALL SELECT partition_id FROM ducklake_partition_info UNION ALL SELECT sort_id FROM ducklake_sort_info)
        AND (first_file, snapshot_id) NOT IN (SELECT (data_file_id, begin_snapshot) FROM ducklake_data_file)
      """,
            Snapshot.last(earlier).id(),
            lake.id(uuid));
  }

  /**
   * Whether a snapshot after an earlier catalog's last has deleted any of its rows. A compaction
   * deletes none.
   */
  public boolean hadDeletesSince(Catalog earlier) throws SQLException {
    return lake.catalog()
        .exists(
            "FROM ducklake_snapshot_changes WHERE snapshot_id > ? AND list_contains(string_split(changes_made, ','), 'deleted_from_table:' || ?)",
            Snapshot.last(earlier).id(),
            lake.id(uuid));
  }

  /** Whether the statistics of all these data files say that a column has no null. */
  public boolean hasNoNulls(long column, List<Long> fileIds) throws SQLException {
    return fileIds.size()
        == lake.catalog()
            .number(
                "SELECT count(DISTINCT data_file_id) FROM ducklake_file_column_stats WHERE table_id = ? AND column_id = ? AND null_count = 0 AND data_file_id IN (SELECT unnest(?::BIGINT[]))",
                lake.id(uuid),
                column,
                fileIds.toString());
  }

  /** The table as the public API describes it. */
  public Table describe() {
    return new Table(
        lake.id(uuid),
        uuid,
        schema(),
        name(),
        lake.state().comment(uuid, 0),
        fields(Shape.TOP),
        List.copyOf(shape().partition()),
        size());
  }

  private List<Field> fields(long parent) {
    return shape().children(parent).stream().map(this::field).toList();
  }

  private Field field(Shape.Field column) {
    Set<String> formerTypes =
        pastColumns().getOrDefault(column.id(), List.of()).stream()
            .map(Shape.Field::type)
            .filter(type -> !type.equals(column.type()))
            .collect(toUnmodifiableSet());
    return new Field(
        column.id(),
        column.name(),
        LakeType.of(column.type(), column.isNested() ? fields(column.id()) : List.of()),
        column.nullable(),
        column.initialDefault(),
        lake.state().comment(uuid, column.id()),
        formerTypes,
        column
            .newRowDefault()
            .value()
            .filter(text -> !text.equals("NULL"))
            .map(
                text ->
                    new Field.Default(
                        text, !column.newRowDefault().kind().equals(Optional.of("expression")))));
  }
}
