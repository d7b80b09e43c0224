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
  /** Each function and table that a query names, apart from its own WITHs. */
  private static final String USES =
      """
      WITH nodes AS (SELECT value, fullkey AS place FROM json_tree(json_serialize_sql(?::VARCHAR)) WHERE type = 'OBJECT'),
        ctes AS (SELECT lower(value ->> 'key') AS name, place, regexp_replace(place, 'cte_map[.]map.[0-9]+.$', '') AS scope,
                   (value ->> '$.value.query.node.type') = 'RECURSIVE_CTE_NODE' AS recurs
                 FROM nodes WHERE json_exists(value, '$.value.query')),
        tables AS (SELECT place, value ->> 'table_name' AS name,
                     concat_ws('.', nullif(value ->> 'catalog_name', ''), nullif(value ->> 'schema_name', ''), name) AS path
                   FROM nodes WHERE (value ->> 'type') = 'BASE_TABLE')
      SELECT 'other', 'text that is not one query', '' FROM nodes
        WHERE json_exists(value, 'error_message') OR json_array_length(value, 'statements') <> 1 AND json_exists(value, 'statements')
      UNION SELECT 'other', 'a clause such as describe', '' FROM nodes WHERE json_exists(value, 'sample') AND json_exists(value, 'alias')
        AND (value ->> 'type') NOT IN ('BASE_TABLE', 'SUBQUERY', 'JOIN', 'TABLE_FUNCTION', 'EXPRESSION_LIST', 'EMPTY', 'PIVOT')
      UNION SELECT 'function', value ->> 'function_name', '' FROM nodes WHERE json_exists(value, 'function_name')
      UNION SELECT 'source', value ->> '$.function.function_name', '' FROM nodes WHERE (value ->> 'type') = 'TABLE_FUNCTION'
      -- A WITH covers the rest of its query and the later WITHs beside it, and itself only where it recurs.
      UNION SELECT 'table', name, path FROM tables AS t WHERE NOT EXISTS (
        FROM ctes AS c WHERE c.name = lower(t.path) AND t.path = t.name AND starts_with(t.place, c.scope) AND (
          NOT starts_with(t.place, c.scope || 'cte_map') OR (c.recurs AND starts_with(t.place, c.place || '.value.query.node.right'))
          OR TRY_CAST(regexp_extract(t.place[length(c.scope) + 1:], '[0-9]+') AS INT) > regexp_extract(c.place[length(c.scope) + 1:], '[0-9]+')::INT))
      ORDER BY ALL
      """;

  /**
   * The ways to write the names of the lake's tables and views. A name that is like a file's needs
   * its schema, or is that file from another.
   */
  private static final String PATHS =
      """
      SELECT unnest([if(schema_name = 'main' OR NOT contains(name, '.'), name, ''), schema_name || '.' || name, 'lake.' || schema_name || '.' || name,
                     if(schema_name = 'main', 'lake.' || name, '')])
      FROM (SELECT schema_id, table_name AS name, end_snapshot FROM ducklake_table UNION ALL SELECT schema_id, view_name, end_snapshot FROM ducklake_view) AS o
      JOIN ducklake_schema USING (schema_id) WHERE %s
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
    // It could make a declared check pass.
    return StoredSql.liveIn(db).stream()
        .filter(
            sql ->
                sql.kind().equals("macro")
                    && !trusted.contains(sql)
                    && isKnownToDuckDb(Named.fold(sql.name())))
        .findFirst()
        .map(sql -> "has %s, which would take the place of DuckDB's own function".formatted(sql));
  }

  /** All that reaches beyond the lake, itself or through other SQL, each with its means. */
  private Map<StoredSql, String> reaching() throws SQLException {
    Set<String> macros = texts("SELECT macro_name FROM ducklake_macro");
    // Where a macro is dropped or out of scope, its name means DuckDB's own function again.
    macros.removeIf(this::isKnownToDuckDb);
    Set<String> functions =
        texts(
            "SELECT function_name FROM duckdb_functions() WHERE function_type IN ('scalar', 'aggregate', 'macro')");
    Set<String> builtInViews =
        texts(
            "SELECT unnest([if(schema_name = 'information_schema', '', view_name), schema_name || '.' || view_name]) FROM duckdb_views() WHERE internal");
    Set<String> ever = texts(PATHS.formatted("true"));
    Set<String> live = texts(PATHS.formatted("o.end_snapshot IS NULL"));
    Set<StoredSql> current = Set.copyOf(StoredSql.liveIn(db));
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
                            isOwn
                                || (!NOSY.matcher(name).matches()
                                    && (functions.contains(name)
                                        || SOURCES.contains(name)
                                        || isSyntax(name)));
                        case "source" -> isOwn || SOURCES.contains(name);
                        case "table" -> {
                          // DuckDB looks for a name that the lake lacks among the reader's other
                          // databases, and then its files.
                          String path = Named.fold(use.path());
                          yield !builtInViews.contains(path.replaceFirst("^lake\\.", ""))
                              && (live.contains(path)
                                  || (ever.contains(path)
                                      && !current.contains(sql)
                                      && !FILE.matcher(path).matches()));
                        }
                        default -> false;
                      };
                    })
                .findFirst()
                .ifPresent(
                    use ->
                        reaching.put(
                            sql,
                            use.kind().equals("other")
                                ? use.name()
                                : use.path().isEmpty()
                                    ? Text.quote(use.name())
                                        + ", a function that may reach beyond the lake"
                                    : Text.quote(use.path())
                                        + ", which is not one of the lake's tables or is DuckDB's own")));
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
