package dev.fdl.internal.state;

import static java.util.Objects.requireNonNull;

import dev.fdl.Size;
import dev.fdl.TableInfo;
import dev.fdl.internal.catalog.Catalog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/**
 * A state, and where its parts are in the catalog that it was read from.
 *
 * @param ids the catalog's id for each uuid
 * @param pastNames by table uuid and column id, every name that the column has had
 */
public record CatalogState(
    Catalog catalog,
    LakeState state,
    Map<String, Long> ids,
    Map<LakeState.MacroKey, Long> macroIds,
    Map<LakeState.FileId, FileRow> fileRows,
    Map<String, Size> sizes,
    Map<String, Map<Long, Set<String>>> pastNames) {
  /** The ids of a live data file's row and of its delete file's. */
  public record FileRow(long id, OptionalLong deleteId) {}

  /** Reads catalogs of one DuckDB. Only the files that tell them apart are loaded. */
  public static List<CatalogState> read(String dataDir, Catalog... catalogs) throws SQLException {
    List<CatalogState> states = new ArrayList<>();
    for (Catalog catalog : catalogs) {
      states.add(DefinitionReader.read(catalog));
    }
    FileReader.readDifferences(states, dataDir);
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

  public Set<String> namesOf(String table, long column) {
    return pastNames.getOrDefault(table, Map.of()).getOrDefault(column, Set.of());
  }

  /** Sorted by name. */
  public List<TableInfo> tables() {
    List<TableInfo> tables = new ArrayList<>();
    state.tables().forEach((uuid, name) -> tables.add(describe(uuid, name)));
    tables.sort(Comparator.comparing(TableInfo::schema).thenComparing(TableInfo::name));
    return List.copyOf(tables);
  }

  private TableInfo describe(String uuid, LakeState.Name name) {
    Shape shape = state.shape(uuid);
    List<TableInfo.ColumnInfo> columns = new ArrayList<>();
    for (Shape.Field field : shape.children(Shape.TOP)) {
      columns.add(
          new TableInfo.ColumnInfo(
              field.name(),
              shape.typeOf(field),
              field.nullable(),
              state.comment(uuid, field.id())));
    }
    String schema = state.schemas().getOrDefault(name.schema(), "?");
    return new TableInfo(
        schema, name.name(), state.comment(uuid, 0), List.copyOf(columns), size(uuid));
  }
}
