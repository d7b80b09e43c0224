package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.Cli;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamageCommandsTest {
  @TempDir Path folder;

  @Test
  void aGarbledRecordOrRefExitsFiveAndLogShowsTheRest() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      Version first = lake.sql("CREATE TABLE a (n INT)").commit("first");
      lake.sql("CREATE TABLE b (n INT)").commit("second");
      Shell fdl = new Shell(folder);
      Files.writeString(lake.root().resolve("versions/" + first.id() + "/version.json"), "{");
      Cli.Result log = fdl.run("log", "~/repo");
      assertThat(log.exitCode()).isEqualTo(5);
      assertThat(log.stdout()).contains("second");
      assertThat(log.stderr()).contains(first.id() + "/version.json");
      Files.writeString(lake.root().resolve("refs/heads/main"), "");
      assertThat(fdl.run("url", "~/repo").exitCode()).isEqualTo(5);
    }
  }

  @Test
  void whatFileManagersLeaveIsIgnoredInEveryFolder() throws IOException {
    Path root = Files.createDirectory(folder.resolve("repo"));
    litter(root);
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE a AS SELECT 1 AS n").commit("first");
      Shell fdl = new Shell(folder);
      fdl.run("branch", "~/repo", "team/one").ok();
      for (String name : List.of("holds", "sweeps", "unpushed", "versions/" + UUID.randomUUID())) {
        Files.createDirectories(root.resolve(name));
      }
      litter(root);

      fdl.run("verify", "~/repo").ok();
      assertThat(fdl.run("repair", "~/repo").ok().stdout()).isEqualTo("Nothing to repair\n");
      assertThat(fdl.run("prune", "~/repo", "--keep", "1", "--yes").ok().stdout())
          .isEqualTo("Nothing to prune\n");
      fdl.run("branch", "~/repo", "team/one", "-d").ok();
      fdl.run("branch", "~/repo", "team").ok();
      assertThat(lake.repo().refs()).extracting(Ref::name).containsExactly("main", "team");
      fdl.run("mirror", "~/repo", "~/copy").ok();
    }
  }

  private static void litter(Path root) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      for (Path each : all.filter(Files::isDirectory).toList()) {
        for (String name : List.of(".DS_Store", "._main", "Thumbs.db", "desktop.ini")) {
          Files.writeString(each.resolve(name), "Bud1");
        }
      }
    }
  }

  @Test
  void aPruneSaysWhatItKeepsAndFollowingItsAdviceDeletesThat() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      Version damaged =
          lake.sql("CREATE TABLE a AS FROM range(3) r(n)", "DELETE FROM a WHERE n = 1").commit("a");
      lake.sql("CREATE TABLE b AS SELECT 1 AS n");
      for (Path file : lake.dataFiles()) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        if (file.toString().endsWith("-delete.parquet")) {
          Files.delete(file);
        }
      }
      Shell fdl = new Shell(folder);
      fdl.run("repair", "~/repo", "--yes").ok();

      assertThat(fdl.run("prune", "~/repo", "--yes").ok().stdout())
          .contains(
              "Keeping 1 data file (",
              "that unpushed work may need:\n  data/main/b/ducklake-",
              "add --grace 7d",
              "Keeping 1 version that a repair retired",
              "fdl expire ~/repo " + damaged.id() + "\n");
      assertThat(lake.dataFiles()).hasSize(2);
      fdl.run("prune", "~/repo", "--yes", "--grace", "7d").ok();
      assertThat(lake.dataFiles()).singleElement().asString().contains("/main/a/");
      fdl.run("expire", "~/repo", damaged.id().text()).ok();
      fdl.run("prune", "~/repo", "--yes").ok();
      assertThat(lake.dataFiles()).isEmpty();
    }
  }

  @Test
  void verifyAndMirrorAgreeOnTheGarbledManifestOfAnExpiredVersion() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      Version first = lake.sql("CREATE TABLE a (n INT)").commit("first");
      lake.sql("CREATE TABLE b (n INT)").commit("second");
      lake.repo().expire(lake.repo().planExpire(List.of(Revision.of(first.id()))));
      Files.writeString(lake.root().resolve("versions/" + first.id() + "/manifest.sha256"), "x");
      Shell fdl = new Shell(folder);
      assertThat(fdl.run("verify", "~/repo").exitCode()).isZero();
      assertThat(fdl.run("mirror", "~/repo", "~/copy").exitCode()).isZero();
      assertThat(fdl.run("verify", "~/copy").exitCode()).isZero();
    }
  }
}
