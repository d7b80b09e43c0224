package dev.fdl.run;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Change;
import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.MergeOptions;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.RunResult;
import dev.fdl.Version;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Notes;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RebuildTest {
  private static final String KEY = "tables.t.key = ['k']";
  private static final String ROWS =
      "SELECT range AS k, {a: range % 7, b: [range::VARCHAR]} AS v FROM range(1000)";

  @TempDir Path folder;

  @Test
  void everyWayOfRebuildingTheSameRowsMakesNoVersionAndLeavesNoFile() {
    try (Nights nights = new Nights(folder)) {
      String others =
          "CREATE SCHEMA s; CREATE TABLE s.u AS FROM range(3); CREATE VIEW s.w AS FROM s.u; COMMENT ON COLUMN s.u.range IS 'n'";
      Version first =
          nights
              .run(
                  "CREATE TABLE t AS " + ROWS,
                  "CREATE VIEW v AS FROM t",
                  "CREATE MACRO m(a) AS a + 1",
                  others)
              .version()
              .orElseThrow();
      List<Path> files = nights.lake.dataFiles();
      for (String rebuild :
          List.of(
              "CREATE OR REPLACE TABLE t AS " + ROWS + " ORDER BY k DESC",
              "CREATE OR REPLACE TABLE t AS " + ROWS,
              "DELETE FROM t; INSERT INTO t " + ROWS,
              "CREATE TABLE tmp AS "
                  + ROWS
                  + "; ALTER TABLE t RENAME TO old; ALTER TABLE tmp RENAME TO t; DROP TABLE old",
              "UPDATE t SET k = k WHERE k = 1; UPDATE t SET k = k WHERE k = 2; CREATE OR REPLACE VIEW v AS FROM t; CREATE OR REPLACE MACRO m(a) AS a + 1",
              "DROP SCHEMA s CASCADE; " + others)) {
        RunResult night = nights.run(rebuild);
        assertThat(night.version()).as(rebuild).isEmpty();
        assertThat(night.tip()).contains(first);
        assertThat(nights.lake.dataFiles()).as(rebuild).isEqualTo(files);
      }
    }
  }

  @Test
  void theSmallestDifferenceIsAChange() {
    try (Nights nights = new Nights(folder)) {
      for (String rows :
          List.of(
              "(0.0::DOUBLE), (0.0), (1)",
              "(0.0::DOUBLE), (2), (2)",
              "(0.0::DOUBLE), (1), (1)",
              "('-0.0'::DOUBLE), (1), (1)",
              "('-0.0'::FLOAT), (1), (1)")) {
        assertThat(
                nights
                    .run("CREATE OR REPLACE TABLE t AS FROM (VALUES " + rows + ") AS v(x)")
                    .version())
            .as(rows)
            .isPresent();
      }
      List<Path> files = nights.lake.dataFiles();
      Version commented =
          nights
              .run("CREATE OR REPLACE TABLE t AS FROM t", "COMMENT ON COLUMN t.x IS 'new'")
              .version()
              .orElseThrow();
      assertThat(commented.changes()).extracting(Change::kind).containsExactly("change_comment");
      assertThat(nights.lake.dataFiles()).isEqualTo(files);
    }
  }

  @Test
  void aDifferenceThatOnlyTheDefinitionOrAnInnerTypeShowsIsAChange() {
    try (Nights nights = new Nights(folder)) {
      for (String sql :
          List.of(
              "(s TEXT DEFAULT 'NULL'); INSERT INTO t VALUES ('a')",
              "(s TEXT); INSERT INTO t VALUES ('a')",
              "AS SELECT 1::INT::VARIANT AS v",
              "AS SELECT 1::BIGINT::VARIANT AS v",
              "(d DATE, \"year of d\" INT); ALTER TABLE t SET PARTITIONED BY (year(d))",
              "(d DATE, \"year of d\" INT); ALTER TABLE t SET PARTITIONED BY (\"year of d\")")) {
        assertThat(nights.run("CREATE OR REPLACE TABLE t " + sql).version()).as(sql).isPresent();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRebuildReplacesAFileThatIsLostOrGarbled(boolean lost) throws IOException {
    try (Nights nights = new Nights(folder)) {
      String rebuild = "CREATE OR REPLACE TABLE t AS " + ROWS;
      nights.run(RunOptions.of("Load").withDeclarations(KEY), rebuild);
      Path file = nights.lake.dataFiles().get(0);
      if (lost) {
        Files.delete(file);
      } else {
        byte[] bytes = Files.readAllBytes(file);
        bytes[100] ^= 1;
        Files.write(file, bytes);
      }
      assertThat(nights.run(rebuild).version()).isPresent();
      assertThat(nights.rows("SELECT count(*), sum(k), count_if(filename = '" + file + "') FROM t"))
          .containsExactly(List.of("1000", "499500", "0"));
    }
  }

  @Test
  void longTextsAreRebuiltAndCompacted() {
    try (Nights nights = new Nights(folder)) {
      String rebuild =
          "CREATE OR REPLACE TABLE t AS SELECT range AS k, repeat(md5((range + if(range = 7, %d, 0))::VARCHAR), 1563) AS s FROM range(5000)";
      nights.run(RunOptions.of("Load").withDeclarations(KEY), rebuild.formatted(0));
      assertThat(nights.run(rebuild.formatted(1)).version().orElseThrow().changes())
          .extracting(Change::kind)
          .containsExactly("change_data");
      assertThat(nights.repo.compact(CompactOptions.defaults().withAll(true))).isPresent();
      assertThat(nights.rows("SELECT count(*), count(DISTINCT left(s, 32)), min(length(s)) FROM t"))
          .containsExactly(List.of("5000", "4999", "50016"));
    }
  }

  @Test
  void aRebuildThatIsTooLargeToCompareIsStoredWhole() {
    Notes notes = new Notes();
    RepoOptions tight = TestLake.options().withMemoryLimit("20MB").withProgress(notes);
    try (Nights nights = new Nights(folder);
        Repo repo = Repo.open(nights.store, tight)) {
      String rebuild =
          "CREATE OR REPLACE TABLE t AS SELECT range AS k, repeat(md5((range + %d)::VARCHAR), 1000) AS s FROM range(1000)";
      nights.run(RunOptions.of("Load").withDeclarations(KEY), rebuild.formatted(0));
      repo.run(RunOptions.of("Nightly"), Nights.job(rebuild.formatted(1)));
      assertThat(notes.heard())
          .singleElement()
          .asString()
          .contains("stored whole", "Out of Memory");
      assertThat(nights.rows("SELECT count_if(starts_with(s, md5((k + 1)::VARCHAR))) FROM t"))
          .containsExactly(List.of("1000"));
    }
  }

  @Test
  void aKeyedTableIsPatchedUntilAFifthOfItIsDead() {
    try (Nights nights = new Nights(folder)) {
      RunOptions keyed = RunOptions.of("Nightly").withDeclarations(KEY);
      List<String> kinds = new ArrayList<>();
      for (int night = 0; night < 5; night++) {
        String rows =
            "SELECT range AS k, if(range < %d, 1, 0) AS v FROM range(1000)".formatted(night * 90);
        kinds.add(
            nights
                .run(keyed, "CREATE OR REPLACE TABLE t AS " + rows)
                .version()
                .orElseThrow()
                .changes()
                .stream()
                .map(Change::kind)
                .filter(kind -> !kind.equals("change_declaration"))
                .collect(joining(",")));
      }
      assertThat(kinds)
          .containsExactly(
              "create_table", "change_data", "change_data", "replace_table", "change_data");
      Version whole =
          nights
              .run(
                  keyed.withDeclarations(KEY + "\ntables.t.store = 'files'"),
                  "CREATE OR REPLACE TABLE t AS FROM t WHERE k > 0")
              .version()
              .orElseThrow();
      assertThat(whole.changes()).extracting(Change::kind).contains("replace_table");
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachVersionReadsExactlyItsNightsRows(long seed) {
    Random random = new Random(seed);
    try (Nights nights = new Nights(folder);
        Duck plain = new Duck()) {
      RunOptions keyless = RunOptions.of("Nightly").withKeepSnapshots(seed % 2 == 0);
      RunOptions options = seed % 3 == 0 ? keyless : keyless.withDeclarations(KEY);
      String partition = random.nextBoolean() ? "ALTER TABLE next SET PARTITIONED BY (p);" : "";
      Map<Version, List<List<String>>> expected = new LinkedHashMap<>();
      List<List<String>> last = List.of();
      int state = 0;
      for (int night = 0; night < 6; night++) {
        state = random.nextInt(3) == 0 ? state : random.nextInt(50);
        String rows =
            "SELECT range AS k, (range + if(range %% 50 = %1$d, 1, 0)) %% 3 AS p, if(range %% 47 = %1$d, NULL, {a: range * 0.5::DOUBLE}) AS v FROM range(400 + %1$d %% 5) WHERE range <> %1$d"
                .formatted(state);
        String build =
            night > 0 && random.nextBoolean()
                ? "DELETE FROM t; INSERT INTO t " + rows
                : "CREATE TABLE next AS %1$s LIMIT 0; %2$s INSERT INTO next %1$s ORDER BY hash(range + %3$d); DROP TABLE IF EXISTS t; ALTER TABLE next RENAME TO t"
                    .formatted(rows, partition, night);
        List<List<String>> tonight = plain.rows(rows + " ORDER BY k");
        Optional<Version> made = nights.run(options, build).version();
        assertThat(made.isPresent()).isEqualTo(!tonight.equals(last));
        made.ifPresent(version -> expected.put(version, tonight));
        last = tonight;
      }
      expected.forEach(
          (version, rows) -> {
            Duck reader = nights.lake.read(version);
            assertThat(reader.rows("FROM t ORDER BY k")).isEqualTo(rows);
            assertThat(reader.rows("FROM t WHERE p = 1 AND k > 390 ORDER BY k"))
                .isEqualTo(
                    rows.stream()
                        .filter(row -> row.get(1).equals("1") && Integer.parseInt(row.get(0)) > 390)
                        .toList());
          });
      nights.assertSound();
    }
  }

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("fdl.seeds", 2));
  }

  @Test
  void aCommitIfChangedLeavesTheWorkingCatalogAtWhatItKept() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE t AS " + ROWS).commit("First");
      CommitOptions ifChanged = CommitOptions.of("Again").withIfChanged(true);
      lake.sql("CREATE OR REPLACE TABLE t AS " + ROWS);
      assertThat(lake.repo().commit(lake.work(), ifChanged).version()).isEmpty();
      assertThat(lake.repo().commit(lake.work(), "Plain").version()).isEmpty();
      lake.sql("CREATE OR REPLACE TABLE t AS " + ROWS, "CREATE TABLE u AS SELECT 1 AS x");
      assertThat(lake.commit(ifChanged).changes())
          .extracting(Change::name)
          .containsExactly("main.u");
      lake.sql("INSERT INTO t (k) VALUES (-1)");
      assertThat(lake.read(lake.commit("Go on")).one("SELECT count(*) FROM t")).isEqualTo("1001");
    }
  }

  @Test
  void aVersionThatForgotItsSnapshotsStillAltersCompactsAndMerges() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql(
              "CREATE TABLE gone AS FROM range(5)",
              "CREATE TABLE t AS SELECT 1 AS k, 'old' AS dropped",
              "INSERT INTO t VALUES (2, 'old'), (3, 'old')",
              "ALTER TABLE t DROP dropped",
              "ALTER TABLE t RENAME TO u",
              "INSERT INTO u VALUES (4)",
              "INSERT INTO u VALUES (5)",
              "DELETE FROM u WHERE k = 2",
              "DROP TABLE gone")
          .commit("First");
      Version forgot = lake.commit(CommitOptions.of("Forget").withForgetSnapshots(true));
      assertThat(lake.read(forgot).one("SELECT count(*) FROM lake.snapshots()")).isEqualTo("1");
      assertThat(
              lake.repo()
                  .commit(lake.work(), CommitOptions.of("Again").withForgetSnapshots(true))
                  .version())
          .isEmpty();
      assertThat(Path.of(lake.repo().url(forgot)).resolveSibling("manifest.sha256"))
          .content()
          .doesNotContain("gone");
      try (TestLake other = lake.another("other", "main")) {
        other.sql("UPDATE u SET k = 30 WHERE k = 3").commitToNewBranch("fix");
      }
      lake.sql("ALTER TABLE u ADD later VARCHAR", "CALL ducklake_merge_adjacent_files('lake')")
          .commit(CommitOptions.of("Alter").withForgetSnapshots(true));
      Version merged =
          lake.repo()
              .merge(lake.work(), MergeOptions.of(Revision.of("fix")))
              .version()
              .orElseThrow();
      assertThat(lake.read(merged).one("SELECT list((k, later) ORDER BY k)::VARCHAR FROM u"))
          .isEqualTo("[(1, NULL), (4, NULL), (5, NULL), (30, NULL)]");
    }
  }
}
