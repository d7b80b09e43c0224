package dev.fdl.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/**
 * A Spark in a process of its own, with the shaded jar, that runs the statements that it is sent.
 */
public final class SparkProcess implements AutoCloseable {
  private static final String ROW = "row ";
  private static final String END = "end";

  final Process process;
  private final Path log;
  private final BufferedReader answers;

  SparkProcess(ProcessBuilder builder, Path folder) throws IOException {
    log = folder.resolve("driver.log");
    process = builder.directory(folder.toFile()).redirectError(log.toFile()).start();
    answers = process.inputReader(UTF_8);
    CompletableFuture.delayedExecutor(10, TimeUnit.MINUTES).execute(this::close);
  }

  /** Takes the repository, and the folder of DuckDB's extensions. */
  public static void main(String[] arguments) throws IOException {
    SparkConf conf =
        new SparkConf()
            .setIfMissing("spark.master", "local[2]")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.ui.enabled", "false")
            .set("spark.sql.artifact.isolation.enabled", "false")
            .set("spark.sql.shuffle.partitions", "2")
            .set("spark.sql.datetime.java8API.enabled", "true")
            .set("spark.sql.catalog.lake", FdlCatalog.class.getName())
            .set("spark.sql.catalog.lake.repo", arguments[0])
            .set("spark.sql.catalog.lake.extension.dir", arguments[1]);
    SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
    PrintStream out = new PrintStream(System.out, true, UTF_8);
    BufferedReader statements = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String sql = statements.readLine(); sql != null; sql = statements.readLine()) {
      try {
        spark.sql(sql).collectAsList().forEach(row -> out.println(ROW + Rows.text(row)));
        out.println(END);
      } catch (Exception e) {
        out.println(END + " " + e.toString().replace('\n', ' '));
      }
    }
    spark.stop();
  }

  /** With {@code $} for the lake's main schema. */
  List<String> rows(String sql) {
    try {
      process.getOutputStream().write((sql.replace("$", "lake.main") + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
      List<String> rows = new ArrayList<>();
      for (String line = answers.readLine(); line != null; line = answers.readLine()) {
        if (line.equals(END)) {
          return rows.stream().sorted().toList();
        } else if (line.startsWith(END + " ")) {
          throw new IllegalStateException(sql + ": " + line);
        } else if (line.startsWith(ROW)) {
          rows.add(line.substring(ROW.length()));
        }
      }
      throw new IllegalStateException(Files.readString(log));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Lets Spark finish its logs. */
  void stop() throws IOException, InterruptedException {
    process.getOutputStream().close();
    process.waitFor(1, TimeUnit.MINUTES);
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }
}
