package dev.fdl.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.fdl.FdlException;
import dev.fdl.store.Key;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds where a catalog's files are: the schema's path, the table's, then the file's own. */
public final class LakeFiles {
  private final String dataPath;
  private final Map<Long, String> schemaFolders = new HashMap<>();
  private final Map<Long, String> tableFolders = new HashMap<>();
  private final Map<Long, Long> tableSchemas = new HashMap<>();

  private LakeFiles(String dataPath) {
    this.dataPath = dataPath;
  }

  public static LakeFiles of(Catalog catalog) throws SQLException {
    LakeFiles files = new LakeFiles(catalog.setting("data_path").orElse(""));
    catalog.forEach(
        "SELECT schema_id, path, path_is_relative FROM ducklake_schema",
        row -> files.schemaFolders.put(row.getLong(1), below(files.dataPath, row, 2)));
    catalog.forEach(
        "SELECT table_id, schema_id, path, path_is_relative FROM ducklake_table"
            + " ORDER BY begin_snapshot",
        row -> {
          String schema = files.schemaFolders.get(row.getLong(2));
          if (schema != null) {
            files.tableFolders.put(row.getLong(1), below(schema, row, 3));
            files.tableSchemas.put(row.getLong(1), row.getLong(2));
          }
        });
    return files;
  }

  /** The size of each data and delete file, in any snapshot. */
  public static Map<Key, Long> sizes(Catalog catalog, String dataDir) throws SQLException {
    LakeFiles files = of(catalog);
    Map<Key, Long> sizes = new LinkedHashMap<>();
    for (CatalogTable table : List.of(CatalogTable.DATA_FILE, CatalogTable.DELETE_FILE)) {
      catalog.forEach(
          "SELECT table_id, path, path_is_relative, file_size_bytes FROM " + table.sqlName(),
          row -> {
            Key key = files.key(dataDir, row.getLong(1), row, 2);
            Long earlier = sizes.put(key, row.getLong(4));
            if (earlier != null && earlier != row.getLong(4)) {
              throw overwritten(key);
            }
          });
    }
    return sizes;
  }

  static FdlException overwritten(Key key) {
    return new FdlException(
        "The catalog gives " + key + " two sizes, so the file has been overwritten",
        "Versions share their files. Put the old one back, and add new data under a new name.");
  }

  /**
   * A file's key.
   *
   * @param column where the row has {@code path}, followed by {@code path_is_relative}
   */
  public Key key(String dataDir, long tableId, ResultSet row, int column) throws SQLException {
    String location = locate(tableId, row, column);
    String path = belowData(location);
    if (!Key.isValid(path)) {
      throw new FdlException(
          "The catalog names " + location + ", which lies outside the repository's data folder",
          "Keep every data file below " + dataPath + ", with no \"..\" in its path.");
    }
    return new Key(dataDir + path);
  }

  /** A file's whole path, by the catalog's own {@code data_path}. */
  String locate(long tableId, ResultSet row, int column) throws SQLException {
    String folder = tableFolders.get(tableId);
    if (folder == null) {
      throw new SQLException("a file belongs to table " + tableId + ", which the catalog lacks");
    }
    return below(folder, row, column);
  }

  /** A table's folder below the data folder. */
  public String folderOfTable(long id) {
    return belowData(tableFolders.getOrDefault(id, ""));
  }

  public String folderOfSchema(long id) {
    return belowData(schemaFolders.getOrDefault(id, ""));
  }

  private String belowData(String location) {
    return belowData(dataPath, location);
  }

  /** Empty for a location outside the data folder. */
  static String belowData(String dataPath, String location) {
    return location.startsWith(dataPath) ? location.substring(dataPath.length()) : "";
  }

  Map<Long, String> schemaFolders() {
    return schemaFolders;
  }

  Map<Long, String> tableFolders() {
    return tableFolders;
  }

  long schemaOf(long tableId) {
    return requireNonNull(tableSchemas.get(tableId));
  }

  private static String below(String parent, ResultSet row, int column) throws SQLException {
    String path = row.getString(column);
    if (path == null) {
      return parent;
    }
    return row.getBoolean(column + 1) ? parent + path : path;
  }
}
