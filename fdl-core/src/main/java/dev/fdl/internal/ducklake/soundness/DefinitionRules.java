package dev.fdl.internal.ducklake.soundness;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.soundness.Invariants.Violation;
import dev.fdl.lake.LakeType;
import dev.fdl.lake.Named;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the live definitions of a catalog. Each rule sees them as the repairs of the rules before
 * it would leave them, so one pass of repairs is enough. Rows of dropped objects are ignored, as
 * DuckLake ignores them.
 */
final class DefinitionRules {
  /**
   * A live row.
   *
   * @param label how a message names it
   * @param where the condition that picks the rows of its id
   * @param scope the namespace in which its name must be unique
   */
  private record Row(
      CatalogTable table,
      String label,
      String where,
      long id,
      long begin,
      String scope,
      String name) {
    String update(String assignment) {
      return "UPDATE %s SET %s WHERE end_snapshot IS NULL AND %s"
          .formatted(table.sqlName(), assignment, where);
    }
  }

  private record ColumnRow(Row row, long parent, String type, @Nullable String initialDefault) {}

  /** Column ids start at 1. */
  private static final long TOP = 0;

  private final Catalog catalog;
  private final long snapshot;
  private final List<Violation> found = new ArrayList<>();

  private DefinitionRules(Catalog catalog) throws SQLException {
    this.catalog = catalog;
    this.snapshot = Snapshot.last(catalog).id();
  }

  static List<Violation> check(Catalog catalog) throws SQLException {
    DefinitionRules rules = new DefinitionRules(catalog);
    rules.checkAll();
    return rules.found;
  }

  private void checkAll() throws SQLException {
    Map<Long, Row> schemas = objects(CatalogTable.SCHEMA, "''");
    Map<Long, Row> tables = objects(CatalogTable.TABLE, "schema_id");
    Map<Long, Row> views = objects(CatalogTable.VIEW, "schema_id");
    // A scalar macro and a table macro may share a name.
    Map<Long, Row> macros =
        objects(
            CatalogTable.MACRO,
            "concat(schema_id, (SELECT min(type) FROM ducklake_macro_impl AS i WHERE i.macro_id = o.macro_id))");
    requireSchema(CatalogTable.TABLE, tables);
    requireSchema(CatalogTable.VIEW, views);
    requireSchema(CatalogTable.MACRO, macros);
    dropWhere(
        macros,
        "SELECT macro_id FROM ducklake_macro ANTI JOIN ducklake_macro_impl USING (macro_id)",
        "has no body");
    Map<Long, Set<Long>> columns = checkColumns(tables);
    requireDistinctNames(schemas.values());
    requireDistinctNames(Stream.concat(tables.values().stream(), views.values().stream()).toList());
    requireDistinctNames(macros.values());
    checkLayout(CatalogTable.PARTITION_INFO, "partition", tables);
    checkLayout(CatalogTable.SORT_INFO, "sort", tables);
    checkPartitionColumns(tables, columns);
  }

  private static String kind(CatalogTable table) {
    return table.name().toLowerCase(Locale.ROOT);
  }

  private Map<Long, Row> objects(CatalogTable table, String scope) throws SQLException {
    String kind = kind(table);
    return newestOfEachId(
        catalog.list(
            "SELECT %1$s_id, begin_snapshot, %2$s, %1$s_name FROM %3$s AS o WHERE end_snapshot IS NULL ORDER BY rowid"
                .formatted(kind, scope, table.sqlName()),
            row ->
                new Row(
                    table,
                    kind + " " + Text.quote(text(row, 4)),
                    kind + "_id = " + row.getLong(1),
                    row.getLong(1),
                    row.getLong(2),
                    text(row, 3),
                    text(row, 4))));
  }

