package dev.fdl.bench;

import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.common.files.Scratch;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Duck;
import dev.fdl.vgi.Analyst;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Times VGI against a direct {@code ATTACH} of the same version, in alternating runs.
 *
 * <p>The ten million rows are loaded by {@code COPY TO}, with the worker in a 512 MB heap.
 */
public final class VgiBench {
  private static final int ROWS = 10_000_000;
  private static final int WARM_UPS = 2;
  private static final String SUMMARY =
      "SELECT town, count(*), avg(amount) FROM %s GROUP BY town ORDER BY town";
  private static final String EVERY_VALUE = "SELECT sum(hash(COLUMNS(*))) FROM %s";
  private static final String INTO_TABLE =
      "CREATE OR REPLACE TEMP TABLE copied AS FROM %s; SELECT count(*) FROM copied";
  private static final String DIRECT = "direct.main.sales";

  private VgiBench() {}

  public static void main(String[] args) throws IOException {
    try (Scratch scratch = Scratch.create()) {
      Path root = scratch.resolve("towns");
      try (Repo repo = Repo.init(Stores.open(root.toString()))) {
        String command = Analyst.command("-Xmx512m", root, "--writable");
        load(command);
        compareAll(repo, command, "one file", 1);
        try (Duck duck = Analyst.attach(command)) {
          duck.run("COPY (FROM towns.sales LIMIT 1) TO 'fdl://main/sales' (FORMAT 'towns.fdl')");
        }
        compareAll(repo, command, "two files, streamed", 2);
      }
    }
  }

  private static void compareAll(Repo repo, String command, String kind, int version) {
    try (Duck duck = Analyst.attach(command, "pool_timeout 60")) {
      duck.run(repo.attach(repo.resolve(Revision.head()), "direct"));
      if (version == 1) {
        compare(duck, "Current table, summary", SUMMARY, "towns.main.sales", 31);
      }
      String at = "towns.main.sales AT (VERSION => " + version + ")";
      compare(duck, "AT, " + kind + ", every value", EVERY_VALUE, at, 7);
      compare(duck, "AT, " + kind + ", summary", SUMMARY, at, 7);
      compare(duck, "AT, " + kind + ", into a table", INTO_TABLE, at, 5);
      duck.run("FROM vgi_worker_pool_flush()");
    }
  }

  private static void load(String command) {
    try (Duck duck = Analyst.attach(command)) {
      long start = System.nanoTime();
      duck.run(
          """
          COPY (
            SELECT range AS id, 'town ' || hash(range) %% 1000 AS town, (hash(range + 1) %% 100000) / 4 AS amount,
              DATE '2020-01-01' + (range // 5000)::INT AS day
            FROM range(%d)
          ) TO 'fdl://main/main.sales' (FORMAT 'towns.fdl')
          """
              .formatted(ROWS));
      System.out.printf(
          "COPY TO of %,d rows in a 512 MB heap: %.1f s%n",
          ROWS, (System.nanoTime() - start) / 1e9);
    }
  }

  private static void compare(Duck duck, String name, String query, String table, int runs) {
    if (!duck.rows(query.formatted(table)).equals(duck.rows(query.formatted(DIRECT)))) {
      throw new IllegalStateException(name + " differs from the direct result");
    }
    double[] vgi = new double[runs];
    double[] direct = new double[runs];
    for (int run = -WARM_UPS; run < runs; run++) {
      vgi[Math.max(run, 0)] = millis(duck, query.formatted(table));
      direct[Math.max(run, 0)] = millis(duck, query.formatted(DIRECT));
    }
    System.out.printf(
        "%s: VGI %.0f ms, direct %.0f ms, ratio %.2f (medians of %d)%n",
        name, median(vgi), median(direct), median(vgi) / median(direct), runs);
  }

  private static double millis(Duck duck, String query) {
    long start = System.nanoTime();
    duck.rows(query);
    return (System.nanoTime() - start) / 1e6;
  }

  private static double median(double[] times) {
    return Arrays.stream(times).sorted().toArray()[times.length / 2];
  }
}
