package dev.fdl.retention;

import static dev.fdl.retention.PruneTest.ONLY_TIPS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.FdlException;
import dev.fdl.Job;
import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Seeds;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's recipe for erasing a person. {@code -Dfdl.seeds} runs more histories. */
class ErasureTest {
  private static final String NAME = "Zyxwenna Erasable";
  private static final String PEOPLE =
      "CREATE TABLE people AS SELECT range AS id, if(id = 5, '%s', 'Person ' || id) AS name, 0 AS n FROM range(20)"
          .formatted(NAME);
  private static final List<String> STEPS =
      List.of(
          "INSERT INTO people (id, name) SELECT range + {step}00, 'New' FROM range({few})",
          "UPDATE people SET n = {step}",
          "UPDATE people SET n = {step} WHERE id = 5",
          "UPDATE people SET n = {step} WHERE id % {few} = 0",
          "UPDATE people SET name = 'Unknown' WHERE id % 4 = {few}",
          "DELETE FROM people WHERE id = {step}",
          "DELETE FROM people WHERE id % {few} = 0 AND id <> 5",
          "ALTER TABLE people ADD c{step} VARCHAR; UPDATE people SET c{step} = name",
          "ALTER TABLE people ADD c{step} VARCHAR; UPDATE people SET c{step} = name; ALTER TABLE people DROP c{step}",
          "ALTER TABLE people ADD s{step} STRUCT(a INT, b VARCHAR); UPDATE people SET s{step} = {a: 1, b: name}; ALTER TABLE people DROP s{step}.b",
          "ALTER TABLE people SET PARTITIONED BY (name)",
          "ALTER TABLE people SET SORTED BY (name DESC)",
          "CREATE OR REPLACE TABLE people AS FROM people",
          "CREATE TABLE copy AS FROM people; DROP TABLE copy");

  @TempDir Path folder;

  @Test
  void afterTheRecipeNoFileHoldsAnErasedPerson() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql(
              "CREATE TABLE people AS SELECT range AS id, if(range = 5, '"
                  + NAME
                  + "', 'Person ' || range) AS name, {alias: name} AS more FROM range(1000)",
              "CREATE TABLE visits (name VARCHAR, n INT)",
              "ALTER TABLE visits SET PARTITIONED BY (name)",
              "INSERT INTO visits VALUES ('" + NAME + "', 1), ('Ann', 2)",
              "CREATE TABLE alone AS SELECT '" + NAME + "' AS name")
          .commit("Load");
      lake.repo().createRef(Ref.Kind.TAG, "first", Revision.head());
      lake.sql("UPDATE people SET id = -5 WHERE id = 5").commit("Edit");
      for (String table : List.of("people", "visits", "alone")) {
        lake.sql("DELETE FROM " + table + " WHERE name = '" + NAME + "'");
      }
      lake.commit("Erase");
      assertThat(holders(lake)).hasSizeGreaterThan(6);

      assertThat(lake.repo().compact(CompactOptions.defaults().withAll(true))).isPresent();
      lake.repo().deleteRef(Ref.Kind.TAG, "first");
      lake.repo().prune(lake.repo().planPrune(ONLY_TIPS));
      assertThat(holders(lake)).isEmpty();

