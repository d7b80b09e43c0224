package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Nginx;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A plain DuckDB reads partitions with any value from a static host. */
class PartitionNamesTest {
  private static final String TWO_CITIES = "INSERT INTO t VALUES ('New York', %d), ('Liège', %d)";

  @TempDir Path folder;
  private TestLake lake;
  private Nginx nginx;
  private Shell fdl;

  @BeforeEach
  void start() throws Exception {
    lake = TestLake.in(folder);
    lake.sql("CREATE TABLE t (city VARCHAR, n INT)", "ALTER TABLE t SET PARTITIONED BY (city)");
    nginx = new Nginx(folder.resolve("nginx"), folder, "");
    fdl = new Shell(folder);
  }

  @AfterEach
  void stop() {
    nginx.close();
    lake.close();
  }

  @Test
  void writersMergesAndCompactionGiveFilesPlainNames() {
    lake.sql(TWO_CITIES.formatted(1, 2) + ", ('Liège', 3), ('Liège', 4)").commit("Load");
    lake.sql("UPDATE t SET city = 'New York' WHERE n = 2").commitToNewBranch("side");
    lake.checkout("main");
    lake.sql("UPDATE t SET n = 20 WHERE n = 2", "DELETE FROM t WHERE n = 3").commit("Edit");
    int written = lake.dataFiles().size();

    fdl.run("merge", "~/work.sqlite", "side").ok();

    assertThat(lake.dataFiles()).hasSizeGreaterThan(written);
    assertThat(newYorkersOverHttp()).isEqualTo("[1, 20] of 3");
    assertThat(lake.read("main").rows("FROM lake.options() WHERE option_name LIKE 'hive%'"))
        .isEmpty();
    assertThat(fdl.run("compact", "~/repo", "--all").ok().stdout()).contains("Pushed");
    assertThat(newYorkersOverHttp()).isEqualTo("[1, 20] of 3");
  }

  @Test
  void compactionTakesAnOlderLakesFilesOutOfTheirFolders() {
    lake.sql(
        "CALL lake.set_option('hive_file_pattern', true)",
        TWO_CITIES.formatted(1, 2),
        "INSERT INTO t VALUES ('New York', 3), ('Paris', 4), ('São Paulo', 5)");
    // As the first release left it.
    lake.sqlite(
        "DELETE FROM ducklake_metadata WHERE key = 'hive_file_pattern'",
        "DELETE FROM ducklake_files_scheduled_for_deletion");
    lake.commit("Load");
    lake.detach();
    List<Path> old = lake.dataFiles();
    assertThat(old).allMatch(file -> file.toString().contains("/city="));
    lake.sql("INSERT INTO t VALUES ('Paris', 6), ('Köln', 7)").commit("More");

    fdl.run("compact", "~/repo").ok();

    assertThat(lake.dataFiles())
        .filteredOn(file -> !old.contains(file))
        .allMatch(file -> file.getParent().endsWith("main/t"));
    assertThat(newYorkersOverHttp()).isEqualTo("[1, 3] of 7");
  }

  @Test
  void compactingAllRenamesEvenALoneFile() {
    lake.sql(
        "CALL lake.set_option('hive_file_pattern', true)",
        TWO_CITIES.formatted(1, 2),
        "CALL lake.set_option('hive_file_pattern', false)");
    lake.commit("Load");
    assertThat(fdl.run("url", nginx.url() + "repo").ok().stderr()).contains("compact --all");

    fdl.run("compact", "~/repo", "--all").ok();

    assertThat(newYorkersOverHttp()).isEqualTo("[1] of 2");
  }

  private String newYorkersOverHttp() {
    Cli.Result url = fdl.run("url", nginx.url() + "repo", "--attach").ok();
    assertThat(url.stderr()).isEmpty();
    try (Duck analyst = new Duck()) {
      analyst.run(url.stdout());
      return analyst.one(
          "SELECT list(n ORDER BY n) FILTER (city = 'New York')::VARCHAR || ' of ' || count(*) FROM repo.t");
    }
  }
}
