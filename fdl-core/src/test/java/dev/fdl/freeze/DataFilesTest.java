package dev.fdl.freeze;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.FdlException;
import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DataFilesTest extends LakeCase {
  @Test
  void sha256sumChecksEveryFileWhateverItsName() throws IOException {
    lake.sql(
        "CREATE SCHEMA \"a/../b\"",
        "CALL lake.set_option('hive_file_pattern', true)",
        "CREATE TABLE \"a/../b\".\"é '%20\" AS SELECT 1 a",
        "CREATE TABLE t (r VARCHAR, a INTEGER)",
        "CREATE TABLE u (a INTEGER)",
        "ALTER TABLE t SET PARTITIONED BY (r)",
        "INSERT INTO t VALUES ('EU', 1), ('eu', 2), ('a b', 3), ('a%20b', 4), ('..', 5), ('EU', 6)",
        "DELETE FROM t WHERE a = 6",
        "CALL lake.set_option('write_deletion_vectors', true)",
        "CREATE TABLE v AS FROM range(9); DELETE FROM v WHERE range = 1");
    lake.sql(
        add("u", lake.parquet(lake.root().resolve("data/main/u/new\nline.parquet"), "SELECT 1 a")));
    Version version = lake.commit("Odd names");

    String manifest = "versions/" + version.id() + "/manifest.sha256";
    String checked =
        Cli.in(lake.root()).withProgram(Path.of("sha256sum")).run("-c", manifest).ok().stdout();

    assertThat(checked).contains("/r=EU/", "/r=eu/", "/r=a%20b/", ".puffin", "ducklake.duckdb");
    assertThat(Files.readAllLines(lake.root().resolve(manifest)))
        .hasSize(lake.dataFiles().size() + 1);
    assertThat(lake.read(version).one("SELECT list(r ORDER BY a) FROM t"))
        .isEqualTo("[EU, eu, a b, a%20b, ..]");
  }

  @Test
  void aNewFileThatIsMissingOrResizedIsRefused() throws IOException {
    lake.sql("CREATE TABLE t AS SELECT 1 a");
    Path file = lake.dataFiles().get(0);
    byte[] content = Files.readAllBytes(file);

    Files.delete(file);
    assertThat(refusedCommit()).hasMessageContainingAll("missing", file.getFileName().toString());
    Files.write(file, Arrays.copyOf(content, 10));
    assertThat(refusedCommit()).hasMessageContaining("has 10 bytes, not " + content.length);

    Files.write(file, content);
    assertThat(lake.read(lake.commit("Whole")).one("FROM t")).isEqualTo("1");
  }

  @Test
  void thePrintedFixBringsInFilesFromOutside() throws IOException {
    lake.sql("CREATE TABLE t (a INTEGER, r VARCHAR)", "ALTER TABLE t SET PARTITIONED BY (r)");
    // All have one name, and only their folders say what r is.
    List<Path> files =
        List.of(
            folder.resolve("it's/r=EU/part.parquet"),
            folder.resolve("later/r=EU/part.parquet"),
            lake.root().resolve("data/main/t/../../../../r=US/part.parquet"));
    Files.createDirectories(lake.root().resolve("data/main/t"));
    int value = 0;
    for (Path file : files) {
      lake.parquet(file.normalize(), "SELECT %d a".formatted(++value));
      lake.sql(add("t", file));
      FdlException refusal = refusedCommit();
      assertThat(refusal).hasMessageContainingAll("part.parquet", "outside");
      Matcher fix =
          Pattern.compile("Copy it to (.*) \\(.*, then run: (.*;)").matcher(refusal.hint());
      assertThat(fix.find()).as(refusal.hint()).isTrue();
      Files.createDirectories(Path.of(fix.group(1)).getParent());
      Files.move(file, Path.of(fix.group(1)));
      lake.sql(fix.group(2)).commit("Added");
    }

    assertThat(lake.read("main").rows("FROM t ORDER BY a"))
        .hasToString("[[1, EU], [2, EU], [3, US]]");
  }

  @Test
  void filesAddedFromAnywhereInTheDataFolderMoveWithTheRepository() throws IOException {
    Path data = lake.root().resolve("data");
    lake.sql("CREATE TABLE t AS SELECT 1 a", "CREATE TABLE u AS SELECT 7 a");
    lake.parquet(data.resolve("main/t/dot.parquet"), "SELECT 2 a");
    lake.sql(add("t", data + "/main/t/./dot.parquet")).commit("Dot");
    lake.sql(add("t", lake.parquet(data.resolve("incoming/x.parquet"), "SELECT 3 a")));
    Path link = Files.createSymbolicLink(folder.resolve("link"), data.resolve("incoming"));
    lake.sql(add("t", lake.parquet(link.resolve("y.parquet"), "SELECT 4 a"))).commit("Added");
    assertNothingToCommit();

    Path moved = Files.move(lake.root(), folder.resolve("it's élse?where"));
    Path work = folder.resolve("it's à #50%.sqlite");

    try (Repo repo = Repo.open(TestLake.store(moved));
        Duck duck = new Duck()) {
      duck.run(
          repo.checkout(work).attach(),
          "INSERT INTO lake.t VALUES (5)",
          "DELETE FROM lake.t WHERE a = 3");
      duck.run(repo.attach(repo.commit(work, "More").version().orElseThrow(), "v"), "USE v");
      assertThat(duck.one("SELECT list(a ORDER BY a) FROM (FROM t UNION ALL FROM u)"))
          .isEqualTo("[1, 2, 4, 5, 7]");
    }
  }

  @Test
  void aWorkingCatalogFollowsItsMovedRepository() throws IOException {
    lake.sql("CREATE TABLE t AS SELECT 1 a").commit("First");
    lake.sql(add("t", lake.parquet(lake.root().resolve("data/x.parquet"), "SELECT 2 a"))).detach();
    Path moved = Files.move(lake.root(), folder.resolve("moved"));

    try (Repo repo = Repo.open(TestLake.store(moved));
        Duck duck = new Duck()) {
      assertThat(repo.commit(lake.work(), "After the move").version()).isPresent();
      duck.run(repo.checkout(lake.work()).attach());
      assertThat(duck.one("SELECT sum(a) FROM lake.t")).isEqualTo("3");
    }
    assertThat(lake.root()).doesNotExist();
  }
}
