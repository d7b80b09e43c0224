package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.AdoptOptions;
import dev.fdl.Repo;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Migration;
import dev.fdl.testing.NewerDuck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdoptTest {
  @TempDir Path folder;
  private Path source;
  private Shell fdl;
  private final Duck duck = new Duck();

  @BeforeEach
  void start() throws IOException {
    source = Files.createDirectory(folder.resolve("source"));
    fdl = new Shell(folder);
  }

  @AfterEach
  void stop() {
    duck.close();
  }

  /** Attaches {@code source/lake.db}, whose data is in {@code source/files} unless told. */
  private void attach(String engine, String options) {
    String data = options.contains("DATA_PATH") ? "" : "DATA_PATH '%s/files/', ".formatted(source);
    duck.run(
        "ATTACH 'ducklake:%s:%s/lake.db' AS lake (%s%s)".formatted(engine, source, data, options),
        "USE lake");
  }

  private void detach() {
    duck.run("USE memory", "DETACH lake");
  }

  private void smallLake() {
    attach("sqlite", "DATA_INLINING_ROW_LIMIT 10");
    duck.run("CREATE TABLE t AS FROM range(100) r(i)", "INSERT INTO t VALUES (100)");
    detach();
  }

  private Cli.Result adopt(String... more) {
    return fdl.run(
        Stream.concat(Stream.of("init", "~/repo", "--from", "~/source/lake.db"), Stream.of(more))
            .toArray(String[]::new));
  }

  /** Each table's rows at each snapshot up to the given one. */
  private List<String> history(long last) {
    List<String> lines = new ArrayList<>();
    for (List<String> table :
        duck.rows(
            """
            SELECT snapshot_id, format('"{}"."{}"', schema_name, table_name) FROM @snapshot, @table t
            JOIN @schema USING (schema_id) WHERE snapshot_id >= t.begin_snapshot AND snapshot_id <= %d
            AND snapshot_id < coalesce(t.end_snapshot, 1e9) ORDER BY ALL"""
                .replace("@", "__ducklake_metadata_lake.ducklake_")
                .formatted(last))) {
      String at = "FROM %s AT (VERSION => %s)".formatted(table.get(1), table.get(0));
      lines.add(
          table
              + " "
              + duck.one(
                  "SELECT (count(*), sum(hash(whole::VARCHAR)))::VARCHAR FROM (" + at + ") whole"));
    }
    return lines;
  }

  private long lastSnapshot() {
    return Long.parseLong(duck.one("SELECT max(snapshot_id) FROM lake.snapshots()"));
  }

  private Map<Path, String> sourceFiles() throws IOException {
    Map<Path, String> files = new TreeMap<>();
    try (Stream<Path> all = Files.walk(source)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        files.put(file, DigestUtils.sha256Hex(Files.readAllBytes(file)));
      }
    }
    return files;
  }

  /** Adopts the attached lake, deletes it, and compares every snapshot. */
  private void assertAdoptedFaithfully() throws IOException {
    long last = lastSnapshot();
    List<String> expected = history(last);
    detach();
    Map<Path, String> before = sourceFiles();
    adopt().ok();
    assertThat(sourceFiles()).isEqualTo(before);
    LocalFiles.deleteTree(source);
    fdl.run("verify", "~/repo", "--deep").ok();
    duck.run(
        fdl.run("url", "~/repo", "--attach", "--as", "lake").stdout().replace("~/", folder + "/"),
        "USE lake");
    assertThat(history(last)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"duckdb", "sqlite"})
  void everySnapshotReadsTheSameWithTheSourceGone(String engine) throws IOException {
    attach(engine, "DATA_INLINING_ROW_LIMIT 10");
    Path outside = Files.createDirectories(source.resolve("in/r=a%20b/more")).resolve("x.parquet");
    duck.run(
        "CREATE TABLE t AS SELECT i, 'é' AS r FROM range(20) r(i)",
        "DELETE FROM t WHERE i = 3",
        "ALTER TABLE t SET PARTITIONED BY (r)",
        "INSERT INTO t VALUES (20, 'a b'), (21, NULL)",
        "UPDATE t SET r = 'c' WHERE i = 20",
        "CREATE TABLE added (i BIGINT, r VARCHAR)",
        "COPY (SELECT 7::BIGINT AS i) TO '%s'".formatted(outside),
        "CALL ducklake_add_data_files('lake', 'added', '%s', hive_partitioning => true)"
            .formatted(outside),
        """
        CREATE TABLE typed AS SELECT DATE '2026-01-02' d, 0.1::DOUBLE f, [1, NULL] l, {a: 'q, é'} s, uuid() u,
          1.25 n, '\\xff'::BLOB b, now() ts, true y""",
        "CREATE SCHEMA gone",
        "CREATE TABLE gone.t AS FROM range(15) r(i)",
        "INSERT INTO gone.t VALUES (50), (51)",
        "DELETE FROM gone.t WHERE i IN (1, 50)",
        "DROP SCHEMA gone CASCADE",
        "CREATE SCHEMA gone",
        "CALL lake.set_option('auto_compact', false, table_name => 't')",
        "CALL lake.set_option('data_inlining_row_limit', 5, table_name => 't')",
        "CREATE TABLE emptied AS FROM range(30) r(i)",
        "DELETE FROM emptied WHERE i < 12",
        "DELETE FROM emptied WHERE i = 12",
        "DELETE FROM emptied");
    detach();
    duck.run(
        "ATTACH '%s/lake.db' AS raw (TYPE %s)".formatted(source, engine),
        "CREATE TABLE raw.notes (n INT)",
        "UPDATE raw.ducklake_schema SET path = '%s/files/main/', path_is_relative = false WHERE schema_id = 0"
            .formatted(source),
        "DETACH raw");
    attach(engine, "READ_ONLY");
    assertAdoptedFaithfully();
    assertThat(duck.one("SELECT r FROM added")).isEqualTo("a b");
    assertThat(duck.one("SELECT value FROM lake.options() WHERE option_name = 'auto_compact'"))
        .isEqualTo("false");
    assertThat(
            duck.rows(
                "SELECT table_name FROM duckdb_tables() WHERE database_name = 'lake' ORDER BY 1"))
        .containsExactly(List.of("added"), List.of("emptied"), List.of("t"), List.of("typed"));

    fdl.run("checkout", "~/repo", "~/work").ok();
    fdl.run("sql", "~/work", "INSERT INTO t VALUES (22, 'd')").ok();
    assertThat(fdl.run("commit", "~/work", "-m", "next").ok().stdout()).startsWith("Pushed v2");
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("fdl.adopt.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aRandomHistoryOfInlinedChangesReadsTheSame(int seed) throws IOException {
    Random random = new Random(seed);
    attach(seed % 8 == 1 ? "sqlite" : "duckdb", "DATA_INLINING_ROW_LIMIT 5");
    duck.run("CREATE TABLE t AS FROM range(30) r(i)");
    List<String> steps =
        List.of(
            "INSERT INTO t (i) FROM range(#00, #03)",
            "INSERT INTO t (i) FROM range(#00, #20)",
            "DELETE FROM t WHERE i % 20 = # % 20",
            "DELETE FROM t WHERE i % 100 = # % 3",
            "DELETE FROM t WHERE i % 3 = # % 3",
            "DELETE FROM t WHERE i < 100",
            "UPDATE t SET i = i + 1 WHERE i % 100 = 1",
            // DuckLake fails to rewrite a table whose inlined rows lack a column.
            seed % 3 == 0
                ? "ALTER TABLE t ADD COLUMN c# INT DEFAULT #"
                : "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.1)",
            "CALL ducklake_merge_adjacent_files('lake')",
            "CREATE OR REPLACE TABLE t AS FROM range(#) r(i)");
    for (int step = 1; step <= 16; step++) {
      duck.run(steps.get(random.nextInt(steps.size())).replace("#", "" + step));
    }
    assertAdoptedFaithfully();
  }

  /** Leaves a removed data file that has both a delete file and an inlined delete. */
  private void deleteInBothWays(String engine) {
    attach(engine, "DATA_INLINING_ROW_LIMIT 5");
    duck.run(
        "CREATE TABLE t AS FROM range(100) r(i)",
        "DELETE FROM t WHERE i < 20",
        "DELETE FROM t WHERE i = 50",
        "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.1)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"duckdb", "sqlite"})
  void snapshotsThatAnEarlierFlushDoubledAreRefusedWithSqlThatWorks(String engine)
      throws IOException {
    deleteInBothWays(engine);
    duck.run("CALL ducklake_flush_inlined_data('lake')");
    detach();

    String refusal = adopt().stderr();
    assertThat(refusal).contains("would show rows twice");
    attach(engine, "DATA_INLINING_ROW_LIMIT 5");
    duck.run(refusal.substring(refusal.indexOf("CALL")));
    assertAdoptedFaithfully();
    assertThat(history(lastSnapshot())).noneMatch(line -> line.matches(".* \\(1[0-9][1-9],.*"));
  }

  @Test
  void flushesALakeThatRequiresCommitMessages() throws IOException {
    attach("sqlite", "DATA_INLINING_ROW_LIMIT 10");
    duck.run(
        "CREATE TABLE t (i INT)",
        "INSERT INTO t VALUES (1)",
        "CALL lake.set_option('require_commit_message', true)");
    assertAdoptedFaithfully();
  }

  @Test
  void takesWhatIsStillInDuckDbsLog() throws IOException {
    attach("duckdb", "DATA_INLINING_ROW_LIMIT 0");
    duck.run("CREATE TABLE t AS FROM range(101) r(i)");
    assertLogIsRead(".wal", "~/lake.db");
  }

  @Test
  void takesWhatIsStillInSqlitesLog() throws IOException, SQLException {
    smallLake();
    try (Db writer = Databases.sqlite(source.resolve("lake.db"), false)) {
      writer.execute("UPDATE ducklake_table SET table_name = 'old'");
      writer.execute("PRAGMA journal_mode = WAL");
      writer.execute("UPDATE ducklake_table SET table_name = 't'");
      assertLogIsRead("-wal", "~/lake.db", "ducklake:sqlite:~/source/lake.db");
      assertThat(source.resolve("lake.db")).hasSameBinaryContentAs(folder.resolve("lake.db"));
    }
    assertThat(folder.resolve("lake.db-shm")).doesNotExist();
  }

  /** Leaves the catalog and its log in {@code ~/}, as a crash would, then adopts these. */
  private void assertLogIsRead(String suffix, String... catalogs) throws IOException {
    for (String name : List.of("lake.db", "lake.db" + suffix)) {
      assertThat(Files.copy(source.resolve(name), folder.resolve(name))).isNotEmptyFile();
    }
    for (String from : catalogs) {
      String repo = "~/repo" + from.length();
      fdl.run("init", repo, "--from", from).ok();
      assertThat(fdl.run("sql", repo, "SELECT sum(i) FROM t").stdout()).contains("5050");
    }
  }

  /** Its history has inlined rows and deletes, under the column names of 1.1. */
  @ParameterizedTest
  @ValueSource(strings = {"sqlite", "duckdb"})
  void adoptsTheNewerFormat(String engine) throws IOException, SQLException {
    attach(engine, "DATA_INLINING_ROW_LIMIT 10");
    duck.run(
        "CREATE TABLE t AS FROM range(100) r(i)",
        "INSERT INTO t VALUES (100), (101)",
        "DELETE FROM t WHERE i IN (0, 101)");
    long last = lastSnapshot();
    List<String> history = history(last);
    List<String> migration =
        new ArrayList<>(
            List.of(
                Migration.up(
                    List.of(
                        duck.one(
                            "SELECT table_name FROM __ducklake_metadata_lake.ducklake_inlined_data_tables")))));
    migration.add("UPDATE ducklake_table_column_stats SET max_value = '500', max_is_exact = false");
    detach();
    Path catalog = source.resolve("lake.db");
    if (engine.equals("sqlite")) {
      try (Db sqlite = Databases.sqlite(catalog, false)) {
        for (String statement : migration) {
          sqlite.execute(statement);
        }
      }
      adopt().ok();
    } else {
      // The real DuckDB 2.0 writes the file, and later runs the hint.
      Path older = Files.move(catalog, folder.resolve("older.db"));
      NewerDuck.sql(
          "ATTACH '%s' AS a; ATTACH '%s' AS b; COPY FROM DATABASE a TO b; USE b"
              .formatted(older, catalog),
          String.join(";", migration));
      String refusal = adopt().stderr().replace("~/", folder + "/");
      assertThat(refusal)
          .contains("file format of DuckDB 2.0", "give the copy, " + catalog + ".copy,");
      NewerDuck.sql(refusal.substring(refusal.indexOf("ATTACH")));
      fdl.run("init", "~/repo", "--from", catalog + ".copy").ok();
    }

    duck.run(
        fdl.run("url", "~/repo", "--attach")
            .stdout()
            .replace("~/", folder + "/")
            .replace("AS repo", "AS lake"),
        "USE lake");
    assertThat(history(last)).isEqualTo(history);
    assertThat(duck.one("SELECT max(i) FROM t")).isEqualTo("100");
  }

  @Test
  void findsDataThatHasMoved() throws IOException {
    smallLake();
    Files.move(source.resolve("files"), folder.resolve("moved"));
    assertThat(adopt().stderr()).contains("missing:\n", "~/source/files/main/t/", "--from-data");
    assertThat(folder.resolve("repo")).doesNotExist();
    adopt("--from-data", "~/moved", "--data-dir", "parquet").ok();
    assertThat(fdl.run("sql", "~/repo", "SELECT sum(i) FROM t").stdout()).contains("5050");
  }

  @Test
  void migratesAnOlderFormatWithARelativeDataPath() throws SQLException {
    smallLake();
    try (Db catalog = Databases.sqlite(source.resolve("lake.db"), false)) {
      catalog.execute("UPDATE ducklake_metadata SET value = 'files/' WHERE key = 'data_path'");
      catalog.execute("UPDATE ducklake_metadata SET value = '1.1' WHERE key = 'version'");
      assertThat(adopt().stderr()).contains("has DuckLake format 1.1");
      catalog.execute("UPDATE ducklake_metadata SET value = '0.4' WHERE key = 'version'");
      adopt().ok();
      assertThat(catalog.text("SELECT value FROM ducklake_metadata WHERE key = 'version'"))
          .contains("0.4");
    }
    assertThat(fdl.run("sql", "~/repo", "SELECT sum(i) FROM t").stdout()).contains("5050");
  }

  @Test
  void migratesFormat03UnlessThatWouldChangeOldSnapshots() {
    attach("duckdb", "DATA_INLINING_ROW_LIMIT 0");
    duck.run("CREATE TABLE t AS FROM range(100) r(i)", "INSERT INTO t VALUES (100)");
    detach();
    duck.run("ATTACH '%s/lake.db' AS old".formatted(source), "USE old");
    for (String table :
        List.of(
            "macro",
            "macro_impl",
            "macro_parameters",
            "sort_info",
            "sort_expression",
            "file_variant_stats")) {
      duck.run("DROP TABLE ducklake_" + table);
    }
    duck.run(
        """
        ALTER TABLE ducklake_column DROP default_value_type; ALTER TABLE ducklake_column DROP default_value_dialect;
        ALTER TABLE ducklake_schema_versions DROP table_id; ALTER TABLE ducklake_delete_file DROP partial_max;
        ALTER TABLE ducklake_data_file DROP partial_max;
        ALTER TABLE ducklake_data_file ADD partial_file_info VARCHAR DEFAULT '1:50|2:100';
        UPDATE ducklake_metadata SET value = '0.3' WHERE key = 'version'""");
    assertThat(adopt().stderr()).contains("in this process is using", "detach");
    duck.run("USE memory", "DETACH old");
    assertThat(adopt().stderr())
        .contains("its snapshots before 2 could show", "ducklake_expire_snapshots");
    duck.run(
        "ATTACH '%s/lake.db' AS old".formatted(source),
        "UPDATE old.ducklake_data_file SET partial_file_info = NULL",
        "DETACH old");
    adopt().ok();
    assertThat(fdl.run("sql", "~/repo", "SELECT sum(i) FROM t AT (VERSION => 1)").stdout())
        .contains("4950");
  }

  @Test
  void takesDataFromOneBucketToAnother() throws IOException {
    MinioBucket from = MinioBucket.create();
    fdl.environment.putAll(from.environment());
    try (Store store = from.open()) {
      duck.run(store.access().duckDbSetup().toArray(String[]::new));
    }
    attach("duckdb", "DATA_PATH '" + from.url() + "', METADATA_SCHEMA 'public'");
    duck.run("CREATE TABLE t AS FROM range(100) r(i)", "INSERT INTO t VALUES (100)");
    detach();
    String to = MinioBucket.create().url();
    fdl.run("init", to, "--from", "~/source/lake.db").ok();
    assertThat(fdl.run("sql", to, "SELECT sum(i) FROM t").stdout()).contains("5050");
    fdl.run("verify", to, "--deep").ok();
  }

  @Test
  void isSafeToRepeatButRefusesAnotherHistory() {
    smallLake();
    AdoptOptions options = AdoptOptions.of(source.resolve("lake.db"));
    for (String key : List.of("HEAD", "data/", "versions/", "refs/", "refs.json")) {
      Store crashing =
          new FaultyStore(Stores.open(folder.resolve("repo").toString()))
              .before(
                  call -> {
                    if (call.is(FaultyStore.Op.WRITE, key)
                        && (!key.equals("refs.json")
                            || Files.exists(folder.resolve("repo/refs")))) {
                      throw new FaultyStore.Crash(call);
                    }
                  });
      assertThatThrownBy(() -> Repo.adopt(crashing, TestLake.options(), options))
          .isInstanceOf(FaultyStore.Crash.class);
    }
    assertThat(fdl.transcript("init", "~/repo", "--from", "~/source/lake.db"))
        .isEqualTo("Adopted ~/source/lake.db as v1 (<end>) of ~/repo/\n");
    assertThat(fdl.run("verify", "~/repo", "--deep", "--json").ok().stdout())
        .containsPattern("\"versions\": ?1,");
    assertThat(folder.resolve("repo/refs.json")).content().contains("\"refs/heads/main\":");
    assertThat(fdl.run("sql", "~/repo", "SELECT sum(i) FROM t").stdout()).contains("5050");

    attach("sqlite", "DATA_INLINING_ROW_LIMIT 0");
    duck.run("DELETE FROM t");
    detach();
    assertThat(adopt().exitCode()).isEqualTo(3);
    assertThat(adopt().stderr()).contains("already has other versions");
  }
}
