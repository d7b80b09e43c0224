package dev.fdl.merge;

import static dev.fdl.merge.Scenario.COMPACT;
import static dev.fdl.merge.Scenario.EMPTY;
import static dev.fdl.merge.Scenario.ONE_FILE;
import static dev.fdl.merge.Scenario.REWRITE;
import static dev.fdl.merge.Scenario.TWO_FILES;
import static dev.fdl.merge.Scenario.named;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CommitOptions;
import dev.fdl.MergeOptions;
import dev.fdl.PushOptions;
import dev.fdl.Ref;
import dev.fdl.Resolution;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Rows and cells of tables with a key or none. Each scenario must give the same, whichever way the
 * sides meet.
 */
class RowMergeTest {
  private static final String WIDE =
      "CREATE TABLE $ (k INT, a INT, b INT); INSERT INTO $ VALUES (1, 0, 0), (2, 0, 0), (3, 0, 0)";

  @TempDir Path folder;

  private static Scenario wide(String name, String one, String other, String rows) {
    return named(name).from(WIDE).sides(one, other).givesRows(rows);
  }

  private static String set(String cells, int k) {
    return "UPDATE $ SET " + cells + " WHERE k = " + k;
  }

  private static String delete(int k) {
    return "DELETE FROM $ WHERE k = " + k;
  }

  /** Writes values that SQL calls equal to two files, whose rows the merge has to copy. */
  private static String lookAlikes(int first) {
    String update =
        "UPDATE $ SET d = '%s', s = {m: MAP {1: [INTERVAL '%s']}} WHERE k BETWEEN %d AND %3$d + 4";
    return update.formatted("0.0", "1 month", first)
        + "; "
        + update.formatted("-0.0", "30 days", first + 5);
  }

