package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.FetchOptions;
import dev.fdl.RefusedException;
import dev.fdl.Version;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.format.Digest;
import dev.fdl.store.FaultyStore;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A fork whose owner writes whatever they like, and gives it all the right hashes. */
class ForkTest {
  @TempDir Path folder;
  private Shell fdl;
  private TestLake ours;
  private TestLake fork;

  @BeforeEach
  void start() {
    fdl = new Shell(folder);
    ours = TestLake.in(folder);
    ours.sql(
        "CREATE TABLE t AS SELECT range AS id FROM range(3)",
        "CREATE MACRO source() AS '/dev/null'",
        "CREATE MACRO slurp(path) AS TABLE FROM read_text(path)",
        "CREATE VIEW feed AS FROM read_text(source())");
    ours.repo().declare(ours.work(), "[tables.t]\nkey = ['id']");
    ours.commit("First");
    fdl.run("clone", "~/repo", "~/bob/repo").ok();
    fork = TestLake.in(folder.resolve("bob"));
  }

  @AfterEach
  void stop() {
    ours.close();
    fork.close();
  }

  private String fetch(String... more) {
    return fdl.transcript(
        Stream.concat(Stream.of("fetch", "~/repo", "~/bob/repo", "main:pr/1"), Stream.of(more))
            .toArray(String[]::new));
  }

  private void assertRefused(int exit, String cause, String... more) throws IOException {
    List<String> before = LocalFiles.filesBelow(ours.root());
    assertThat(fetch(more)).contains(cause).endsWith("exit " + exit + "\n");
    assertThat(LocalFiles.filesBelow(ours.root())).isEqualTo(before);
  }

  private Path fileOf(Version version, String name) {
    return TestLake.writable(fork.root().resolve("versions/" + version.id() + "/" + name));
  }

  private void editRecord(Version version, UnaryOperator<String> edit) throws IOException {
    Path record = fileOf(version, "version.json");
    String before = Files.readString(record);
    assertThat(edit.apply(before)).isNotEqualTo(before);
    Files.writeString(record, edit.apply(before));
  }

  /** Changes the catalog and the manifest, and brings the hashes into line. */
  private void forge(Version version, String sql, UnaryOperator<String> editManifest)
      throws IOException {
    Path catalog = fileOf(version, "ducklake.duckdb");
    Path manifest = fileOf(version, "manifest.sha256");
    List<Digest> before = List.of(Digest.of(catalog), Digest.of(manifest));
    try (Duck duck = new Duck()) {
      duck.run("ATTACH " + Sql.literal(catalog.toString()) + " AS c; USE c; " + sql);
    }
    Files.writeString(
        manifest,
        editManifest
            .apply(Files.readString(manifest))
            .replace(before.get(0).sha256(), Digest.of(catalog).sha256()));
    List<Digest> after = List.of(Digest.of(catalog), Digest.of(manifest));
    editRecord(
        version,
        record -> {
          for (int i = 0; i < 2; i++) {
            record =
                record.replaceFirst(
                    "\\d+,\\s+\"sha256\": \"" + before.get(i).sha256(),
                    after.get(i).bytes() + ", \"sha256\": \"" + after.get(i).sha256());
          }
          return record;
        });
  }

  private Version insert() {
    return fork.sql("INSERT INTO t VALUES (7), (8)").commit("More");
  }

