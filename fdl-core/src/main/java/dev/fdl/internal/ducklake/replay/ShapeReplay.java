package dev.fdl.internal.ducklake.replay;

import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.lake.PartitionKey;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link Replay} that gives a table its merged shape. The ids of our columns never
 * change, since data files hold them.
 */
final class ShapeReplay {
  private ShapeReplay() {}

  static void run(Edit edit, String table) throws SQLException {
    Shape now = edit.merged.shape(table);
    Shape was = edit.ours.state().shapes().getOrDefault(table, Shape.EMPTY);
    long id = edit.id(table);
    columns(edit, table, was, now);
    if (!now.partition().equals(was.partition())) {
      long spec = replaceSpec(edit, CatalogTable.PARTITION_INFO, id, !now.partition().isEmpty());
      int index = 0;
      for (PartitionKey key : now.partition()) {
        edit.target.execute(
            "INSERT INTO ducklake_partition_column VALUES (?, ?, ?, ?, ?)",
            spec,
            id,
            index++,
            key.field(),
            key.transform());
      }
    }
    if (!now.sort().equals(was.sort())) {
      long spec = replaceSpec(edit, CatalogTable.SORT_INFO, id, !now.sort().isEmpty());
      int index = 0;
      for (Shape.SortKey key : now.sort()) {
        edit.target.execute(
            "INSERT INTO ducklake_sort_expression VALUES (?, ?, ?, ?, ?, ?, ?)",
            spec,
            id,
            index++,
            key.expression(),
            key.dialect(),
            key.direction(),
            key.nulls());
      }
    }
    if (edit.ours.state().shapes().containsKey(table)) {
      edit.note("altered_table", id);
    }
    edit.startSchemaVersion(id);
  }

  private static void columns(Edit edit, String table, Shape was, Shape now) throws SQLException {
    long id = edit.id(table);
    edit.end(
        CatalogTable.COLUMN,
        "table_id = %d AND column_id IN %s"
            .formatted(id, differing(was, now).stream().map(Shape.Field::id).toList()));
    insert(edit.target, id, differing(now, was), edit.snapshotId(), null);
    // Without a row for a dropped column, the next new one would get its id and show its values.
    List<Shape.Field> dropped =
        edit.theirs.table(table).pastColumns().values().stream()
            .map(past -> past.get(0))
            .filter(field -> field.id() > was.highestColumnId() && now.field(field.id()).isEmpty())
            .toList();
    insert(edit.target, id, dropped, edit.snapshotId(), edit.snapshotId());
  }

  /** The columns that one shape has, and the other lacks or has otherwise. */
  private static List<Shape.Field> differing(Shape shape, Shape other) {
    Set<Shape.Field> same = new HashSet<>(other.columns());
    return shape.columns().stream().filter(field -> !same.contains(field)).toList();
  }

  static void insert(
      Catalog catalog, long table, List<Shape.Field> fields, long begin, @Nullable Long end)
      throws SQLException {
    DuckDBConnection connection = (DuckDBConnection) catalog.connection();
    try (DuckDBAppender out =
        connection.createAppender(catalog.alias(), "main", CatalogTable.COLUMN.sqlName())) {
      for (Shape.Field field : fields) {
        Shape.Default fallback = field.newRowDefault();
        out.beginRow()
            .append(field.id())
            .append(begin)
            .append(end)
            .append(table)
            .append(field.order());
        out.append(field.name()).append(field.type()).append(field.initialDefault().orElse(null));
        out.append(fallback.value().orElse(null)).append(field.nullable());
        out.append(field.parent() == Shape.TOP ? null : (Long) field.parent());
        out.append(fallback.kind().orElse(null)).append(fallback.dialect().orElse(null)).endRow();
      }
      out.flush();
    }
  }

  /**
   * Ends a table's partitioning or sort order, and starts a new one if there are keys. Returns the
   * id for the rows of those keys.
   */
  private static long replaceSpec(Edit edit, CatalogTable info, long table, boolean hasKeys)
      throws SQLException {
    edit.end(info, "table_id = " + table);
    long spec = edit.newCatalogId();
    if (hasKeys) {
      edit.target.execute(
          "INSERT INTO %s VALUES (?, ?, ?, NULL)".formatted(info.sqlName()),
          spec,
          table,
          edit.snapshotId());
    }
    return spec;
  }
}
