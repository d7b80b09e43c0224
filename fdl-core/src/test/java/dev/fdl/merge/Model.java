package dev.fdl.merge;

import dev.fdl.common.sql.Sql;
import java.util.*;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What one table should hold.
 *
 * @param origin changes when the table is rebuilt, and is 0 while there is no table
 * @param fields by a key that outlasts renames
 * @param rows by identity: the key {@code u} if it is declared, or else a hidden number that UPDATE
 *     and compaction keep
 * @param writes a number for each statement that made this state, even if it changed no value
 * @param lostIds the rows whose id is no longer certain, each with the reason
 */
record Model(
    String name,
    long origin,
    boolean keyed,
    Map<String, Field> fields,
    Layout layout,
    Map<Long, Map<String, String>> rows,
    Set<Long> writes,
    Map<Long, String> lostIds) {
  /**
   * Values are DuckDB's text for them. {@code initial} is what rows hold that were written without
   * the column.
   */
  record Field(String key, String name, String type, String initial, boolean notNull) {
    String quoted() {
      return Sql.identifier(name);
    }

    String literal(String value) {
      if (value == null) {
        return "NULL::" + type;
      }
      String text =
          Sql.literal(value)
              .replace("\0", "' || chr(0) || '")
              .replace(LONG, "' || repeat('z', " + LONG.length() + ") || '");
      return "(" + text + ")::" + type;
    }

    String of(Map<String, String> row) {
      return row.getOrDefault(key, initial);
    }
  }

  record Layout(String partition, boolean sorted) {
    static final Layout PLAIN = new Layout("", false);
  }

  /** Longer than Parquet's statistics hold. */
  static final String LONG = "z".repeat(5000);

  static final Model NONE =
      new Model("", 0, false, Map.of(), Layout.PLAIN, Map.of(), Set.of(), Map.of());

  boolean exists() {
    return origin != 0;
  }

  Model withRows(Map<Long, Map<String, String>> others) {
    return new Model(name, origin, keyed, fields, layout, others, writes, lostIds);
  }

  Model with(Layout other) {
    return new Model(name, origin, keyed, fields, other, rows, writes, lostIds);
  }

  /** Null drops the column. */
  Model with(String key, Field field) {
    Map<String, Field> others = new TreeMap<>(fields);
    others.compute(key, (unused, old) -> field);
    return new Model(name, origin, keyed, others, layout, rows, writes, lostIds);
  }

  Model named(String other, long otherOrigin) {
    return new Model(other, otherOrigin, keyed, fields, layout, rows, writes, lostIds);
  }

  Model written(long statement) {
    Set<Long> more = new TreeSet<>(writes);
    more.add(statement);
    return new Model(name, origin, keyed, fields, layout, rows, more, lostIds);
  }

  Model losing(Collection<Long> ids, String reason) {
    Map<Long, String> more = new TreeMap<>(lostIds);
    ids.forEach(id -> more.putIfAbsent(id, reason));
    return new Model(name, origin, keyed, fields, layout, rows, writes, more);
  }

  /** A row as {@link ModelCheck#read} gives it. */
  Map<String, String> shown(Map<String, String> row) {
    Map<String, String> cells = new TreeMap<>();
    fields.values().forEach(field -> cells.put(field.name(), String.valueOf(field.of(row))));
    return cells;
  }

  /** All that a reader could see of it. */
  List<Object> contents() {
    Map<Long, List<String>> values = new TreeMap<>();
    rows.forEach(
        (id, row) -> values.put(id, fields.values().stream().map(field -> field.of(row)).toList()));
    return List.of(name, origin, fields, layout, values);
  }
}
