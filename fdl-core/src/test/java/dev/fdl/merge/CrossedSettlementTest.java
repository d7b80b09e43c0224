package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Conflict;
import dev.fdl.ConflictException;
import dev.fdl.MergeOptions;
import dev.fdl.Resolution;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CrossedSettlementTest {
  @TempDir Path folder;

  @Test
  void aRowThatOneMergeKeptForItsNewColumnAndTheOtherDeletedConflictsAgain() {
    try (TestLake ours = TestLake.in(folder)) {
      ours.sql("CREATE TABLE t AS FROM range(3) AS r(k)").commit("Start");
      try (TestLake theirs = ours.another("theirs", "main")) {
        Version deleted = theirs.sql("DELETE FROM t WHERE k = 1").commitToNewBranch("side");
        Version filled =
            ours.sql("ALTER TABLE t ADD c INT", "UPDATE t SET c = 0 WHERE k = 1").commit("Fill");
        Resolution own = Resolution.of(Resolution.Side.OURS);
        assertThat(
                ours.repo()
                    .merge(
                        ours.work(), MergeOptions.of(Revision.of(deleted.id())).withResolution(own))
                    .version())
            .isPresent();
        assertThat(
                theirs
                    .repo()
                    .merge(
                        theirs.work(),
                        MergeOptions.of(Revision.of(filled.id())).withResolution(own))
                    .version())
            .isPresent();
        assertThatThrownBy(
                () -> ours.repo().merge(ours.work(), MergeOptions.of(Revision.of("side"))))
            .isInstanceOf(ConflictException.class);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Resolution.Side.class)
  void theChosenSideWinsWhatCrossedMergesSettledApart(Resolution.Side side) {
    try (TestLake ours = TestLake.in(folder)) {
      ours.sql(
              "CREATE TABLE t AS SELECT 0 AS k",
              "CREATE MACRO m() AS 0",
              "CREATE TABLE d AS SELECT 0 AS k, 0 AS v")
          .commit("Start");
      try (TestLake theirs = ours.another("theirs", "main")) {
        String change =
            "CREATE OR REPLACE TABLE t AS SELECT %d AS k; CREATE OR REPLACE MACRO m() AS %1$d";
        Version one = ours.sql(change.formatted(1), "UPDATE d SET v = 1").commit("One");
        Version two =
            theirs.sql(change.formatted(2), "ALTER TABLE d DROP v").commitToNewBranch("side");
        Resolution own = Resolution.of(Resolution.Side.OURS);
        ours.repo().merge(ours.work(), MergeOptions.of(Revision.of(two.id())).withResolution(own));
        theirs
            .repo()
            .merge(theirs.work(), MergeOptions.of(Revision.of(one.id())).withResolution(own));
        MergeOptions again = MergeOptions.of(Revision.of("side"));
        assertThatThrownBy(() -> ours.repo().merge(ours.work(), again))
            .isInstanceOfSatisfying(
                ConflictException.class,
                e ->
                    assertThat(e.conflicts())
                        .extracting(Conflict::name)
                        .containsExactly("main.d", "main.m", "main.t"));
        ours.repo().merge(ours.work(), again.withResolution(Resolution.of(side)));
        assertThat(ours.one("SELECT concat_ws(' ', t.k, m(), d) FROM t, d"))
            .isEqualTo(side == Resolution.Side.OURS ? "1 1 {'k': 0, 'v': 1}" : "2 2 {'k': 0}");
      }
    }
  }

  /** One side may have replaced the row, so the base of the crossed merges brings it back. */
  @Test
  void aRowThatBothDeletedComesBackToTheBaseWithItsValues() {
    try (TestLake ours = TestLake.in(folder)) {
      ours.sql("CREATE TABLE t (k INT NOT NULL)", "INSERT INTO t FROM range(3)").commit("Start");
      try (TestLake theirs = ours.another("theirs", "main")) {
        String delete = "DELETE FROM t WHERE k = 1";
        Version deleted = theirs.sql(delete).commitToNewBranch("side");
        Version replaced = ours.sql(delete, "INSERT INTO t VALUES (9)").commit("Replace");
        Resolution own = Resolution.of(Resolution.Side.OURS);
        ours.repo()
            .merge(ours.work(), MergeOptions.of(Revision.of(deleted.id())).withResolution(own));
        theirs
            .repo()
            .merge(theirs.work(), MergeOptions.of(Revision.of(replaced.id())).withResolution(own));
        MergeOptions again = MergeOptions.of(Revision.of("side"));

        assertThatThrownBy(() -> ours.repo().merge(ours.work(), again))
            .isInstanceOfSatisfying(
                ConflictException.class,
                e ->
                    assertThat(e.conflicts().get(0).rows())
                        .extracting(row -> row.key().get("k"))
                        .containsOnly("1", "9"));
        ours.repo().merge(ours.work(), again.withResolution(own));
        assertThat(ours.one("SELECT string_agg(k, ' ' ORDER BY k) FROM t")).isEqualTo("0 2 9");
      }
    }
  }

  /** The base must bring the deleted row back as a copy, so neither side seems to have kept it. */
  @Test
  void withNoKeyADeleteThatCrossedMergesSettledApartShowsLaterInsertsInItsConflict() {
    try (TestLake ours = TestLake.in(folder)) {
      ours.sql("CREATE TABLE t AS SELECT k, 0 AS v FROM range(3) AS r(k)").commit("Start");
      try (TestLake theirs = ours.another("theirs", "main")) {
        Version changed = theirs.sql("UPDATE t SET v = 1 WHERE k = 1").commitToNewBranch("side");
        Version deleted = ours.sql("DELETE FROM t WHERE k = 1").commit("Delete");
        Resolution own = Resolution.of(Resolution.Side.OURS);
        ours.repo()
            .merge(ours.work(), MergeOptions.of(Revision.of(changed.id())).withResolution(own));
        theirs
            .repo()
            .merge(theirs.work(), MergeOptions.of(Revision.of(deleted.id())).withResolution(own));
        theirs.sql("INSERT INTO t VALUES (7, 7)").commit("Insert");
        assertThatThrownBy(
                () -> ours.repo().merge(ours.work(), MergeOptions.of(Revision.of("side"))))
            .isInstanceOfSatisfying(
                ConflictException.class,
                e ->
                    assertThat(e.conflicts().get(0).rows())
                        .extracting(row -> row.key().get("k"))
                        .containsOnly("1", "7"));
        ours.repo()
            .merge(
                ours.work(),
                MergeOptions.of(Revision.of("side"))
                    .withResolution(Resolution.of(Resolution.Side.THEIRS)));
        assertThat(ours.one("SELECT string_agg(k || '=' || v, ' ' ORDER BY k) FROM t"))
            .isEqualTo("0=0 1=1 2=0 7=7");
      }
    }
  }
}
