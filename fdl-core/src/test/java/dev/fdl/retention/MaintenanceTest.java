package dev.fdl.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.VerifyOptions;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What DuckLake's maintenance calls do on a working catalog, as docs/retention.md tells it. */
class MaintenanceTest {
  @TempDir Path folder;
  private TestLake lake;

  @BeforeEach
  void aMonthOldLakeWithASecondBranch() throws IOException {
    lake = TestLake.in(folder);
    lake.sql("CREATE TABLE t AS FROM range(10) r(n)", "INSERT INTO t FROM range(10, 20)");
    lake.commit("Add t");
    lake.sql("CREATE TABLE side AS SELECT 1 AS n").commitToNewBranch("side");
    lake.checkout("main");
    for (Path file : lake.dataFiles()) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(30))));
    }
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void theSafeCallsDeleteNothing() {
    for (String call :
        List.of(
            "CALL ducklake_merge_adjacent_files('lake')",
            "DELETE FROM t WHERE n < 5",
            "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.1)",
            "CALL ducklake_flush_inlined_data('lake')",
            "CALL ducklake_expire_snapshots('lake', older_than => now())")) {
      List<Path> before = lake.dataFiles();
      assertThat(lake.sql(call).dataFiles()).as(call).containsAll(before);
    }
    assertThatThrownBy(() -> lake.sql("CALL lake.set_option('delete_older_than', '1 second')"))
        .hasMessageContaining("delete_older_than");
    lake.commit("Compact");
    Repo repo = lake.repo();
    RetentionOptions tips = RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO);
    // The merged file and the delete file were never published.
    assertThat(repo.prune(repo.planPrune(tips)).files()).isEqualTo(2);
    assertThat(repo.verify(VerifyOptions.defaults().withDeep(true)).damage()).isEmpty();
    assertThat(lake.read("main").one("SELECT sum(n) FROM t")).isEqualTo("180");
    assertThat(lake.read("side").one("SELECT sum(n) FROM t")).isEqualTo("190");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyCleanUpFailsAndPointsToPrune(boolean fromTheFirstRelease) {
    if (fromTheFirstRelease) {
      lake.sqlite(
          "DELETE FROM ducklake_files_scheduled_for_deletion",
          "DELETE FROM ducklake_metadata WHERE key = 'hive_file_pattern'");
      assertThat(lake.repo().commit(lake.work(), "Nothing").version()).isEmpty();
      lake.detach();
    }
    assertThat(lake.one("SELECT value FROM lake.options() WHERE option_name = 'hive_file_pattern'"))
        .isEqualTo("false");
    List<Path> before = lake.dataFiles();
    for (String call :
        List.of(
            "CALL ducklake_cleanup_old_files('lake')",
            "CALL ducklake_cleanup_old_files('lake', older_than => now())",
            "CALL ducklake_cleanup_old_files('lake', cleanup_all => true)",
            "CALL ducklake_delete_orphaned_files('lake')",
            "CALL ducklake_delete_orphaned_files('lake', older_than => now())",
            "CALL ducklake_delete_orphaned_files('lake', cleanup_all => true)",
            // DuckDB's error suggests this setting.
            "SET sqlite_all_varchar = true; CALL ducklake_delete_orphaned_files('lake', cleanup_all => true)")) {
      assertThatThrownBy(() -> lake.sql(call)).as(call).hasMessageContaining("Use fdl prune");
    }
    assertThat(lake.dataFiles()).isEqualTo(before);
  }

  @Test
  void aCheckpointCompactsAndThenFailsAtItsCleanUp() {
    List<Path> before = lake.dataFiles();
    lake.sql("CALL lake.set_option('expire_older_than', '1 second')");

    assertThatThrownBy(() -> lake.sql("CHECKPOINT")).hasMessageContaining("Use fdl prune");

    assertThat(lake.dataFiles()).containsAll(before);
    assertThat(lake.rows("FROM ducklake_list_files('lake', 't')")).hasSize(1);
    lake.sql("INSERT INTO t VALUES (1)").commit("Go on");
    assertThat(lake.read("main").one("SELECT sum(n) FROM t")).isEqualTo("191");
  }
}
