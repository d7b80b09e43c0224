package dev.fdl.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.spark.internal.local.CsvQuery;
import dev.fdl.stores.MinioBucket;
import dev.fdl.testing.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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
  void theExamplePrintsCsv() throws Exception {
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
    }
  }

  @Test
  void twoExecutorsReadFromS3WithoutDuckDb() throws Exception {
    MinioBucket bucket = MinioBucket.create();
    Map<String, String> s3 = bucket.environment();
    String query = "SELECT count(*), sum(n), max(place) FROM lake.main.t";
    String expected;
    try (TestLake lake = new TestLake(folder, bucket.open())) {
      lake.commit(
          "CREATE TABLE t (place VARCHAR, n BIGINT, filler VARCHAR)",
          "ALTER TABLE t SET PARTITIONED BY (place)",
          "INSERT INTO t SELECT 'p ' || range % 4, range, md5(range::VARCHAR) FROM range(40000)",
          "DELETE FROM t WHERE n % 3 = 0");
      expected = lake.rows(query).get(0).replace('|', ',');
    }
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
    Output output =
        run(
            Map.of("SPARK_HOME", home.toString(), "SPARK_SCALA_VERSION", "2.13"),
            Jvm.onClassPath(
                home.resolve("jars") + "/*",
                "@" + ROOT.resolve("fdl-spark/jvm.options"),
                "org.apache.spark.deploy.SparkSubmit",
                "--properties-file",
                settings.toString(),
                "--jars",
                TARGET.resolve("fdl-spark.jar").toString(),
                "--class",
                CsvQuery.class.getName(),
                "spark-internal",
                bucket.url(),
                query));
    assertThat(output.out()).as(output.err()).endsWith("\n" + expected + "\n");

    Map<String, String> logs = new HashMap<>(Map.of("driver", output.err()));
    try (Stream<Path> files = Files.walk(home)) {
      for (Path file : files.filter(PackagedIT::isLog).toList()) {
        logs.put(home.relativize(file).toString(), new String(Files.readAllBytes(file), UTF_8));
      }
    }
    List<String> executors =
        logs.keySet().stream().filter(name -> name.contains("classes-")).toList();
    assertThat(executors).hasSize(2);
    for (String executor : executors) {
      assertThat(logs.get(executor).contains("VectorizedParquetRecordReader"))
          .as(executor)
          .isTrue();
      assertThat(logs.get(executor).contains("org.duckdb")).as(executor).isFalse();
    }
    assertThat(logs.values().stream().anyMatch(log -> log.contains("physicalPlanDescription")))
        .isTrue();
    logs.forEach(
        (name, log) ->
            assertThat(log.contains(s3.get("AWS_SECRET_ACCESS_KEY"))).as(name).isFalse());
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