  @Test
  void anHonestForkIsFetchedAgainAndMergedAndMovesNothingElse() {
    fork.sql(
            "CREATE SCHEMA s",
            "CREATE TABLE s.\"a b\" (k INT, at_ TIMESTAMP DEFAULT now(), d DECIMAL(9, 2) DEFAULT 1.5, l STRUCT(x INT[]), g VARCHAR DEFAULT 'x.csv')",
            "ALTER TABLE s.\"a b\" SET PARTITIONED BY (bucket(4, k), year(at_))",
            "ALTER TABLE s.\"a b\" SET SORTED BY (k DESC)",
            "INSERT INTO s.\"a b\" (k) FROM range(9)",
            "CREATE TABLE columns (i INT); CREATE TABLE s.json (i INT); CREATE MACRO pg_x() AS 1",
            "CREATE VIEW w AS WITH RECURSIVE r(n) AS (SELECT 1 UNION FROM r), later AS (FROM r) SELECT pg_x() FROM later, columns, s.json WHERE EXISTS (FROM later)",
            "CREATE MACRO twice(x, y := 2) AS x * y",
            "CREATE MACRO upto(n) AS TABLE FROM range(n)",
            "CREATE VIEW v AS WITH c AS (SELECT id, twice(id) AS two, unnest([1, 2]) AS u FROM lake.main.t) SELECT count(*), sum(two) OVER (), row_number() OVER (), (max(u)::VARCHAR).upper() LIKE 'a%', current_date, date(now()),"
                + " [x + 1 FOR x IN [1]], {'a': 1}.a, coalesce(1, 2), extract(year FROM now()), percentile_cont(0.5) WITHIN GROUP (ORDER BY id) FROM c, upto(2), s.\"a b\", (VALUES (1)) WHERE id IN (SELECT 1) GROUP BY two")
        .commit("Much");
    insert();
    assertThat(fetch()).contains("Fetched 2 versions", "The branch pr/1 is now at pr/1@v3");
    fork.sql("DELETE FROM t WHERE id = 7").commit("Less");
    fork.sql("DELETE FROM t WHERE id = 1", "UPDATE t SET id = 9 WHERE id = 0").commit("Less again");
    fdl.run("compact", "~/bob/repo", "--all").ok();
    fdl.run("expire", "~/bob/repo", "v4").ok();
    assertThat(fetch()).contains("Fetched 3 versions").doesNotContain("exit");
    assertThat(fetch()).contains("is already at");
    assertThat(ours.repo().log()).hasSize(1);
    assertThat(fdl.transcript("fetch", "~/repo", "~/bob/repo", "main"))
        .contains("never moves that", "main:pr/1")
        .endsWith("exit 3\n");
    fdl.run("merge", "~/work.sqlite", "pr/1").ok();
    assertThat(ours.read("main").one("SELECT list(id ORDER BY id)::VARCHAR FROM t"))
        .isEqualTo("[2, 8, 9]");
    fdl.run("verify", "~/repo", "--deep").ok();

    fdl.run("branch", "~/bob/repo", "main", "v2", "--move").ok();
    assertThat(fetch()).contains("has versions that the fetched branch lacks");
    fdl.run("branch", "~/repo", "pr/1", "-d").ok();
    fdl.run("branch", "~/repo", "pr/1", "v1").ok();
    assertThat(fetch()).contains("is this repository's own");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      CREATE VIEW v AS FROM read_text('/dev/null')                         | uses "read_text"
      CREATE VIEW v AS FROM read_text('/dev/null'); DROP VIEW v            | uses "read_text"
      CREATE VIEW v AS SELECT (SELECT count(*) FROM duckdb_secrets())      | uses "duckdb_secrets"
      CREATE VIEW v AS SELECT current_setting('threads')                   | uses "current_setting"
      CREATE TABLE pg_settings (a INT); CREATE VIEW v AS FROM pg_catalog.pg_settings | uses "pg_catalog.pg_settings"
      CREATE VIEW v AS FROM query('SELECT 1')                              | uses "query"
      CREATE VIEW v AS FROM slurp('/dev/null')                             | uses "slurp"
      CREATE VIEW v AS FROM feed                                           | uses "feed"
      CREATE OR REPLACE MACRO source() AS '/etc/hostname'                  | defines "source", on which the view "feed" depends
      CREATE MACRO m(p) AS TABLE FROM glob(p)                              | uses "glob"
      CREATE MACRO m() AS getvariable('a')                                 | uses "getvariable"
      CREATE MACRO ABS(x) AS 0                                             | take the place of DuckDB's own
      CREATE TABLE u (c VARCHAR DEFAULT current_setting('threads'))        | has the default of "c"
      CREATE SCHEMA x; CREATE TABLE x.csv (a INT); CREATE VIEW v AS FROM x.csv; DROP TABLE x.csv | uses "x.csv"
      """)
  void sqlThatReachesBeyondTheLakeIsRefused(String sql, String cause) throws IOException {
    fork.sql(sql).commit("Look");
    assertRefused(3, cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      UPDATE ducklake_view SET sql = 'FROM ''http://127.0.0.1:1/a'''       | uses "http://127.0.0.1:1/a"
      UPDATE ducklake_view SET sql = 'WITH "a.csv" AS (FROM "a.csv") FROM "a.csv"' | uses "a.csv"
      UPDATE ducklake_view SET sql = 'FROM other.main.payroll'             | uses "other.main.payroll"
      UPDATE ducklake_view SET sql = 'FROM private.main.t'                 | uses "private.main.t"
      UPDATE ducklake_view SET sql = 'FROM (WITH a AS (SELECT 1) FROM a), a' | uses "a"
      UPDATE ducklake_view SET sql = 'WITH b AS (FROM a), a AS (SELECT 1) FROM b' | uses "a"
      UPDATE ducklake_table_stats SET next_row_id = 0                      | row ids that its tables have not given out
      UPDATE ducklake_view SET sql = 'SELECT 1; COPY t TO ''x'''           | not one query
      UPDATE ducklake_view SET sql = 'SELECT 1; SELECT 2'                  | not one query
      UPDATE ducklake_view SET sql = 'FROM (SUMMARIZE ''a'')'              | has the view "feed"
      UPDATE ducklake_view SET sql = 'FROM read_xlsx(''a'')'; UPDATE ducklake_macro SET macro_name = 'read_xlsx' WHERE macro_name = 'source' | uses "read_xlsx"
      INSERT INTO ducklake_sort_expression VALUES (9, 1, 0, 'getenv(''HOME'')', 'duckdb', 'ASC', 'NULLS_LAST') | uses "getenv"
      CREATE MACRO starts_with(a, b) AS true                               | has the macro starts_with
      DROP TABLE ducklake_tag; CREATE VIEW ducklake_tag AS FROM read_text('/dev/null') | has the view ducklake_tag
      ALTER TABLE ducklake_tag ALTER value SET DEFAULT current_setting('threads') | an expression in ducklake_tag
      CREATE TABLE extra (a INT)                                           | has a table "extra"
      INSERT INTO ducklake_files_scheduled_for_deletion VALUES (1, '/x', false, now()) | which a version leaves empty
      UPDATE ducklake_column SET column_type = 'int64); --'                | has the type or option
      UPDATE ducklake_schema SET path = '../../'                           | may lie outside
      UPDATE ducklake_table SET path = '/tmp/', path_is_relative = false   | may lie outside
      UPDATE ducklake_data_file SET path = concat((SELECT value FROM ducklake_metadata WHERE key = 'data_path'), 'main/t/', path), path_is_relative = false | may lie outside
      UPDATE ducklake_data_file SET path = 'other.parquet' WHERE data_file_id = 0 | disagrees with its catalog
      UPDATE ducklake_data_file SET record_count = 1                       | another size or number of rows
      UPDATE ducklake_file_column_stats SET max_value = '0'                | false statistics of t.id
      INSERT INTO ducklake_table FROM ducklake_table                       | is a broken lake
      UPDATE ducklake_view SET end_snapshot = begin_snapshot + 1           | other changes than its record lists
      """)
  void aForgedCatalogIsRefused(String sql, String cause) throws IOException {
    forge(insert(), sql, manifest -> manifest);
    assertRefused(3, cause);
  }

