package dev.fdl.internal.ducklake.state;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.Size;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.state.LakeState.Setting;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.Macro;
import dev.fdl.lake.Named;
import dev.fdl.lake.PartitionKey;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads a {@link CatalogState} from a catalog, except for its files. */
final class DefinitionReader {
  private final Catalog catalog;
  private final CatalogState read;
  private final LakeState state;
  private final Map<Long, String> uuids = new HashMap<>();

  private DefinitionReader(Catalog catalog, String dataDir) {
    this.catalog = catalog;
    this.read = CatalogState.empty(catalog, dataDir);
    this.state = read.state();
  }

  static CatalogState read(Catalog catalog, String dataDir) throws SQLException {
    DefinitionReader reader = new DefinitionReader(catalog, dataDir);
    reader.readNames();
    reader.readShapes();
    reader.readMacros();
    reader.readSettings();
    reader.readSizes();
    return reader.read;
  }

  private void readNames() throws SQLException {
    catalog.forEach(
        "SELECT schema_id, schema_uuid::VARCHAR, schema_name FROM ducklake_schema"
            + " WHERE end_snapshot IS NULL ORDER BY 1",
        row -> state.schemas().put(register(row), text(row, 3)));
    catalog.forEach(
        "SELECT table_id, table_uuid::VARCHAR, schema_id, table_name FROM ducklake_table"
            + " WHERE end_snapshot IS NULL ORDER BY 1",
        row -> state.tables().put(register(row), name(row)));
    catalog.forEach(
        "SELECT view_id, view_uuid::VARCHAR, schema_id, view_name, dialect, sql, column_aliases"
            + " FROM ducklake_view WHERE end_snapshot IS NULL ORDER BY 1",
        row ->
            state
                .views()
                .put(
                    register(row),
                    new LakeState.View(name(row), text(row, 5), text(row, 6), text(row, 7))));
  }

  /** Schemas, tables and views draw their ids from one counter. */
  private String register(ResultSet row) throws SQLException {
    String uuid = text(row, 2);
    uuids.put(row.getLong(1), uuid);
    read.ids().put(uuid, row.getLong(1));
    return uuid;
  }

  private LakeState.Name name(ResultSet row) throws SQLException {
    return new LakeState.Name(owner(row, 3), text(row, 4));
  }

  /** The uuid for the id in a column of the row. It is empty if the object is no longer live. */
  private String owner(ResultSet row, int column) throws SQLException {
    return uuids.getOrDefault(row.getLong(column), "");
  }

  private void readShapes() throws SQLException {
    Map<String, List<Shape.Field>> columns = new HashMap<>();
    catalog.forEach(
        "SELECT table_id, column_id, parent_column, column_order, column_name, column_type,"
            + " initial_default, default_value, default_value_type, default_value_dialect,"
            + " nulls_allowed, end_snapshot IS NULL FROM ducklake_column ORDER BY column_order",
        row -> {
          read.pastColumns()
              .computeIfAbsent(owner(row, 1), table -> new TreeMap<>())
              .computeIfAbsent(row.getLong(2), column -> new ArrayList<>())
              .add(field(row));
          if (row.getBoolean(12)) {
            add(columns, owner(row, 1), field(row));
          }
        });
    Map<String, List<PartitionKey>> partitions = new HashMap<>();
    catalog.forEach(
        "SELECT table_id, column_id, transform FROM ducklake_partition_info"
            + " JOIN ducklake_partition_column USING (partition_id, table_id)"
            + " WHERE end_snapshot IS NULL ORDER BY partition_key_index",
        row -> add(partitions, owner(row, 1), new PartitionKey(row.getLong(2), text(row, 3))));
    Map<String, List<Shape.SortKey>> sorts = new HashMap<>();
    catalog.forEach(
        "SELECT table_id, expression, dialect, sort_direction, null_order FROM ducklake_sort_info"
            + " JOIN ducklake_sort_expression USING (sort_id, table_id)"
            + " WHERE end_snapshot IS NULL ORDER BY sort_key_index",
        row ->
            add(
                sorts,
                owner(row, 1),
                new Shape.SortKey(text(row, 2), text(row, 3), text(row, 4), text(row, 5))));
    for (String table : state.tables().keySet()) {
      long highest = read.table(table).pastColumns().keySet().stream().reduce(0L, Math::max);
      Shape shape =
          new Shape(
              columns.getOrDefault(table, List.of()),
              highest,
              partitions.getOrDefault(table, List.of()),
              sorts.getOrDefault(table, List.of()));
      state.shapes().put(table, shape);
    }
  }

  private static Shape.Field field(ResultSet row) throws SQLException {
    if (row.getLong(3) >= row.getLong(2)) {
      throw new SQLException("column " + text(row, 5) + " does not come after its parent");
    }
    return new Shape.Field(
        row.getLong(2),
        row.getLong(3),
        row.getLong(4),
        text(row, 5),
        text(row, 6),
        optional(row, 7),
        new Shape.Default(optional(row, 8), optional(row, 9), optional(row, 10)),
        row.getBoolean(11));
  }

