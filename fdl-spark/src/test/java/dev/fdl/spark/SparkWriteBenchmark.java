package dev.fdl.spark;

import dev.fdl.common.files.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Times a write through the catalog against {@code df.write.parquet} and Iceberg's writer, all with
 * Snappy, and then the driver's share by the number of files. Arguments: the number of rows, and of
 * timed runs.
 */
public final class SparkWriteBenchmark {
  private static final SparkSession SPARK = LocalSpark.SESSION;

  private interface Writer {
    void write(Dataset<Row> rows, int run) throws Exception;
  }

  private SparkWriteBenchmark() {}

  public static void main(String[] args) throws Exception {
    long rows = args.length > 0 ? Long.parseLong(args[0]) : 20_000_000;
    int runs = args.length > 1 ? Integer.parseInt(args[1]) : 5;
    try (Scratch scratch = Scratch.create();
        TestLake lake = new TestLake(Files.createDirectory(scratch.resolve("bench")))) {
      SPARK.conf().set("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog");
      SPARK.conf().set("spark.sql.catalog.ice.type", "hadoop");
      SPARK.conf().set("spark.sql.catalog.ice.warehouse", scratch.resolve("iceberg").toString());
      List<Writer> writers =
          List.of(
              (data, run) -> data.writeTo(lake.catalog() + ".main.t" + run).create(),
              (data, run) -> data.write().parquet(scratch.resolve("plain" + run).toString()),
              (data, run) ->
                  data.writeTo("ice.main.t" + run)
                      .tableProperty("write.parquet.compression-codec", "snappy")
                      .create());
      double[][] seconds = new double[writers.size()][runs];
      for (int run = 0; run <= runs; run++) {
        for (int turn = 0; turn < writers.size(); turn++) {
          int side = (run + turn) % writers.size();
          long start = System.nanoTime();
          writers.get(side).write(data(rows, 4), run);
          // The first run warms up.
          seconds[side][Math.max(run - 1, 0)] = (System.nanoTime() - start) / 1e9;
        }
      }
      requireRows(lake, "t1", rows);
      double[] medians = Stream.of(seconds).mapToDouble(SparkBenchmark::median).toArray();
      System.out.printf(
          Locale.ROOT,
          "write %,d rows: fdl %.2f s   df.write.parquet %.2f s, ratio %.2f   Iceberg %.2f s, ratio %.2f%n",
          rows,
          medians[0],
          medians[1],
          medians[0] / medians[1],
          medians[2],
          medians[0] / medians[2]);
      driverSeconds(scratch.resolve("warm"), 1000);
      double few = driverSeconds(scratch.resolve("few"), 1000);
      double many = driverSeconds(scratch.resolve("many"), 10_000);
      System.out.printf(
          Locale.ROOT,
          "driver: 1,000 files %.2f s   10,000 files %.2f s   ratio %.1f%n",
          few,
          many,
          many / few);
      SPARK.stop();
    }
  }

  /** From the end of the last task to the end of the statement. */
  private static double driverSeconds(Path folder, int files) throws Exception {
    AtomicLong lastTask = new AtomicLong();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            lastTask.accumulateAndGet(task.taskInfo().finishTime(), Math::max);
          }
        };
    SPARK.sparkContext().addSparkListener(listener);
    try (TestLake lake = new TestLake(Files.createDirectory(folder))) {
      data(files * 10L, 10)
          .writeTo(lake.catalog() + ".main.t")
          .option("maxRecordsPerFile", "10")
          .create();
      double seconds = (System.currentTimeMillis() - lastTask.get()) / 1e3;
      requireRows(lake, "t", files * 10L);
      if (lake.files("t", "data_file").size() != files) {
        throw new IllegalStateException("Not " + files + " files");
      }
      return seconds;
    } finally {
      SPARK.sparkContext().removeSparkListener(listener);
    }
  }

  private static void requireRows(TestLake lake, String table, long rows) {
    lake.repo.pull(lake.work);
    if (!lake.rows("SELECT sum(id) FROM " + table)
        .equals(List.of(Long.toString(rows * (rows - 1) / 2)))) {
      throw new IllegalStateException("DuckDB reads other rows from " + table);
    }
  }

  private static Dataset<Row> data(long rows, int tasks) {
    return SPARK
        .range(0, rows, 1, tasks)
        .selectExpr(
            "id",
            "pmod(hash(id), 100000) / 4 AS amount",
            "date_add(DATE '2020-01-01', CAST(id % 2000 AS INT)) AS day",
            "'name ' || pmod(hash(id), 5000) AS name");
  }
}
