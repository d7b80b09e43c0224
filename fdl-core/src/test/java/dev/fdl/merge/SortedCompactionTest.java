package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.ConflictException;
import dev.fdl.LakeDiff;
import dev.fdl.MergeOptions;
import dev.fdl.PushOptions;
import dev.fdl.Resolution;
import dev.fdl.Revision;
import dev.fdl.RowCounts;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DuckLake's compaction of a sorted table gives rows each other's ids. */
class SortedCompactionTest {
  private static final String ROWS = "SELECT list((u, v) ORDER BY u)::VARCHAR FROM t";

  @TempDir Path folder;

  @Test
  void anEditStaysOnItsOwnRowAndTheCompactionChangesNone() {
    try (TestLake main = TestLake.in(folder)) {
      Version base =
          main.sql(
                  "CREATE TABLE t AS SELECT 1 AS u, 0 AS v",
                  "INSERT INTO t VALUES (2, 0), (3, 0)",
                  "ALTER TABLE t SET SORTED BY (u DESC)")
              .commit("Base");
      try (TestLake dev = main.another("dev", "main")) {
        Version compacted = main.repo().compact(CompactOptions.defaults()).orElseThrow();
        assertThat(main.read(compacted).one("SELECT u FROM t WHERE rowid = 0")).isEqualTo("3");
        Version edited = dev.sql("UPDATE t SET v = 7 WHERE u = 1").commitToNewBranch("dev");
        main.checkout("main");
        main.repo().merge(main.work(), MergeOptions.of(Revision.of("dev")));
        assertThat(main.one(ROWS)).isEqualTo("[(1, 7), (2, 0), (3, 0)]");
        assertThat(counts(main, base, compacted)).containsExactly(0L, 0L, 0L);
        assertThat(counts(main, base, edited)).containsExactly(0L, 0L, 1L);
        assertThat(counts(main, base, dev.sql("UPDATE t SET v = 8").commit("All")))
            .containsExactly(0L, 0L, 3L);
      }
    }
  }

  /** The rebase and the forgotten snapshots leave no version that ever had the sort order. */
  @Test
  void aSortOrderThatIsLongGoneStillKeepsEditsOutOfOtherRows() {
    try (TestLake main = TestLake.in(folder)) {
      main.sql("CREATE TABLE t AS SELECT 1 AS u, 0 AS v", "INSERT INTO t VALUES (2, 0), (3, 0)")
          .commit("Base");
      try (TestLake dev = main.another("dev", "main");
          TestLake sorter = main.another("sorter", "main")) {
        main.sql("CREATE VIEW moved AS SELECT 1").commit("Move on");
        sorter
            .sql(
                "ALTER TABLE t SET SORTED BY (u DESC)",
                Scenario.COMPACT.replace("$", "t"),
                "ALTER TABLE t RESET SORTED BY")
            .commit(CommitOptions.of("Sort").withPush(PushOptions.defaults().withRebase(true)));
        main.checkout("main");
        main.sql("UPDATE t SET u = u * 10")
            .commit(CommitOptions.of("Renumber").withForgetSnapshots(true));
        dev.sql("UPDATE t SET v = 7 WHERE u = 1").commitToNewBranch("dev");
        MergeOptions merge = MergeOptions.of(Revision.of("dev"));
        assertThatThrownBy(() -> main.repo().merge(main.work(), merge))
            .isInstanceOf(ConflictException.class);
        main.repo().merge(main.work(), merge.withResolution(Resolution.of(Resolution.Side.THEIRS)));
        assertThat(main.one(ROWS)).isEqualTo("[(1, 7), (2, 0), (3, 0)]");
      }
    }
  }

  private static List<Long> counts(TestLake lake, Version from, Version to) {
    try (LakeDiff diff = lake.repo().compare(from, to)) {
      RowCounts counts = diff.counts("t");
      return List.of(counts.added(), counts.removed(), counts.updated());
    }
  }
}