  /** These also combine in a rebase. */
  private static List<Scenario> differentRows() {
    return List.of(
        wide("updates", set("a = 1", 1), set("a = 2", 2), "1:1:0 2:2:0 3:0:0"),
        wide("deletes", delete(1), delete(2), "3:0:0"),
        wide("update_and_delete", set("a = 1", 1), delete(3), "1:1:0 2:0:0"),
        wide(
            "whole_file",
            "DELETE FROM $ WHERE k < 3",
            delete(3) + "; INSERT INTO $ VALUES (9, 9, 9)",
            "9:9:9"),
        wide(
            "new_rows_updated",
            "INSERT INTO $ VALUES (4, 0, 0), (5, 0, 0); " + set("a = 1", 4),
            "INSERT INTO $ VALUES (6, 0, 0), (7, 0, 0); " + set("b = 1", 6),
            "1:0:0 2:0:0 3:0:0 4:1:0 5:0:0 6:0:1 7:0:0"),
        named("updated_appends")
            .sides(
                Scenario.APPEND + "; " + set("v = 11", 10),
                "INSERT INTO $ VALUES (20, 20); " + set("v = 21", 20))
            .then(
                COMPACT
                    + "; MERGE INTO $ USING (SELECT 10 AS k) USING (k) WHEN MATCHED THEN UPDATE SET v = 12; "
                    + delete(20))
            .givesRows("1:1 2:2 3:3 10:12"),
        // One file holds old rows, whose ids must stay, and new rows, whose ids are taken.
        named("compacted_appends")
            .sides(
                "INSERT INTO $ VALUES (6, 6); INSERT INTO $ VALUES (7, 7); " + COMPACT,
                Scenario.APPEND)
            .givesRows("1:1 2:2 3:3 6:6 7:7 10:10")
            .then(COMPACT)
            .givesRows("1:1 2:2 3:3 6:6 7:7 10:10"),
        named("two_compactions")
            .from(TWO_FILES)
            .sides(COMPACT, COMPACT)
            .givesRows("1:1 2:2 3:3 4:4 5:5"),
        named("compaction_and_update")
            .from(TWO_FILES)
            .sides(COMPACT, set("v = 0", 4))
            .givesRows("1:1 2:2 3:3 4:0 5:5"),
        named("compaction_that_loses_ids")
            .from(TWO_FILES + "; " + set("v = 7", 1))
            .sides(COMPACT, set("v = 8", 1))
            .givesRows("1:8 2:2 3:3 4:4 5:5"),
        named("rewrite_and_delete")
            .from(ONE_FILE + "; " + delete(1))
            .sides(REWRITE, delete(2))
            .givesRows("3:3"),
        named("rows_with_no_id")
            .from(EMPTY + "; INSERT INTO $ VALUES (1, 1), (2, 2);UPDATE $ SET v = v + 10")
            .sides("UPDATE $ SET v = 12", set("v = 0", 2))
            .givesRows("1:12 2:0"),
        named("two_columns")
            .from(WIDE)
            .sides(
                "ALTER TABLE $ ADD c INT; " + set("c = 1", 1),
                "ALTER TABLE $ ADD d INT DEFAULT 7; " + set("d = 2", 2))
            .gives(
                "SELECT list((k, c, d) ORDER BY k) FROM $",
                "[(1, 1, 7), (2, NULL, 2), (3, NULL, 7)]"),
        wide(
            "one_column",
            "ALTER TABLE $ ADD c INT; " + set("c = 1", 1),
            "ALTER TABLE $ ADD c INT; " + set("c = 2", 2),
            "1:0:0:1 2:0:0:2 3:0:0:NULL"),
        wide(
            "added_then_dropped",
            "ALTER TABLE $ ADD c INT; " + set("c = 1", 1) + "; ALTER TABLE $ DROP c",
            "ALTER TABLE $ ADD c INT",
            "1:0:0:NULL 2:0:0:NULL 3:0:0:NULL"),
        wide(
            "renamed_and_widened",
            "ALTER TABLE $ RENAME a TO z; ALTER TABLE $ ALTER b TYPE BIGINT; "
                + set("b = 5000000000", 1),
            set("a = 2", 2),
            "1:0:5000000000 2:2:0 3:0:0"),
        wide("other_column_dropped", "ALTER TABLE $ DROP b", set("a = 2", 2), "1:0 2:2 3:0"),
        named("partitioned")
            .from(
                EMPTY
                    + "; ALTER TABLE $ SET PARTITIONED BY (v); INSERT INTO $ VALUES (1, 1), (2, 1), (3, 1)")
            .sides(set("v = 2", 1), set("v = 3", 2))
            .givesRows("1:2 2:3 3:1")
            .gives("SELECT k FROM $ WHERE v = 3", "2"),
        named("odd_types")
            .from(
                "CREATE TABLE $ AS SELECT range AS k, {'a': [range, NULL], 'm': MAP {'x': 0.5}} AS s, range::VARIANT AS v, 'a'::BLOB AS b, '[1]'::JSON AS j FROM range(3)")
            .sides(set("b = 'b'", 1), set("j = '2'", 2))
            .gives(
                "SELECT list((k, s.a[1], v::INT, b, j) ORDER BY k) FROM $",
                "[(0, 0, 0, a, '[1]'), (1, 1, 1, b, '[1]'), (2, 2, 2, a, 2)]"),
        named("look_alikes")
            .from(
                "CREATE TABLE $ (k INT, d DOUBLE, s STRUCT(m MAP(INT, INTERVAL[]))); INSERT INTO $ SELECT range, 1, NULL FROM range(20)")
            .sides(lookAlikes(0), lookAlikes(10))
            .gives(
                "SELECT [count_if(signbit(d)), count_if(s::VARCHAR LIKE '%month%'), count_if(s::VARCHAR LIKE '%days%')] FROM $",
                "[10, 10, 10]"),
        named("same_view")
            .from("")
            .sides("CREATE VIEW $ AS SELECT 1", "CREATE VIEW $ AS SELECT 1")
            .givesRows("1"),
        named("same_schema")
            .from("")
            .sides(
                "CREATE SCHEMA $; CREATE TABLE $.a AS SELECT 1",
                "CREATE SCHEMA $; CREATE TABLE $.b AS SELECT 2")
            .gives("SELECT (FROM $.a) + (FROM $.b)", "3"));
  }

  private static String rebuild(String query) {
    return "CREATE OR REPLACE TABLE $ AS SELECT " + query + " FROM $";
  }

