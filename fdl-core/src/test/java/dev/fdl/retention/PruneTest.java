package dev.fdl.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.SweepPlan;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.store.FaultyStore;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prune on a lake that DuckLake wrote. */
class PruneTest {
  static final RetentionOptions ONLY_TIPS =
      RetentionOptions.defaults().withGrace(Duration.ZERO).withKeep(1);

  @TempDir Path folder;

  @Test
  void anAddedFileIsNotKeptForItsNamesakeButIsForALinkToItsFolder() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      Path data = lake.root().resolve("data");
      Path erased = lake.parquet(data.resolve("a/data_0.parquet"), "SELECT 1 AS n");
      Path kept = lake.parquet(data.resolve("b/data_0.parquet"), "SELECT 2 AS n");
      Files.createSymbolicLink(data.resolve("link"), Path.of("b"));
      String add = "CALL ducklake_add_data_files('lake', '%s', '%s')";
      lake.sql(
          "CREATE TABLE old (n INT)", add.formatted("old", erased), add.formatted("old", kept));
      lake.commit("Add");
      lake.sql("DROP TABLE old", "CREATE TABLE t (n INT)");
      lake.sql(add.formatted("t", data.resolve("link/data_0.parquet")));
      lake.commit(CommitOptions.of("Erase").withForgetSnapshots(true));

      lake.repo().prune(lake.repo().planPrune(ONLY_TIPS));

      assertThat(erased).doesNotExist();
      assertThat(lake.read("main").one("FROM t")).isEqualTo("2");
    }
  }

  @Test
  void aDefaultPruneTakesNothingFromUnpushedWorkOrItsBase() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE t AS FROM range(3) r(n)").commit("Add t");
      Path ofBase = lake.dataFiles().get(0);
      lake.sql("UPDATE t SET n = 7 WHERE n = 1").commit(CommitOptions.of("Mine").withoutPush());
      lake.sql("INSERT INTO t VALUES (8)");
      try (TestLake other = lake.another("other", "main")) {
        other.sql("DROP TABLE t").commit(CommitOptions.of("Drop").withForgetSnapshots(true));
      }
      List<Path> files = lake.dataFiles();
      for (Path file : files) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(30))));
      }
      Repo repo = lake.repo();
      RetentionOptions tips = RetentionOptions.defaults().withKeep(1);

      SweepPlan plan = repo.planPrune(tips);
      assertThat(repo.prune(plan).expired()).hasSize(1);

      assertThat(lake.dataFiles()).isEqualTo(files);
      assertThat(plan.spared().strays()).hasSameSizeAs(files);
      assertThat(repo.planPrune(ONLY_TIPS).files()).hasSameSizeAs(files);
      lake.commitToNewBranch("saved");
      assertThat(lake.read("saved").one("SELECT sum(n) FROM t")).isEqualTo("17");
      assertThat(LocalFiles.filesBelow(lake.root())).noneMatch(f -> f.startsWith("unpushed/"));

      lake.sql("DROP TABLE t").commit(CommitOptions.of("Drop").withForgetSnapshots(true));
      assertThat(repo.prune(repo.planPrune(tips)).files()).isEqualTo(files.size());
      assertThat(ofBase).doesNotExist();
    }
  }

  @Test
  void workWhoseUploadWasExpiredIsPublishedUnderANewId() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("Add t");
      lake.sql("ALTER TABLE t RENAME n TO m");
      FaultyStore store = new FaultyStore(TestLake.store(lake.root()));
      store.before(
          call -> {
            if (call.is(FaultyStore.Op.WRITE, "versions/") && call.path().endsWith(".json")) {
              throw new IOException("Connection lost");
            }
          });
      try (Repo failing = Repo.open(store)) {
        assertThatThrownBy(() -> failing.commit(lake.work(), "Rename"))
            .hasMessageContaining("lost");
      }
      List<VersionId> expired = lake.repo().prune(lake.repo().planPrune(ONLY_TIPS)).expired();
      Version pushed = lake.repo().push(lake.work()).published().get(0);
      assertThat(expired).hasSize(1).doesNotContain(pushed.id());
      assertThat(lake.read("main").one("SELECT m FROM t")).isEqualTo("1");
    }
  }
}
