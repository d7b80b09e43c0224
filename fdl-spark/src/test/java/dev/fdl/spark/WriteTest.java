package dev.fdl.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.MergeOptions;
import dev.fdl.Ref;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfoImpl;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each statement that writes is one version, or nothing. */
class WriteTest {
  private static final SparkSession SPARK = LocalSpark.SESSION;

  /** What the function {@code meanwhile} runs, once, inside a task. */
  private static final AtomicReference<Runnable> MEANWHILE = new AtomicReference<>();

  @TempDir Path folder;
  private TestLake lake;

  @BeforeEach
  void start() {
    lake = new TestLake(folder);
    UDF1<Long, Long> meanwhile =
        n -> {
          Runnable action = n == 5 ? MEANWHILE.getAndSet(null) : null;
          if (action != null) {
            action.run();
          }
          return n;
        };
    SPARK
        .udf()
        .register("meanwhile", functions.udf(meanwhile, DataTypes.LongType).asNondeterministic());
  }

  @AfterEach
  void stop() {
    lake.close();
  }

  private List<String> duck(String query) {
    lake.repo.pull(lake.work);
    return lake.rows(query);
  }

  private List<String> messages() {
    return lake.repo.log().stream().map(Version::message).toList();
  }

  private List<Path> files() throws IOException {
    Path data = Path.of(lake.repo.location(), "data");
    try (Stream<Path> all = Files.exists(data) ? Files.walk(data) : Stream.empty()) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private void assertRefused(String sql, String... words) throws IOException {
    List<String> versions = messages();
    List<Path> files = files();
    assertThatThrownBy(() -> lake.spark(sql)).as(sql).hasMessageContainingAll(words);
    assertThat(messages()).isEqualTo(versions);
    // A task that Spark is still stopping removes its own.
    for (int wait = 0; wait < 100 && !files().equals(files); wait++) {
      LockSupport.parkNanos(100_000_000);
    }
    assertThat(files()).isEqualTo(files);
  }

  /** Six rows in one task, which has written the others when it reaches the last. */
  private String rowsWhile(Runnable action) {
    MEANWHILE.set(action);
    return " SELECT meanwhile(id) AS n FROM range(0, 6, 1, 1)";
  }

  private static void inSmallFiles(Runnable action) {
    LocalSpark.with(Map.of("spark.sql.files.maxRecordsPerFile", "1"), action);
  }

  @Test
  void statementsBuildALakeFromNothingWithNoExtension() throws Exception {
    String c =
        LocalSpark.catalog(
            Map.of("repo", lake.repo.location(), "extension.dir", folder.toString()));
    Stream.of(
            "CREATE NAMESPACE $.sales",
            "CREATE TABLE $.sales.`a.b é` (id INT NOT NULL COMMENT 'Its key', `it's` VARCHAR(9)) COMMENT 'Odd'",
            "INSERT INTO $.sales.`a.b é` VALUES (1, 'a'), (2, NULL)",
            "INSERT INTO $.sales.`a.b é` SELECT id + 2, `it's` FROM $.sales.`a.b é`",
            "CREATE TABLE $.main.t AS SELECT id FROM $.sales.`a.b é`",
            "INSERT INTO $.main.t SELECT 1 WHERE false",
            "CREATE TABLE IF NOT EXISTS $.main.T (other INT)",
            "INSERT OVERWRITE $.main.t SELECT id * 10 FROM $.main.t",
            "CREATE OR REPLACE TABLE $.main.t AS SELECT id, 'x' AS more FROM $.main.t WHERE id > 10",
            "CREATE TABLE $.main.gone (n INT)",
            "REPLACE TABLE $.main.gone (n STRING)",
            "DROP TABLE $.main.gone",
            "DROP TABLE IF EXISTS $.main.gone")
        .forEach(sql -> SPARK.sql(sql.replace("$", c)));
    String setting = "spark.sql.catalog." + c;
    LocalSpark.with(
        Map.of(setting + ".message", "Nightly", setting + ".author", "Job <job@example.org>"),
        () -> SPARK.sql("INSERT INTO " + c + ".main.t VALUES (50, 'y')"));
    assertThat(lake.repo.resolve(Revision.head()).author()).hasToString("Job <job@example.org>");
    SPARK
        .sql("SELECT 'z' AS more, 60 AS id")
        .writeTo(c + ".main.t")
        .option("message", "By name")
        .option("compression", "zstd")
        .append();

    assertThat(messages())
        .containsExactly(
            "By name",
            "Nightly",
            "Drop main.gone",
            "Replace main.gone",
            "Create main.gone",
            "Replace main.t",
            "Overwrite main.t",
            "Create main.t",
            "Append to sales.a.b é",
            "Append to sales.a.b é",
            "Create sales.a.b é",
            "Create schema sales");
    assertThat(duck("FROM t")).containsExactly("20|x", "30|x", "40|x", "50|y", "60|z");
    assertThat(duck("SELECT rowid, * FROM sales.\"a.b é\""))
        .extracting(row -> row.split("\\|", -1)[0])
        .containsExactly("0", "1", "2", "3");
    assertThat(duck("SELECT comment, is_nullable FROM duckdb_columns() WHERE table_name = 'a.b é'"))
        .containsExactly("Its key|false", "null|true");
    assertThat(duck("SELECT comment FROM duckdb_tables() WHERE table_name = 'a.b é'"))
        .containsExactly("Odd");
    assertThat(files()).noneMatch(file -> file.toString().endsWith("writing"));
    assertThat(lake.repo.verify(VerifyOptions.defaults().withDeep(true)).damage()).isEmpty();
  }

  @Test
  void severalTablesGoTogetherThroughABranchAndTwoOverwritesConflict() throws Exception {
    lake.commit("CREATE TABLE a AS SELECT 1 AS n");
    lake.repo.createRef(Ref.Kind.BRANCH, "nightly", Revision.head());
    lake.repo.createRef(Ref.Kind.TAG, "fixed", Revision.head());
    String draft = LocalSpark.catalog(Map.of("repo", lake.repo.location(), "ref", "nightly"));
    SPARK.sql("INSERT INTO " + draft + ".main.a VALUES (2)");
    SPARK.range(3).writeTo(draft + ".main.b").create();
    lake.spark("INSERT INTO $.a VALUES (3)");
    assertThat(lake.spark("SHOW TABLES IN $")).hasSize(1);
    lake.repo.merge("main", MergeOptions.of(Revision.of("nightly")));
    assertThat(duck("SELECT sum(n), (SELECT count(*) FROM b) FROM a")).containsExactly("6|3");

    SPARK.sql("INSERT OVERWRITE " + draft + ".main.b VALUES (7)");
    lake.spark("INSERT OVERWRITE $.b VALUES (8)");
    assertThatThrownBy(() -> lake.repo.merge("main", MergeOptions.of(Revision.of("nightly"))))
        .hasMessageContaining("both sides rebuilt");
    assertRefused(
        "INSERT INTO "
            + LocalSpark.catalog(Map.of("repo", lake.repo.location(), "ref", "fixed"))
            + ".main.a VALUES (1)",
        "only to a branch");
  }

  @Test
  void anOverwriteReplacesJustTheRowsThatItNames() throws Exception {
    lake.commit(
        "CREATE TABLE t (n INT, p VARCHAR)",
        "ALTER TABLE t SET PARTITIONED BY (p)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'b'), (4, NULL), (5, 'c'), (NULL, 'c')");
    String table = lake.catalog() + ".main.t";
    assertThatThrownBy(
            () ->
                SPARK
                    .sql("SELECT 9 AS n, 'a' AS p")
                    .writeTo(table)
                    .overwrite(functions.expr("n = 1")))
        .hasMessageContaining("rows to keep");
    assertThatThrownBy(
            () ->
                SPARK
                    .sql("SELECT 9 AS n, 'c' AS p")
                    .writeTo(table)
                    .overwrite(functions.expr("n = 5")))
        .hasMessageContaining("rows to keep");
    lake.spark("INSERT OVERWRITE $.t PARTITION (p = 'a') VALUES (10)");
    lake.spark("INSERT OVERWRITE $.t PARTITION (p = NULL) VALUES (40)");
    assertThat(duck("FROM t")).containsExactly("10|a", "3|b", "40|null", "5|c", "null|c");
    SPARK
        .sql("SELECT * FROM VALUES (30, 'b'), (41, NULL), (60, 'd') AS v(n, p)")
        .writeTo(table)
        .overwritePartitions();
    assertThat(duck("FROM t")).containsExactly("10|a", "30|b", "41|null", "5|c", "60|d", "null|c");
    lake.spark("INSERT INTO $.t VALUES (6, 'c')");
    lake.repo.pull(lake.work);
    lake.commit("CALL ducklake_merge_adjacent_files('lake', 't')");
    assertThat(lake.files("t", "data_file")).hasSize(5);
    assertThat(lake.spark("SELECT n FROM $.t WHERE p = 'c'")).containsExactly("5", "6", "null");
    Dataset<Row> one = SPARK.sql("SELECT 7 AS n, 'a' AS p");
    one.writeTo(table).overwrite(functions.expr("p < 'c' OR p IS NULL"));
    one.writeTo(table).overwrite(functions.expr("NOT (p <=> 'a' OR p <=> 'd')"));
    for (String option : List.of("partitionOverwriteMode", "replaceWhere")) {
      assertThatThrownBy(
              () -> one.write().mode("overwrite").option(option, "dynamic").insertInto(table))
          .hasMessageContainingAll("no option", "overwritePartitions()");
    }
    assertThat(duck("FROM t")).containsExactly("60|d", "7|a", "7|a");

    lake.commit("CREATE TABLE fine AS SELECT TIMESTAMP_NS '2020-01-01 00:00:00.0000004' AS t");
    assertThatThrownBy(
            () ->
                SPARK
                    .sql("SELECT NULL AS t")
                    .writeTo(lake.catalog() + ".main.fine")
                    .overwrite(functions.expr("t <= TIMESTAMP_NTZ '2020-01-01 00:00:00'")))
        .hasMessageContaining("rows to keep");

    lake.spark(
        "CREATE TABLE $.days PARTITIONED BY (days(at)) AS SELECT timestamp_seconds(id * 43200) AS at, id FROM range(0, 80, 1, 4)");
    assertThat(duck("SELECT count(*) FROM ducklake_list_files('lake', 'days')"))
        .containsExactly("40");
    Dataset<Row> day = SPARK.sql("SELECT timestamp_seconds(86400) AS at, -1L AS id");
    assertThatThrownBy(() -> day.writeTo(lake.catalog() + ".main.days").overwritePartitions())
        .hasMessageContaining("overwrite(condition)");
    LocalSpark.with(
        Map.of("spark.sql.sources.partitionOverwriteMode", "dynamic"),
        () ->
            assertThatThrownBy(
                    () -> day.write().mode("overwrite").insertInto(lake.catalog() + ".main.days"))
                .hasMessageContaining("overwrite(condition)"));
    day.writeTo(lake.catalog() + ".main.days")
        .overwrite(
            functions.expr("at >= timestamp_seconds(86400) AND at < timestamp_seconds(172800)"));
    assertThat(duck("SELECT id FROM days WHERE id < 5")).containsExactly("-1", "0", "1", "4");

    for (int time = 0; time < 2; time++) {
      day.write().mode("append").bucketBy(2, "id").saveAsTable(lake.catalog() + ".main.hashed");
    }
    assertThat(duck("SELECT id FROM hashed")).containsExactly("-1", "-1");
  }

  @Test
  void anOverwriteDoesNotTrustTheStatisticsOfTheFirstRelease() throws Exception {
    Path zip =
        Path.of(System.getProperty("fdl.root"), "src/test/resources/dev/fdl/release/0.1.0.zip");
    Path old = folder.resolve("old");
    try (FileSystem archive = FileSystems.newFileSystem(zip);
        Stream<Path> entries = Files.walk(archive.getPath("/repo"))) {
      for (Path entry : entries.toList()) {
        Files.copy(entry, old.resolve(archive.getPath("/repo").relativize(entry).toString()));
      }
    }
    String sales = LocalSpark.catalog(Map.of("repo", old.toString())) + ".main.sales";
    String others = "SELECT * FROM " + sales + " WHERE region <> 'north'";
    List<String> expected = LocalSpark.rows(others);
    String overwrite =
        "INSERT INTO %s REPLACE WHERE region = 'north' SELECT * FROM %1$s LIMIT 0".formatted(sales);

    assertThatThrownBy(() -> SPARK.sql(overwrite)).hasMessageContaining("publish any other change");
    SPARK.sql("INSERT INTO %s SELECT * FROM %1$s WHERE region = 'north'".formatted(sales));
    SPARK.sql(overwrite);
    assertThat(LocalSpark.rows("SELECT * FROM " + sales)).isNotEmpty().isEqualTo(expected);
  }

  @Test
  void aDefaultIsDuckDbsOrIsRefused() throws Exception {
    lake.commit(
        "CREATE TABLE t (id INT, a VARCHAR DEFAULT 'it''s \\n', b DATE DEFAULT '2020-01-02', c DECIMAL(4,1) DEFAULT 1.5, d TIMESTAMP DEFAULT '2020-01-02 03:04:05', e TIMESTAMPTZ DEFAULT '2020-01-02 03:04:05+02', f INT, g BOOLEAN DEFAULT true)",
        "INSERT INTO t (id) VALUES (1)",
        "CREATE TABLE stamped (id INT, seen TIMESTAMP DEFAULT now())");
    lake.spark("INSERT INTO $.t VALUES (2" + ", DEFAULT".repeat(7) + ")");
    assertThat(duck("SELECT count(*) FROM t GROUP BY a, b, c, d, e, f, g")).containsExactly("2");
    assertRefused("INSERT INTO $.stamped VALUES (1, DEFAULT)", "seen", "give the column a value");
    lake.spark("INSERT INTO $.stamped VALUES (1, NULL)");
    assertThat(duck("FROM stamped")).containsExactly("1|null");
  }

  @Test
  void whatDoesNotFitIsRefusedAndLeavesNoFile() throws Exception {
    lake.repo.declare(
        lake.work,
        "ignore = ['tmp_*']\n[tables.t]\nkey = ['n']\n[checks]\nsmall = 'FROM t WHERE n > 100'");
    lake.commit(
        "CREATE TABLE t (n BIGINT NOT NULL)",
        "INSERT INTO t VALUES (50)",
        "CREATE VIEW v AS SELECT 1",
        "CREATE TABLE clock (t TIME)",
        "CREATE TABLE odd (u UTINYINT, s TIMESTAMP_S, id UUID, j JSON, text VARCHAR)");
    assertRefused("INSERT INTO $.t VALUES (50)", "key");
    assertRefused("INSERT INTO $.t VALUES (101)", "small");
    assertRefused("REPLACE TABLE $.t AS SELECT 1 AS n FROM range(2)", "key");
    SPARK.conf().set("spark.sql.files.maxRecordsPerFile", "2");
    try {
      assertRefused(
          "INSERT INTO $.t SELECT nullif(id, 15) FROM range(0, 16, 1, 4)", "\"n\" is NOT NULL");
      assertRefused(
          "CREATE TABLE $.half AS SELECT if(id = 15, raise_error('Out of luck'), id) AS n FROM range(0, 16, 1, 4)",
          "Out of luck");
    } finally {
      SPARK.conf().unset("spark.sql.files.maxRecordsPerFile");
    }
    assertRefused("INSERT INTO $.clock VALUES ('12:00')", "\"t\"", "time", "DuckDB");
    assertRefused("INSERT INTO $.odd VALUES (256, NULL, NULL, NULL, NULL)", "\"u\"", "256");
    assertRefused(
        "INSERT INTO $.odd VALUES (NULL, TIMESTAMP_NTZ '2020-01-01 00:00:00.5', NULL, NULL, NULL)",
        "\"s\"",
        "00:00:00.5");
    assertRefused(
        "INSERT INTO $.odd VALUES (NULL, NULL, '1-1-1-1-1', NULL, NULL)", "\"id\"", "no UUID");
    assertRefused("INSERT INTO $.odd VALUES (NULL, NULL, NULL, '{', NULL)", "\"j\"", "not JSON");
    assertRefused(
        "INSERT INTO $.odd VALUES (NULL, NULL, NULL, NULL, CAST(X'FF' AS STRING))",
        "\"text\"",
        "not UTF-8");
    for (String value :
        List.of(
            "INTERVAL 1 DAY",
            "INTERVAL 1 YEAR",
            "NULL",
            "parse_json('1')",
            "'a' COLLATE UTF8_LCASE",
            "struct()")) {
      assertRefused(
          "CREATE TABLE $.more AS SELECT named_struct('inner', " + value + ") AS outer",
          "\"outer.inner\"",
          "DuckLake lacks");
    }
    assertRefused("CREATE TABLE $.more (n INT) LOCATION '/elsewhere'", "location");
    assertRefused("CREATE TABLE $.more (n INT) PARTITIONED BY (days(n))", "cannot partition");
    assertRefused(
        "CREATE TABLE $.more (n INT) PARTITIONED BY (truncate(3, n))", "cannot partition");
    assertRefused("CREATE TABLE $.more (s STRUCT<n: INT NOT NULL>)", "\"s.n\"", "whole columns");
    assertRefused("CREATE TABLE " + lake.catalog() + ".fdl.t (n INT)", "only shows the history");
    assertRefused("INSERT INTO $.t WITH (message = ' ') SELECT raise_error('Too late')", "message");
    assertRefused(
        "CREATE TABLE $.more PARTITIONED BY (b) AS SELECT X'FF' AS b", "\"b\"", "its bucket");
    assertRefused("CREATE TABLE $.V (n INT)", "taken");
    assertRefused("CREATE TABLE $.tmp_1 (n INT)", "ignored");
    assertRefused("CREATE TABLE " + lake.catalog() + ".nowhere.t (n INT)", "no schema");
    lake.spark(
        "MERGE INTO $.t USING (SELECT id AS n FROM range(50, 52)) AS s ON t.n = s.n WHEN NOT MATCHED THEN INSERT *");
    assertThat(duck("FROM t")).containsExactly("50", "51");

    lake.spark("CREATE TABLE $.lists (l ARRAY<INT> NOT NULL, s STRUCT<n: INT> NOT NULL)");
    lake.spark("INSERT INTO $.lists VALUES (array(1, NULL), named_struct('n', NULL))");
    assertRefused("INSERT INTO $.lists VALUES (NULL, named_struct('n', 1))", "\"l\" is NOT NULL");
    assertThat(duck("FROM lists WHERE s.n IS NULL")).containsExactly("[1|null]|(null)");
  }

  @Test
  void anAppendJoinsOthersButAnOverwriteDoesNot() throws Exception {
    lake.commit("CREATE TABLE t (n BIGINT)", "CREATE TABLE other (n INT)");
    lake.spark("INSERT INTO $.t" + rowsWhile(() -> lake.commit("INSERT INTO t VALUES (100)")));
    assertThat(duck("SELECT count(DISTINCT rowid), sum(n) FROM t")).containsExactly("7|115");
    lake.spark(
        "INSERT OVERWRITE $.t" + rowsWhile(() -> lake.commit("INSERT INTO other VALUES (1)")));
    assertThat(duck("SELECT sum(n), (FROM other) FROM t")).containsExactly("15|1");

    Map<String, String> races = new LinkedHashMap<>();
    races.put("INSERT OVERWRITE $.t", "INSERT INTO t VALUES (100)");
    races.put("REPLACE TABLE $.t AS", "DELETE FROM t WHERE n = 1");
    races.put("INSERT INTO $.t", "ALTER TABLE t SET PARTITIONED BY (n)");
    races.forEach(
        (ours, theirs) ->
            assertThatThrownBy(() -> lake.spark(ours + rowsWhile(() -> lake.commit(theirs))))
                .hasMessageContainingAll(
                    "\"main.t\" was changed meanwhile", "Nothing was published"));
    assertThatThrownBy(
            () ->
                lake.spark(
                    "CREATE TABLE $.new AS"
                        + rowsWhile(() -> lake.commit("CREATE TABLE new (a INT)"))))
        .hasMessageContaining("taken");
    assertThat(duck("SELECT sum(n) FROM t")).containsExactly("114");

    Dataset<Row> earlier = SPARK.table(lake.catalog() + ".main.t").where("n > 0");
    lake.commit("INSERT INTO other VALUES (2)");
    earlier.writeTo(lake.catalog() + ".main.t").overwrite(functions.expr("n < 0"));
    lake.repo.pull(lake.work);
    lake.commit("INSERT INTO t VALUES (1000)");
    assertThatThrownBy(
            () -> earlier.write().mode("overwrite").insertInto(lake.catalog() + ".main.t"))
        .hasMessageContaining("changed meanwhile");
    assertThatThrownBy(() -> earlier.writeTo(lake.catalog() + ".main.t").overwritePartitions())
        .hasMessageContaining("changed meanwhile");
    assertThatThrownBy(() -> earlier.writeTo(lake.catalog() + ".main.t").replace())
        .hasMessageContaining("changed meanwhile");
    lake.spark("REPLACE TABLE $.t AS SELECT * FROM $.t VERSION AS OF 'v2'");
    assertThat(duck("FROM t")).containsExactly("100");
  }

  @Test
  void aPruneLeavesARunningJobsFilesAndALostFileIsRefused() {
    lake.commit("CREATE TABLE t (n BIGINT)");
    inSmallFiles(
        () ->
            lake.spark(
                "INSERT INTO $.t"
                    + rowsWhile(
                        () ->
                            lake.repo.prune(
                                lake.repo.planPrune(
                                    RetentionOptions.defaults().withGrace(Duration.ZERO))))));
    assertThat(MEANWHILE.get()).isNull();
    assertThat(duck("SELECT sum(n) FROM t")).containsExactly("15");

    // An hour with no sign of life looks like a driver that has died.
    inSmallFiles(
        () ->
            assertThatThrownBy(
                    () ->
                        lake.spark(
                            "INSERT INTO $.t"
                                + rowsWhile(
                                    () -> {
                                      try {
                                        for (Path file : files()) {
                                          Files.setLastModifiedTime(
                                              file,
                                              FileTime.from(Instant.now().minusSeconds(3700)));
                                        }
                                      } catch (IOException e) {
                                        throw new UncheckedIOException(e);
                                      }
                                      lake.repo.prune(
                                          lake.repo.planPrune(
                                              RetentionOptions.defaults()
                                                  .withGrace(Duration.ZERO)));
                                    })))
                .hasMessageContaining("files are missing"));
    assertThat(duck("SELECT sum(n) FROM t")).containsExactly("15");
  }

  @Test
  void onlyTheAttemptThatSparkAcceptsCounts() throws Exception {
    lake.commit("CREATE TABLE t (n BIGINT)");
    TableCatalog catalog =
        (TableCatalog) SPARK.sessionState().catalogManager().catalog(lake.catalog());
    SupportsWrite table =
        (SupportsWrite)
            catalog.loadTable(
                Identifier.of(new String[] {"main"}, "t"), Set.of(TableWritePrivilege.INSERT));
    BatchWrite job =
        table
            .newWriteBuilder(
                new LogicalWriteInfoImpl(
                    "job",
                    new StructType(),
                    CaseInsensitiveStringMap.empty(),
                    Optional.empty(),
                    Optional.empty()))
            .build()
            .toBatch();
    DataWriterFactory tasks = job.createBatchWriterFactory(() -> 1);
    List<DataWriter<InternalRow>> attempts =
        List.of(tasks.createWriter(0, 1), tasks.createWriter(0, 2), tasks.createWriter(0, 3));
    for (DataWriter<InternalRow> attempt : attempts) {
      attempt.write(new GenericInternalRow(new Object[] {7L}));
    }
    attempts.get(0).commit();
    job.commit(new WriterCommitMessage[] {attempts.get(1).commit()});
    attempts.get(2).abort();

    assertThat(duck("FROM t")).containsExactly("7");
    assertThat(files()).hasSize(1);
  }
}
