package dev.fdl.freeze;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.common.sql.Sql;
import dev.fdl.testing.Duck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class GuardsTest extends LakeCase {
  @Test
  void maintenanceDeletesNoFileOfAnotherVersion() throws IOException {
    lake.sql("CREATE TABLE t AS SELECT 1 a", "INSERT INTO t VALUES (2)").commit("Two files");
    lake.sql("INSERT INTO t VALUES (3)").commitToNewBranch("other");
    lake.checkout("main");
    List<Path> files = lake.dataFiles();
    for (Path file : files) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(400))));
    }

    assertThatThrownBy(() -> lake.sql("CALL lake.set_option('delete_older_than', '1 second')"))
        .hasMessageContaining("protects the files of other versions");
    assertThatThrownBy(() -> lake.sql("CHECKPOINT")).hasMessageContaining("Use fdl prune");
    lake.sql("CALL ducklake_expire_snapshots('lake', older_than => now())");

    assertThat(lake.dataFiles()).containsAll(files).hasSize(files.size() + 1);
    assertThat(lake.read("other").one("SELECT sum(a) FROM t")).isEqualTo("6");
    assertThat(lake.read(lake.commit("Compact")).one("SELECT sum(a) FROM t")).isEqualTo("3");
  }

  @Test
  void guardsAreNoChangeAndStayOutOfVersions() {
    lake.duck();
    assertNothingToCommit();
    lake.sql("CREATE TABLE t (a INTEGER)").commit("First");
    lake.forceCheckout("main");
    assertNothingToCommit();

    Duck read = lake.read(lake.sql("CALL lake.set_option('auto_compact', false)").commit("Option"));

    assertThat(read.one("SELECT list(option_name ORDER BY option_name) FROM lake.options()"))
        .isEqualTo("[auto_compact, created_by, data_path, encrypted, version]");
    assertThat(read.rows("FROM __ducklake_metadata_lake.ducklake_files_scheduled_for_deletion"))
        .isEmpty();
    assertThat(read.one("SELECT count(*) FROM __ducklake_metadata_lake.ducklake_snapshot_changes"))
        .isEqualTo(read.one("SELECT count(*) FROM lake.snapshots()"));
  }

  @Test
  void anAttachWithoutOurOptionsStillInlinesNothing() {
    try (Duck duck = new Duck()) {
      duck.run(
          "ATTACH " + Sql.literal("ducklake:sqlite:" + lake.work()) + " AS lake",
          "CREATE TABLE lake.t AS FROM range(3)",
          "DELETE FROM lake.t WHERE range = 1");
    }
    assertThat(lake.read(lake.commit("Small")).one("SELECT sum(range) FROM t")).isEqualTo("2");
  }
}
