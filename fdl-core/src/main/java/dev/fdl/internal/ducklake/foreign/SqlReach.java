package dev.fdl.internal.ducklake.foreign;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Named;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Tells from its syntax whether stored SQL can reach a file, a host or a secret. It runs in
 * readers' own DuckDBs, which nothing confines, so it may use only the lake and functions that are
 * known to be harmless.
 */
final class SqlReach {
  /** Each function and table that a query names. An alias or a column is neither. */
  private static final String USES =
      """
      WITH nodes AS (SELECT value FROM json_tree(json_serialize_sql(?::VARCHAR)) WHERE type = 'OBJECT')
      FROM (
        SELECT 'other' AS kind, 'text that is not one query' AS name, '' AS path FROM nodes
          WHERE json_exists(value, 'error_message') OR json_array_length(value, 'statements') <> 1 AND json_exists(value, 'statements')
        UNION SELECT 'other', 'a ' || (value ->> 'type') || ' clause', '' FROM nodes WHERE json_exists(value, 'sample') AND json_exists(value, 'alias')
          AND (value ->> 'type') NOT IN ('BASE_TABLE', 'SUBQUERY', 'JOIN', 'TABLE_FUNCTION', 'EXPRESSION_LIST', 'EMPTY', 'PIVOT')
        UNION SELECT 'function', value ->> 'function_name', '' FROM nodes WHERE json_exists(value, 'function_name')
        UNION SELECT 'source', value ->> '$.function.function_name', '' FROM nodes WHERE (value ->> 'type') = 'TABLE_FUNCTION'
        UNION SELECT 'table', value ->> 'table_name',
            concat_ws('.', nullif(value ->> 'catalog_name', ''), nullif(value ->> 'schema_name', ''), value ->> 'table_name')
          FROM nodes WHERE (value ->> 'type') = 'BASE_TABLE'
        UNION SELECT 'cte', value ->> 'key', '' FROM nodes WHERE json_exists(value, '$.value.query'))
      ORDER BY ALL
      """;

  private static final Set<String> SOURCES =
      Set.of(
          "range", "generate_series", "unnest", "json_each", "json_tree", "repeat", "repeat_row");

  /** Built-in functions that read the session, or plan other SQL. */
  private static final Pattern NOSY =
      Pattern.compile(
          "current_setting|current_query|getvariable|getenv|json_serialize_plan|write_log|nextval|currval|get_block_size|pg_.*");

  /** DuckDB reads a file where no table has such a name. */
  private static final Pattern FILE =
      Pattern.compile(
          "(?is).*(://|\\.(csv|tsv|txt|json|jsonl|ndjson|parquet|gz|zst|db|ddb|duckdb|sqlite|xlsx|avro|arrows?|shp|gpkg|fgb|pbf|vortex|lance)\\b).*");

  private record Use(String kind, String name, String path) {}

  private final Db db;
  private final Set<StoredSql> trusted;
  private final Map<StoredSql, List<Use>> uses = new LinkedHashMap<>();

  SqlReach(Db db, Set<StoredSql> trusted) {
    this.db = db;
    this.trusted = trusted;
  }

  Optional<String> first() throws SQLException {
    List<StoredSql> all = StoredSql.in(db);
    if (trusted.containsAll(all)) {
      return Optional.empty();
    }
    for (StoredSql sql : all) {
      uses.put(
          sql,
          db.list(
              USES,
              row ->
                  new Use(
                      row.getString(1),
                      Named.fold(String.valueOf(row.getString(2))),
                      row.getString(3)),
              sql.query()));
    }
    Map<StoredSql, String> reaching = reaching();
    Set<String> added = names(all.stream().filter(sql -> !trusted.contains(sql)));
    for (Map.Entry<StoredSql, String> sql : reaching.entrySet()) {
      if (!trusted.contains(sql.getKey())) {
        return Optional.of("has %s, which uses %s".formatted(sql.getKey(), sql.getValue()));
      }
      // A new macro could tell an old view which file to read.
      Optional<String> steered = usedBy(sql.getKey()).stream().filter(added::contains).findFirst();
      if (steered.isPresent()) {
        return Optional.of(
            "defines %s, on which %s depends, and that uses %s"
                .formatted(Text.quote(steered.get()), sql.getKey(), sql.getValue()));
      }
    }
    return Optional.empty();
  }

