package dev.fdl.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.Version;
import dev.fdl.common.errors.Errors;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.Stores;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BranchingJobsTest {
  private static final String KEYED = "[tables.totals]\nkey = ['kind']\n";
  private static final String REBUILD =
      "CREATE OR REPLACE TABLE totals AS SELECT kind, count(*) AS n FROM sales GROUP BY kind;";
  private static final String TOTAL = "SELECT n FROM totals WHERE kind = 0";

  @TempDir Path folder;
  private Shell fdl;

  @BeforeEach
  void start() {
    fdl = new Shell(folder);
    fdl.run("init", "~/repo").ok();
  }

  private String write(String name, String text) {
    return Errors.call(() -> Files.writeString(folder.resolve(name), text)).toString();
  }

  private String run(String sql, String... more) {
    return fdl.transcript(
        Stream.concat(
                Stream.of("run", "~/repo", "-m", "Job", "--sql", write("job.sql", sql)),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private void job(String sql, String... more) {
    assertThat(run(sql, more)).doesNotContain("exit ");
  }

  private String one(String query) {
    return fdl.run("sql", "~/repo", query, "--csv")
        .ok()
        .stdout()
        .lines()
        .skip(1)
        .collect(joining(" "));
  }

  /** Ten sales of each of 50 kinds, so that one changed total is stored as a patch. */
  private void sales(String toml) {
    job(
        "CREATE TABLE sales AS SELECT range AS id, range % 50 AS kind FROM range(500);" + REBUILD,
        "--declare",
        write("lake.toml", toml));
    fdl.run("branch", "~/repo", "backfill").ok();
  }

  private void sellOnBoth(String then) {
    job("INSERT INTO sales VALUES (-1, 0);" + then, "--ref", "backfill");
    job("INSERT INTO sales VALUES (-2, 0);" + then);
  }

  private Set<String> files() throws IOException {
    return new TreeSet<>(LocalFiles.filesBelow(folder.resolve("repo")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      true  | CREATE OR REPLACE TABLE totals AS SELECT kind, count(*) AS n FROM sales GROUP BY kind
      false | CREATE OR REPLACE TABLE totals AS SELECT kind, count(*) AS n FROM sales GROUP BY kind
      true  | BEGIN; DELETE FROM totals; INSERT INTO totals SELECT kind, count(*) FROM sales GROUP BY kind; COMMIT
      true  | CREATE TABLE tmp AS SELECT kind, count(*) AS n FROM sales GROUP BY kind; ALTER TABLE totals RENAME TO old; ALTER TABLE tmp RENAME TO totals; DROP TABLE old
      """)
  void twoTotalsOfElevenAreAConflictThatTheJobSettlesAsTwelve(boolean hasKey, String rebuild)
      throws IOException {
    sales(hasKey ? KEYED : "title = 'Sales'");
    sellOnBoth(rebuild);
    for (String verb : List.of("merge", "cherry-pick")) {
      assertThat(fdl.transcript(verb, "~/repo", "backfill"))
          .contains(
              "main.totals: both sides rebuilt it", "fdl " + verb + " ~/repo backfill --theirs")
          .endsWith("exit 3\n");
    }
    Set<String> before = files();
    assertThat(run("INSERT INTO sales VALUES (-3, 1)", "--merge", "backfill"))
        .contains("conflicts that the job does not settle", "main.totals")
        .endsWith("exit 3\n");
    assertThat(run(rebuild, "--merge", "backfill", "--dry-run"))
        .contains("Would change:", "table main.sales")
        .doesNotContain("exit");
    assertThat(files()).isEqualTo(before);

    job(rebuild, "--merge", "backfill");
    assertThat(one(TOTAL)).isEqualTo("12");
    assertThat(
            fdl.run("show", "~/repo").stdout().lines().filter(line -> line.startsWith("Parent:")))
        .hasSize(2);
    fdl.run("merge", "~/repo", "main", "--branch", "backfill").ok();
    assertThat(fdl.run("sql", "~/repo", "--ref", "backfill", TOTAL, "--csv").stdout())
        .isEqualTo("n\n12\n");
    fdl.run("verify", "~/repo", "--deep").ok();
  }

  @Test
  void racingRebuildsConflictButUpdatesOfEveryRowStillCombine() {
    sales(KEYED);
    fdl.run("checkout", "~/repo", "~/work").ok();
    fdl.run(
            "sql",
            "~/work",
            "INSERT INTO sales VALUES (-1, 1); DELETE FROM totals; INSERT INTO totals SELECT kind, count(*) FROM sales GROUP BY kind")
        .ok();
    job("INSERT INTO sales VALUES (-2, 0);" + REBUILD);
    assertThat(fdl.transcript("pull", "~/work")).contains("both sides rebuilt it");
    assertThat(fdl.transcript("commit", "~/work", "-m", "Late", "--rebase"))
        .contains("both sides rebuilt it");

    job("CREATE TABLE pair AS SELECT range AS id, 0 AS a, 0 AS b FROM range(2)");
    job("UPDATE pair SET a = 1", "--branch", "side");
    job("UPDATE pair SET b = 2");
    fdl.run("merge", "~/repo", "side").ok();
    assertThat(one("SELECT DISTINCT a, b FROM pair")).isEqualTo("1,2");
  }

  @ParameterizedTest
  @CsvSource({"rows, 11 11", "ours, 11 10", "theirs, 10 11"})
  void aDeclarationSaysHowATableMerges(String rule, String totals) {
    sales(KEYED + "merge = '" + rule + "'");
    job("INSERT INTO sales VALUES (-1, 1);" + REBUILD, "--ref", "backfill");
    job("INSERT INTO sales VALUES (-2, 0);" + REBUILD);
    fdl.run("merge", "~/repo", "backfill").ok();
    assertThat(one("SELECT n FROM totals WHERE kind < 2 ORDER BY kind")).isEqualTo(totals);
  }

  @Test
  void aDerivedTableIsBuiltFromNothingEvenIfItWasOnlyUpdated() {
    sales(KEYED);
    sellOnBoth("UPDATE totals SET n = n + 1 WHERE kind = 0");
    String derived = write("derived.toml", KEYED + "merge = 'derived'");
    assertThat(run("SELECT 1", "--merge", "backfill", "--ours", "--declare", derived))
        .contains("it is derived, and the job did not make it again");
    job("SELECT 1", "--declare", derived);
    assertThat(fdl.transcript("merge", "~/repo", "backfill"))
        .contains("it is derived")
        .endsWith("exit 3\n");
    job(REBUILD.replace("OR REPLACE TABLE", "TABLE IF NOT EXISTS"), "--merge", "backfill");
    assertThat(one(TOTAL)).isEqualTo("12");
  }

  @Test
  void aFastForwardPublishesJustWhatWasAuditedAndKeepsTheNumbers() {
    sales("[checks]\npositive = 'FROM sales WHERE id < -5'");
    job(
        "INSERT INTO sales VALUES (-9, 0)",
        "--ref",
        "backfill",
        "--declare",
        write("none.toml", "none = true"));
    assertThat(fdl.transcript("merge", "~/repo", "backfill", "--ff-only"))
        .contains("positive")
        .endsWith("exit 6\n");
    job("DELETE FROM sales WHERE id = -9", "--ref", "backfill");
    fdl.run("merge", "~/repo", "backfill", "--ff-only").ok();
    assertThat(fdl.run("log", "~/repo", "-n", "1").stdout())
        .startsWith("v3 ")
        .contains("(backfill, main)");

    sellOnBoth("");
    String fourth = fdl.run("url", "~/repo", "--ref", "v4").stdout();
    assertThat(fdl.transcript("merge", "~/repo", "backfill", "--ff-only"))
        .contains("has 1 version that backfill lacks")
        .endsWith("exit 3\n");
    fdl.run("merge", "~/repo", "main", "--branch", "backfill").ok();
    fdl.run("checkout", "~/repo", "~/work").ok();
    fdl.run("merge", "~/work", "backfill", "--ff-only").ok();
    assertThat(one("SELECT count(*) FROM sales")).isEqualTo("502");
    assertThat(fdl.run("url", "~/repo", "--ref", "v4").stdout()).isEqualTo(fourth);
  }

  @Test
  void whatIsIgnoredIsInNoSnapshotFileOrConflict() throws IOException {
    sales("title = 'Sales'");
    String staging =
        "CREATE SCHEMA IF NOT EXISTS raw_staging; CREATE OR REPLACE TABLE raw_staging.t AS SELECT 'hunter2' AS s; CREATE OR REPLACE TABLE tmp_a AS SELECT 'hunter2' AS s;"
            + " CREATE OR REPLACE VIEW tmp_v AS SELECT 'hunter2'; CREATE OR REPLACE MACRO raw_staging.m() AS 'hunter2'; COMMENT ON TABLE tmp_a IS 'hunter2';";
    job(staging + "INSERT INTO sales VALUES (-1, 0)", "--ref", "backfill");
    Set<String> before = files();
    job(
        staging,
        "--declare",
        write("lake.toml", "ignore = ['*_STAGING', 'main.tmp_*']"),
        "--keep-snapshots");
    assertThat(run(staging)).startsWith("Nothing changed");
    fdl.run("merge", "~/repo", "backfill").ok();
    assertThat(
            one(
                "SELECT table_name FROM information_schema.tables WHERE table_catalog = 'lake' ORDER BY 1"))
        .isEqualTo("sales totals");

    fdl.run("checkout", "~/repo", "~/work").ok();
    fdl.run("sql", "~/work", staging).ok();
    assertThat(fdl.run("status", "~/work").stdout()).contains("Nothing to commit");
    fdl.run("sql", "~/work", "INSERT INTO sales VALUES (-2, 0)").ok();
    fdl.run("commit", "~/work", "-m", "By hand").ok();
    assertThat(fdl.run("sql", "~/work", "FROM tmp_a").stdout()).contains("hunter2");
    try (Repo repo = Repo.open(Stores.open(folder.resolve("repo").toString()))) {
      for (Version version :
          List.of(repo.resolve(Revision.of("v2")), repo.resolve(Revision.head()))) {
        assertThat(Files.readString(Path.of(repo.url(version)), StandardCharsets.ISO_8859_1))
            .doesNotContain("hunter2");
      }
    }
    assertThat(files().stream().filter(file -> !before.contains(file) && file.contains("/tmp_a/")))
        .as("only the working catalog's own")
        .hasSize(1);
    fdl.run("sql", "~/work", "ALTER TABLE tmp_a RENAME TO kept").ok();
    fdl.run("commit", "~/work", "-m", "Keep it").ok();
    assertThat(one("FROM kept")).isEqualTo("hunter2");
    fdl.run("verify", "~/repo", "--deep").ok();
  }

  @Test
  void aWarningIsCountedAndADryRunShowsEveryCheck() throws IOException {
    String toml =
        "ignore = [\"scratch\"]\n\n[tables.totals]\nkey = [\"kind\"]\nmerge = \"derived\"\n\n[retention]\nmonthly = 2\nsince = \"30d\"\n\n[checks]\nsane = \"FROM sales WHERE id < -99\"\n\n[warnings]\nnegative = \"FROM sales WHERE id < 0\"\n";
    sales(toml);
    assertThat(fdl.run("declare", "~/repo").stdout()).isEqualTo(toml);
    Set<String> before = files();
    assertThat(run("INSERT INTO sales VALUES (-100, 0)", "--dry-run"))
        .contains(
            "rows 500 -> 501",
            "key of main.totals: passed",
            "negative: it warns of 1 row",
            "sane: it returns 1 row\n    id = -100")
        .endsWith("exit 6\n");
    assertThat(run("INSERT INTO sales VALUES (-1, 0);" + REBUILD, "--dry-run", "--tag", "t"))
        .contains("sane: passed")
        .doesNotContain("exit");
    assertThat(files()).isEqualTo(before);
    assertThat(run("INSERT INTO sales SELECT -range, 0 FROM range(1, 26)"))
        .contains("Pushed v2", "! warning: negative: it warns of 25 rows");
    assertThat(fdl.run("show", "~/repo").stdout())
        .contains("Warning: negative: it warns of 25 rows");
    fdl.run("check", "~/repo").ok();
  }

  @Test
  void anInputIsReadOnlyRecordedAndCanSkipTheJob() {
    MinioBucket bucket = MinioBucket.create();
    fdl.environment.putAll(bucket.environment());
    fdl.run("init", bucket.url()).ok();
    Consumer<String> upstream =
        sql -> fdl.run("run", bucket.url(), "-m", "Raw", "--sql", write("raw.sql", sql)).ok();
    upstream.accept("CREATE TABLE t AS SELECT 1 AS n");
    String copy = "CREATE OR REPLACE TABLE t AS FROM raw.t";
    String[] input = {"--input", "raw=" + bucket.url(), "--if-inputs-changed"};
    job(copy, input);
    assertThat(run("SELECT error('It ran')", input)).isEqualTo("Skipped: no input has moved\n");
    String recorded =
        fdl.run("show", "~/repo")
            .stdout()
            .lines()
            .filter(line -> line.startsWith("Input:"))
            .findFirst()
            .orElseThrow()
            .split(" +", -1)[1];

    upstream.accept("CREATE TABLE other AS SELECT 1 AS n");
    assertThat(run(copy, input)).startsWith("Pushed v2");
    assertThat(run(copy, input)).startsWith("Skipped");
    upstream.accept("UPDATE t SET n = 2");
    job(copy, input);
    assertThat(one("FROM t")).isEqualTo("2");
    fdl.run("revert", "~/repo", "--to", "v1").ok();
    assertThat(run(copy, input)).startsWith("Pushed");
    job(copy, "--input", recorded);
    assertThat(one("FROM t")).isEqualTo("1");
    assertThat(run("DELETE FROM raw.t", "--input", recorded))
        .contains("read-only")
        .endsWith("exit 1\n");
    assertThat(run(copy, "--input", "lake=~/repo")).contains("cannot be the name of an input");
    fdl.run("mirror", "~/repo", "~/a@b").ok();
    job(copy, "--input", "raw=~/a@b@main~1");
    assertThat(one("FROM t")).isEqualTo("2");
  }

  @Test
  void retentionKeepsOneVersionAPeriodAndCanBeDeclared() {
    List<String> times =
        List.of(
            "2024-12-31T23:00",
            "2025-06-01T01:00",
            "2025-12-30T01:00",
            "2026-11-02T01:00",
            "2026-11-30T01:00",
            "2026-12-06T23:00",
            "2026-12-07T01:00",
            "2026-12-09T01:00",
            "2026-12-09T02:00");
    for (String time : times) {
      RepoOptions then =
          TestLake.options().withClock(Clock.fixed(Instant.parse(time + ":00Z"), ZoneOffset.UTC));
      try (Repo repo = Repo.open(Stores.open(folder.resolve("repo").toString()), then)) {
        repo.run(
            RunOptions.of(time)
                .withDeclarations("title = '" + time + "'\n[retention]\nyearly = 2\nweekly = 2"),
            work -> {});
      }
    }
    Function<String, String> expiring =
        rules ->
            Pattern.compile("(?m)^  v(\\d)")
                .matcher(fdl.run(("expire ~/repo --dry-run" + rules).split(" ")).ok().stdout())
                .results()
                .map(line -> line.group(1))
                .collect(joining());
    assertThat(expiring.apply(" --keep-daily 2")).isEqualTo("8654321");
    assertThat(expiring.apply(" --keep-monthly 3 --keep 2")).isEqualTo("76421");
    assertThat(expiring.apply("")).isEqualTo("875421");
    assertThat(fdl.run("prune", "~/repo", "--yes").ok().stdout()).contains("Expired 6 versions");
    assertThat(run("SELECT 1", "--declare", write("bad.toml", "[retention]\ndaily = 0")))
        .contains("Line 2", "a number from 1");
  }
}
