package dev.fdl.statistics;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.fdl.CheckFailedException;
import dev.fdl.CheckResult;
import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.FdlException;
import dev.fdl.MergeOptions;
import dev.fdl.PushOptions;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.Transaction;
import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Notes;
import dev.fdl.testing.OldestDuck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lakes in which DuckLake by itself gives wrong answers. */
class TrueStatisticsTest {
  private static final String NULL_FILE_FIRST =
      "CREATE TABLE t (shop TEXT, n INT); ALTER TABLE t SET PARTITIONED BY (shop);"
          + " INSERT INTO t VALUES ('a', NULL), ('b', -5); INSERT INTO t VALUES ('b', 5)";

  @TempDir Path folder;
  private TestLake lake;

  @BeforeEach
  void start() {
    lake = TestLake.in(folder);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        NULL_FILE_FIRST + "| n < 0 | 1",
        "CREATE TABLE t (d DOUBLE); INSERT INTO t VALUES (1), ('nan') | d <> 1 | 1",
        "CREATE TABLE t AS SELECT if(range = 5, 'nan'::DOUBLE, range) AS d FROM range(130000) | d > 1e6 | 1",
        "CREATE TABLE t AS SELECT repeat('é', 300) AS s; INSERT INTO t VALUES ('a') | s > 'b' | 1",
        "CREATE TABLE t AS SELECT concat('z', chr(0), 'z') AS s; INSERT INTO t VALUES ('a') | s > 'z' | 1",
        "CREATE TABLE t (i INTERVAL); INSERT INTO t VALUES ('1 day'), (NULL) | i IS NULL | 1",
        "CREATE TABLE t (p INT); ALTER TABLE t SET PARTITIONED BY (p); INSERT INTO t FROM range(20);"
            + " ALTER TABLE t SET PARTITIONED BY (bucket(4, p)); INSERT INTO t FROM range(20) | p = 7 | 2",
        "CREATE TABLE t AS SELECT 0.1::FLOAT AS x; ALTER TABLE t ALTER x TYPE DOUBLE | x > 0.1::DOUBLE | 1",
        "CREATE TABLE t AS FROM range(2) r(x); ALTER TABLE t ALTER x TYPE DOUBLE | x > 0.6 | 1",
        "CREATE TABLE t AS SELECT DATE '2020-01-01' AS x; ALTER TABLE t ALTER x TYPE TIMESTAMP | x < '2020-01-01 12:00' | 1",
        "CREATE TABLE t AS SELECT unhex('FF') AS b, b AS c, {b: b} AS s FROM range(130000) | b = unhex('FF') AND c = unhex('FF') AND s.b = unhex('FF') | 130000",
      })
  void readersAndTheWriterFindEveryRow(String sql, String filter, String count) {
    String query = "SELECT count(*) FROM t WHERE " + filter;

    assertThat(lake.read(lake.sql(sql).commit("Write")).one(query)).isEqualTo(count);
    assertThat(lake.one(query)).isEqualTo(count);
    assertThat(lake.repo().status(lake.work()).dirty()).isFalse();
    lake.sql("INSERT INTO t FROM t").commit("Double");
    assertThat(lake.read("main").one(query)).isEqualTo(String.valueOf(2 * Integer.parseInt(count)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "b = unhex('FF')",
        "b IN (SELECT b FROM t WHERE i = 0)",
        "z = 0",
        "NOT z <> 0",
        "z >= 0 AND z <= 0",
        "EXISTS (FROM range(1) r(n) WHERE n::DOUBLE = z)",
        "z IS NOT DISTINCT FROM (SELECT abs(max(z)) FROM t)"
      })
  void aCheckTrustsNoBloomFilter(String filter) {
    lake.repo().declare(lake.work(), "checks.none = \"FROM t WHERE " + filter + "\"");
    lake.sql(
        "CREATE TABLE t AS SELECT range AS i, unhex('FF') AS b, '-0.0'::DOUBLE AS z FROM range(10)");

    assertThat(lake.repo().check(lake.work()))
        .map(CheckResult::detail)
        .singleElement()
        .asString()
        .startsWith("it returns");
  }

  @Test
  void blobsAreFoundAfterACompactionAndInAnAddedFile() {
    String rows = "SELECT unhex('FF') AS b FROM range(4)";
    lake.sql("CREATE TABLE t AS " + rows, "INSERT INTO t " + rows).commit("Too few for a filter");
    String query = "SELECT count(*) FROM t WHERE b = unhex('FF')";
    assertThat(lake.read(lake.repo().compact(CompactOptions.defaults()).orElseThrow()).one(query))
        .isEqualTo("8");

    try (Transaction change = lake.repo().begin("main")) {
      change.addFiles(
          "t", List.of(lake.parquet(folder.resolve("added.parquet"), rows + " UNION ALL " + rows)));
      change.commit(CommitOptions.of("Add"));
    }
    assertThat(lake.read("main").one(query)).isEqualTo("16");
  }

  @Test
  void aGeometryThatRepeatsIsNotTakenForABlob() {
    lake.sql(
        "CREATE TABLE t AS SELECT format('POINT ({} 2)', range % 2)::GEOMETRY AS g FROM range(50)");
    Duck reader = lake.read(lake.commit("Load"));
    assertThat(reader.one("SELECT count(*) FROM t WHERE g = 'POINT (1 2)'::GEOMETRY"))
        .isEqualTo("25");
    assertThat(reader.one("SELECT count(*) FROM t WHERE g = 'POINT (0 2)'::GEOMETRY"))
        .isEqualTo("25");
  }

  @Test
  void aCheckTrustsNoStatistics() {
    lake.repo().declare(lake.work(), "checks.positive = 'FROM t WHERE n < 0'");
    lake.sql(NULL_FILE_FIRST);
    lake.sqlite("UPDATE ducklake_file_column_stats SET min_value = '5', max_value = '5'");

    assertThat(lake.repo().check(lake.work()))
        .map(CheckResult::outcome)
        .containsExactly(CheckResult.Outcome.FAILED);
    assertThatThrownBy(() -> lake.commit("Bad")).isInstanceOf(CheckFailedException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "ducklake_file_column_stats SET min_value = '5' WHERE column_id = 2",
        "ducklake_file_column_stats SET max_value = '50' WHERE column_id = 2",
        "ducklake_file_column_stats SET null_count = 0, value_count = 3",
        "ducklake_file_partition_value SET partition_value = 'b'",
      })
  void whatAFooterDeniesIsLeftOutForGood(String forgery) {
    lake.sql(
        "CREATE TABLE t (shop TEXT, n INT); ALTER TABLE t SET PARTITIONED BY (shop)",
        "INSERT INTO t VALUES ('a', NULL), ('a', -5), ('a', 5)");
    lake.sqlite("UPDATE " + forgery);

    for (String message : List.of("First", "Second")) {
      Duck reader =
          lake.read(lake.sql("COMMENT ON TABLE t IS " + literal(message)).commit(message));
      assertThat(reader.one("SELECT count(*) FROM t WHERE n < 0")).isEqualTo("1");
      assertThat(reader.one("SELECT count(*) FROM t WHERE n IS NULL")).isEqualTo("1");
      assertThat(reader.one("SELECT max(n) FROM t")).isEqualTo("5");
      assertThat(reader.rows(metadata("FROM @file_partition_value WHERE partition_value = 'b'")))
          .isEmpty();
    }
  }

  @Test
  void trueStatisticsStayAndGrowWithTheTable() {
    lake.sql("CREATE TABLE t AS SELECT 9 AS n, 'x' AS s").commit("First");
    Duck reader = lake.read(lake.sql("INSERT INTO t VALUES (10, NULL)").commit("Second"));

    assertThat(
            reader.rows(
                metadata("SELECT min_value, max_value, contains_null FROM @table_column_stats")))
        .hasToString("[[9, 10, false], [x, x, true]]");
    assertThat(reader.one(metadata("SELECT count(min_value) FROM @file_column_stats")))
        .isEqualTo("3");
  }

  @Test
  void aLargeFileWithNoNanKeepsItsBounds() {
    Version version =
        lake.sql("CREATE TABLE t AS SELECT range / 2 AS d FROM range(3000)").commit("Large");

    assertThat(
            lake.read(version)
                .rows(metadata("SELECT max_value, contains_nan FROM @table_column_stats")))
        .hasToString("[[1499.5, false]]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t ALTER x TYPE DOUBLE; DELETE FROM t WHERE x = 0.6",
        "BEGIN; ALTER TABLE t ALTER x TYPE DOUBLE; UPDATE t SET x = 7 WHERE x = 0.6; COMMIT",
        "ALTER TABLE t ALTER x TYPE DOUBLE; CREATE TABLE u AS FROM t WHERE x <= 0.6",
        "ALTER TABLE t SET PARTITIONED BY (bucket(4, x)); INSERT INTO t VALUES (1); DELETE FROM t WHERE x = 1"
      })
  void workThatMayRestOnAMisreadFileIsRefused(String sql) {
    Version first =
        lake.sql("CREATE TABLE t AS SELECT range::INT AS x FROM range(3)").commit("Create");

    assertThatThrownBy(() -> lake.sql(sql).commit("Work"))
        .hasMessageContaining("can pick the wrong rows");
    assertThatThrownBy(() -> night(sql)).hasMessageContaining("can pick the wrong rows");
    assertThat(lake.repo().log()).containsExactly(first);
  }

  @Test
  void rowsMayChangeBeforeANewTypeAndOnceItIsCommitted() {
    lake.sql(
            "CREATE TABLE t AS SELECT range::INT AS x FROM range(4)",
            "DELETE FROM t WHERE x = 3",
            "ALTER TABLE t ALTER x TYPE DOUBLE",
            "INSERT INTO t VALUES (0.6)")
        .commit("Widen");
    lake.sql("ALTER TABLE t RENAME x TO y", "DELETE FROM t WHERE y = 0.6").commit("Delete");

    assertThat(lake.read("main").rows("FROM t ORDER BY y")).hasToString("[[0.0], [1.0], [2.0]]");
  }

  @Test
  void oldSnapshotsAreReadRightOrLeftOut() {
    lake.sql("CREATE TABLE t (x FLOAT); INSERT INTO t VALUES (0.1), (50)");
    String before = lake.one("FROM lake.current_snapshot()");
    lake.sql("ALTER TABLE t ALTER x TYPE DOUBLE");
    String misread = lake.one("FROM lake.current_snapshot()");
    lake.sql("DELETE FROM t WHERE x > 1");
    Duck reader =
        lake.read(lake.repo().withoutChecks().commit(lake.work(), "Widen").version().orElseThrow());

    String query = "SELECT count(*) FROM t AT (VERSION => %s) WHERE x > 1";
    assertThat(reader.one(query.formatted(before))).isEqualTo("1");
    assertThatThrownBy(() -> reader.one(query.formatted(misread)))
        .hasMessageContaining("No snapshot found");
  }

  @Test
  void aMergeRewritesTheOtherSidesNarrowFilesButItsDryRunStoresNothing() {
    lake.sql("CREATE TABLE t (x FLOAT)").commit("Create");
    try (TestLake side = lake.another("side", "main")) {
      side.sql("INSERT INTO t VALUES (0.1)").commitToNewBranch("side");
    }
    lake.sql("ALTER TABLE t ALTER x TYPE DOUBLE").commit("Widen");
    MergeOptions merge = MergeOptions.of(Revision.of("side"));

    lake.repo().merge(lake.work(), merge.withMode(MergeOptions.Mode.DRY_RUN));
    assertThat(lake.dataFiles()).hasSize(1);
    lake.repo().merge(lake.work(), merge);
    assertThat(lake.read("main").one("SELECT count(*) FROM t WHERE x > 0.1::DOUBLE"))
        .isEqualTo("1");
  }

  @Test
  void aRewriteThatWouldLoseDigitsIsRefusedWithSqlThatWorks() {
    lake.sql(
        "CREATE TABLE t AS SELECT 0.1::FLOAT AS x, 9007199254740993 AS n",
        "ALTER TABLE t ALTER x TYPE DOUBLE",
        "ALTER TABLE t ALTER n TYPE HUGEINT");

    String hint = catchThrowableOfType(FdlException.class, () -> lake.commit("Widen")).hint();
    lake.sql(hint.substring(hint.indexOf('\n')).replace("*", "x, n::DECIMAL(38, 0) AS n"));

    assertThat(lake.read(lake.commit("Widen")).one("SELECT n FROM t WHERE x > 0.1::DOUBLE"))
        .isEqualTo("9007199254740993");
  }

  @Test
  void anAddedFileWhoseNestedFieldsShareANameIsNotRewritten() {
    String rows = "SELECT {x: 1} AS a, {x: 1.5::DOUBLE} AS b";
    Path file = lake.parquet(lake.root().resolve("data/added.parquet"), rows);
    lake.sql(
        "CREATE TABLE t AS " + rows + " LIMIT 0",
        "CALL ducklake_add_data_files('lake', 't', %s)".formatted(literal(file.toString())));

    assertThat(lake.read(lake.commit("Add")).one("SELECT a.x + b.x FROM t")).isEqualTo("2.5");
    assertThat(lake.dataFiles()).containsExactly(file);
  }

  @Test
  void aNightlyPatchOfAColumnWithNoBoundsGivesItNoFalseOnes() {
    lake.repo().declare(lake.work(), "tables.t.key = ['k']");
    lake.sql("CREATE TABLE t AS SELECT range AS k, range AS n FROM range(100)");
    for (String table : List.of("file", "table")) {
      lake.sqlite(
          "UPDATE ducklake_%s_column_stats SET min_value = NULL, max_value = NULL"
              .formatted(table));
    }
    lake.commit("No bounds");
    night(
        "CREATE OR REPLACE TABLE t AS SELECT range AS k, if(k = 7, 5000, k) AS n FROM range(100)");

    assertThat(lake.read("main").one("SELECT count(*) FROM t WHERE n < 100")).isEqualTo("99");
  }

  @Test
  void theOldestDuckDbReadsTablesThatHaveNoBounds() throws IOException {
    night(
        "CREATE TABLE emptied AS SELECT 1 AS n; CREATE TABLE json AS SELECT '{}'::JSON AS j;"
            + " CREATE TABLE nested AS SELECT [1] AS l; CREATE TABLE t AS SELECT 5 AS n");
    night("DELETE FROM emptied; ALTER TABLE t ADD p INT DEFAULT 3; INSERT INTO t VALUES (0, 9)");

    assertThat(
            OldestDuck.ask(
                lake.repo().attach(lake.repo().resolve(Revision.head()), "lake"),
                List.of(
                    "SELECT version()",
                    "FROM t WHERE n > 1",
                    "SELECT count(*) FROM t WHERE p = 3",
                    "FROM json",
                    "FROM nested",
                    "SELECT count(*) FROM emptied")))
        .containsExactly("v1.5.2", "5", "1", "{}", "[1]", "0");
  }

  @Test
  void anOlderWorkingCatalogDoesNotPublishErasedValuesAgain() throws IOException {
    lake.sql("CREATE TABLE t AS SELECT 'ann' AS name", "INSERT INTO t VALUES ('zygmunt')");
    lake.commit("People");
    lake.sql("DELETE FROM t WHERE name = 'zygmunt'").commit("Erase");
    lake.repo().compact(CompactOptions.defaults().withAll(true));
    // As the working catalog of an earlier release has them.
    lake.sqlite(
        "DROP TRIGGER fdl_guard_table_bounds",
        "UPDATE ducklake_table_column_stats SET min_value = 'ann', max_value = 'zygmunt'");
    lake.sql("INSERT INTO t VALUES ('bob')");
    Version version =
        lake.commit(CommitOptions.of("Bob").withPush(PushOptions.defaults().withRebase(true)));

    assertThat(lake.read(version).one(metadata("SELECT max_value FROM @table_column_stats")))
        .isEqualTo("bob");
    assertThat(Files.readString(Path.of(lake.repo().url(version)), StandardCharsets.ISO_8859_1))
        .doesNotContain("zygmunt");
  }

  @Test
  void notNullCanBeSetOnAnyColumnThatHasNoNull() {
    lake.sql("CREATE TABLE t AS SELECT 1 AS n, NULL::INT AS m, 1::VARIANT AS v").commit("Create");
    lake.sql("ALTER TABLE t ADD added INT DEFAULT 1").commit("Add");
    lake.forceCheckout("main");

    lake.sql("ALTER TABLE t ALTER added SET NOT NULL", "ALTER TABLE t ALTER v SET NOT NULL");
    assertThatThrownBy(() -> lake.sql("ALTER TABLE t ALTER m SET NOT NULL"))
        .hasMessageContaining("NULL values");
    assertThat(lake.read(lake.commit("Strict")).one("FROM t SELECT n WHERE v = 1")).isEqualTo("1");
  }

  @Test
  void aNewFileThatIsNotParquetIsRefused() throws IOException {
    lake.sql("CREATE TABLE t AS SELECT 1 AS n", "INSERT INTO t VALUES (2)");
    Path file = lake.dataFiles().get(1);
    Files.write(file, new byte[(int) Files.size(file)]);

    assertThatThrownBy(() -> lake.commit("Garbled"))
        .hasMessageContainingAll("cannot be read as Parquet", file.toString());
  }

  @Test
  void aColumnThatOnlyDuckDb2CanReadIsRefusedByName() {
    lake.sql("CREATE TABLE t (alarm TIME_NS)");

    assertThatThrownBy(() -> lake.commit("Newer")).hasMessageContainingAll("\"alarm\"", "TIME_NS");
  }

  @Test
  void aSkippedTrialAttachIsSaidRecordedAndMadeUpFor() throws IOException {
    Notes notes = new Notes();
    RepoOptions bare = RepoOptions.defaults().withExtensionDir(folder).withProgress(notes);
    lake.sql("CREATE TABLE t AS SELECT 1 AS n");
    try (Repo repo = Repo.open(TestLake.store(lake.root()), bare)) {
      assertThat(repo.commit(lake.work(), "Untried").version().orElseThrow().toJson())
          .doesNotContain("\"opens\"");
    }

    assertThat(notes.heard()).singleElement().asString().contains("trial ATTACH");
    assertThat(lake.sql("INSERT INTO t VALUES (2)").commit("Tried").toJson()).contains("\"opens\"");
    assertThat(lake.repo().verify(VerifyOptions.defaults().withDeep(true)).warnings()).isEmpty();
  }

  private void night(String sql) {
    lake.repo()
        .run(
            RunOptions.of("Nightly"),
            workspace -> {
              try (Duck duck = new Duck()) {
                duck.run(workspace.attach(), "USE lake", sql);
              }
            });
  }

  private static String metadata(String query) {
    return query.replace("@", "__ducklake_metadata_lake.ducklake_");
  }
}