  /** All that reaches beyond the lake, itself or through other SQL, each with its means. */
  private Map<StoredSql, String> reaching() throws SQLException {
    Set<String> macros = texts("SELECT macro_name FROM ducklake_macro");
    // Where a macro is dropped or out of scope, its name means DuckDB's own function again.
    macros.removeIf(this::isKnownToDuckDb);
    Set<String> functions =
        texts(
            "SELECT function_name FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro')");
    Set<String> builtInViews = texts("SELECT view_name FROM duckdb_views() WHERE internal");
    Set<String> tables =
        texts("SELECT table_name FROM ducklake_table UNION SELECT view_name FROM ducklake_view");
    Map<StoredSql, String> reaching = new LinkedHashMap<>();
    uses.forEach(
        (sql, all) ->
            all.stream()
                .filter(
                    use -> {
                      String name = use.name();
                      boolean isOwn = macros.contains(name);
                      return !switch (use.kind()) {
                        case "function" ->
                            !NOSY.matcher(name).matches()
                                && (isOwn
                                    || functions.contains(name)
                                    || SOURCES.contains(name)
                                    || isSyntax(name));
                        case "source" -> isOwn || SOURCES.contains(name);
                        case "table" ->
                            !FILE.matcher(use.path()).matches()
                                && !builtInViews.contains(name)
                                && (tables.contains(name)
                                    || all.contains(new Use("cte", name, "")));
                        default -> use.kind().equals("cte");
                      };
                    })
                .findFirst()
                .ifPresent(
                    use ->
                        reaching.put(
                            sql,
                            use.kind().equals("other")
                                ? use.name()
                                : Text.quote(use.path().isEmpty() ? use.name() : use.path()))));
    Set<String> tainted = names(reaching.keySet().stream());
    for (StoredSql sql : uses.keySet()) {
      usedBy(sql).stream()
          .filter(tainted::contains)
          .findFirst()
          .ifPresent(
              name ->
                  reaching.putIfAbsent(
                      sql, Text.quote(name) + ", and so what lies beyond the lake"));
    }
    return reaching;
  }

  /** True also for a function of an extension that DuckDB would load for it. */
  private boolean isKnownToDuckDb(String function) {
    for (String call : List.of("DESCRIBE SELECT %s()", "DESCRIBE FROM %s()")) {
      try {
        db.execute(call.formatted(Sql.identifier(function)));
        return true;
      } catch (SQLException e) {
        if (!Sql.reason(e).contains("Function with name " + function + " does not exist")) {
          return true;
        }
      }
    }
    return false;
  }

  /** The binder handles these itself, so DuckDB does not list them. */
  private static boolean isSyntax(String name) {
    return name.matches(
        "unlist|date|row_number|(dense_|percent_)?rank(_dense)?|cume_dist|ntile|lead|lag|(first|last|nth)_value|fill|percentile_(cont|disc)");
  }

  /** The names that some SQL uses, and those that the views and macros among them do. */
  private Set<String> usedBy(StoredSql start) {
    Set<String> names = new TreeSet<>();
    for (Deque<StoredSql> next = new ArrayDeque<>(List.of(start)); !next.isEmpty(); ) {
      for (Use use : requireNonNull(uses.get(next.remove()))) {
        if (names.add(use.name())) {
          uses.keySet().stream()
              .filter(sql -> sql.isNamed() && Named.fold(sql.name()).equals(use.name()))
              .forEach(next::add);
        }
      }
    }
    return names;
  }

  private static Set<String> names(Stream<StoredSql> some) {
    return some.filter(StoredSql::isNamed).map(sql -> Named.fold(sql.name())).collect(toSet());
  }

  private Set<String> texts(String query) throws SQLException {
    return new HashSet<>(db.list(query, row -> Named.fold(String.valueOf(row.getString(1)))));
  }
}
