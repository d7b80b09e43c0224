package dev.fdl.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.testing.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shaded jar, in processes that have nothing else of fdl. */
class PackagedIT {
  private static final Path ROOT = Path.of(System.getProperty("fdl.root"));
  private static final Path TARGET = ROOT.resolve("fdl-spark/target");

  @TempDir Path folder;

  private record Output(int status, String out, String err) {}

  @Test
  void theExamplePrintsCsvAndWrites() throws Exception {
    try (TestLake lake = new TestLake(folder)) {
      lake.commit(
          "CREATE TABLE t AS SELECT 'Liège, \"BE\"' AS a, '' AS b, NULL::INT AS c, 1.50 AS d");
      lake.commit("DELETE FROM t");
      Output output =
          run(
              Map.of("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"),
              new ProcessBuilder(
                  ROOT.resolve("examples/spark.sh").toString(),
                  "a lake%20",
                  "SELECT *, d FROM lake.main.t VERSION AS OF 'v1'"));
      assertThat(output.out())
          .as(output.err())
          .isEqualTo("a,b,c,d,d\n\"Liège, \"\"BE\"\"\",\"\",,1.50,1.50\n");
      assertThat(output.status()).isZero();

      lake.repo.declare(lake.work, "iceberg.branches = ['main']");
      lake.commit();
      output =
          run(
              Map.of(
                  "JAVA_TOOL_OPTIONS",
                  "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
                  "FDL_EXTENSION_DIR",
                  TestLake.EXTENSIONS.toString()),
              new ProcessBuilder(
                  ROOT.resolve("examples/spark.sh").toString(),
                  "a lake%20",
                  "CREATE TABLE u AS SELECT 7 AS n",
                  "message=Add a=7",
                  "author=Job"));
      assertThat(output.status()).as(output.err()).isZero();
      lake.repo.pull(lake.work);
      assertThat(lake.rows("FROM u")).containsExactly("7");
      assertThat(lake.repo.resolve(Revision.head()).message()).isEqualTo("Add a=7");
      assertThat(Path.of(lake.repo.location(), "iceberg/main/v1/namespaces/main/tables/u"))
          .exists();
    }
  }

  @Test
  void twoExecutorsReadAndWriteS3WithoutDuckDbThoughOneIsKilled() throws Exception {
    MinioBucket bucket = MinioBucket.create();
    Map<String, String> s3 = bucket.environment();
    String query = "SELECT count(*), sum(n), max(place) FROM lake.main.";
    try (TestLake lake = new TestLake(folder, bucket.open())) {
      lake.repo.declare(lake.work, "tables.copy.key = ['n']");
      lake.commit(
          "CREATE TABLE t (place VARCHAR, n BIGINT, filler VARCHAR)",
          "ALTER TABLE t SET PARTITIONED BY (place)",
          "INSERT INTO t SELECT 'p ' || range % 4, range, md5(range::VARCHAR) FROM range(40000)",
          "DELETE FROM t WHERE n % 3 = 0");
      List<String> expected = lake.rows(query + "t");
      Path home = sparkHome();
      Path settings = folder.resolve("spark.conf");
      Files.writeString(
          settings,
          """
        spark.master local-cluster[2,1,1024]
        spark.cores.max 2
        spark.scheduler.minRegisteredResourcesRatio 1
        spark.scheduler.maxRegisteredResourcesWaitingTime 300s
        spark.driver.host 127.0.0.1
        spark.ui.enabled false
        spark.eventLog.enabled true
        spark.eventLog.compress false
        spark.eventLog.dir %1$s
        spark.executor.extraJavaOptions -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xlog:class+load:file=%1$s/classes-%%p
        spark.sql.catalog.lake.s3.endpoint %2$s
        spark.sql.catalog.lake.s3.access.key %3$s
        spark.sql.catalog.lake.s3.secret.key %4$s
        """
              .formatted(
                  Files.createDirectory(home.resolve("logs")),
                  bucket.endpoint(),
                  s3.get("AWS_ACCESS_KEY_ID"),
                  s3.get("AWS_SECRET_ACCESS_KEY")));
      ProcessBuilder submit =
          Jvm.onClassPath(
              home.resolve("jars") + "/*",
              "@" + ROOT.resolve("fdl-spark/jvm.options"),
              "org.apache.spark.deploy.SparkSubmit",
              "--properties-file",
              settings.toString(),
              "--jars",
              TARGET.resolve("fdl-spark.jar").toString(),
              "--class",
              SparkProcess.class.getName(),
              testJar().toString(),
              bucket.url(),
              TestLake.EXTENSIONS.toString());
      submit
          .environment()
          .putAll(Map.of("SPARK_HOME", home.toString(), "SPARK_SCALA_VERSION", "2.13"));
      try (SparkProcess spark = new SparkProcess(submit, folder);
          Store store = bucket.open()) {
        assertThat(spark.rows(query + "t")).isEqualTo(expected);
        List<ProcessHandle> executors =
            spark
                .process
                .children()
                .filter(child -> child.info().commandLine().orElse("").contains("-Xlog:class+load"))
                .toList();
        assertThat(executors).hasSize(2);
        spark.rows("SET spark.sql.files.maxRecordsPerFile = 2000");
        CompletableFuture<List<String>> write =
            CompletableFuture.supplyAsync(
                () ->
                    spark.rows(
                        "CREATE TABLE $.copy AS SELECT * FROM $.t WHERE n % 100 <> 1 OR reflect('java.lang.Thread', 'sleep', 40L) IS NOT NULL"));
        while (!write.isDone() && filesOfCopy(store).size() < 4) {
          Thread.sleep(50);
        }
        executors.get(0).destroyForcibly();
        write.get();
        assertThat(spark.rows(query + "copy")).isEqualTo(expected);
        spark.stop();

        lake.repo.pull(lake.work);
        assertThat(
                lake.rows("(FROM t EXCEPT ALL FROM copy) UNION ALL (FROM copy EXCEPT ALL FROM t)"))
            .isEmpty();
        assertThat(lake.rows("SELECT count(*) FROM ducklake_list_files('lake', 'copy')"))
            .containsExactly(filesOfCopy(store).size() + "");
        assertThat(lake.repo.log()).hasSize(2);
        assertThat(lake.repo.verify(VerifyOptions.defaults().withDeep(true)).damage()).isEmpty();
      }
      assertLogs(home, s3);
    }
  }

