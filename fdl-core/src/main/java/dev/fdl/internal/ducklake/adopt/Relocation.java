package dev.fdl.internal.ducklake.adopt;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.FdlException;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.freeze.RelativePaths;
import dev.fdl.store.Key;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Gives each file of a lake a place in a repository, and makes the catalog's paths relative ones
 * that lead there. A file below its table's folder keeps its name.
 */
public final class Relocation {
  /** A file: its path or URL as the lake knows it, and its path below the new data folder. */
  public record Move(String from, String to, long size) {}

  /** A folder as the lake knows it, and below the new data folder. */
  private record Folder(String from, String to) {}

  private record Row(
      long id, long ownerId, String path, boolean isRelative, String extra, long size) {}

  private final Db catalog;
  private final Map<String, Move> moves = new LinkedHashMap<>();

  private Relocation(Db catalog) {
    this.catalog = catalog;
  }

  public static List<Move> apply(Db catalog, String dataPath) throws SQLException {
    // A table's own limit would outrank the working catalog's, and no commit takes inlined rows.
    catalog.execute("DELETE FROM ducklake_metadata WHERE key = 'data_inlining_row_limit'");
    Relocation relocation = new Relocation(catalog);
    Map<Long, Folder> schemas =
        relocation.folders("schema", "0", Map.of(0L, new Folder(dataPath, "")));
    Map<Long, Folder> tables = relocation.folders("table", "schema_id", schemas);
    relocation.files("data_file", "mapping_id", tables);
    relocation.files("delete_file", "NULL", tables);
    return List.copyOf(relocation.moves.values());
  }

  private List<Row> rows(String kind, String owner, String extra, String size) throws SQLException {
    return catalog.list(
        "SELECT %s_id, %s, path, path_is_relative, %s, %s FROM ducklake_%1$s ORDER BY begin_snapshot"
            .formatted(kind, owner, extra, size),
        row ->
            new Row(
                row.getLong(1),
                row.getLong(2),
                requireNonNullElse(row.getString(3), ""),
                row.getString(3) == null
                    || Set.of("1", "true").contains(String.valueOf(row.getString(4))),
                requireNonNullElse(row.getString(5), ""),
                row.getLong(6)));
  }

  private Map<Long, Folder> folders(String kind, String owner, Map<Long, Folder> owners)
      throws SQLException {
    Map<Long, Folder> folders = new HashMap<>();
    for (Row row : rows(kind, owner, "NULL", "0")) {
      Folder parent = owners.get(row.ownerId());
      if (parent != null) {
        String from = locate(parent, row);
        String path =
            below(parent, from).filter(Relocation::isFolder).orElse(kind + "-" + row.id() + "/");
        store(kind, row, path);
        folders.put(row.id(), new Folder(from, parent.to() + path));
      }
    }
    return folders;
  }

  private static boolean isFolder(String path) {
    return path.isEmpty() || (path.endsWith("/") && Key.isValid(path + "x"));
  }

  private void files(String kind, String mapping, Map<Long, Folder> tables) throws SQLException {
    for (Row row : rows(kind, "table_id", mapping, "file_size_bytes")) {
      Folder table = tables.get(row.ownerId());
      if (table == null) {
        throw new SQLException(
            "a file belongs to table " + row.ownerId() + ", which the catalog lacks");
      }
      String from = locate(table, row);
      // DuckLake reads the partition values of an added file from its whole path.
      boolean needsItsFolder = !row.extra().isEmpty() && table.from().contains("=");
      String path =
          below(table, from)
              .filter(p -> Key.isValid(p) && !needsItsFolder)
              .orElseGet(() -> added(from));
      store(kind, row, path);
      Move move = new Move(from, table.to() + path, row.size());
      Move earlier = moves.put(move.to(), move);
      if (earlier != null && !earlier.equals(move)) {
        throw new FdlException(
            "The catalog gives two files or two sizes for " + move.to(),
            "If it was overwritten, expire the snapshots that had the old file, in a copy of the catalog.");
      }
    }
  }

  /**
   * The path for a file from outside its table's folder. Each folder that such files come from gets
   * one of its own, the same at every run.
   */
  private static String added(String from) {
    String folder = from.substring(0, from.lastIndexOf('/') + 1);
    return RelativePaths.inAddedFolder(DigestUtils.sha256Hex(folder).substring(0, 16), from);
  }

  private static String locate(Folder parent, Row row) {
    return row.isRelative() ? parent.from() + row.path() : row.path();
  }

  private static Optional<String> below(Folder parent, String location) {
    return location.startsWith(parent.from())
        ? Optional.of(location.substring(parent.from().length()))
        : Optional.empty();
  }

  private void store(String kind, Row row, String path) throws SQLException {
    if (!row.isRelative() || !path.equals(row.path())) {
      catalog.execute(
          "UPDATE ducklake_%s SET path = ?, path_is_relative = true WHERE %1$s_id = ?"
              .formatted(kind),
          path,
          row.id());
    }
  }
}
