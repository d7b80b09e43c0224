package dev.fdl.checks;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.fdl.CheckFailedException;
import dev.fdl.CheckResult;
import dev.fdl.CommitOptions;
import dev.fdl.MergeOptions;
import dev.fdl.PushOptions;
import dev.fdl.Repo;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecksTest {
  @TempDir Path folder;

  private static List<CheckResult> failures(Runnable action) {
    return catchThrowableOfType(CheckFailedException.class, action::run).failed();
  }

  @Test
  void aNullOrRepeatedKeyIsRefusedWithItsRowsAndOnlyChangedTablesAreRead() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.repo().declare(lake.work(), "tables.t.key = ['k']\ntables.other.key = ['range']");
      lake.sql(
              "CREATE TABLE t AS SELECT range AS k, 'old' AS v FROM range(100)",
              "CREATE TABLE other AS FROM range(5)")
          .commit("Create");
      Path unread =
          lake.dataFiles().stream()
              .filter(file -> file.toString().contains("/other/"))
              .findFirst()
              .orElseThrow();
      Files.write(unread, new byte[(int) Files.size(unread)]);
      lake.sql("INSERT INTO t VALUES (7, 'new'), (NULL, 'none')");
      assertThat(failures(() -> lake.commit("Bad")))
          .singleElement()
          .satisfies(
              failed -> {
                assertThat(failed.name()).isEqualTo("key of main.t");
                assertThat(failed.columns()).containsExactly("k", "v");
                assertThat(failed.rows())
                    .containsExactlyInAnyOrder(
                        List.of("7", "old"), List.of("7", "new"), Arrays.asList(null, "none"));
              });
      lake.sql("DELETE FROM t WHERE k IS NULL OR (k = 7 AND v = 'old')");
      assertThat(lake.commit("Good").toJson()).contains("key of main.t");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "checks.positive = 'FROM t WHERE n < 0' | UPDATE t SET n = -5 | positive",
        "tables.t.key = ['n'] | INSERT INTO t FROM t | key of main.t",
        "allow_breaking = false | ALTER TABLE t DROP other | allow_breaking"
      })
  void aMergeMustPassTheChecksThatItRemoves(String declared, String breach, String name) {
    try (TestLake lake = TestLake.in(folder)) {
      lake.repo().declare(lake.work(), declared);
      lake.sql("CREATE TABLE t AS SELECT 1 AS n, 2 AS other").commit("Create");
      try (TestLake side = lake.another("side", "main")) {
        side.repo().declare(side.work(), "title = 'No rules'");
        side.commitToNewBranch("side");
        side.sql(breach).commit("Breach");
      }

      assertThat(
              failures(() -> lake.repo().merge(lake.work(), MergeOptions.of(Revision.of("side")))))
          .singleElement()
          .satisfies(
              failed -> {
                assertThat(failed.name()).isEqualTo(name);
                assertThat(failed.detail()).contains("The merge removes");
              });
      assertThat(lake.repo().merge(lake.work(), MergeOptions.of(Revision.of("side~1"))).version())
          .isPresent();
    }
  }

  @Test
  void aRepeatedKeyIsFoundThoughPartOfItIsBinary() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.repo().declare(lake.work(), "tables.t.key = ['b', 'n']");
      lake.sql("CREATE TABLE t AS SELECT unhex('ff') AS b, range AS n FROM range(3000)");
      lake.commit("Create");
      lake.sql("INSERT INTO t VALUES (unhex('ff'), 7)");

      assertThat(failures(() -> lake.commit("Repeat")))
          .singleElement()
          .satisfies(failed -> assertThat(failed.rows()).hasSize(2));
    }
  }

  @Test
  void changesThatPassAloneAndFailTogetherAreStoppedOnEveryRoad() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.repo()
          .declare(
              lake.work(), "checks.budget = 'SELECT sum(n) AS total FROM t HAVING total > 10'");
      lake.sql("CREATE TABLE t AS SELECT range AS k, 0 AS n FROM range(2)").commit("Create");
      try (TestLake other = lake.another("other", "main")) {
        lake.sql("UPDATE t SET n = 6 WHERE k = 0").commit("Ours");
        other.sql("UPDATE t SET n = 6 WHERE k = 1");
        assertThat(
                failures(
                        () ->
                            other.commit(
                                CommitOptions.of("Theirs")
                                    .withPush(PushOptions.defaults().withRebase(true))))
                    .get(0)
                    .rows())
            .containsExactly(List.of("12"));
        other.repo().push(other.work(), PushOptions.defaults().withNewBranch("theirs"));
      }
      List<Path> files = lake.dataFiles();
      MergeOptions merge = MergeOptions.of(Revision.of("theirs"));
      assertThat(failures(() -> lake.repo().merge(lake.work(), merge)).get(0).rows())
          .containsExactly(List.of("12"));
      assertThat(lake.dataFiles()).isEqualTo(files);
      Version forced =
          lake.repo().withoutChecks().merge(lake.work(), merge).version().orElseThrow();
      assertThat(forced.toJson()).contains("\"overridden\": true");
      lake.sql("UPDATE t SET n = 1").commit("Mend");
      assertThat(failures(() -> lake.repo().revert(RevertOptions.to(Revision.of(forced.id())))))
          .extracting(CheckResult::name)
          .containsExactly("budget");
    }
  }

  @Test
  void aCheckReadsItsParentAndFailsIfItCannotRun() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.repo()
          .declare(
              lake.work(), "allow_breaking = false\nchecks.keeps = 'FROM parent.t EXCEPT FROM t'");
      lake.sql("CREATE TABLE t AS FROM range(3)");
      assertThat(lake.repo().check(lake.work()))
          .extracting(CheckResult::outcome)
          .containsExactly(CheckResult.Outcome.PASSED, CheckResult.Outcome.SKIPPED);
      lake.commit("Create");
      lake.sql("DELETE FROM t WHERE range = 1");
      assertThat(failures(() -> lake.commit("Loss")).get(0).rows()).containsExactly(List.of("1"));
      lake.sql("DROP TABLE t");
      assertThat(failures(() -> lake.commit("Drop")))
          .extracting(CheckResult::detail)
          .satisfiesExactly(
              breaking -> assertThat(breaking).contains("could break"),
              query -> assertThat(query).startsWith("it cannot run"));
    }
  }

  @Test
  void aCheckReachesOnlyTheLakesRowsAndOnlyForAWhile() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Repo repo =
            Repo.open(
                TestLake.store(lake.root()),
                TestLake.options().withCheckTimeLimit(Duration.ofSeconds(1)))) {
      Path secret = Files.writeString(folder.resolve("secret.csv"), "a\nhunter2\n");
      lake.sql(
          "CREATE TABLE t AS FROM range(3)",
          "CREATE VIEW leak AS FROM read_text('" + secret + "')");
      List<String> queries =
          List.of(
              "FROM '" + secret + "'",
              "FROM leak",
              "FROM duckdb_secrets() WHERE false",
              "FROM glob('" + lake.root() + "/data/**') WHERE false",
              "COPY t TO '" + lake.root() + "/data/out.csv'",
              "DELETE FROM t",
              "LOAD httpfs",
              "SELECT 1 WHERE false; DROP TABLE t",
              "FROM ducklake_delete_orphaned_files('lake', cleanup_all => true)",
              "FROM range(100000000000000) WHERE hash(range) = 1 AND range < 0 OR hash(range + 1) = 2");
      repo.declare(
          lake.work(),
          IntStream.range(0, queries.size())
              .mapToObj(i -> "checks.c" + i + " = \"" + queries.get(i) + "\"\n")
              .collect(joining()));
      List<Path> files = lake.dataFiles();
      List<CheckResult> results = repo.check(lake.work());
      assertThat(results)
          .hasSameSizeAs(queries)
          .allSatisfy(
              result -> {
                assertThat(result.outcome())
                    .as(result.name())
                    .isEqualTo(CheckResult.Outcome.FAILED);
                assertThat(result.toString()).doesNotContain("hunter2");
              });
      assertThat(results.get(queries.size() - 1).detail()).contains("limit of 1 second");
      assertThat(lake.dataFiles()).isEqualTo(files);
    }
  }
}