  private static List<Scenario> keyedRows() {
    return List.of(
        wide(
                "reinserted",
                delete(1) + "; INSERT INTO $ VALUES (1, 1, 0)",
                set("b = 2", 1),
                "1:1:2 2:0:0 3:0:0")
            .keyedBy("k"),
        wide(
                "inserted_twice",
                "INSERT INTO $ VALUES (4, 4, 4), (5, 5, 5)",
                "INSERT INTO $ VALUES (4, 4, 4)",
                "1:0:0 2:0:0 3:0:0 4:4:4 5:5:5")
            .keyedBy("k"),
        wide(
                "both_rebuilt",
                rebuild("k, k AS a, b"),
                rebuild("k, a, -k AS b"),
                "1:1:-1 2:2:-2 3:3:-3")
            .keyedBy("k")
            .mergedByRows(),
        wide(
                "rebuilt_wider",
                rebuild("k::BIGINT AS k, b, a::BIGINT AS a, 'x' AS c"),
                set("a = 1", 1) + "; INSERT INTO $ VALUES (4, 5, 6)",
                "1:0:1:x 2:0:0:x 3:0:0:x 4:6:5:NULL")
            .keyedBy("k"),
        wide(
                "rebuilt_beside_a_new_column",
                rebuild("k, 1 AS a, b"),
                "ALTER TABLE $ ADD c INT; " + set("c = 5", 2),
                "1:1:0:NULL 2:1:0:5 3:1:0:NULL")
            .keyedBy("k"),
        wide(
                "rebuilt_beside_a_default",
                rebuild("k, 1 AS a, b"),
                "ALTER TABLE $ ADD c INT DEFAULT 7",
                "1:1:0:7 2:1:0:7 3:1:0:7")
            .keyedBy("k"),
        wide(
                "rebuilt_beside_a_rename",
                rebuild("k, 1 AS a, b"),
                "ALTER TABLE $ RENAME b TO z; " + set("z = 5", 2),
                "1:1:0 2:1:5 3:1:0")
            .keyedBy("k"),
        wide(
                "key_renamed",
                "ALTER TABLE $ RENAME k TO id; INSERT INTO $ VALUES (4, 4, 4)",
                delete(1) + "; INSERT INTO $ VALUES (1, 1, 0), (4, 4, 4)",
                "1:1:0 2:0:0 3:0:0 4:4:4")
            .keyedBy("k"),
        wide(
                "key_renamed_beside_a_rebuild",
                "ALTER TABLE $ RENAME k TO id; UPDATE $ SET b = 2 WHERE id = 1",
                rebuild("k, 1 AS a, b"),
                "1:1:2 2:1:0 3:1:0")
            .keyedBy("k"),
        wide(
                "keys_swapped",
                "UPDATE $ SET k = 3 - k, a = k WHERE k < 3",
                set("b = 2", 1),
                "1:2:2 2:1:0 3:0:0")
            .keyedBy("k"),
        named("rebuilt_over_a_default")
            .keyedBy("k")
            .from(ONE_FILE + "; ALTER TABLE $ ADD d INT DEFAULT 7")
            .sides(
                rebuild("d, k, if(k = 1, 0, v) AS v"),
                set("d = 8", 2) + "; COMMENT ON COLUMN $.v IS 'x'")
            .gives("SELECT list((k, v, d) ORDER BY k) FROM $", "[(1, 0, 7), (2, 2, 8), (3, 3, 7)]")
            .gives(
                "SELECT column_name FROM duckdb_columns() WHERE database_name = 'lake' AND table_name = '$' AND comment = 'x'",
                "v"),
        named("two_key_columns")
            .keyedBy("s", "d")
            .from(
                "CREATE TABLE $ AS FROM (VALUES (1, 'a', 1.5::DOUBLE, 0), (2, 'a', 'nan', 0), (3, 'A', 1.5, 0)) AS v(k, s, d, v)")
            .sides(
                rebuild("if(k < 3, k * 10, k) AS k, s, d, v"), set("v = 2", 2) + "; " + delete(3))
            .givesRows("10:a:1.5:0 20:a:nan:2"));
  }

