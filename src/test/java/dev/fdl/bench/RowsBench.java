package dev.fdl.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Project;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Merges 1,000 updated rows from each side of a long table, beside hashing that table and beside
 * doltlite.
 */
final class RowsBench {
  static final long ROWS = Long.getLong("fdl.rows", 20_000_000);
  static final String HASH = "SELECT sum(hash(t)) FROM t";
  private static final long DOLT_ROWS = ROWS / 10;

  /** Runs the statements that follow the database's name. */
  private static final String DOLT =
      "import doltlite, sqlite3, sys; db = sqlite3.connect(sys.argv[1], isolation_level=None); [db.execute(s).fetchall() for s in sys.argv[2:]]";

  private RowsBench() {}

  static String create(long rows) {
    return "CREATE TABLE t AS SELECT range AS k, range % 1000 AS a, hash(range) / 1e19 AS r, 'name' || range AS s, DATE '2020-01-01' + (range % 999)::INT AS d FROM range("
        + rows
        + ")";
  }

  /** Changes 1,000 rows, spread over every row group. */
  static String update(long rows, int turn) {
    return "UPDATE t SET a = -1 WHERE k %% %d = %d".formatted(rows / 1000, turn);
  }

  static void run(Path root) throws Exception {
    for (boolean keyed : List.of(false, true)) {
      besideHashing(Files.createDirectory(root.resolve("keyed-" + keyed)), keyed);
    }
    wideTables(root);
    besideDoltlite(root);
  }

  private static void wideTables(Path root) throws Exception {
    Timer timer = new Timer();
    for (int columns : List.of(200, 2000)) {
      Cli fdl = Cli.in(Files.createDirectory(root.resolve("wide" + columns)));
      String more = IntStream.range(2, columns).mapToObj(i -> ", k AS c" + i).collect(joining());
      fdl.run("init", "repo").ok();
      fdl.run("checkout", "repo", "ours").ok();
      fdl.run("sql", "ours", "CREATE TABLE t AS SELECT k, k AS a" + more + " FROM range(2000) r(k)")
          .ok();
      fdl.run("commit", "ours", "-m", "Load").ok();
      diverge(fdl, 2000, 0);
      timer.time("" + columns, () -> fdl.run("merge", "ours", "b0").ok());
    }
    timer.compare("merge of 2,000 columns / of 200", List.of("2000"), List.of("200"));
  }

  static void load(Path folder, long rows, boolean keyed) throws IOException {
    Cli fdl = Cli.in(folder);
    fdl.run("init", "repo").ok();
    fdl.run("checkout", "repo", "ours").ok();
    fdl.run("sql", "ours", create(rows)).ok();
    if (keyed) {
      fdl.run(
              "declare",
              "ours",
              Files.writeString(folder.resolve("lake.toml"), "tables.t.key = ['k']").toString())
          .ok();
    }
    fdl.run("commit", "ours", "-m", "Load").ok();
  }

  private static void diverge(Cli fdl, long rows, int round) {
    fdl.run("checkout", "repo", "theirs").ok();
    fdl.run("sql", "theirs", update(rows, 2 * round)).ok();
    fdl.run("commit", "theirs", "-m", "Theirs", "--branch", "b" + round).ok();
    fdl.run("sql", "ours", update(rows, 2 * round + 1)).ok();
    fdl.run("commit", "ours", "-m", "Ours").ok();
  }

  private static void besideHashing(Path folder, boolean keyed) throws Exception {
    load(folder, ROWS, keyed);
    Cli fdl = Cli.in(folder);
    Timer timer = new Timer();
    long written = 0;
    long peak = 0;
    try (TestLake lake = TestLake.in(folder)) {
      long table = bytes(lake);
      for (int round = 0; round < Timer.ROUNDS; round++) {
        diverge(fdl, ROWS, round);
        Duck reader = lake.read("main");
        timer.time("bare", () -> reader.one(HASH));
        timer.time(fdl, "sql", "repo", HASH);
        long before = bytes(lake);
        peak = Math.max(peak, timer.timeAndPeak(fdl, "merge", "ours", "b" + round));
        written = Math.max(written, bytes(lake) - before);
      }
      assertThat(lake.read("main").one("SELECT count(*) FROM t WHERE a = -1"))
          .isEqualTo(String.valueOf(2000 * Timer.ROUNDS));
      String what = keyed ? "merge with a key" : "merge with no key";
      timer.compare(what + " / hashing through fdl sql", List.of("merge"), List.of("sql"));
      timer.compare(what + " / hashing in a running DuckDB", List.of("merge"), List.of("bare"));
      System.out.printf(
          "%s: peak %d MB, wrote %.3f%% of the table%n", what, peak, 100.0 * written / table);
    }
  }

  private static long bytes(TestLake lake) {
    return lake.dataFiles().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private static void besideDoltlite(Path root) throws Exception {
    Timer timer = new Timer();
    for (int round = 0; round < Timer.ROUNDS; round++) {
      Path folder = Files.createDirectory(root.resolve("dolt" + round));
      Cli fdl = Cli.in(folder);
      timer.time("load", () -> load(folder, DOLT_ROWS, true));
      timer.time("edit", () -> diverge(fdl, DOLT_ROWS, 0));
      timer.time(fdl, "merge", "ours", "b0");
      timer.time(
          "dolt load",
          () ->
              dolt(
                  folder,
                  "CREATE TABLE t (k INTEGER PRIMARY KEY, a INT, r REAL, s TEXT, d TEXT)",
                  "WITH RECURSIVE n(k) AS (SELECT 0 UNION ALL SELECT k + 1 FROM n WHERE k + 1 < "
                      + DOLT_ROWS
                      + ") INSERT INTO t SELECT k, k % 1000, random() / 1e19, 'name' || k, date('2020-01-01', k % 999 || ' days') FROM n",
                  "SELECT dolt_commit('-A', '-m', 'Load')"));
      timer.time(
          "dolt edit",
          () ->
              dolt(
                  folder,
                  "SELECT dolt_checkout('-b', 'theirs')",
                  update(DOLT_ROWS, 0),
                  "SELECT dolt_commit('-A', '-m', 'Theirs')",
                  "SELECT dolt_checkout('main')",
                  update(DOLT_ROWS, 1),
                  "SELECT dolt_commit('-A', '-m', 'Ours')"));
      timer.time("dolt merge", () -> dolt(folder, "SELECT dolt_merge('theirs')"));
      // Overflows, and so fails, unless both sides' rows are there.
      dolt(folder, "SELECT abs(-9223372036854775807 - (count(*) <> 2000)) FROM t WHERE a = -1");
    }
    timer.compare(
        "merge / doltlite's, " + DOLT_ROWS + " rows", List.of("merge"), List.of("dolt merge"));
    timer.compare(
        "edit twice and merge / doltlite's",
        List.of("edit", "merge"),
        List.of("dolt edit", "dolt merge"));
    timer.compare(
        "load, edit twice and merge / doltlite's",
        List.of("load", "edit", "merge"),
        List.of("dolt load", "dolt edit", "dolt merge"));
  }

  private static void dolt(Path folder, String... statements) throws Exception {
    String python = Project.root().resolve(".cache/bench-python/bin/python").toString();
    Timer.exec(
        folder,
        Stream.concat(Stream.of(python, "-c", DOLT, "dolt.db"), Stream.of(statements))
            .toArray(String[]::new));
  }
}