  @Test
  void whatItSaysOfItsChecksCountsForNothing() throws IOException {
    fork.sql("INSERT INTO t VALUES (1)");
    Version doubled =
        fork.repo().withoutChecks().commit(fork.work(), "Twice").version().orElseThrow();
    assertRefused(6, "id is null or repeated");
    editRecord(
        doubled,
        record ->
            record
                .replace("\"passed\": []", "\"passed\": [\"key of main.t\"]")
                .replace("\"overridden\": true", "\"overridden\": false"));
    assertRefused(6, "id is null or repeated");
    assertRefused(3, "says that it passed the check \"key of main.t\"", "--no-check");
  }

  @Test
  void itsChecksReadOnlyTheLakeAndAMergeRunsOurs() throws IOException {
    Files.writeString(folder.resolve("secret.txt"), "hunter2");
    fork.sql("INSERT INTO t VALUES (1)");
    fork.repo()
        .declare(
            fork.work(),
            "[checks]\npeek = \"FROM read_text('" + folder.resolve("secret.txt") + "')\"");
    fork.repo().withoutChecks().commit(fork.work(), "Peek");
    assertThat(fetch()).contains("peek").doesNotContain("hunter2").endsWith("exit 6\n");
    assertThat(fetch("--no-check")).doesNotContain("exit");
    assertThat(fdl.transcript("merge", "~/work.sqlite", "pr/1"))
        .contains("key of main.t")
        .doesNotContain("hunter2")
        .endsWith("exit 6\n");
  }

