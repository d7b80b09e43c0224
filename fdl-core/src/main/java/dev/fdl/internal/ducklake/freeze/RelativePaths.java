package dev.fdl.internal.ducklake.freeze;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.fdl.FdlException;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * Makes every path of a frozen catalog relative, so that the repository can move. A file that was
 * added from outside its table's folder can only be reached by widening that folder.
 */
public final class RelativePaths {
  private static final List<CatalogTable> FILE_TABLES =
      List.of(CatalogTable.DATA_FILE, CatalogTable.DELETE_FILE);

  static final List<CatalogTable> PATH_TABLES =
      List.of(
          CatalogTable.SCHEMA,
          CatalogTable.TABLE,
          CatalogTable.DATA_FILE,
          CatalogTable.DELETE_FILE);

  /** A file's row, and its path below the data folder. */
  private record FileRow(CatalogTable table, long id, long tableId, String path, String stored) {}

  private final Catalog catalog;
  private final String dataPath;

  private RelativePaths(Catalog catalog, String dataPath) {
    this.catalog = catalog;
    this.dataPath = dataPath;
  }

  /**
   * Refuses a path outside {@code dataPath}, which must be the catalog's own.
   *
   * @return whether any path had to change
   */
  public static boolean apply(Catalog catalog, String dataPath) throws SQLException {
    // DuckLake also calls a path relative that it was given as "<table's folder>/../x".
    String irregular =
        "NOT path_is_relative OR starts_with(path, '/') OR contains(path, '//')"
            + " OR (contains(path, './') AND regexp_matches(path, '(^|/)[.]{1,2}/'))";
    String query =
        PATH_TABLES.stream()
            .map(table -> "SELECT 1 FROM " + table.sqlName() + " WHERE " + irregular)
            .collect(joining(" UNION ALL "));
    boolean needed = catalog.exists(query);
    if (needed) {
      new RelativePaths(catalog, dataPath).rewrite();
    }
    return needed;
  }

  /** Moves the absolute paths that were written before the repository moved. */
  static void follow(Catalog catalog, String from, String to) throws SQLException {
    if (from.equals(to)) {
      return;
    }
    for (CatalogTable table : PATH_TABLES) {
      catalog.execute(
          "UPDATE "
              + table.sqlName()
              + " SET path = $2 || substr(path, length($1) + 1)"
              + " WHERE NOT path_is_relative AND starts_with(path, $1) AND NOT starts_with(path, $2)",
          from,
          to);
    }
  }

  private void rewrite() throws SQLException {
    LakeFiles lake = LakeFiles.of(catalog);
    List<FileRow> files = files(lake);
    Map<Long, String> tables = folders(lake.tableFolders());
    for (FileRow file : files) {
      tables.computeIfPresent(file.tableId(), (id, folder) -> widen(folder, file.path()));
    }
    for (Map.Entry<Long, String> before : folders(lake.tableFolders()).entrySet()) {
      if (!before.getValue().equals(tables.get(before.getKey()))) {
        setPartitionsApart(before.getKey());
      }
    }
    Map<Long, String> schemas = folders(lake.schemaFolders());
    tables.forEach(
        (id, path) ->
            schemas.computeIfPresent(lake.schemaOf(id), (schema, folder) -> widen(folder, path)));

    catalog.execute("CREATE OR REPLACE TEMP TABLE moved (tbl VARCHAR, id BIGINT, path VARCHAR)");
    DuckDBConnection connection = (DuckDBConnection) catalog.connection();
    try (DuckDBAppender moved = connection.createAppender("temp", "main", "moved")) {
      for (Map.Entry<Long, String> schema : schemas.entrySet()) {
        add(moved, CatalogTable.SCHEMA, schema.getKey(), schema.getValue());
      }
      for (Map.Entry<Long, String> table : tables.entrySet()) {
        String schema = schemas.getOrDefault(lake.schemaOf(table.getKey()), "");
        add(moved, CatalogTable.TABLE, table.getKey(), table.getValue().substring(schema.length()));
      }
      for (FileRow file : files) {
        String path = file.path().substring(tables.getOrDefault(file.tableId(), "").length());
        if (!path.equals(file.stored())) {
          add(moved, file.table(), file.id(), path);
        }
      }
      moved.flush();
    }
    for (CatalogTable table : PATH_TABLES) {
      update(table);
    }
  }

