package dev.fdl.merge;

import static dev.fdl.merge.Scenario.COMPACT;
import static dev.fdl.merge.Scenario.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.ConflictException;
import dev.fdl.MergeOptions;
import dev.fdl.Resolution;
import dev.fdl.Revision;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With no key, new rows may stand for deleted ones, so they are taken together or not at all. */
class UncertainRowsTest {
  private static final String FIVE =
      "CREATE TABLE $ AS SELECT range::INT AS k, 0 AS v FROM range(1, 6)";
  private static final String NO_IDS =
      Scenario.EMPTY + "; INSERT INTO $ VALUES (1, 1), (2, 2);UPDATE $ SET v = 0";

  /** The rows if main's side wins, and if the branch's does. */
  private final Map<Scenario, List<String>> outcomes = new LinkedHashMap<>();

  @TempDir Path folder;

  private static String again(String ids, int v) {
    return "DELETE FROM $ WHERE k IN (%s); INSERT INTO $ SELECT unnest([%1$s]), %d"
        .formatted(ids, v);
  }

  private static String set(int k, int v) {
    return "UPDATE $ SET v = %d WHERE k = %d".formatted(v, k);
  }

  private void conflict(Scenario scenario, String ifMainWins, String ifBranchWins) {
    outcomes.put(scenario, List.of(ifMainWins, ifBranchWins));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theLosingSideLosesItsDeletesWithItsInserts(boolean mainWins) {
    conflict(
        named("both_again").from(FIVE).sides(again("1", 1), again("1, 3, 4", 2)),
        "1:1 2:0 3:0 4:0 5:0",
        "1:2 2:0 3:2 4:2 5:0");
    conflict(
        named("updated_and_again").from(FIVE).sides(set(1, 1), again("1, 3", 2) + "; " + set(5, 2)),
        "1:1 2:0 3:0 4:0 5:2",
        "1:2 2:0 3:2 4:0 5:2");
    conflict(
        named("again_and_deleted").from(FIVE).sides(again("1, 3", 1), "DELETE FROM $ WHERE k < 3"),
        "1:1 3:1 4:0 5:0",
        "3:0 4:0 5:0");
    conflict(named("no_ids").from(NO_IDS).sides(set(1, 1), set(1, 2)), "1:1 2:0", "1:2 2:0");
    conflict(
        named("no_ids_and_a_drop").from(NO_IDS).sides("ALTER TABLE $ DROP v", set(1, 2)),
        "1 2",
        "1:2 2:0");
    conflict(
        named("sorted_and_a_drop")
            .from(Scenario.TWO_FILES + "; ALTER TABLE $ SET SORTED BY (k DESC)")
            .sides(COMPACT + "; " + set(1, 9), "ALTER TABLE $ DROP v"),
        "1:9 2:2 3:3 4:4 5:5",
        "1 2 3 4 5");
    Scenario unchanged = named("same_values").from(FIVE).sides(again("1", 0), again("1, 3, 4", 0));
    List<Scenario> all = Stream.concat(outcomes.keySet().stream(), Stream.of(unchanged)).toList();
    try (TestLake main = TestLake.in(folder)) {
      Scenario.run(main, all, scenario -> scenario.base);
      main.commit("base");
      try (TestLake dev = main.another("dev", "main")) {
        Scenario.run(dev, all, scenario -> scenario.other);
        dev.commitToNewBranch("dev");
      }
      Scenario.run(main, all, scenario -> scenario.one);
      main.commit("main");
      MergeOptions merge = MergeOptions.of(Revision.of("dev"));
      assertThatThrownBy(() -> main.repo().merge(main.work(), merge))
          .isInstanceOfSatisfying(
              ConflictException.class,
              e ->
                  assertThat(e.conflicts())
                      .hasSize(outcomes.size())
                      .allMatch(conflict -> conflict.detail().contains("Declare a key")));
      main.repo()
          .merge(
              main.work(),
              merge.withResolution(
                  Resolution.of(mainWins ? Resolution.Side.OURS : Resolution.Side.THEIRS)));
      outcomes.forEach(
          (scenario, rows) ->
              assertThat(main.one(Scenario.rowsOf(scenario.table)))
                  .as(scenario.table)
                  .isEqualTo(rows.get(mainWins ? 0 : 1)));
      assertThat(main.one(Scenario.rowsOf(unchanged.table))).isEqualTo("1:0 2:0 3:0 4:0 5:0");
    }
  }

  @Test
  void anEditOfACopiedRowConflictsWithADropAndAKeyThenTellsRowsApart() {
    try (TestLake main = TestLake.in(folder)) {
      main.sql("CREATE TABLE t AS SELECT 1 AS k, 0 AS a, 0 AS b").commit("base");
      try (TestLake dev = main.another("dev", "main")) {
        dev.sql("INSERT INTO t VALUES (2, 1, 1)", "UPDATE t SET a = 0, b = 0 WHERE k = 2")
            .commitToNewBranch("dev");
        main.sql("INSERT INTO t VALUES (3, 0, 0)").commit("three");
        MergeOptions merge = MergeOptions.of(Revision.of("dev"));
        main.repo().merge(main.work(), merge);
        main.sql("UPDATE t SET a = 1 WHERE k = 2").commit("edit");
        dev.sql("ALTER TABLE t DROP b").commit("drop");
        assertThatThrownBy(() -> main.repo().merge(main.work(), merge))
            .isInstanceOf(ConflictException.class);
        main.repo().declare(main.work(), "tables.t.key = ['k']");
        main.commit("key");
        main.repo().merge(main.work(), merge);
        assertThat(main.one(Scenario.rowsOf("t"))).isEqualTo("1:0 2:1 3:0");
      }
    }
  }
}