  private Map<Long, Row> newestOfEachId(List<Row> rows) {
    Map<Long, Row> newest = new LinkedHashMap<>();
    Map<Long, Row> replaced = new LinkedHashMap<>();
    for (Row row : rows) {
      Row earlier = newest.put(row.id(), row);
      if (earlier != null) {
        replaced.put(row.id(), earlier);
      }
    }
    replaced.forEach(
        (id, old) -> {
          Row row = requireNonNull(newest.get(id));
          found.add(
              new Violation(
                  row.label()
                      + " is defined twice"
                      + (old.name().equals(row.name())
                          ? ""
                          : ", also as " + Text.quote(old.name())),
                  "keeps the newest definition, which may lack other changes of its transaction",
                  row.update("end_snapshot = " + row.begin())
                      + " AND rowid < (SELECT max(rowid) FROM %s WHERE end_snapshot IS NULL AND %s);"
                          .formatted(row.table().sqlName(), row.where())));
        });
    return newest;
  }

  private void requireSchema(CatalogTable table, Map<Long, Row> objects) throws SQLException {
    dropWhere(
        objects,
        "SELECT %s_id FROM %s AS o ANTI JOIN (FROM ducklake_schema WHERE end_snapshot IS NULL) USING (schema_id) WHERE o.end_snapshot IS NULL"
            .formatted(kind(table), table.sqlName()),
        "is in a schema that was dropped");
  }

  private void dropWhere(Map<Long, Row> objects, String ids, String problem) throws SQLException {
    for (long id : catalog.list(ids, row -> row.getLong(1))) {
      Row row = objects.remove(id);
      if (row != null) {
        drop(row, problem);
      }
    }
  }

  private void drop(Row row, String problem) {
    found.add(
        new Violation(
            row.label() + " " + problem,
            "drops it",
            row.update("end_snapshot = " + snapshot) + ";"));
  }

  private void requireDistinctNames(Collection<Row> rows) {
    Set<List<String>> taken = new HashSet<>();
    // The newest is the one that the writer last gave that name.
    for (Row row :
        rows.stream()
            .sorted(Comparator.comparingLong(Row::begin).thenComparingLong(Row::id).reversed())
            .toList()) {
      if (!taken.add(List.of(row.scope(), Named.fold(row.name())))) {
        String column = kind(row.table()) + "_name";
        String suffix = "_" + row.id();
        found.add(
            new Violation(
                row.label() + " shares its name with another",
                "renames the older to " + Text.quote(row.name() + suffix),
                row.update(column + " = " + column + " || " + literal(suffix)) + ";"));
      }
    }
  }

  /** Returns the ids of each table's columns. */
  private Map<Long, Set<Long>> checkColumns(Map<Long, Row> tables) throws SQLException {
    Map<Long, List<ColumnRow>> byTable = new HashMap<>();
    catalog.forEach(
        "SELECT table_id, column_id, begin_snapshot, parent_column, column_name, column_type, initial_default"
            + " FROM ducklake_column WHERE end_snapshot IS NULL ORDER BY rowid",
        row -> {
          Row table = tables.get(row.getLong(1));
          if (table != null) {
            Row column =
                new Row(
                    CatalogTable.COLUMN,
                    "column " + Text.quote(text(row, 5)) + " of " + table.label(),
                    table.where() + " AND column_id = " + row.getLong(2),
                    row.getLong(2),
                    row.getLong(3),
                    text(row, 4),
                    text(row, 5));
            byTable
                .computeIfAbsent(table.id(), id -> new ArrayList<>())
                .add(new ColumnRow(column, row.getLong(4), text(row, 6), row.getString(7)));
          }
        });
    Map<Long, Set<Long>> ids = new HashMap<>();
    for (Row table : List.copyOf(tables.values())) {
      Set<Long> columns = checkColumns(byTable.getOrDefault(table.id(), List.of()));
      ids.put(table.id(), columns);
      if (columns.isEmpty()) {
        drop(table, "has no columns");
        tables.remove(table.id());
      }
    }
    return ids;
  }

