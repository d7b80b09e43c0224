package dev.fdl.merge;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.MergeOptions;
import dev.fdl.PushOptions;
import dev.fdl.Revision;
import dev.fdl.testing.DuckProcess;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A DuckDB in another process keeps the working catalog attached while fdl replaces its rows. */
class StaysAttachedTest {
  private static final String COMPACT = "CALL ducklake_merge_adjacent_files('lake')";
  private static final String ALL = "SELECT * FROM t ORDER BY id";

  @TempDir Path folder;

  @Test
  void itReadsWritesAndCompactsAfterRebasePullAndMerge() throws IOException {
    try (TestLake theirs = TestLake.in(folder);
        DuckProcess duck = new DuckProcess()) {
      theirs.sql("CREATE TABLE t AS SELECT 1 AS id, 'a' AS name").commit("base");
      try (TestLake ours = theirs.another("ours", "main")) {
        duck.run(ours.attach(), "USE lake");
        rebase(theirs, ours, duck);
        pull(theirs, ours, duck);
        merge(theirs, ours, duck);
        String rows = duck.rows(ALL);
        assertThat(ours.read(ours.commit("last")).rows(ALL)).hasToString(rows);
      }
    }
  }

  @Test
  void aWriteThatOverlapsAPullFailsWholeAndCanBeRepeated() throws IOException {
    try (TestLake theirs = TestLake.in(folder);
        DuckProcess duck = new DuckProcess()) {
      theirs.sql("CREATE TABLE t AS SELECT 1 AS id").commit("base");
      try (TestLake ours = theirs.another("ours", "main")) {
        theirs.sql("INSERT INTO t VALUES (2)").commit("theirs");
        duck.run(ours.attach(), "USE lake", "BEGIN", "INSERT INTO t VALUES (3)");
        ours.repo().pull(ours.work());
        assertThatThrownBy(() -> duck.run("COMMIT")).hasMessageContaining("database is locked");
        duck.run("INSERT INTO t VALUES (3)");
        assertThat(ours.read(ours.commit("ours")).rows(ALL)).hasToString("[[1], [2], [3]]");
      }
    }
  }

  /** Both sides give out the same table id and schema version, for different things. */
  private static void rebase(TestLake theirs, TestLake ours, DuckProcess duck) {
    theirs.sql(
        "CREATE TABLE x AS SELECT 'x' AS word",
        "ALTER TABLE t ADD n INT",
        "INSERT INTO t VALUES (2, 'b', 20)");
    theirs.commit("theirs");
    duck.run("CREATE TABLE y AS SELECT 7 AS number", "INSERT INTO t VALUES (3, 'c')");
    assertThat(duck.rows("SELECT max(id), max(number) FROM t, y")).isEqualTo("[[3, 7]]");

    ours.commit(CommitOptions.of("ours").withPush(PushOptions.defaults().withRebase(true)));

    assertThat(duck.rows("SELECT * FROM x, y")).isEqualTo("[[x, 7]]");
    duck.run("INSERT INTO t VALUES (4, 'd', 40)", COMPACT);
    assertThat(duck.rows(ALL)).isEqualTo("[[1, a, null], [2, b, 20], [3, c, null], [4, d, 40]]");
  }

  /** The insert and the compaction above are not committed yet. */
  private static void pull(TestLake theirs, TestLake ours, DuckProcess duck) {
    theirs.repo().pull(theirs.work());
    theirs.sql("ALTER TABLE t DROP name", "INSERT INTO t VALUES (50, 500)").commit("drop");

    ours.repo().pull(ours.work());

    assertThat(duck.rows("SELECT n FROM t WHERE id = 50")).isEqualTo("[[500]]");
    duck.run("INSERT INTO t VALUES (6, 60)", COMPACT, "DELETE FROM t WHERE id = 3");
    assertThat(duck.rows(ALL)).isEqualTo("[[1, null], [2, 20], [4, 40], [6, 60], [50, 500]]");
  }

  private static void merge(TestLake theirs, TestLake ours, DuckProcess duck) {
    Path file =
        theirs.parquet(theirs.root().resolve("data/added.parquet"), "SELECT 700 AS m, 70 AS id");
    theirs.sql(
        "ALTER TABLE t RENAME n TO m",
        "CALL ducklake_add_data_files('lake', 't', " + literal(file.toString()) + ")");
    theirs.commitToNewBranch("dev");
    ours.commit("pulled");

    assertThat(ours.repo().merge(ours.work(), MergeOptions.of(Revision.of("dev"))).version())
        .isPresent();

    assertThat(duck.rows("SELECT max(m) FROM t")).isEqualTo("[[700]]");
    duck.run(
        "UPDATE t SET m = 21 WHERE id = 2",
        "INSERT INTO t VALUES (8, 80)",
        "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.01)",
        COMPACT);
    assertThat(duck.rows(ALL))
        .isEqualTo("[[1, null], [2, 21], [4, 40], [6, 60], [8, 80], [50, 500], [70, 700]]");
  }
}
