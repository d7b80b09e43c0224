package dev.fdl.history;

import dev.fdl.MergeOptions;
import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * A random history of one table, with branches, merges, compactions, rebuilds and renames, and what
 * stock DuckDB reads from each of its versions. A column keeps its first letter through renames,
 * and a row its {@code k}.
 */
final class SeededHistory implements AutoCloseable {
  /** The rows by {@code k}, each with its values by column name. */
  record Contents(String table, List<String> columns, Map<String, Map<String, String>> rows) {
    Optional<String> column(String like) {
      return columns.stream().filter(column -> column.charAt(0) == like.charAt(0)).findFirst();
    }
  }

  private static final int STEPS = 9;

  final TestLake main;
  final Map<Version, Contents> versions = new LinkedHashMap<>();
  private final Random random;
  private final boolean keyed;
  private String table = "t";
  private String edited = "a";
  private int numbers = 10;

  SeededHistory(Path folder, long seed) {
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.keyed = seed % 2 == 0;
    this.main = TestLake.in(folder);
    main.sql(
        "CREATE TABLE t AS SELECT range AS k, 0 AS a, 'x' AS b FROM range(8)",
        "CREATE TABLE other (n INT)");
    if (keyed) {
      main.repo().declare(main.work(), "tables.t.key = ['k']");
    }
    commit(main, table);
    for (int round = 0; round < 2; round++) {
      step(random.nextInt(STEPS));
      branchAndMerge("side" + round);
      step(random.nextInt(STEPS));
    }
  }

  private void branchAndMerge(String branch) {
    main.repo().createRef(Ref.Kind.BRANCH, branch, Revision.head());
    try (TestLake side = main.another(branch, branch)) {
      for (int i = 0; i < 2; i++) {
        side.sql(update("b", "'" + "xyz".charAt(random.nextInt(3)) + "'"), insert());
        commit(side, table);
      }
    }
    step(0);
    // With no key, a rebuild conflicts with the other side's changes.
    step(1 + random.nextInt(keyed ? 5 : 4));
    remember(
        main,
        main.repo()
            .merge(main.work(), MergeOptions.of(Revision.of(branch)))
            .version()
            .orElseThrow(),
        table);
  }

  private String update(String column, String value) {
    return "UPDATE %s SET %s = %s WHERE k %% 3 = %d"
        .formatted(table, column, value, random.nextInt(3));
  }

  private String insert() {
    return "INSERT INTO %s (k, b) VALUES (%d, 'new')".formatted(table, numbers++);
  }

  private void step(int kind) {
    switch (kind) {
      case 0 ->
          main.sql(
              update(edited, random.nextInt(4) == 0 ? "NULL" : "" + random.nextInt(3)), insert());
      case 1 ->
          main.sql(
              "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0)",
              "CALL ducklake_merge_adjacent_files('lake')");
      case 2 ->
          main.sql(
              "ALTER TABLE %s ADD COLUMN %s INT"
                  .formatted(table, (char) ('l' + versions.size() % 15)));
      case 3 -> {
        main.sql("ALTER TABLE %s RENAME %s TO a%d".formatted(table, edited, numbers));
        edited = "a" + numbers++;
      }
      case 4 -> {}
      case 5, 6 ->
          main.sql(
              "CREATE OR REPLACE TABLE %1$s AS SELECT * REPLACE (if(k %% 4 = %3$d, 7, %2$s) AS %2$s) FROM %1$s ORDER BY k DESC"
                  .formatted(table, edited, keyed ? random.nextInt(4) : -1));
      case 7 -> main.sql("DELETE FROM %s WHERE k %% 5 = %d".formatted(table, random.nextInt(5)));
      default -> {
        main.sql("ALTER TABLE %s RENAME TO t%d".formatted(table, numbers));
        table = "t" + numbers++;
      }
    }
    main.sql("INSERT INTO other VALUES (1)");
    commit(main, table);
  }

  private void commit(TestLake lake, String name) {
    remember(lake, lake.commit("Step " + versions.size()), name);
  }

  private void remember(TestLake lake, Version version, String name) {
    List<String> columns = lake.rows("DESCRIBE " + name).stream().map(row -> row.get(0)).toList();
    Map<String, Map<String, String>> rows = new TreeMap<>();
    for (List<String> values : lake.rows("FROM " + name)) {
      Map<String, String> row = new HashMap<>();
      columns.forEach(column -> row.put(column, values.get(row.size())));
      rows.put(row.get("k"), row);
    }
    versions.put(version, new Contents(name, columns, rows));
  }

  Version version(VersionId id) {
    return versions.keySet().stream()
        .filter(version -> version.id().equals(id))
        .findFirst()
        .orElseThrow();
  }

  @Override
  public void close() {
    main.close();
  }
}
