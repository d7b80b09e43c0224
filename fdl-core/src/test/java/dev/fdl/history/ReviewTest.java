package dev.fdl.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.BlameOptions;
import dev.fdl.CellOrigin;
import dev.fdl.FdlException;
import dev.fdl.LakeDiff;
import dev.fdl.LogOptions;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.RowCounts;
import dev.fdl.Version;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.store.FaultyStore;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The edges of comparing and blaming, which the seeded histories do not reach. */
class ReviewTest {
  @TempDir Path folder;
  private TestLake lake;

  @BeforeEach
  void start() {
    lake = TestLake.in(folder);
    lake.sql("CREATE TABLE t AS SELECT range AS k, 0 AS n FROM range(3)");
  }

  @AfterEach
  void stop() {
    lake.close();
  }

  private Version commitKeyed() {
    lake.repo().declare(lake.work(), "tables.t.key = ['k']");
    return lake.commit("first");
  }

  private static List<String> cells(LakeDiff diff) {
    try (diff) {
      return diff.changedRows("t")
          .flatMap(
              row ->
                  row.cells().stream()
                      .map(
                          cell ->
                              "%s %s %s %s"
                                  .formatted(
                                      row.kind(), cell.column(), cell.before(), cell.after())))
          .toList();
    }
  }

  private static List<String> blame(Repo repo, String condition) {
    try (Stream<CellOrigin> cells =
        repo.blame(
            repo.resolve(Revision.head()), BlameOptions.of("t", condition).withColumn("n"))) {
      return cells
          .map(cell -> cell.version().message() + " " + cell.kind() + " " + cell.before())
          .toList();
    }
  }

  private List<String> log(String table) {
    return lake.repo().log(LogOptions.all().withTable(table)).stream()
        .map(entry -> entry.version().message())
        .toList();
  }

  @Test
  void rowsThatWereOnlyWrittenAgainAreNoDifference() {
    Version first = lake.sql("INSERT INTO t VALUES (1, 0), (1, 0)").commit("first");
    Version second =
        lake.sql("CREATE OR REPLACE TABLE t AS FROM t ORDER BY k DESC").commit("rebuild");
    try (LakeDiff diff = lake.repo().compare(second)) {
      assertThat(diff.counts()).containsExactly(new RowCounts("main.t", 0, 0, 0));
      assertThat(diff.differs()).isFalse();
    }
    lake.sql("DELETE FROM t WHERE k = 1", "INSERT INTO t VALUES (1, 0), (1, 0)");
    assertThat(cells(lake.repo().compare(lake.work())))
        .containsExactly("DELETE k 1 null", "DELETE n 0 null");
    try (LakeDiff diff = lake.repo().compare(first)) {
      assertThat(diff.counts()).containsExactly(new RowCounts("main.t", 5, 0, 0));
    }
  }

  @Test
  void aFileThatWasAddedTwiceCountsTwice() {
    lake.commit("first");
    Path file =
        lake.parquet(lake.root().resolve("data/added.parquet"), "SELECT 7::BIGINT AS k, 1 AS n");
    String add = "CALL ducklake_add_data_files('lake', 't', " + Sql.literal(file.toString()) + ")";
    Version twice = lake.sql(add, add).commit("twice");
    assertThat(cells(lake.repo().compare(twice)))
        .containsExactly(
            "INSERT k null 7", "INSERT n null 1", "INSERT k null 7", "INSERT n null 1");
    assertThat(blame(lake.repo(), "k = 7"))
        .containsExactly("twice INSERT null", "twice INSERT null");
  }

  @Test
  void aTypeThatNarrowsHidesNoChange() {
    lake.sql(
        "CREATE OR REPLACE TABLE t AS SELECT 1 AS k, 1.5::DOUBLE AS n, 3000000000 AS big, 1.25 AS part");
    commitKeyed();
    lake.sql("CREATE OR REPLACE TABLE t AS SELECT 1 AS k, 2 AS n, 3 AS big, 1 AS part");
    assertThat(cells(lake.repo().compare(lake.work())))
        .containsExactly("UPDATE n 1.5 2.0", "UPDATE big 3000000000 3", "UPDATE part 1.25 1.00");
  }