      lake.forceCheckout("main");
      lake.sql(
          "INSERT INTO alone VALUES ('Bo')",
          "INSERT INTO people VALUES (2000, 'Zed', NULL)",
          "ALTER TABLE people ALTER id SET NOT NULL");
      Duck reader = lake.read(lake.commit("Go on"));
      assertThat(reader.rows("SELECT count(*), min(id), max(id), max(name) FROM people"))
          .containsExactly(List.of("1000", "0", "2000", "Zed"));
      assertThat(
              reader.rows(
                  "SELECT name FROM alone WHERE name > 'A' UNION ALL SELECT name FROM people WHERE id = 7"))
          .containsExactlyInAnyOrder(List.of("Bo"), List.of("Person 7"));
    }
  }

  @Test
  void allRefusesToLeaveDeletedRowsBehind() {
    try (TestLake lake = TestLake.in(folder)) {
      String option = "CALL lake.set_option('auto_compact', %s, table_name => 't')";
      CompactOptions all = CompactOptions.defaults().withAll(true);
      lake.sql(
              "CREATE TABLE t AS FROM range(9)",
              "CREATE TABLE u AS FROM t",
              option.formatted(false),
              "DELETE FROM t WHERE range = 1",
              "DELETE FROM u WHERE range = 1")
          .commit("Load");
      assertThatThrownBy(() -> lake.repo().compact(all))
          .isInstanceOfSatisfying(
              FdlException.class, e -> assertThat(e.hint()).contains("auto_compact"));
      assertThat(lake.repo().compact(all.withTable("u"))).isPresent();
      lake.checkout("main");
      lake.sql(option.formatted(true)).commit("Allow");
      assertThat(
              lake.read(lake.repo().compact(all).orElseThrow())
                  .one("SELECT sum(delete_file_count) FROM ducklake_table_info('lake')"))
          .isEqualTo("0");
    }
  }

  @Test
  void aFileThatLostItsRowsInTwoStepsIsErased() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql(PEOPLE, "UPDATE people SET n = 1 WHERE id <> 5", "DELETE FROM people WHERE id = 5");
      assertErased(lake);
    }
  }

  @Test
  void droppedColumnsAndFieldsAreErasedByCompactionAlone() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql(
              PEOPLE,
              "CREATE TABLE nested AS SELECT id, {n: n, name: name} AS s, [{n: n, name: name}] AS l, MAP {1: {n: n, name: name}} AS m, {all_of: [name]} AS whole FROM people",
              "CREATE TABLE parts AS SELECT *, 'x' AS filename FROM people LIMIT 0",
              "ALTER TABLE parts SET PARTITIONED BY (name)",
              "INSERT INTO parts SELECT *, 'x' FROM people WHERE id IN (4, 5)",
              "CREATE TABLE added AS FROM people LIMIT 0")
          .commit("Load");
      Path own = lake.parquet(lake.root().resolve("data/own.parquet"), "FROM people");
      lake.sql(
          "CALL ducklake_add_data_files('lake', 'added', '" + own + "')",
          "DELETE FROM people WHERE id = 7",
          "ALTER TABLE parts RESET PARTITIONED BY",
          "ALTER TABLE parts DROP name",
          "ALTER TABLE added DROP name",
          "ALTER TABLE people DROP name",
          "ALTER TABLE people ADD name VARCHAR DEFAULT 'Unknown'",
          "ALTER TABLE nested DROP s.name",
          "ALTER TABLE nested ALTER l TYPE STRUCT(n INT)[]",
          "ALTER TABLE nested DROP m.value.name",
          "ALTER TABLE nested DROP whole");
      String ids =
          "SELECT id, rowid FROM people UNION ALL SELECT id, rowid FROM nested ORDER BY ALL";
      List<List<String>> before = lake.rows(ids);
      assertErased(lake);
      assertThat(lake.read("main").rows(ids)).isEqualTo(before);
      assertThat(lake.repo().compact(CompactOptions.defaults().withAll(true))).isEmpty();
    }
  }

  @Test
  void aDroppedColumnIsRewrittenInAnEncryptedLake() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sqlite("UPDATE ducklake_metadata SET value = 'true' WHERE key = 'encrypted'");
      lake.sql(PEOPLE, "ALTER TABLE people DROP name")
          .commit(CommitOptions.of("Drop").withAllowEncrypted(true));
      CompactOptions all = CompactOptions.defaults().withAll(true);
      Duck reader = lake.read(lake.repo().compact(all).orElseThrow());
      String file = "SELECT DISTINCT filename FROM people";
      assertThat(reader.one(file)).isNotEqualTo(lake.one(file));
      assertThat(reader.one("SELECT sum(id) FROM people")).isEqualTo("190");
      assertThat(lake.repo().compact(all)).isEmpty();
    }
  }

  @Test
  void aNightThatRebuildsATableErasesItsDroppedColumn() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql(PEOPLE, "ALTER TABLE people DROP name").commit("Drop");
      Job rebuild =
          workspace -> {
            try (Duck duck = new Duck()) {
              duck.run(
                  workspace.attach(), "CREATE OR REPLACE TABLE lake.people AS FROM lake.people");
            }
          };
      assertThat(lake.repo().run(RunOptions.of("Nightly"), rebuild).version()).isPresent();
      assertThat(lake.repo().run(RunOptions.of("Nightly"), rebuild).version()).isEmpty();
      lake.repo().prune(lake.repo().planPrune(ONLY_TIPS));
      assertThat(holders(lake)).isEmpty();
    }
  }

  @Test
  void onlyTheFilesThatHoldADroppedColumnAreRewritten() {
    try (TestLake lake = TestLake.in(folder)) {
      String option = "CALL lake.set_option('auto_compact', %s)";
      String files = "SELECT DISTINCT filename FROM people WHERE id %s ORDER BY 1";
      CompactOptions all = CompactOptions.defaults().withAll(true);
      lake.sql(PEOPLE, "ALTER TABLE people DROP name", "INSERT INTO people VALUES (20, 0)");
      lake.sql(option.formatted(false)).commit("Drop");
      assertThatThrownBy(() -> lake.repo().compact(all)).hasMessageContaining("dropped columns");
      lake.sql(option.formatted(true)).commit("Allow");
      Duck reader = lake.read(lake.repo().compact(all).orElseThrow());
      assertThat(reader.rows(files.formatted("= 20")))
          .isEqualTo(lake.rows(files.formatted("= 20")));
      assertThat(reader.rows(files.formatted("< 20")))
          .isNotEqualTo(lake.rows(files.formatted("< 20")));
    }
  }

  static LongStream seeds() {
    return Seeds.countedBy("fdl.seeds", 3);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theRecipeWorksAfterAnyHistory(long seed) throws IOException {
    Random random = new Random(seed);
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql(PEOPLE).commit("Load");
      for (int step = 1; step <= 10; step++) {
        lake.sql(
            STEPS
                .get(random.nextInt(STEPS.size()))
                .replace("{step}", String.valueOf(step))
                .replace("{few}", String.valueOf(1 + random.nextInt(4))));
        if (random.nextInt(5) == 0) {
          lake.repo().commit(lake.work(), CommitOptions.of("Work"));
          lake.repo().compact(CompactOptions.defaults());
          lake.repo().pull(lake.work());
        }
      }
      lake.sql("INSERT INTO people (id) VALUES (-1)", "DELETE FROM people WHERE id = 5");
      assertErased(lake);
    }
  }

  private static void assertErased(TestLake lake) throws IOException {
    String everyone = "SELECT p::VARCHAR FROM people AS p ORDER BY id";
    List<List<String>> rows = lake.rows(everyone);
    lake.commit("Erase");
    assertThat(holders(lake)).isNotEmpty();
    lake.repo().compact(CompactOptions.defaults().withAll(true));
    lake.repo().prune(lake.repo().planPrune(ONLY_TIPS));
    assertThat(holders(lake)).isEmpty();
    assertThat(lake.read("main").rows(everyone)).isEqualTo(rows);
  }

  /** Each path, and each file both raw and decoded, that has the start of the name. */
  private static List<Path> holders(TestLake lake) throws IOException {
    List<Path> holders = new ArrayList<>();
    try (Stream<Path> all = Files.walk(lake.root());
        Duck duck = new Duck()) {
      for (Path path : all.toList()) {
        StringBuilder text = new StringBuilder(path.toString());
        if (Files.isRegularFile(path)) {
          try (InputStream in =
              path.toString().endsWith(".gz")
                  ? new GZIPInputStream(Files.newInputStream(path))
                  : Files.newInputStream(path)) {
            text.append(new String(in.readAllBytes(), StandardCharsets.ISO_8859_1));
          }
        }
        if (path.toString().endsWith(".parquet")) {
          text.append(duck.rows("SELECT t::VARCHAR FROM '" + path + "' AS t"));
        } else if (path.toString().endsWith(".duckdb")) {
          duck.run("ATTACH '" + path + "' AS c (READ_ONLY)");
          duck.rows("SELECT table_name FROM duckdb_tables() WHERE database_name = 'c'")
              .forEach(
                  table ->
                      text.append(duck.rows("SELECT t::VARCHAR FROM c." + table.get(0) + " AS t")));
          duck.run("DETACH c");
        }
        if (text.indexOf(NAME.substring(0, 8)) >= 0) {
          holders.add(path);
        }
      }
    }
    return holders;
  }
}