  private static List<Scenario> sameRows() {
    return List.of(
        wide("cells", set("a = 1", 1), set("b = 2", 1), "1:1:2 2:0:0 3:0:0"),
        wide("same_value", set("a = 1", 1), set("a = 1", 1), "1:1:0 2:0:0 3:0:0"),
        wide("same_delete", delete(1), delete(1), "2:0:0 3:0:0"),
        wide(
            "merge_into",
            "MERGE INTO $ t USING (VALUES (1, 5), (4, 5)) s(k, a) ON t.k = s.k WHEN MATCHED THEN UPDATE SET a = s.a WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.a, 0)",
            set("b = 2", 1),
            "1:5:2 2:0:0 3:0:0 4:5:0"),
        wide(
            "rewritten_cells",
            set("a = 1", 1) + "; " + REWRITE,
            set("b = 2", 1) + "; " + set("b = 3", 2),
            "1:1:2 2:0:3 3:0:0"),
        named("exact")
            .from(
                "CREATE TABLE $ AS SELECT 1 AS k, 0.0::DOUBLE AS d, [INTERVAL '1 month'] AS i, 'nan'::DOUBLE AS n")
            .sides("UPDATE $ SET d = '-0.0'::DOUBLE", "UPDATE $ SET i = [INTERVAL '30 days']")
            .givesRows("1:-0.0:[30 days]:nan"));
  }

  private static List<Scenario> keyless() {
    return Stream.concat(differentRows().stream(), sameRows().stream()).toList();
  }

  private void meet(List<Scenario> scenarios, BiConsumer<TestLake, TestLake> combine) {
    try (TestLake one = TestLake.in(folder)) {
      Scenario.run(one, scenarios, scenario -> scenario.base);
      one.repo().declare(one.work(), Scenario.declarations(scenarios));
      one.commit("base");
      try (TestLake other = one.another("other", "main")) {
        Scenario.run(one, scenarios, scenario -> scenario.one);
        Scenario.run(other, scenarios, scenario -> scenario.other);
        one.commit("one");
        combine.accept(one, other);
        for (Duck duck : List.of(one.read("main"), other.duck())) {
          for (Scenario scenario : scenarios) {
            scenario.merged.forEach(
                (query, rows) ->
                    assertThat(duck.one("SELECT (" + query + ")::VARCHAR"))
                        .as(scenario.table)
                        .isEqualTo(rows));
            if (!scenario.table.startsWith("same_")) {
              assertThat(duck.one("SELECT count(*) - count(DISTINCT rowid) FROM " + scenario.table))
                  .as("ids of " + scenario.table)
                  .isEqualTo("0");
            }
          }
        }
        Scenario.run(other, scenarios, scenario -> scenario.later);
        scenarios.forEach(
            scenario ->
                scenario.finished.forEach(
                    (query, rows) -> assertThat(other.one(query)).isEqualTo(rows)));
        assertThat(one.repo().verify(VerifyOptions.defaults().withDeep(true)).damage()).isEmpty();
      }
    }
  }

  private static void merge(TestLake lake, String source) {
    lake.repo().merge(lake.work(), MergeOptions.of(Revision.of(source)));
  }

  @Test
  void aRebaseCombinesDifferentRows() {
    meet(
        differentRows(),
        (one, other) ->
            other.commit(
                CommitOptions.of("other").withPush(PushOptions.defaults().withRebase(true))));
  }

