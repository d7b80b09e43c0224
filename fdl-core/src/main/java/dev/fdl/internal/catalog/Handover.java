package dev.fdl.internal.catalog;

import static dev.fdl.internal.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.fdl.internal.sql.Db;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Prepares a catalog to replace the contents of a working one that a DuckDB may have attached. An
 * idle DuckDB leaves no sign of itself, and trusts what it has cached under a counter's value.
 *
 * @param last the working catalog's last snapshot
 * @param tables the ids of its live tables
 * @param mappings its name mappings: by id, the rows that make up each
 */
public record Handover(Snapshot last, List<Long> tables, Map<Long, Mapping> mappings) {
  /** One mapping's rows, without its id. */
  public record Mapping(List<List<String>> header, List<List<String>> names) {}

  public static Handover from(Db sqlite) throws SQLException {
    return new Handover(
        Snapshot.last(sqlite),
        sqlite.list(
            "SELECT table_id FROM ducklake_table WHERE end_snapshot IS NULL ORDER BY 1",
            row -> row.getLong(1)),
        mappingsOf(sqlite));
  }

  /** Adds a snapshot that changes no data, and leaves no counter that a cache may have seen. */
  public void applyTo(Catalog next, Instant now) throws SQLException {
    raiseSchemaVersions(next);
    Snapshot padding = Snapshot.last(next).after(last);
    long nextFileId = padding.nextFileId();
    // DuckDB keeps a mapping for good, may use it for another file, and loads only higher ids.
    Map<Long, Mapping> kept = new TreeMap<>(mappings);
    for (Map.Entry<Long, Mapping> mapping : mappingsOf(next).entrySet()) {
      if (!kept.remove(mapping.getKey(), mapping.getValue())) {
        for (String table : List.of("column_mapping", "name_mapping", "data_file")) {
          next.execute(
              "UPDATE ducklake_" + table + " SET mapping_id = ? WHERE mapping_id = ?",
              nextFileId,
              mapping.getKey());
        }
        nextFileId++;
      }
    }
    for (Map.Entry<Long, Mapping> mapping : kept.entrySet()) {
      insert(next, "ducklake_column_mapping", mapping.getKey(), mapping.getValue().header());
      insert(next, "ducklake_name_mapping", mapping.getKey(), mapping.getValue().names());
    }
    // A transaction that began on the old contents must conflict, not write into the new ones.
    String changes = tables.stream().map(id -> "altered_table:" + id).collect(joining(","));
    padding.withNextFileId(nextFileId).insert(next, now, changes);
  }

  /**
   * Compaction and time travel load old schema versions too. Under a number that it has cached,
   * DuckDB would rewrite files with another branch's columns, and drop the values of the rest.
   */
  private void raiseSchemaVersions(Catalog next) throws SQLException {
    long lowest =
        next.number(
            "SELECT min(schema_version) FROM (SELECT schema_version FROM ducklake_snapshot"
                + " UNION ALL SELECT schema_version FROM ducklake_schema_versions)");
    if (lowest <= last.schemaVersion()) {
      for (String table : List.of("ducklake_snapshot", "ducklake_schema_versions")) {
        next.execute(
            "UPDATE " + table + " SET schema_version = schema_version + ?",
            last.schemaVersion() + 1 - lowest);
      }
    }
  }

  private static void insert(Catalog catalog, String table, long id, List<List<String>> rows)
      throws SQLException {
    for (List<String> row : rows) {
      catalog.execute("INSERT INTO %s VALUES (%d, %s)".formatted(table, id, String.join(",", row)));
    }
  }

  private static Map<Long, Mapping> mappingsOf(Db catalog) throws SQLException {
    Map<Long, Mapping> mappings = new TreeMap<>();
    catalog.forEach(
        "SELECT mapping_id, table_id, type FROM ducklake_column_mapping",
        row -> mapping(mappings, row).header().add(literals(row)));
    catalog.forEach(
        "SELECT mapping_id, column_id, source_name, target_field_id, parent_column,"
            + " CAST(is_partition AS INTEGER) FROM ducklake_name_mapping ORDER BY 1, 2",
        row -> mapping(mappings, row).names().add(literals(row)));
    return mappings;
  }

  private static Mapping mapping(Map<Long, Mapping> mappings, ResultSet row) throws SQLException {
    return mappings.computeIfAbsent(
        row.getLong(1), id -> new Mapping(new ArrayList<>(), new ArrayList<>()));
  }

  private static List<String> literals(ResultSet row) throws SQLException {
    List<String> values = new ArrayList<>();
    for (int i = 2; i <= row.getMetaData().getColumnCount(); i++) {
      String value = row.getString(i);
      values.add(value == null ? "NULL" : literal(value));
    }
    return values;
  }
}
