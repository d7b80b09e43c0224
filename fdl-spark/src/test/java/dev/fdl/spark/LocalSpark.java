package dev.fdl.spark;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One Spark on loopback for all tests. It ends with the JVM. */
final class LocalSpark {
  private static final AtomicInteger CATALOGS = new AtomicInteger();

  static final SparkSession SESSION =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.ui.enabled", false)
          // Otherwise each generated class is first asked for over the network.
          .config("spark.sql.artifact.isolation.enabled", false)
          .config("spark.sql.shuffle.partitions", 2)
          .config("spark.sql.warehouse.dir", System.getProperty("java.io.tmpdir") + "/fdl-unused")
          .config("spark.sql.datetime.java8API.enabled", true)
          .config("spark.sql.session.timeZone", "Asia/Kolkata")
          .getOrCreate();

  private LocalSpark() {}

  /** Registers a catalog under a new name, and returns that. */
  static String catalog(Map<String, String> options) {
    String name = "lake" + CATALOGS.incrementAndGet();
    SESSION.conf().set("spark.sql.catalog." + name, FdlCatalog.class.getName());
    SESSION
        .conf()
        .set("spark.sql.catalog." + name + ".extension.dir", TestLake.EXTENSIONS.toString());
    options.forEach(
        (key, value) -> SESSION.conf().set("spark.sql.catalog." + name + "." + key, value));
    return name;
  }

  static List<String> rows(String sql) {
    return rows(SESSION.sql(sql));
  }

  static List<String> rows(Dataset<Row> result) {
    return result.collectAsList().stream().map(Rows::text).sorted().toList();
  }

  /** Runs with some of the session's settings changed. */
  static void with(Map<String, String> settings, Runnable action) {
    settings.forEach((key, value) -> SESSION.conf().set(key, value));
    try {
      action.run();
    } finally {
      settings.keySet().forEach(key -> SESSION.conf().unset(key));
    }
  }
}
