package dev.fdl.internal.ducklake.state;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.fdl.Size;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.lake.Macro;
import dev.fdl.lake.View;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/**
 * A {@link LakeState}, and where its parts are in the catalog that it was read from.
 *
 * @param dataDir what the keys of the data files start with
 * @param ids the catalog's id for each uuid
 * @param pastColumns by table uuid and column id, every name and type that the column has had
 */
public record CatalogState(
    Catalog catalog,
    String dataDir,
    LakeState state,
    Map<String, Long> ids,
    Map<LakeState.MacroKey, Long> macroIds,
    Map<LakeState.FileId, FileRow> fileRows,
    Map<String, Size> sizes,
    Map<String, Map<Long, List<Shape.Field>>> pastColumns) {
  /**
   * What the catalog says of a live data file and of its delete file.
   *
   * @param hasSnapshotIds whether the file itself says in which snapshot each row came
   * @param deletesHaveSnapshotIds whether its delete file says in which snapshot each row went
   * @param mappingId present if a user added the file, which is then read by column name
   */
  public record FileRow(
      long id,
      OptionalLong deleteId,
      long rows,
      OptionalLong firstRowId,
      long bytes,
      long footerBytes,
      boolean hasSnapshotIds,
      boolean deletesHaveSnapshotIds,
      OptionalLong partitionId,
      OptionalLong mappingId) {
    /** Whether DuckLake made it from other files. */
    public boolean compacted() {
      return hasSnapshotIds || firstRowId.isEmpty();
    }
  }

  /** The state of a lake that has nothing in it. */
  public static CatalogState empty(Catalog any, String dataDir) {
    return new CatalogState(
        any,
        dataDir,
        LakeState.empty(),
        new HashMap<>(),
        new HashMap<>(),
        new HashMap<>(),
        new HashMap<>(),
        new HashMap<>());
  }

  /** A copy in which some objects have other uuids. */
  public CatalogState renamed(Map<String, String> uuids) {
    UnaryOperator<String> id = uuid -> uuids.getOrDefault(uuid, uuid);
    return new CatalogState(
        catalog,
        dataDir,
        state.renamed(uuids),
        rekeyed(ids, id),
        rekeyed(
            macroIds,
            key -> new LakeState.MacroKey(id.apply(key.schema()), key.name(), key.type())),
        rekeyed(fileRows, file -> file.in(id.apply(file.table()))),
        rekeyed(sizes, id),
        rekeyed(pastColumns, id));
  }

  private static <K, V> Map<K, V> rekeyed(Map<K, V> map, UnaryOperator<K> key) {
    Map<K, V> copy = new HashMap<>();
    map.forEach((old, value) -> copy.put(key.apply(old), value));
    return copy;
  }

  /** Loads all of a table's files, and not only those that tell the states apart. */
  public void loadFiles(String table) throws SQLException {
    FileReader.readAll(this, table);
  }

  /** By uuid, the id that each table would give to its next row. */
  public Map<String, Long> nextRowIds() throws SQLException {
    Map<Long, Long> byId = new HashMap<>();
    catalog.forEach(
        "SELECT table_id, next_row_id FROM ducklake_table_stats",
        row -> byId.put(row.getLong(1), row.getLong(2)));
    return ids.keySet().stream()
        .collect(toMap(uuid -> uuid, uuid -> byId.getOrDefault(id(uuid), 0L)));
  }

  /** The names that schemas, tables and views have had in any snapshot. */
  public List<String> namesEver() throws SQLException {
    return catalog.list(
        """
      SELECT schema_name || '.' || table_name FROM ducklake_table JOIN ducklake_schema USING (schema_id)
      UNION SELECT schema_name || '.' || view_name FROM ducklake_view JOIN ducklake_schema USING (schema_id)
      UNION SELECT schema_name FROM ducklake_schema
      """,
        row -> row.getString(1));
  }

  /** Reads catalogs of one DuckDB. Only the files that tell them apart are loaded. */
  public static List<CatalogState> read(String dataDir, Catalog... catalogs) throws SQLException {
    List<CatalogState> states = new ArrayList<>();
    for (Catalog catalog : catalogs) {
      states.add(DefinitionReader.read(catalog, dataDir));
    }
    FileReader.readDifferences(states);
    return states;
  }

  public long id(String uuid) {
    return requireNonNull(ids.get(uuid));
  }

  public FileRow row(LakeState.FileId file) {
    return requireNonNull(fileRows.get(file));
  }

  public Size size(String table) {
    return sizes.getOrDefault(table, Size.NONE);
  }

  public Size totalSize() {
    return sizes.values().stream().reduce(Size.NONE, Size::plus);
  }

  public TableState table(String uuid) {
    return new TableState(this, uuid);
  }

  public List<TableState> tables() {
    return state.tables().keySet().stream().map(this::table).toList();
  }

  public List<View> views() {
    return state.views().entrySet().stream()
        .map(view -> view(view.getKey(), view.getValue()))
        .toList();
  }

  private View view(String uuid, LakeState.View view) {
    LakeState.Name name = view.name();
    return new View(
        state.schemaOf(name),
        name.name(),
        state.comment(uuid, 0),
        view.dialect(),
        view.sql(),
        view.aliases());
  }

  public List<Macro> macros() {
    return state.macros().entrySet().stream()
        .map(one -> macro(one.getKey(), one.getValue()))
        .toList();
  }

  private Macro macro(LakeState.MacroKey key, LakeState.Macro macro) {
    String schema = state.schemaOf(new LakeState.Name(key.schema(), macro.name()));
    return new Macro(
        schema, macro.name(), key.type().equals("table"), List.copyOf(macro.overloads()));
  }
}