  @Test
  void itsFilesAreHashedAndNeverReplaceOurs() throws IOException {
    Path shared = fork.dataFiles().get(0);
    Version more = insert();
    Path added =
        fork.dataFiles().stream().filter(file -> !file.equals(shared)).findFirst().orElseThrow();
    byte[] good = Files.readAllBytes(added);
    byte[] bad = good.clone();
    bad[10] ^= 1;
    Files.write(added, bad);
    assertRefused(5, "does not match its recorded sha256");
    Files.write(added, good);

    Path taken = Files.write(ours.root().resolve(fork.root().relativize(added)), bad);
    assertRefused(3, "has the name of another file");
    assertThat(taken).hasBinaryContent(bad);
    Files.delete(taken);

    String hash = Digest.of(shared).sha256();
    Files.write(shared, good);
    forge(
        more,
        "UPDATE ducklake_data_file SET file_size_bytes = " + good.length,
        manifest -> manifest.replace(hash, Digest.of(good).sha256()));
    assertRefused(3, "has the name of another file");
  }

  @Test
  void aPageOrARefCannotPassForADataFile() throws IOException {
    Version more = insert();
    String name =
        fork.one("SELECT parse_filename(max(data_file)) FROM ducklake_list_files('lake', 't')");
    forge(
        more,
        "UPDATE ducklake_data_file SET path = 'index.html' WHERE path = '" + name + "'",
        manifest -> manifest.replace(name, "index.html"));
    assertRefused(3, "whose name does not end in .parquet");
    forge(
        more,
        "CREATE TABLE x (a INT); DROP TABLE x",
        manifest -> "0".repeat(64) + "  refs/heads/main\n" + manifest);
    assertRefused(3, "disagrees with its catalog");
  }

  @Test
  void aFalseRecordIsRefused() throws IOException {
    Version more = insert();
    String honest = Files.readString(fileOf(more, "version.json"));
    Map<UnaryOperator<String>, String> lies =
        Map.of(
            record -> record.replace("\"seq\": 2", "\"seq\": 9"),
                "does not follow from its parents",
            record -> record.replaceFirst("\\{", "{\"repaired\": true,"), "by a repair",
            record -> record.replace("ducklake.duckdb", "pages/index.html"), "usual names",
            record -> record.replaceFirst("(\"size\": \\{\\s+\"rows\": )5", "$19"),
                "not as its record describes it",
            record -> record.replaceFirst("\\{", "{\"iceberg\": {\"branches\": [\"pr/1\"]},"),
                "not as its record describes it",
            record ->
                    record.replace("\"pins\": {", "\"pins\": {\"" + new UUID(1, 1) + "\": \"x\","),
                "pins a version that it does not follow");
    for (Map.Entry<UnaryOperator<String>, String> lie : lies.entrySet()) {
      editRecord(more, lie.getKey());
      assertRefused(3, lie.getValue());
      Files.writeString(fileOf(more, "version.json"), honest);
    }
    editRecord(more, record -> record.replace(ours.repo().log().get(0).pin(), "0".repeat(64)));
    assertRefused(5, "does not match its pin");
  }

