package dev.fdl.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CompactOptions;
import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A year of hourly commits through the library, with a daily compaction and a prune to the last
 * week.
 */
final class YearBench {
  private static final int DAYS = Integer.getInteger("fdl.days", 365);
  private static final int MONTH = 30;
  private static final RetentionOptions LAST_WEEK =
      RetentionOptions.defaults().withKeep(168).withGrace(Duration.ZERO);

  private YearBench() {}

  static void run(Path folder) throws Exception {
    try (TestLake oldLake = TestLake.in(folder.resolve("old"));
        TestLake youngLake = TestLake.in(folder.resolve("young"))) {
      Publisher old = new Publisher(oldLake, "last");
      Publisher young = new Publisher(youngLake, "second");
      old.age(DAYS - MONTH);
      young.age(MONTH);

      // The two months alternate, because a machine's speed drifts within the hour.
      Timer timer = new Timer();
      long oldMetadata = 0;
      long youngMetadata = 0;
      for (int day = 0; day < MONTH; day++) {
        oldMetadata = Math.max(oldMetadata, old.day(timer));
        youngMetadata = Math.max(youngMetadata, young.day(timer));
      }
      Timer.ratio(
          "metadata beside the records, last month / second, MB",
          oldMetadata / 1e6,
          youngMetadata / 1e6);
      for (String step : List.of("commit", "compact", "prune")) {
        timer.compare(
            step + ", last month / second", List.of(step + " last"), List.of(step + " second"));
      }
      Timer.ratio(
          "scan, last month / second, ns a row",
          timer.median("scan last") * 1e9 / old.rowsInMidMonth(),
          timer.median("scan second") * 1e9 / young.rowsInMidMonth());
    }
  }

  private static final class Publisher {
    private final TestLake lake;
    private final String name;
    private int hours;

    Publisher(TestLake lake, String name) {
      this.lake = lake;
      this.name = name;
      lake.sql("CREATE TABLE t AS " + HistoryBench.batch(0) + " LIMIT 0");
    }

    /** Lives through days that are not compared, and shows how far it has come. */
    void age(int days) throws Exception {
      Timer timer = new Timer();
      for (int day = 1; day <= days; day++) {
        long metadata = day(timer);
        if (day % MONTH == 0) {
          System.out.printf("day %d of %d: %.1f MB beside the records", day, days, metadata / 1e6);
          for (String step : timer.names()) {
            System.out.printf(", %s %.3f s", step.split(" ", 2)[0], timer.median(step));
          }
          System.out.println();
          timer = new Timer();
        }
      }
    }

    /** Lives through one day, and returns the bytes of metadata beside the records at its end. */
    long day(Timer timer) throws Exception {
      Repo repo = lake.repo();
      for (int hour = 0; hour < 24; hour++) {
        lake.sql("INSERT INTO t " + HistoryBench.batch(hours++));
        timer.time("commit " + name, () -> lake.commit("Hourly"));
      }
      timer.time(
          "compact " + name, () -> assertThat(repo.compact(CompactOptions.defaults())).isPresent());
      repo.pull(lake.work());
      timer.time("prune " + name, () -> repo.prune(repo.planPrune(LAST_WEEK)));
      Duck reader = lake.read("main");
      timer.time("scan " + name, () -> reader.one(RowsBench.HASH));
      assertThat(reader.one("SELECT count(DISTINCT id) FROM t")).isEqualTo("" + hours * 1500);
      return HistoryBench.bytes(
          lake.root(), path -> !path.startsWith("data/") && !path.endsWith("/version.json"));
    }

    /** The rows that the median scan of the month just ended had read. */
    double rowsInMidMonth() {
      return (hours - 24 * (MONTH - 1) / 2.0) * 1500;
    }
  }
}