  private Set<Long> checkColumns(List<ColumnRow> rows) throws SQLException {
    newestOfEachId(rows.stream().map(ColumnRow::row).toList());
    NavigableMap<Long, ColumnRow> columns = new TreeMap<>();
    rows.forEach(column -> columns.put(column.row().id(), column));
    // A field's id is above its parent's, so going down meets the fields first.
    Map<Long, Integer> fields = new HashMap<>();
    for (ColumnRow column : List.copyOf(columns.descendingMap().values())) {
      if (hasUsableType(column, fields.getOrDefault(column.row().id(), 0))) {
        fields.merge(column.parent(), 1, Integer::sum);
      } else {
        columns.remove(column.row().id());
      }
    }
    for (ColumnRow column : List.copyOf(columns.values())) {
      if (column.parent() != TOP
          && !columns.headMap(column.row().id()).containsKey(column.parent())) {
        drop(column.row(), "is a field of a column that is gone");
        columns.remove(column.row().id());
      }
    }
    requireDistinctNames(columns.values().stream().map(ColumnRow::row).toList());
    return columns.keySet();
  }

  private boolean hasUsableType(ColumnRow column, int fields) throws SQLException {
    LakeType type = LakeType.of(column.type(), List.of());
    boolean isLeaf = !(type instanceof LakeType.Unknown);
    String name = column.type().toLowerCase(Locale.ROOT);
    boolean fits =
        switch (name) {
          case "struct" -> fields > 0;
          case "list" -> fields == 1;
          case "map" -> fields == 2;
          default -> isLeaf && fields == 0;
        };
    if (!fits) {
      boolean isKnown = isLeaf || Set.of("struct", "list", "map").contains(name);
      drop(
          column.row(),
          isKnown
              ? "is a " + name + " with " + Text.count(fields, "field")
              : "has the type " + Text.quote(column.type()) + ", which DuckLake 1.0 lacks");
    } else if (isLeaf
        && column.initialDefault() != null
        && catalog.exists(
            "SELECT 1 WHERE TRY_CAST(?::VARCHAR AS " + type.sql() + ") IS NULL",
            column.initialDefault())) {
      found.add(
          new Violation(
              "%s gives its older rows the value %s, which is no %s"
                  .formatted(column.row().label(), Text.quote(column.initialDefault()), name),
              "gives them NULL",
              column.row().update("initial_default = NULL") + ";"));
    }
    return fits;
  }

  /** A partitioning or a sort order needs its table. */
  private void checkLayout(CatalogTable info, String kind, Map<Long, Row> tables)
      throws SQLException {
    String parts =
        info == CatalogTable.SORT_INFO ? "ducklake_sort_expression" : "ducklake_partition_column";
    catalog.forEach(
        """
        SELECT table_id, (SELECT arg_max(table_name, begin_snapshot) FROM ducklake_table AS t WHERE t.table_id = i.table_id)
        FROM %s AS i SEMI JOIN %s USING (%s_id) WHERE end_snapshot IS NULL GROUP BY 1 ORDER BY 1
        """
            .formatted(info.sqlName(), parts, kind),
        row -> {
          long table = row.getLong(1);
          if (!tables.containsKey(table)) {
            String name =
                row.getString(2) == null ? String.valueOf(table) : Text.quote(text(row, 2));
            drop(
                layout(info, "the " + kind + " key of table " + name, table), "outlives its table");
          }
        });
  }

  private void checkPartitionColumns(Map<Long, Row> tables, Map<Long, Set<Long>> columns)
      throws SQLException {
    catalog.forEach(
        "SELECT table_id, column_id FROM ducklake_partition_info JOIN ducklake_partition_column"
            + " USING (partition_id, table_id) WHERE end_snapshot IS NULL ORDER BY ALL",
        row -> {
          Row table = tables.get(row.getLong(1));
          if (table != null
              && !columns.getOrDefault(table.id(), Set.of()).contains(row.getLong(2))) {
            drop(
                layout(
                    CatalogTable.PARTITION_INFO,
                    "the partition key of " + table.label(),
                    table.id()),
                "names a column that is gone");
          }
        });
  }

  private static Row layout(CatalogTable info, String label, long table) {
    return new Row(info, label, "table_id = " + table, table, 0, "", "");
  }

  private static String text(ResultSet row, int column) throws SQLException {
    return requireNonNullElse(row.getString(column), "");
  }
}