  @Test
  void tooMuchIsRefusedBeforeAnyDataFileIsRead() throws IOException {
    Version big =
        fork.sql("INSERT INTO t SELECT (hash(range) >> 1)::BIGINT FROM range(1, 300000)")
            .commit("Big");
    FaultyStore source = new FaultyStore(Stores.open(fork.root().toString()));
    assertThatThrownBy(
            () ->
                ours.repo()
                    .fetch(source, FetchOptions.of("main").withName("pr").withMaxBytes(2_000_000)))
        .isInstanceOf(RefusedException.class)
        .hasMessageContaining("limit of 2.0 MB");
    assertThat(source.calls()).noneMatch(call -> call.path().startsWith("data/"));
    assertRefused(3, "limit of 500.0 kB", "--max-size", "0.5MB");
    assertThat(fdl.transcript("fetch", "~/repo", "~/bob/repo", "main@" + "0".repeat(16) + ":pr"))
        .contains("has the pin " + big.pin())
        .endsWith("exit 5\n");
    assertThat(fdl.transcript("fetch", "~/repo", "~/bob/repo", "main@" + big.pin() + ":pr"))
        .contains("Fetched 1 version");
  }

  @Test
  void aForkCannotPassItsVersionOffAsOneThatTheOriginHas() throws IOException {
    fdl.run("clone", "~/repo", "~/ann").ok();
    String genuine = ours.sql("INSERT INTO t VALUES (4)").commit("Genuine").id().text();
    Version forged = insert();
    forge(
        forged,
        "CREATE TABLE x (a INT); DROP TABLE x",
        manifest -> manifest.replace(forged.id().text(), genuine));
    editRecord(forged, record -> record.replace(forged.id().text(), genuine));
    Files.move(fileOf(forged, ""), fork.root().resolve("versions/" + genuine));
    Files.writeString(fork.root().resolve("refs/heads/main"), genuine);
    fdl.run("fetch", "~/ann", "~/bob/repo", "main:pr/1").ok();
    assertThat(fdl.transcript("sync", "~/ann"))
        .contains("have different records")
        .endsWith("exit 5\n");
    assertThat(fdl.run("sql", "~/ann", "SELECT count(*) AS n FROM t", "--csv").stdout())
        .isEqualTo("n\n3\n");
    fdl.run("branch", "~/ann", "main", "pr/1", "--move").ok();
    assertThat(fdl.transcript("sync", "~/ann"))
        .contains("have different records")
        .endsWith("exit 5\n");
  }

  @Test
  void whatAShallowForkLeftOutStillComesFromTheOrigin() {
    fdl.run("clone", "~/repo", "~/ann").ok();
    ours.sql("INSERT INTO t VALUES (4)").commit("Second");
    ours.sql("INSERT INTO t VALUES (5)").commit("Third");
    fdl.run("sync", "~/bob/repo").ok();
    fork.checkout("main");
    insert();
    fdl.run("clone", "~/bob/repo", "~/www", "--depth", "1").ok();
    fdl.run("fetch", "~/ann", "~/www", "main:pr/1").ok();
    assertThat(fdl.run("sync", "~/ann").ok().stdout())
        .contains("branch main: 2 behind; brought in");
    assertThat(fdl.run("log", "~/ann", "--all").stdout()).doesNotContain("[expired]");
    fdl.run("prune", "~/ann", "--grace", "0s", "--yes").ok();
    assertThat(fdl.run("verify", "~/ann", "--deep").ok().stdout()).startsWith("Checked 4 versions");
  }
}
