package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.Conflict;
import dev.fdl.ConflictException;
import dev.fdl.MergeOptions;
import dev.fdl.Ref;
import dev.fdl.Resolution;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Histories in which the catalogs alone could mislead a merge. */
class DoubtfulHistoryTest {
  @TempDir Path folder;

  @Test
  void aTableThatAPullTookWholeIsNotDoubledByALaterRename() {
    try (TestLake main = TestLake.in(folder)) {
      main.sql("CREATE TABLE t AS SELECT 1 AS k").commit("Create");
      try (TestLake work = main.another("other", "main")) {
        main.sql("ALTER TABLE t SET PARTITIONED BY (k)").commit("By key");
        work.sql("ALTER TABLE t SET PARTITIONED BY (bucket(3, k))");
        work.commit(CommitOptions.of("By bucket").withoutPush());
        work.sql("ALTER TABLE t RENAME TO u");

        work.repo().pull(work.work(), Resolution.of(Resolution.Side.OURS));

        assertThat(work.rows("SHOW TABLES")).hasToString("[[u]]");
        assertThat(work.one("FROM u")).isEqualTo("1");
      }
    }
  }

  @Test
  void aRenameInATableThatBothSidesRestoredMakesNoSecondColumn() {
    try (TestLake main = TestLake.in(folder)) {
      Version first = main.sql("CREATE TABLE t AS SELECT 1 AS k, 'a' AS s").commit("Create");
      main.sql("DROP TABLE t").commit("Drop");
      main.repo().createRef(Ref.Kind.BRANCH, "dev", Revision.head());
      for (String branch : List.of("main", "dev")) {
        main.repo().revert(RevertOptions.to(Revision.of(first.id())).withBranch(branch));
      }
      try (TestLake dev = main.another("dev", "dev")) {
        dev.sql("ALTER TABLE t RENAME k TO id").commit("Rename");
      }
      main.checkout("main");
      MergeOptions merge = MergeOptions.of(Revision.of("dev"));
      assertThatThrownBy(() -> main.repo().merge(main.work(), merge))
          .isInstanceOfSatisfying(
              ConflictException.class,
              e ->
                  assertThat(e.conflicts())
                      .extracting(Conflict::reason)
                      .containsExactly(Conflict.Reason.SHAPE));
      main.repo().merge(main.work(), merge.withResolution(Resolution.of(Resolution.Side.THEIRS)));
      assertThat(main.one("SELECT t FROM t")).isEqualTo("{'id': 1, 's': a}");
    }
  }

  @Test
  void rowsAfterARevertToAnEmptyTableAreNotTakenForEarlierOnes() {
    try (TestLake main = TestLake.in(folder)) {
      Version empty = main.sql("CREATE TABLE t (k INT, v INT)").commit("Create");
      main.sql("INSERT INTO t VALUES (1, 0)").commit("One");
      try (TestLake dev = main.another("dev", "main")) {
        dev.sql("UPDATE t SET v = 7").commitToNewBranch("dev");
      }
      main.repo().revert(RevertOptions.to(Revision.of(empty.id())));
      main.checkout("main");
      main.sql("INSERT INTO t VALUES (2, 0)").commit("Two");
      assertThatThrownBy(() -> main.repo().merge(main.work(), MergeOptions.of(Revision.of("dev"))))
          .isInstanceOf(ConflictException.class);
    }
  }

  /** So did a merge of fdl 0.1, after which row ids cannot be trusted. */
  @Test
  void aTransactionThatSkipsACatalogIdKeepsItsRowIds() {
    try (TestLake main = TestLake.in(folder)) {
      main.sql("CREATE TABLE t AS SELECT 0 AS a, 0 AS b", "CREATE TABLE other (x INT, y INT)")
          .commit("Create");
      try (TestLake dev = main.another("dev", "main")) {
        dev.sql(
                "BEGIN",
                "ALTER TABLE other SET SORTED BY (x)",
                "ALTER TABLE other RENAME y TO z",
                "UPDATE t SET a = 1",
                "COMMIT")
            .commitToNewBranch("dev");
      }
      main.sql("UPDATE t SET b = 2").commit("Update");
      main.repo().merge(main.work(), MergeOptions.of(Revision.of("dev")));
      assertThat(main.one("SELECT a || ' ' || b FROM t")).isEqualTo("1 2");
    }
  }
}
