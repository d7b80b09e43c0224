package dev.fdl.merge;

import static dev.fdl.merge.Scenario.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.Conflict;
import dev.fdl.ConflictException;
import dev.fdl.MergeOptions;
import dev.fdl.PushOptions;
import dev.fdl.RefusedException;
import dev.fdl.RepairOptions;
import dev.fdl.Repo;
import dev.fdl.Resolution;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work goes on after a repair or a prune has taken what two sides started from. */
class LostBaseTest {
  @TempDir Path folder;

  private static List<String> rows(TestLake lake, String... tables) {
    return Stream.of(tables).map(table -> lake.one(Scenario.rowsOf(table))).toList();
  }

  private static void assertConflicts(Runnable call, String... names) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            ConflictException.class,
            e ->
                assertThat(e.conflicts())
                    .allMatch(conflict -> conflict.reason() == Conflict.Reason.NO_BASE)
                    .extracting(Conflict::name)
                    .containsExactly(names));
  }

  @Test
  void branchesMergeAfterARepairRetiredTheirBase() throws IOException {
    try (TestLake main = TestLake.in(folder)) {
      main.sql("CREATE TABLE damaged AS SELECT 1 AS k");
      Path lost = main.dataFiles().get(0);
      for (String table : List.of("a", "b", "c", "gone")) {
        main.sql("CREATE TABLE " + table + " AS FROM range(2) AS r(k)");
      }
      main.sql("INSERT INTO damaged VALUES (2)").commit("base");
      try (TestLake dev = main.another("dev", "main")) {
        dev.sql(
                "INSERT INTO a VALUES (20)",
                "INSERT INTO b VALUES (20)",
                "DELETE FROM c WHERE k = 0",
                "CREATE TABLE theirs AS SELECT 20 AS k",
                "DROP TABLE gone",
                "CREATE MACRO m() AS 20")
            .commitToNewBranch("dev");
        main.sql(
                "INSERT INTO a VALUES (10)",
                "INSERT INTO b VALUES (10)",
                "CREATE TABLE ours AS SELECT 10 AS k")
            .commit("main");
        Files.delete(lost);
        Repo.repair(
            TestLake.store(main.root()),
            TestLake.options(),
            RepairOptions.defaults().withDryRun(false));
        MergeOptions merge = MergeOptions.of(Revision.of("dev"));
        assertConflicts(() -> main.repo().merge(main.work(), merge), "main.a", "main.b");
        main.repo()
            .merge(
                main.work(),
                merge.withResolution(
                    Resolution.of(Resolution.Side.THEIRS).with("a", Resolution.Side.OURS)));
        assertThat(rows(main, "a", "b", "c", "damaged", "ours", "theirs", "(SELECT m())"))
            .containsExactly("0 1 10", "0 1 20", "1", "2", "10", "20", "20");
        assertThat(main.rows("SHOW TABLES")).doesNotContain(List.of("gone"));

        // From here on they have a base again.
        dev.checkout("dev");
        dev.sql("INSERT INTO b VALUES (21)").commit("more");
        main.sql("ALTER TABLE b RENAME k TO id", "INSERT INTO b VALUES (11)").commit("more");
        main.repo().merge(main.work(), merge);
        assertThat(rows(main, "b")).containsExactly("0 1 11 20 21");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void workOutlivesThePruneOfItsBase(boolean pull) throws IOException {
    List<Scenario> all =
        List.of(
            named("appended")
                .keyedBy("k")
                .sides("CREATE OR REPLACE TABLE $ AS SELECT k, 0 AS v FROM $", Scenario.APPEND),
            named("updated")
                .sides(
                    "DELETE FROM $; INSERT INTO $ VALUES (7, 7)", "UPDATE $ SET v = 9 WHERE k = 1"),
            named("untouched").sides("", "UPDATE $ SET v = 9 WHERE k = 1"));
    try (TestLake main = TestLake.in(folder)) {
      Scenario.run(main, all, scenario -> scenario.base);
      main.repo().declare(main.work(), Scenario.declarations(all));
      main.commit("base");
      for (Path file : main.dataFiles()) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(30))));
      }
      try (TestLake old = main.another("old", "main")) {
        long base = Long.parseLong(old.one("FROM lake.current_snapshot()"));
        Scenario.run(old, all, scenario -> scenario.other);

        Scenario.run(main, all, scenario -> scenario.one);
        main.commit(CommitOptions.of("later").withForgetSnapshots(true));
        List<Path> before = main.dataFiles();
        main.repo().prune(main.repo().planPrune(RetentionOptions.defaults().withKeep(1)));
        assertThat(main.dataFiles()).hasSize(before.size() - 2);

        assertConflicts(() -> carryOver(old, pull, Resolution.none()), "main.updated");
        assertThatThrownBy(() -> carryOver(old, pull, Resolution.of(Resolution.Side.OURS)))
            .isInstanceOf(RefusedException.class)
            .hasMessageContaining("main.updated cannot be kept");
        old.sql(
            "CREATE TABLE saved AS FROM ducklake_table_insertions('lake', 'main', 'updated', %d, %s)"
                .formatted(base + 1, old.one("FROM lake.current_snapshot()")));
        carryOver(old, pull, Resolution.none().with("updated", Resolution.Side.THEIRS));
        assertThat(rows(old, "saved")).containsExactly("1:9");
        assertThat(rows(old, "appended", "updated", "untouched"))
            .containsExactly("1:0 2:0 3:0 10:10", "7:7", "1:9 2:2 3:3");
        assertThat(main.repo().verify(VerifyOptions.defaults()).damage()).isEmpty();
      }
    }
  }

  private static void carryOver(TestLake lake, boolean pull, Resolution resolution) {
    if (pull) {
      lake.repo().pull(lake.work(), resolution);
    }
    lake.repo()
        .commit(
            lake.work(),
            CommitOptions.of("old")
                .withPush(PushOptions.defaults().withRebase(true).withResolution(resolution)));
  }
}
