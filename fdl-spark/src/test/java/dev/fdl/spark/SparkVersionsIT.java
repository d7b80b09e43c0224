package dev.fdl.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.testing.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The one shaded jar gives the same answers on the oldest and the newest Spark 4. */
class SparkVersionsIT {
  private static final Path MODULE = Path.of(System.getProperty("fdl.root"), "fdl-spark");

  @ParameterizedTest
  @CsvSource({"target, 4.0.5", "newest/target, 4.3.0"})
  void aStatementReadsOneVersionAndAFrameKeepsItsOwn(
      String target, String spark, @TempDir Path folder) throws Exception {
    Path repo;
    String moved;
    try (TestLake lake = new TestLake(folder)) {
      lake.commit(
          "CREATE TABLE a AS SELECT range AS n, {'l': [range, NULL], 'm': MAP {'k': 1.50}} AS s, DATE '2026-01-01' + range::INT AS d FROM range(100)",
          "CREATE TABLE b AS SELECT n FROM a");
      repo = Path.of(lake.repo.location());
      Path branch = repo.resolve("refs/heads/main");
      String first = Files.readString(branch);
      lake.commit("DELETE FROM a WHERE n % 2 = 1", "DELETE FROM b WHERE n % 2 = 1");
      moved = Files.readString(branch);
      Files.writeString(branch, first);
    }
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    Process process =
        java(target, MovingBranch.class, repo.toString(), moved)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      assertThat(process.waitFor(10, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(Files.readAllLines(out))
        .as(Files.readString(err))
        .containsSequence(
            "spark " + spark,
            "cache InMemoryRelation",
            "both [50,50]",
            "late [50,50,2]",
            "frame 100",
            "views [100,50,50]",
            "row [{\"n\":7,\"s\":{\"l\":[7,null],\"m\":{\"k\":1.50}},\"d\":\"2026-01-08\"}]");
  }

  /** {@link DifferentialTest} does the same on the oldest. */
  @Test
  void theNewestWritesWhatDuckDbReads(@TempDir Path folder) throws Exception {
    try (TestLake lake = new TestLake(folder);
        SparkProcess spark =
            new SparkProcess(
                java(
                    "newest/target",
                    SparkProcess.class,
                    lake.repo.location(),
                    TestLake.EXTENSIONS.toString()),
                folder)) {
      assertThat(spark.rows("SELECT version()").get(0)).startsWith("4.3.0");
      new RoundTrip(lake, spark::rows, 1).run();

      lake.commit(
          "CREATE TABLE d (n INT, t VARCHAR DEFAULT 'x')",
          "CREATE TABLE stamped (n INT, seen TIMESTAMP DEFAULT now())");
      spark.rows("INSERT INTO $.d (n) VALUES (1)");
      spark.rows("INSERT INTO $.d SELECT n + 1, t FROM $.d WHERE n IN (SELECT n FROM $.d)");
      spark.rows("REPLACE TABLE $.d PARTITIONED BY (n) AS SELECT * FROM $.d");
      spark.rows("INSERT OVERWRITE $.d PARTITION (n = 2) VALUES ('y')");
      spark.rows("INSERT INTO $.stamped VALUES (1, NULL)");
      spark.rows("CREATE NAMESPACE lake.more");
      spark.rows("CREATE TABLE lake.more.t (n INT)");
      spark.rows("DROP TABLE lake.more.t");
      assertThat(spark.rows("SELECT * FROM $.d")).containsExactly("1|x", "2|y");
      assertThatThrownBy(() -> spark.rows("INSERT INTO $.stamped (n) VALUES (1)"))
          .hasMessageContaining("give the column a value");
      assertThatThrownBy(() -> spark.rows("DELETE FROM $.d")).hasMessageContaining("fdl run");
    }
  }

  private static ProcessBuilder java(String target, Class<?> main, String first, String second)
      throws IOException {
    return Jvm.onClassPath(
        String.join(
            File.pathSeparator,
            Files.readString(MODULE.resolve(target).resolve("spark.classpath")).strip(),
            MODULE.resolve("target/fdl-spark.jar").toString(),
            MODULE.resolve("target/test-classes").toString()),
        "@" + MODULE.resolve("jvm.options"),
        main.getName(),
        first,
        second);
  }
}
