package dev.fdl.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Repo;
import dev.fdl.VerifyOptions;
import dev.fdl.VerifyResult.Finding;
import dev.fdl.VersionId;
import dev.fdl.testing.Cli;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The library and the built {@code fdl} report the same damage. */
class VerifyCommandTest {
  private static final VerifyOptions QUICK = VerifyOptions.defaults();
  private static final VerifyOptions DEEP = QUICK.withDeep(true);

  @TempDir Path folder;

  @Test
  void itGoesOnAfterEachFindingAndNamesTheVersions() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      VersionId v1 = lake.sql("CREATE TABLE a AS SELECT 1 AS n").commit("a").id();
      VersionId v2 = lake.sql("CREATE TABLE b AS SELECT 2 AS n").commit("b").id();
      VersionId v3 = lake.sql("CREATE TABLE c AS SELECT 3 AS n").commit("c").id();
      Path root = lake.root();
      List<String> data =
          lake.dataFiles().stream().map(f -> root.relativize(f).toString()).toList();

      Files.delete(root.resolve(data.get(0)));
      long size = Files.size(root.resolve(data.get(1)));
      Files.writeString(root.resolve(data.get(1)), "short");
      Files.write(root.resolve(data.get(2)), new byte[(int) Files.size(root.resolve(data.get(2)))]);
      Files.writeString(TestLake.writable(root.resolve(in(v1, "ducklake.duckdb"))), "garbage");
      Files.delete(root.resolve(in(v2, "manifest.sha256")));
      Files.writeString(root.resolve("refs/heads/bad"), "garbage");
      List<Finding> quick =
          List.of(
              new Finding(data.get(0), "is missing", List.of(v1, v2, v3)),
              new Finding(data.get(1), "has 5 bytes, not " + size, List.of(v2, v3)),
              new Finding(
                  "refs/heads/bad",
                  "cannot be read: it does not hold a version id. It probably named "
                      + v3.abbreviated(),
                  List.of()),
              new Finding(
                  in(v1, "ducklake.duckdb"),
                  "is damaged: it does not match its recorded sha256",
                  List.of(v1)),
              new Finding(in(v2, "manifest.sha256"), "is missing", List.of(v2)));
      try (Repo repo = Repo.open(TestLake.store(root))) {
        assertThat(repo.verify(QUICK).damage()).isEqualTo(quick);
        assertThat(repo.verify(DEEP).damage())
            .hasSize(6)
            .containsAll(quick)
            .contains(new Finding(data.get(2), "does not match its recorded sha256", List.of(v3)));
      }

      Cli.Result result = Cli.in(root).run("verify", ".");
      assertThat(result.exitCode()).isEqualTo(5);
      assertThat(result.stdout())
          .contains(
              "%s has 5 bytes, not %d\n  affects v2 (%s), v3 (%s)\n"
                  .formatted(data.get(1), size, v2.abbreviated(), v3.abbreviated()));
    }
  }

  private static String in(VersionId version, String name) {
    return "versions/" + version + "/" + name;
  }
}