  private void readMacros() throws SQLException {
    catalog.forEach(
        "SELECT macro_id, schema_id, macro_name, i.type,"
            + " dialect, sql, parameter_name, parameter_type, default_value, default_value_type,"
            + " row_number() OVER (PARTITION BY macro_id, impl_id ORDER BY column_id) = 1"
            + " FROM ducklake_macro JOIN ducklake_macro_impl AS i USING (macro_id)"
            + " LEFT JOIN ducklake_macro_parameters USING (macro_id, impl_id)"
            + " WHERE end_snapshot IS NULL ORDER BY macro_id, impl_id, column_id",
        row -> {
          String name = text(row, 3);
          LakeState.MacroKey key =
              new LakeState.MacroKey(owner(row, 2), Named.fold(name), text(row, 4));
          read.macroIds().put(key, row.getLong(1));
          List<Macro.Overload> overloads =
              state
                  .macros()
                  .computeIfAbsent(key, unused -> new LakeState.Macro(name, new ArrayList<>()))
                  .overloads();
          if (row.getBoolean(11)) {
            overloads.add(new Macro.Overload(text(row, 5), text(row, 6), new ArrayList<>()));
          }
          if (row.getString(7) != null) {
            overloads.get(overloads.size() - 1).parameters().add(parameter(row));
          }
        });
  }

  private static Macro.Parameter parameter(ResultSet row) throws SQLException {
    Optional<String> value = optional(row, 9);
    return new Macro.Parameter(
        text(row, 7),
        macroType(row, 8),
        macroType(row, 10).flatMap(type -> value.map(text -> new Macro.Default(text, type))));
  }

  /** DuckLake writes "unknown" for a parameter that has no type, or no default. */
  private static Optional<LakeType> macroType(ResultSet row, int column) throws SQLException {
    return optional(row, column)
        .filter(type -> !type.equals("unknown"))
        .map(type -> LakeType.of(type, List.of()));
  }

  private void readSettings() throws SQLException {
    catalog.forEach(
        "SELECT 'TAG', object_id, 0, key, value FROM ducklake_tag WHERE end_snapshot IS NULL"
            + " UNION ALL SELECT 'COLUMN_TAG', table_id, column_id, key, value"
            + " FROM ducklake_column_tag WHERE end_snapshot IS NULL"
            + " UNION ALL SELECT 'OPTION', CASE WHEN scope IS NULL THEN -1 ELSE scope_id END, 0,"
            + " key, value FROM ("
            + catalog.versionedRows(CatalogTable.METADATA)
            + ") WHERE key NOT IN ('version', 'created_by') ORDER BY ALL",
        row -> {
          Setting setting =
              new Setting(
                  Setting.Kind.valueOf(text(row, 1)), owner(row, 2), row.getLong(3), text(row, 4));
          if (row.getString(5) != null && (row.getLong(2) < 0 || hasLiveOwner(setting))) {
            state.settings().put(setting, text(row, 5));
          }
        });
  }

  /** DuckLake leaves the settings of a dropped table or column in place. */
  private boolean hasLiveOwner(Setting setting) {
    if (setting.kind() != Setting.Kind.COLUMN_TAG) {
      return !setting.owner().isEmpty();
    }
    Shape shape = state.shapes().get(setting.owner());
    return shape != null && shape.has(setting.column());
  }

  /** The count in {@code ducklake_table_stats} still has the deleted rows. */
  private void readSizes() throws SQLException {
    catalog.forEach(
        "SELECT f.table_id, (sum(record_count) - coalesce(sum(delete_count), 0))::BIGINT, count(*),"
            + " (sum(f.file_size_bytes) + coalesce(sum(d.file_size_bytes), 0))::BIGINT"
            + " FROM ducklake_data_file AS f"
            + " LEFT JOIN (FROM ducklake_delete_file WHERE end_snapshot IS NULL) AS d"
            + " USING (data_file_id) WHERE f.end_snapshot IS NULL GROUP BY 1",
        row -> {
          if (state.tables().containsKey(owner(row, 1))) {
            read.sizes()
                .put(owner(row, 1), new Size(row.getLong(2), row.getLong(3), row.getLong(4)));
          }
        });
  }

  private static <T> void add(Map<String, List<T>> lists, String table, T item) {
    lists.computeIfAbsent(table, unused -> new ArrayList<>()).add(item);
  }

  private static String text(ResultSet row, int column) throws SQLException {
    return requireNonNullElse(row.getString(column), "");
  }

  private static Optional<String> optional(ResultSet row, int column) throws SQLException {
    return Optional.ofNullable(row.getString(column));
  }
}
