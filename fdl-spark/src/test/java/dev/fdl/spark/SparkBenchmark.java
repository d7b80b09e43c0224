package dev.fdl.spark;

import dev.fdl.common.files.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Times a scan through the catalog against {@code spark.read.parquet} on the same files, planning
 * included. Arguments: the number of rows, and of timed runs.
 */
public final class SparkBenchmark {
  private static final int FILES = 10;
  private static final int WARM_UPS = 3;

  private SparkBenchmark() {}

  public static void main(String[] args) throws IOException {
    long rows = args.length > 0 ? Long.parseLong(args[0]) : 10_000_000;
    int runs = args.length > 1 ? Integer.parseInt(args[1]) : 7;
    try (Scratch scratch = Scratch.create();
        TestLake lake = new TestLake(Files.createDirectory(scratch.resolve("bench")))) {
      lake.sql("CREATE TABLE t (id BIGINT, amount DOUBLE, day DATE, name VARCHAR)");
      for (int file = 0; file < FILES; file++) {
        lake.sql(
            """
            INSERT INTO t SELECT range, hash(range) %% 100000 / 4, DATE '2020-01-01' + (range %% 2000)::INT,
              'name ' || hash(range) %% 5000 FROM range(%s, %s)
            """
                .formatted(rows * file / FILES, rows * (file + 1) / FILES));
      }
      lake.commit();
      String[] files =
          lake.files("t", "data_file").stream().map(Path::toString).toArray(String[]::new);
      lake.commit("DELETE FROM t WHERE hash(id) % 10 = 0");
      String table = lake.catalog() + ".main.t";
      SparkSession spark = LocalSpark.SESSION;
      Supplier<Dataset<Row>> plain = () -> spark.read().parquet(files);
      Supplier<Dataset<Row>> whole = () -> spark.read().option("versionAsOf", "v1").table(table);
      String filter = "id BETWEEN 1000 AND 2000";

      System.out.printf(
          "Spark %s, %,d rows in %d files, median of %d runs%n",
          spark.version(), rows, files.length, runs);
      compare("scan", runs, whole, plain, totals(plain));
      compare(
          "scan, a tenth deleted",
          runs,
          () -> spark.table(table),
          plain,
          lake.rows("SELECT count(*), sum(id), sum(amount), max(day), sum(length(name)) FROM t"));
      Supplier<Dataset<Row>> filtered = () -> plain.get().where(filter);
      compare(
          "selective filter", runs, () -> whole.get().where(filter), filtered, totals(filtered));
      System.out.printf(
          "The filter reads %s%n",
          whole
              .get()
              .where(filter)
              .queryExecution()
              .explainString(org.apache.spark.sql.execution.ExplainMode.fromString("formatted"))
              .replaceFirst("(?s).*?(\\d+ of \\d+ files).*", "$1"));
      spark.stop();
    }
  }

  private static void compare(
      String name,
      int runs,
      Supplier<Dataset<Row>> ours,
      Supplier<Dataset<Row>> plain,
      List<String> expected) {
    if (!totals(ours).equals(expected)) {
      throw new IllegalStateException(name + " gave " + totals(ours) + " for " + expected);
    }
    double[][] millis = new double[2][runs];
    for (int run = -WARM_UPS; run < runs; run++) {
      for (int turn = 0; turn < 2; turn++) {
        int side = Math.floorMod(run + turn, 2);
        long start = System.nanoTime();
        totals(side == 0 ? ours : plain);
        millis[side][Math.max(run, 0)] = (System.nanoTime() - start) / 1e6;
      }
    }
    double fdl = median(millis[0]);
    double parquet = median(millis[1]);
    System.out.printf(
        Locale.ROOT,
        "%-22s fdl %6.0f ms   spark.read.parquet %6.0f ms   ratio %.2f%n",
        name,
        fdl,
        parquet,
        fdl / parquet);
  }

  private static List<String> totals(Supplier<Dataset<Row>> table) {
    return LocalSpark.rows(
        table
            .get()
            .selectExpr("count(*)", "sum(id)", "sum(amount)", "max(day)", "sum(length(name))"));
  }

  static double median(double[] values) {
    Arrays.sort(values);
    return values[values.length / 2];
  }
}
