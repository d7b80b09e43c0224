package dev.fdl.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random lakes and predicates give the same rows in Spark and in DuckDB, at each version. */
class DifferentialTest {
  private static final int VERSIONS = 6;
  private static final int CHANGES = 4;
  private static final int FILTERS = 5;

  @TempDir Path folder;

  /** For more, run with {@code -Dfdl.spark.seeds=100}. */
  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("fdl.spark.seeds", 2));
  }

  static IntStream writeSeeds() {
    return seeds().skip(1);
  }

  @ParameterizedTest
  @MethodSource("writeSeeds")
  void duckDbReadsAndChangesWhatSparkWrote(int seed) {
    try (TestLake lake = new TestLake(folder)) {
      new RoundTrip(lake, lake::spark, seed).run();
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void sparkAgreesWithDuckDb(int seed) {
    try (TestLake lake = new TestLake(folder)) {
      RandomTable table = new RandomTable(lake, new Random(new SplittableRandom(seed).nextLong()));
      Map<String, List<String>> expected = new LinkedHashMap<>();
      for (int version = 0; version < VERSIONS; version++) {
        for (int change = 0; change < CHANGES; change++) {
          table.change();
        }
        String from = " FROM $.t VERSION AS OF '" + lake.commit().id() + "'";
        // A copy, so that no answer depends on DuckLake's own skipping of files.
        lake.sql("CREATE OR REPLACE TEMP TABLE plain AS FROM t");
        expected.put("SELECT *" + from, lake.rows("FROM plain"));
        for (int i = 0; i < FILTERS; i++) {
          RandomTable.Filter filter = table.filter(2);
          expected.put(
              "SELECT id" + from + " WHERE " + filter.spark(),
              lake.rows("SELECT id FROM plain WHERE " + filter.duck()));
        }
      }
      assertThat(expected.values())
          .filteredOn(rows -> !rows.isEmpty())
          .hasSizeGreaterThan(VERSIONS);
      expected.forEach((sql, rows) -> assertThat(lake.spark(sql)).as(sql).isEqualTo(rows));
    }
  }
}