  private static List<Key> filesOfCopy(Store store) throws IOException {
    List<Key> keys = new ArrayList<>();
    store.list("data/main/copy/", file -> keys.add(file.key()));
    return keys;
  }

  private void assertLogs(Path home, Map<String, String> s3) throws IOException {
    Map<String, String> logs =
        new HashMap<>(Map.of("driver", Files.readString(folder.resolve("driver.log"))));
    try (Stream<Path> files = Files.walk(home)) {
      for (Path file : files.filter(PackagedIT::isLog).toList()) {
        logs.put(home.relativize(file).toString(), new String(Files.readAllBytes(file), UTF_8));
      }
    }
    List<String> executors =
        logs.keySet().stream().filter(name -> name.contains("classes-")).toList();
    assertThat(executors)
        .filteredOn(
            executor ->
                logs.get(executor).contains("VectorizedParquetRecordReader")
                    && logs.get(executor).contains("write.RowWriter"))
        .hasSizeGreaterThanOrEqualTo(2);
    assertThat(executors).noneMatch(executor -> logs.get(executor).contains("org.duckdb"));
    assertThat(logs.values().stream().anyMatch(log -> log.contains("ExecutorLostFailure")))
        .isTrue();
    assertThat(logs.values().stream().anyMatch(log -> log.contains("physicalPlanDescription")))
        .isTrue();
    logs.forEach(
        (name, log) ->
            assertThat(log.contains(s3.get("AWS_SECRET_ACCESS_KEY"))).as(name).isFalse());
  }

  private Path testJar() {
    Path jar = folder.resolve("tests.jar");
    ToolProvider.findFirst("jar")
        .orElseThrow()
        .run(
            System.out,
            System.err,
            "cf",
            jar.toString(),
            "-C",
            TARGET.resolve("test-classes").toString(),
            "dev");
    return jar;
  }

  private static boolean isLog(Path file) {
    return Files.isRegularFile(file) && !file.toString().endsWith(".jar");
  }

  /** As much of an installed Spark as it takes to start executors. */
  private Path sparkHome() throws IOException {
    Path jars = Files.createDirectories(folder.resolve("spark/jars"));
    String classPath = Files.readString(TARGET.resolve("spark.classpath")).strip();
    int count = 0;
    for (String jar : classPath.split(File.pathSeparator, -1)) {
      Files.copy(Path.of(jar), jars.resolve(count++ + ".jar"));
    }
    return jars.getParent();
  }

  private Output run(Map<String, String> environment, ProcessBuilder builder) throws Exception {
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    builder.directory(folder.toFile()).redirectOutput(out.toFile()).redirectError(err.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      assertThat(process.waitFor(10, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
    return new Output(process.exitValue(), Files.readString(out), Files.readString(err));
  }
}
