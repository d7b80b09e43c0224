package dev.fdl.merge;

import dev.fdl.testing.TestLake;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * What two sides do to one table, which the SQL calls {@code $}. Many scenarios share one lake and
 * one merge, since those are what take the time. Statements are separated by semicolons.
 */
final class Scenario {
  static final String EMPTY = "CREATE TABLE $ (k INT, v INT)";
  static final String ONE_FILE = EMPTY + "; INSERT INTO $ VALUES (1, 1), (2, 2), (3, 3)";
  static final String TWO_FILES = ONE_FILE + "; INSERT INTO $ VALUES (4, 4), (5, 5)";
  static final String APPEND = "INSERT INTO $ VALUES (10, 10)";
  static final String COMPACT = "CALL ducklake_merge_adjacent_files('lake', '$')";
  static final String REWRITE =
      "CALL ducklake_rewrite_data_files('lake', '$', delete_threshold => 0.01)";

  final String table;
  final Map<String, String> merged = new LinkedHashMap<>();
  final Map<String, String> finished = new LinkedHashMap<>();
  String base = ONE_FILE;
  String one = "";
  String other = "";
  String later = "";
  boolean keepsPast;
  List<String> key = List.of();
  boolean byRows;

  private Scenario(String table) {
    this.table = table;
  }

  static Scenario named(String table) {
    return new Scenario(table);
  }

  Scenario from(String sql) {
    base = sql;
    return this;
  }

  Scenario keyedBy(String... columns) {
    key = List.of(columns);
    return this;
  }

  Scenario mergedByRows() {
    byRows = true;
    return this;
  }

  /** The TOML that declares the scenarios' keys. */
  static String declarations(List<Scenario> all) {
    return all.stream()
        .filter(s -> !s.key.isEmpty())
        .map(
            s ->
                "tables.%s.key = ['%s']\n".formatted(s.table, String.join("', '", s.key))
                    + (s.byRows ? "tables.%s.merge = 'rows'\n".formatted(s.table) : ""))
        .reduce(String::concat)
        .orElse("none = true");
  }

  Scenario sides(String oneSide, String otherSide) {
    one = oneSide;
    other = otherSide;
    return this;
  }

  /** Writes on the result. What is expected from here on is read after that, and a new attach. */
  Scenario then(String sql) {
    later = sql;
    return this;
  }

  Scenario gives(String query, String value) {
    (later.isEmpty() ? merged : finished).put(query.replace("$", table), value);
    return this;
  }

  /** Such as {@code 1:1 2:NULL}. */
  Scenario givesRows(String rows) {
    return gives(rowsOf("$"), rows);
  }

  /** Also compares the target's old snapshots, once all is done. */
  Scenario keepingPast() {
    keepsPast = true;
    return this;
  }

  static String rowsOf(String from) {
    return "SELECT string_agg(line, ' ' ORDER BY first) FROM (SELECT #1 AS first,"
        + " array_to_string([UNPACK(coalesce(COLUMNS(*)::VARCHAR, 'NULL'))], ':') AS line FROM "
        + from
        + ")";
  }

  /**
   * Runs every scenario's first statement, then every second one, and so on. Each such step is one
   * transaction, apart from its calls, and ends with {@code afterStep}.
   */
  static void run(
      TestLake lake, List<Scenario> all, Function<Scenario, String> part, Runnable afterStep) {
    String data = lake.root().resolve("data").toString().replace("'", "''");
    List<List<String>> scripts =
        all.stream()
            .map(s -> part.apply(s).replace("$", s.table).replace("DATA/", data + "/"))
            .map(sql -> sql.isEmpty() ? List.<String>of() : List.of(sql.split("; ")))
            .toList();
    for (int step = 0; step < scripts.stream().mapToInt(List::size).max().orElse(0); step++) {
      List<String> calls = new ArrayList<>();
      lake.sql("BEGIN");
      for (List<String> script : scripts) {
        if (step < script.size() && script.get(step).startsWith("CALL")) {
          calls.add(script.get(step));
        } else if (step < script.size()) {
          lake.sql(script.get(step));
        }
      }
      lake.sql("COMMIT").sql(calls.toArray(String[]::new));
      afterStep.run();
    }
  }

  static void run(TestLake lake, List<Scenario> all, Function<Scenario, String> part) {
    run(lake, all, part, () -> {});
  }
}
