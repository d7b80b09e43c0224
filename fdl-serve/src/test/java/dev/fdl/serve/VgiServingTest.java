package dev.fdl.serve;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.stores.Stores;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The real vgi extension against the server. */
@EnabledOnOs(
    value = OS.LINUX,
    architectures = "amd64",
    disabledReason = "The supported build of the vgi extension is for Linux on x64")
class VgiServingTest {
  @TempDir Path folder;

  private static Duck analyst() {
    Duck duck = new Duck();
    duck.run(
        "LOAD "
            + literal(
                Duck.extensionDir().orElseThrow().resolve("vgi.duckdb_extension").toString()));
    return duck;
  }

  private static String attach(Served served, String options) {
    return "ATTACH 'repo' AS repo (TYPE vgi, LOCATION '%s'%s)".formatted(served.url(), options);
  }

  @Test
  void withTheTokenItReadsEveryVersionAndWritesNone() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(Stores.open(lake.root().toString()), "sesame", null);
        Duck duck = analyst()) {
      // More than one page of a scan.
      lake.sql("CREATE TABLE t AS SELECT i AS n FROM range(1500000) r(i)").commit("One");
      lake.sql("INSERT INTO t VALUES (-1)").commit("Two");
      assertThatThrownBy(() -> duck.run(attach(served, ", bearer_token 'wrong'")))
          .hasMessageContaining("401");
      duck.run(
          "CREATE SECRET (TYPE http, BEARER_TOKEN 'sesame', SCOPE '%s')".formatted(served.url()),
          attach(served, ", bearer_token 'sesame'"));
      assertThat(duck.one("SELECT min(n) FROM repo.main.t")).isEqualTo("-1");
      assertThat(duck.one("SELECT sum(n) FROM repo.main.t AT (VERSION => 'v1')"))
          .isEqualTo("1124999250000");
      assertThat(duck.one("SELECT count(*) FROM repo_v1.t")).isEqualTo("1500000");
      assertThatThrownBy(
              () -> duck.run("COPY (SELECT 1 AS n) TO 'fdl://main/main.t' (FORMAT 'repo.fdl')"))
          .hasMessageContaining("read-only");
      assertThat(duck.one("SELECT count(*) FROM repo.fdl.versions")).isEqualTo("2");
      assertThat(served.problems).isEmpty();
    }
  }

  @Test
  void aScanFollowsNoLinkOutOfTheRoot() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(lake.root());
        Duck duck = analyst()) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("One");
      duck.run(attach(served, ""));
      assertThat(duck.one("FROM repo.main.t AT (VERSION => 'v1')")).isEqualTo("1");
      Path file = lake.dataFiles().get(0);
      Files.createSymbolicLink(file, Files.move(file, folder.resolve("outside.parquet")));
      assertThatThrownBy(() -> duck.rows("FROM repo.main.t AT (VERSION => 'v1')"))
          .hasMessageContaining("is not served");
    }
  }

  @Test
  void anErrorTellsOnlyTheLogWhereTheFilesAre() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(lake.root());
        Duck duck = analyst()) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("One");
      duck.run(attach(served, ""));
      Files.delete(lake.dataFiles().get(0));
      assertThatThrownBy(() -> duck.rows("FROM repo.main.t AT (VERSION => 'v1')"))
          .hasMessageContaining("The server's log says why")
          .hasMessageNotContaining(folder.toString());
      assertThat(served.problems).anyMatch(problem -> problem.contains(folder.toString()));
      assertThatThrownBy(() -> duck.rows("FROM repo.main.t AT (VERSION => 'team/nope')"))
          .hasMessageContaining("Unknown");
    }
  }
}