  @Test
  void aPullCombinesUncommittedRows() {
    meet(
        differentRows(),
        (one, other) -> {
          other.repo().pull(other.work());
          other.commit("other");
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMergeAlsoCombinesCellsEitherWayAndBack(boolean mainFirst) {
    meet(
        keyless(),
        (one, other) -> {
          other.commitToNewBranch("dev");
          merge(mainFirst ? one : other, mainFirst ? "dev" : "main");
          merge(mainFirst ? other : one, mainFirst ? "main" : "dev");
          assertThat(one.repo().merge(one.work(), MergeOptions.of(Revision.of("dev"))).version())
              .isEmpty();
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKeyOutlastsReinsertsAndRebuilds(boolean mainFirst) {
    meet(
        keyedRows(),
        (one, other) -> {
          other.commitToNewBranch("dev");
          merge(mainFirst ? one : other, mainFirst ? "dev" : "main");
          merge(mainFirst ? other : one, mainFirst ? "main" : "dev");
        });
  }

  @Test
  void crossedMergesShareABaseOfMergedRows() {
    meet(
        keyless(),
        (one, other) -> {
          other.commitToNewBranch("dev");
          merge(one, "dev");
          merge(other, "main~1");
          merge(one, "dev");
          merge(other, "main");
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKeyThatOneSideDeclaresFollowsARenameAcrossARebuild(boolean mainFirst) {
    try (TestLake main = TestLake.in(folder)) {
      main.sql("CREATE TABLE t AS SELECT range AS k, 0 AS a, 0 AS b FROM range(2)").commit("base");
      try (TestLake dev = main.another("dev", "main")) {
        main.sql("CREATE OR REPLACE TABLE t AS SELECT k, 1 AS a, b FROM t");
        main.repo().declare(main.work(), "tables.t.key = ['k']");
        main.commit("rebuilt");
        dev.sql("UPDATE t SET b = 2 WHERE k = 1", "ALTER TABLE t RENAME TO u")
            .commitToNewBranch("dev");
        TestLake target = mainFirst ? main : dev;
        merge(target, mainFirst ? "dev" : "main");
        assertThat(target.one(Scenario.rowsOf("u"))).isEqualTo("0:1:0 1:1:2");
        assertThat(target.repo().declarations(target.work()).toToml())
            .contains("[tables.u]")
            .doesNotContain("[tables.t]");
      }
    }
  }

  @Test
  void aSideCanBeChosenForATableThatCrossedMergesBothDropped() {
    try (TestLake main = TestLake.in(folder)) {
      main.sql("CREATE TABLE t AS SELECT 1 AS k").commit("base");
      try (TestLake dev = main.another("dev", "main")) {
        Revision dropped = Revision.of(main.sql("DROP TABLE t").commit("dropped").id());
        dev.sql("INSERT INTO t VALUES (2)").commitToNewBranch("dev");
        Resolution ours = Resolution.none().with("t", Resolution.Side.OURS);
        Resolution theirs = Resolution.none().with("t", Resolution.Side.THEIRS);
        MergeOptions fromDev = MergeOptions.of(Revision.of("dev")).withResolution(ours);
        main.repo().merge(main.work(), fromDev);
        dev.repo().merge(dev.work(), MergeOptions.of(dropped).withResolution(theirs));
        dev.sql("CREATE TABLE u AS SELECT 3 AS k").commit("another");
        main.repo().merge(main.work(), fromDev);
        assertThat(main.rows("SHOW TABLES")).containsExactly(List.of("u"));
      }
    }
  }

  @Test
  void aKeyPairsTheRowsThatBothSidesRestored() {
    try (TestLake main = TestLake.in(folder)) {
      main.sql("CREATE TABLE t AS SELECT range AS k, 0 AS v FROM range(3)");
      main.repo().declare(main.work(), "tables.t.key = ['k']");
      Revision first = Revision.of(main.commit("first").id());
      main.sql("UPDATE t SET v = 9 WHERE k = 0", REWRITE.replace("$", "t")).commit("a mistake");
      main.repo().createRef(Ref.Kind.BRANCH, "dev", Revision.head());
      for (String branch : List.of("main", "dev")) {
        main.repo().revert(RevertOptions.to(first).withBranch(branch));
      }
      main.checkout("dev");
      main.sql("UPDATE t SET v = 1 WHERE k = 1").commit("dev");
      main.checkout("main");
      main.sql("UPDATE t SET v = 2 WHERE k = 2").commit("main");
      merge(main, "dev");
      assertThat(main.one(Scenario.rowsOf("t"))).isEqualTo("0:0 1:1 2:2");
    }
  }

  @Test
  void rowsKeepTheirIdentityThoughEachBranchNumbersThemItsOwnWay() {
    try (TestLake main = TestLake.in(folder)) {
      main.sql("CREATE TABLE t AS SELECT 1 AS k, 0 AS a, 0 AS b").commit("base");
      try (TestLake dev = main.another("dev", "main")) {
        main.sql("INSERT INTO t VALUES (2, 0, 0), (3, 0, 0)").commit("main's rows");
        dev.sql("INSERT INTO t VALUES (4, 0, 0), (5, 0, 0)").commitToNewBranch("dev");
        merge(dev, "main");
        main.sql("UPDATE t SET a = 1 WHERE k = 2").commit("main's cell");
        dev.sql("UPDATE t SET b = 1 WHERE k IN (2, 4)").commit("dev's cells");
        merge(main, "dev");
        main.sql("UPDATE t SET a = 2 WHERE k = 5").commit("main's second cell");
        dev.sql("UPDATE t SET b = 2 WHERE k = 5").commit("dev's second cell");
        merge(dev, "main");
        assertThat(dev.one(Scenario.rowsOf("t"))).isEqualTo("1:0:0 2:1:1 3:0:0 4:0:1 5:2:2");
      }
    }
  }
}