  /**
   * A widened table writes its partitions elsewhere from now on, and compaction fails on files that
   * share a partition id but not a folder. So the files so far get ended copies of their specs.
   */
  private void setPartitionsApart(long table) throws SQLException {
    String abovePartitions = "regexp_replace(path, '([^/]*=[^/]*/)*[^/]*$', '')";
    for (Map.Entry<Long, String> group :
        catalog.list(
            "SELECT DISTINCT partition_id, %s FROM ducklake_data_file".formatted(abovePartitions)
                + " WHERE table_id = ? AND partition_id IS NOT NULL ORDER BY ALL",
            row -> Map.entry(row.getLong(1), row.getString(2)),
            table)) {
      Snapshot last = Snapshot.last(catalog);
      catalog.execute(
          """
          UPDATE ducklake_snapshot SET next_catalog_id = %3$d + 1 WHERE snapshot_id = %4$d;
          INSERT INTO ducklake_partition_info VALUES (%3$d, %1$d, %4$d, %4$d);
          INSERT INTO ducklake_partition_column SELECT * REPLACE (%3$d AS partition_id)
            FROM ducklake_partition_column WHERE table_id = %1$d AND partition_id = %2$d;
          UPDATE ducklake_data_file SET partition_id = %3$d
            WHERE table_id = %1$d AND partition_id = %2$d AND %5$s = ?
          """
              .formatted(table, group.getKey(), last.nextCatalogId(), last.id(), abovePartitions),
          group.getValue());
    }
  }

  private static void add(DuckDBAppender moved, CatalogTable table, long id, String path)
      throws SQLException {
    moved.beginRow().append(table.sqlName()).append(id).append(path).endRow();
  }

  private void update(CatalogTable table) throws SQLException {
    catalog.execute(
        ("UPDATE %s AS t SET path = moved.path, path_is_relative = true FROM moved"
                + " WHERE moved.tbl = '%1$s' AND moved.id = t.%s")
            .formatted(table.sqlName(), table.columns().get(0).name()));
  }

  private static String widen(String folder, String path) {
    return path.startsWith(folder) ? folder : "";
  }

  /** A folder outside the data folder holds no file that may be kept, so it can be anywhere. */
  private Map<Long, String> folders(Map<Long, String> whole) {
    Map<Long, String> folders = new TreeMap<>();
    whole.forEach((id, path) -> folders.put(id, LakeFiles.belowData(dataPath, path)));
    return folders;
  }

  private List<FileRow> files(LakeFiles lake) throws SQLException {
    List<FileRow> files = new ArrayList<>();
    for (CatalogTable table : FILE_TABLES) {
      catalog.forEach(
          "SELECT %s, table_id, path, path_is_relative, location FROM %s"
              .formatted(table.columns().get(0).name(), LakeFiles.located(catalog, table)),
          row -> {
            String location = LakeFiles.location(row, 5);
            Optional<String> path = inside(location);
            if (path.isEmpty()) {
              String folder = lake.tableFolders().getOrDefault(row.getLong(2), "");
              throw outside(table, row.getLong(1), location, folder);
            }
            String stored = row.getBoolean(4) ? row.getString(3) : "";
            files.add(new FileRow(table, row.getLong(1), row.getLong(2), path.get(), stored));
          });
    }
    return files;
  }

  private Optional<String> inside(String location) {
    if (location.startsWith(dataPath) && Key.isValid(location.substring(dataPath.length()))) {
      return Optional.of(location.substring(dataPath.length()));
    }
    if (location.contains("://") || dataPath.contains("://")) {
      return Optional.empty();
    }
    // DuckLake keeps a path as it was typed: through a link, or from the current folder.
    try {
      Path file = Path.of(location);
      Path real = LocalFiles.parent(file).toRealPath().resolve(file.getFileName());
      Path data = Path.of(dataPath).toRealPath();
      return real.startsWith(data)
          ? Optional.of(data.relativize(real).toString().replace(java.io.File.separatorChar, '/'))
          : Optional.empty();
    } catch (IOException | InvalidPathException notThere) {
      return Optional.empty();
    }
  }

  /**
   * A place for a file from elsewhere. It keeps the folders from which DuckLake reads partition
   * values.
   */
  public static String inAddedFolder(String folderId, String location) {
    int name = location.lastIndexOf('/') + 1;
    StringJoiner path = new StringJoiner("/").add("added-" + folderId);
    Arrays.stream(location.substring(0, name).split("/", -1))
        .filter(part -> part.contains("="))
        .forEach(path::add);
    return path.add(location.substring(name)).toString();
  }

  private FdlException outside(CatalogTable table, long id, String location, String tableFolder) {
    // A new folder, so that the copy overwrites no file of any version.
    String copy =
        (tableFolder.startsWith(dataPath) ? tableFolder : dataPath)
            + inAddedFolder(Long.toHexString(ThreadLocalRandom.current().nextLong()), location);
    String update =
        "UPDATE __ducklake_metadata_lake.%s SET path = %s, path_is_relative = false WHERE %s = %d;"
            .formatted(table.sqlName(), literal(copy), table.columns().get(0).name(), id);
    return new FdlException(
        "The data file " + location + " lies outside the repository's data folder",
        "Copy it to " + copy + " (a new folder), then run: " + update);
  }
}