  @Test
  void uncommittedWorkThatBreaksItsKeyIsStillShown() {
    commitKeyed();
    lake.sql("UPDATE t SET k = 9 WHERE k < 2");
    assertThat(cells(lake.repo().compare(lake.work())))
        .containsExactly("UPDATE k 0 9", "UPDATE k 1 9");
  }

  @Test
  void aKeyedTableIsFollowedThroughOneThatWasBuiltBesideIt() {
    commitKeyed();
    lake.sql("CREATE TABLE next AS SELECT k, if(k = 1, 5, n) AS n FROM t").commit("build");
    Version swap = lake.sql("DROP TABLE t", "ALTER TABLE next RENAME TO t").commit("swap");
    assertThat(cells(lake.repo().compare(swap))).containsExactly("UPDATE n 0 5");
    assertThat(blame(lake.repo(), "k < 2")).containsExactly("first INSERT null", "swap UPDATE 0");
    assertThat(log("t")).containsExactly("swap", "build", "first");
  }

  @Test
  void logFollowsATableAndNotItsName() {
    lake.commit("first");
    lake.sql("ALTER TABLE t RENAME TO u").commit("rename");
    assertThat(log("T")).containsExactly("rename", "first");
    lake.sql("CREATE TABLE t (n INT)").commit("another");
    lake.sql("DROP TABLE u").commit("drop");
    assertThat(log("main.\"u\"")).containsExactly("drop", "rename", "first");
    assertThat(log("t")).containsExactly("another");
  }

  @Test
  void blameOpensOnlyWhatChangedTheTableAndStopsAtExpiry() {
    Version first = lake.commit("first");
    Version idle = lake.sql("CREATE TABLE other (n INT)").commit("idle");
    Version one = lake.sql("UPDATE t SET n = 1 WHERE k = 1").commit("one");
    lake.sql("DROP TABLE other").commit("idle again");
    Version two = lake.sql("UPDATE t SET n = 2 WHERE k = 2").commit("two");

    FaultyStore store = new FaultyStore(TestLake.store(lake.root()));
    try (Repo watched = Repo.open(store, TestLake.options())) {
      assertThat(blame(watched, "true"))
          .containsExactly("first INSERT null", "one UPDATE 0", "two UPDATE 0");
    }
    assertThat(
            store.calls().stream()
                .flatMap(call -> call.paths().stream())
                .filter(path -> path.endsWith(".duckdb"))
                .distinct())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(first, one, two)
                .map(version -> lake.repo().hosting().url(version, ""))
                .toList());

    // A later version that left the table alone stands in for one that has expired.
    lake.repo()
        .expire(lake.repo().planExpire(List.of(Revision.of(first.id()), Revision.of(one.id()))));
    assertThat(blame(lake.repo(), "true"))
        .containsExactly("first INSERT null", "one UPDATE 0", "two UPDATE 0");
    lake.repo().expire(lake.repo().planExpire(List.of(Revision.of(idle.id()))));
    assertThat(blame(lake.repo(), "true"))
        .containsExactly("one EXPIRED null", "one EXPIRED null", "two UPDATE 0");
  }

  @Test
  void runningOutOfRoomNamesTheSetting() throws SQLException {
    Version many = lake.sql("INSERT INTO t SELECT range, 1 FROM range(500000)").commit("many");
    try (Repo small =
            Repo.open(TestLake.store(lake.root()), TestLake.options().withMemoryLimit("2MB"));
        LakeDiff diff = small.compare(many)) {
      assertThatThrownBy(() -> diff.changedRows("t"))
          .hasMessageContaining("ran out of memory")
          .isInstanceOfSatisfying(
              FdlException.class, e -> assertThat(e.hint()).contains("FDL_MEMORY_LIMIT"));
    }
    try (LakeDiff diff = lake.repo().compare(many)) {
      new Db(diff.connection())
          .execute(
              "SET memory_limit = '24MB'; SET threads = 1; SET max_temp_directory_size = '1KB'");
      assertThatThrownBy(() -> diff.changedRows("t"))
          .hasMessageContaining("room for temporary files")
          .isInstanceOfSatisfying(FdlException.class, e -> assertThat(e.hint()).contains("TMPDIR"));
    }
  }
}
