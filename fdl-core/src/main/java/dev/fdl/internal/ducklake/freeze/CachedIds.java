package dev.fdl.internal.ducklake.freeze;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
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
public record CachedIds(Snapshot last, List<Long> tables, Map<Long, Mapping> mappings) {
  /** One mapping's rows, without its id. */
  public record Mapping(List<List<String>> header, List<List<String>> names) {}

  public static CachedIds from(Db sqlite) throws SQLException {
    return new CachedIds(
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
    long nextFileId = keepMappings(next, padding.nextFileId());
    // A transaction that began on the old contents must conflict, not write into the new ones.
    String changes = tables.stream().map(id -> "altered_table:" + id).collect(joining(","));
    padding.withNextFileId(nextFileId).insert(next, now, changes);
  }

  /**
   * DuckDB keeps a mapping for good, may use it for another file, and loads only higher ids. So
   * every present one stays, and an incoming one takes the id of its equal or a new one.
   *
   * @return the first file id that is still free
   */
  private long keepMappings(Catalog next, long firstFreeId) throws SQLException {
    long freeId = firstFreeId;
    Map<Mapping, Long> ids = new HashMap<>();
    mappings.forEach((id, mapping) -> ids.put(mapping, id));
    Map<Long, Mapping> missing = new TreeMap<>(mappings);
    Map<Long, Long> moved = new TreeMap<>();
    for (Map.Entry<Long, Mapping> incoming : mappingsOf(next).entrySet()) {
      if (!missing.remove(incoming.getKey(), incoming.getValue())) {
        Long id = ids.get(incoming.getValue());
        if (id == null) {
          id = freeId++;
          ids.put(incoming.getValue(), id);
          missing.put(id, incoming.getValue());
        }
        moved.put(incoming.getKey(), id);
      }
    }
    if (!moved.isEmpty()) {
      String from = moved.keySet().toString();
      next.execute(
          "UPDATE ducklake_data_file SET mapping_id = new_id FROM"
              + " (SELECT unnest(?::BIGINT[]) AS old_id, unnest(?::BIGINT[]) AS new_id)"
              + " WHERE mapping_id = old_id",
          from,
          moved.values().toString());
      for (String table : List.of("ducklake_column_mapping", "ducklake_name_mapping")) {
        next.execute(
            "DELETE FROM " + table + " WHERE mapping_id IN (SELECT unnest(?::BIGINT[]))", from);
      }
    }
    for (Map.Entry<Long, Mapping> mapping : missing.entrySet()) {
      insert(next, "ducklake_column_mapping", mapping.getKey(), mapping.getValue().header());
      insert(next, "ducklake_name_mapping", mapping.getKey(), mapping.getValue().names());
    }
    return freeId;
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
