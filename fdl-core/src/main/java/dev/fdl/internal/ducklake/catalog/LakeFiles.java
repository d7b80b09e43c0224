package dev.fdl.internal.ducklake.catalog;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.Objects.requireNonNull;

import dev.fdl.FdlException;
import dev.fdl.store.Key;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Finds where a catalog's files are: the schema's path, the table's, then the file's own. */
public final class LakeFiles {
  private final String dataPath;
  private final Map<Long, String> schemaFolders = new HashMap<>();
  private final Map<Long, String> tableFolders = new HashMap<>();
  private final Map<Long, Long> tableSchemas = new HashMap<>();

  private LakeFiles(String dataPath) {
    this.dataPath = dataPath;
  }

  /** Reads the folders of all schemas and tables. */
  public static LakeFiles of(Catalog catalog) throws SQLException {
    LakeFiles files = new LakeFiles(catalog.dataPath());
    catalog.forEach(
        "SELECT schema_id, %s FROM ducklake_schema AS s"
            .formatted(below("s", literal(files.dataPath))),
        row -> files.schemaFolders.put(row.getLong(1), row.getString(2)));
    catalog.forEach(
        tables(catalog, files.dataPath),
        row -> {
          files.tableSchemas.put(row.getLong(1), row.getLong(2));
          files.tableFolders.put(row.getLong(1), row.getString(3));
        });
    return files;
  }

  /** A query for each table's id, its schema's, and its whole {@code folder}. */
  public static String tables(Catalog catalog, String dataPath) {
    return """
        SELECT table_id, arg_max(schema_id, t.begin_snapshot), arg_max(%2$s, t.begin_snapshot) AS folder
        FROM %1$s.ducklake_table AS t JOIN %1$s.ducklake_schema AS s USING (schema_id) GROUP BY table_id
        """
        .formatted(catalog.alias(), below("t", below("s", literal(dataPath))));
  }

  private static String below(String row, String parent) {
    return "CASE WHEN %1$s.path_is_relative OR %1$s.path IS NULL THEN %2$s || coalesce(%1$s.path, '') ELSE %1$s.path END"
        .formatted(row, parent);
  }

  /**
   * A subquery for the rows of the data or the delete files, with two more columns: {@code
   * location} is the whole path, and "file" the part below the data folder, if it is there.
   */
  public static String located(Catalog catalog, CatalogTable files) throws SQLException {
    return locate(catalog, catalog.alias() + "." + files.sqlName());
  }

  /**
   * A subquery that locates data and delete files at once, with only {@code file_size_bytes} and a
   * data file's {@code id}. In a small catalog, planning a join takes longer than running it.
   */
  static String allLocated(Catalog catalog) throws SQLException {
    return locate(
        catalog,
        """
        (SELECT %2$s, data_file_id AS id FROM %1$s.ducklake_data_file
        UNION ALL SELECT %2$s, NULL FROM %1$s.ducklake_delete_file)
        """
            .formatted(catalog.alias(), "table_id, path, path_is_relative, file_size_bytes"));
  }

  private static String locate(Catalog catalog, String rows) throws SQLException {
    String root = catalog.dataPath();
    return """
        (SELECT f.*, %2$s AS location, CASE WHEN starts_with(location, %4$s) THEN substr(location, %5$d) END AS file
        FROM %1$s AS f LEFT JOIN (%3$s) USING (table_id))
        """
        .formatted(
            rows,
            below("f", "folder"),
            tables(catalog, root),
            literal(root),
            root.codePointCount(0, root.length()) + 1);
  }

  /**
   * A subquery for the data files of the last snapshot: {@code f} is the {@link #located} row of
   * each, and {@code d} that of its delete file.
   */
  public static String live(Catalog catalog) throws SQLException {
    return "(FROM %s WHERE end_snapshot IS NULL) AS f LEFT JOIN (FROM %s WHERE end_snapshot IS NULL) AS d USING (data_file_id)"
        .formatted(
            located(catalog, CatalogTable.DATA_FILE), located(catalog, CatalogTable.DELETE_FILE));
  }

  /** The data and delete files of the last snapshot. */
  public static Set<Key> liveKeys(Catalog catalog, String dataDir) throws SQLException {
    Set<Key> keys = new HashSet<>();
    catalog.forEach(
        "SELECT f.location, f.file, d.location, d.file FROM " + live(catalog),
        row -> {
          keys.add(key(dataDir, row, 1));
          if (row.getString(3) != null) {
            keys.add(key(dataDir, row, 3));
          }
        });
    return keys;
  }

  /**
   * The name, by UUID, of each table whose live files hold deleted rows. When a data file loses its
   * last row, DuckLake leaves its delete file live, and {@code ducklake_table_info} counts that.
   */
  public static Map<String, String> tablesWithDeletedRows(Catalog catalog) throws SQLException {
    Map<String, String> names = new LinkedHashMap<>();
    catalog.forEach(
        """
        SELECT table_uuid::VARCHAR, table_name FROM ducklake_table WHERE end_snapshot IS NULL
          AND table_id IN (SELECT f.table_id FROM %s WHERE delete_file_id IS NOT NULL) ORDER BY 2
        """
            .formatted(live(catalog)),
        row -> names.put(row.getString(1), row.getString(2)));
    return names;
  }

  /** The size of each data and delete file, in any snapshot. */
  public static Map<Key, Long> sizes(Catalog catalog, String dataDir) throws SQLException {
    Map<Key, Long> sizes = new LinkedHashMap<>();
    catalog.forEach(
        "SELECT location, file, file_size_bytes FROM " + allLocated(catalog),
        row -> {
          Key key = key(dataDir, row, 1);
          Long earlier = sizes.put(key, row.getLong(3));
          if (earlier != null && earlier != row.getLong(3)) {
            throw overwritten(key);
          }
        });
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
   * @param column where the row has {@code location}, followed by {@code file}
   */
  public static Key key(String dataDir, ResultSet row, int column) throws SQLException {
    String path = row.getString(column + 1);
    if (path == null || !Key.isValid(path)) {
      throw new FdlException(
          "The catalog names "
              + location(row, column)
              + ", which lies outside the repository's data folder",
          "Keep every data file below " + dataDir + ", with no \"..\" in its path.");
    }
    return new Key(dataDir + path);
  }

  public static String location(ResultSet row, int column) throws SQLException {
    String location = row.getString(column);
    if (location == null) {
      throw new SQLException("a file belongs to a table that the catalog lacks");
    }
    return location;
  }

  /** A table's folder below the data folder. */
  public String folderOfTable(long id) {
    return belowData(dataPath, tableFolders.getOrDefault(id, ""));
  }

  public String folderOfSchema(long id) {
    return belowData(dataPath, schemaFolders.getOrDefault(id, ""));
  }

  /** Empty for a location outside the data folder. */
  public static String belowData(String dataPath, String location) {
    return location.startsWith(dataPath) ? location.substring(dataPath.length()) : "";
  }

  public Map<Long, String> schemaFolders() {
    return schemaFolders;
  }

  public Map<Long, String> tableFolders() {
    return tableFolders;
  }

  public long schemaOf(long tableId) {
    return requireNonNull(tableSchemas.get(tableId));
  }
}
