package dev.fdl.retention;

import static dev.fdl.retention.PruneTest.ONLY_TIPS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.FdlException;
import dev.fdl.Job;
import dev.fdl.Lake;
import dev.fdl.MergeOptions;
import dev.fdl.PushOptions;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.SweepPlan;
import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Db;
import dev.fdl.store.FaultyStore;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactTest {
  @TempDir Path folder;

  private static void appendSmallFiles(TestLake lake, String table) {
    lake.sql("CREATE TABLE " + table + " AS SELECT range AS k, 0 AS v FROM range(100)");
    for (int i = 1; i < 5; i++) {
      lake.sql("INSERT INTO " + table + " SELECT range + " + 100 * i + ", 0 FROM range(100)");
    }
  }

  @Test
  void smallFilesAreMergedOnceAndAWritersWorkStillRebases() {
    try (TestLake lake = TestLake.in(folder)) {
      assertThat(lake.repo().compact(CompactOptions.defaults())).isEmpty();
      appendSmallFiles(lake, "t");
      appendSmallFiles(lake, "u");
      lake.commit("Load");
      lake.sql(
          "UPDATE t SET v = 7 WHERE k = 250",
          "DELETE FROM t WHERE k = 3",
          "INSERT INTO t VALUES (-1, 1)");
      assertThatThrownBy(() -> lake.repo().compact(CompactOptions.defaults().withTable("tt")))
          .isInstanceOf(FdlException.class)
          .hasMessageContaining("tt");
      assertThat(
              lake.repo()
                  .compact(CompactOptions.defaults().withTable("t"))
                  .orElseThrow()
                  .size()
                  .orElseThrow()
                  .files())
          .isEqualTo(6);
      assertThat(
              lake.repo()
                  .compact(CompactOptions.defaults())
                  .orElseThrow()
                  .size()
                  .orElseThrow()
                  .files())
          .isEqualTo(2);
      assertThat(lake.repo().compact(CompactOptions.defaults())).isEmpty();
      Version rebased =
          lake.commit(CommitOptions.of("Edit").withPush(PushOptions.defaults().withRebase(true)));
      assertThat(lake.read(rebased).rows("SELECT count(*), sum(v), min(k), max(k) FROM t"))
          .containsExactly(List.of("500", "8", "-1", "499"));
    }
  }

  @Test
  void aSortedTableThatHasLostAColumnIsCompacted() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql(
              "CREATE TABLE t AS SELECT 1 AS gone, 'x' AS s, range AS u FROM range(9)",
              "ALTER TABLE t SET SORTED BY (u DESC)",
              "INSERT INTO t FROM t",
              "DELETE FROM t WHERE u = 3",
              "ALTER TABLE t DROP COLUMN gone")
          .commit("Load");
      Version compacted = lake.repo().compact(CompactOptions.defaults()).orElseThrow();
      assertThat(compacted.size().orElseThrow().files()).isEqualTo(1);
      assertThat(lake.read(compacted).rows("SELECT count(*), sum(u), max(s) FROM t"))
          .containsExactly(List.of("16", "66", "x"));
      assertThat(lake.repo().compact(CompactOptions.defaults())).isEmpty();
    }
  }

  @Test
  void itLandsBesideAWriterWhoGetsInFirst() {
    try (TestLake lake = TestLake.in(folder)) {
      appendSmallFiles(lake, "t");
      lake.sql("DELETE FROM t WHERE k = 1").commit("Load");
      AtomicBoolean raced = new AtomicBoolean();
      FaultyStore store =
          new FaultyStore(TestLake.store(lake.root()))
              .before(
                  call -> {
                    if (call.is(FaultyStore.Op.WRITE, "refs/heads/") && !raced.getAndSet(true)) {
                      lake.sql("UPDATE t SET v = 7 WHERE k = 2", "INSERT INTO t VALUES (-1, 1)")
                          .commit("Rival");
                    }
                  });
      try (Repo repo = Repo.open(store, TestLake.options())) {
        Duck reader =
            lake.read(repo.compact(CompactOptions.defaults().withAll(true)).orElseThrow());
        assertThat(reader.rows("SELECT count(*), sum(v) FROM t"))
            .containsExactly(List.of("500", "8"));
        assertThat(reader.one("SELECT count(delete_file) FROM ducklake_list_files('lake', 't')"))
            .isEqualTo("0");
      }
    }
  }

  @Test
  void aPartitionThatLiesInSeveralFoldersIsCompacted() {
    try (TestLake lake = TestLake.in(folder)) {
      String hive = "CALL lake.set_option('hive_file_pattern', %s)";
      lake.sql(hive.formatted(true));
      for (String table : List.of("renamed", "flattened")) {
        lake.sql(
            "CREATE TABLE " + table + " (k INT, p INT)",
            "ALTER TABLE " + table + " SET PARTITIONED BY (p)",
            "INSERT INTO " + table + " VALUES (1, 1), (2, 1)");
      }
      lake.sql(
              "ALTER TABLE renamed RENAME p TO q",
              "INSERT INTO renamed VALUES (3, 1)",
              "DELETE FROM renamed WHERE k = 1",
              hive.formatted(false),
              "INSERT INTO flattened VALUES (3, 1)")
          .commit("Load");

      Job ducklakesOwn =
          workspace -> {
            try (Lake own = lake.repo().connect(workspace.catalog())) {
              new Db(own.connection()).execute("CALL ducklake_merge_adjacent_files('lake')");
            }
          };
      assertThatThrownBy(() -> lake.repo().run(RunOptions.of("Merge"), ducklakesOwn))
          .hasMessageContaining("INTERNAL Error")
          .hasMessageNotContaining("Stack Trace")
          .hasMessageNotContaining("0x");

      Version compacted =
          lake.repo().compact(CompactOptions.defaults().withAll(true)).orElseThrow();
      assertThat(compacted.size().orElseThrow().files()).isEqualTo(2);
      assertThat(
              lake.read(compacted)
                  .one(
                      "SELECT ((SELECT sum(k) FROM renamed WHERE q = 1), (SELECT sum(k) FROM flattened WHERE p = 1))::VARCHAR"))
          .isEqualTo("(5, 6)");
    }
  }

  @Test
  void aLakeThatRequiresCommitMessagesMergesAndCompacts() {
    try (TestLake lake = TestLake.in(folder)) {
      String signed = "BEGIN; CALL lake.set_commit_message('ann', 'Edit'); %s; COMMIT";
      appendSmallFiles(lake, "t");
      lake.sql("CALL lake.set_option('require_commit_message', true)").commit("Load");
      try (TestLake side = lake.another("side", "main")) {
        side.sql(signed.formatted("UPDATE t SET v = 1 WHERE k = 1")).commitToNewBranch("side");
      }
      lake.sql(signed.formatted("UPDATE t SET v = 2 WHERE k = 2")).commit("Edit");
      lake.repo().merge(lake.work(), MergeOptions.of(Revision.of("side")));
      Duck reader = lake.read(lake.repo().compact(CompactOptions.defaults()).orElseThrow());
      assertThat(reader.rows("SELECT count(*), sum(v) FROM t"))
          .containsExactly(List.of("500", "3"));
      assertThat(
              reader.one(
                  "SELECT value FROM lake.options() WHERE option_name LIKE 'require_commit%'"))
          .isEqualTo("true");
    }
  }

  @Test
  void anUnknownBranchIsToldFromATag() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE t (n INT)").commit("Load");
      lake.repo().createRef(Ref.Kind.TAG, "first", Revision.head());
      assertThatThrownBy(() -> lake.repo().compact(CompactOptions.defaults().withBranch("first")))
          .hasMessage("There is no branch first")
          .isInstanceOfSatisfying(
              FdlException.class,
              e -> assertThat(e.hint()).contains("main").doesNotContain("first"));
    }
  }

  @Test
  void anExpiredManifestStaysOnlyWhileItLeadsToAFile() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      Version plain = lake.sql("CREATE TABLE t AS FROM range(3)").commit("Plain");
      Files.setLastModifiedTime(lake.dataFiles().get(0), FileTime.fromMillis(0));
      Path own = lake.parquet(lake.root().resolve("data/own.parquet"), "FROM range(3)");
      Version added =
          lake.sql("CALL ducklake_add_data_files('lake', 't', '" + own + "')").commit("Add");
      lake.sql("DROP TABLE t").commit(CommitOptions.of("Drop").withForgetSnapshots(true));
      SweepPlan young = lake.repo().planPrune(RetentionOptions.defaults().withKeep(1));
      assertThat(lake.repo().prune(young).bytes()).isEqualTo(young.bytes());
      assertThat(LocalFiles.filesBelow(lake.root().resolve("versions/" + plain.id())))
          .containsExactlyInAnyOrder("version.json", "expired.json");
      assertThat(lake.root().resolve("versions/" + added.id() + "/manifest.sha256")).exists();
      lake.repo().prune(lake.repo().planPrune(ONLY_TIPS));
      assertThat(own).doesNotExist();
      assertThat(lake.root().resolve("versions/" + added.id() + "/manifest.sha256")).doesNotExist();
      assertThat(lake.repo().verify(VerifyOptions.defaults()).isIntact()).isTrue();
    }
  }
}
