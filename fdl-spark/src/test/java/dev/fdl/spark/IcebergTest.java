package dev.fdl.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.iceberg.Iceberg;
import dev.fdl.serve.LakeServer;
import dev.fdl.serve.ServeOptions;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Nginx;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.spark.Spark3Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** With Iceberg's own jar and none of fdl's, Spark returns the rows that DuckLake does. */
class IcebergTest {
  private static final AtomicInteger CATALOGS = new AtomicInteger();
  private static final RepoOptions OPTIONS = dev.fdl.testing.TestLake.options();

  @TempDir Path folder;

  /** For more, run with {@code -Dfdl.iceberg.seeds=20}. */
  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("fdl.iceberg.seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void sparkAgreesWithDuckLakeEverywhere(int seed) throws Exception {
    MinioBucket bucket = MinioBucket.create();
    Store store = Stores.open(folder.resolve("towns").toString());
    ServeOptions withToken =
        new ServeOptions(
            "127.0.0.1", 0, Optional.of("hunter2"), Optional.empty(), System.err::println);
    try (TestLake lake = new TestLake(folder, store);
        LakeServer server = LakeServer.start(store, OPTIONS, withToken);
        Nginx nginx = new Nginx(folder.resolve("nginx"), folder, "");
        Store inBucket = bucket.open();
        Store mirror = Stores.open(folder.resolve("mirror").toString())) {
      RandomTable table = new RandomTable(lake, new Random(new SplittableRandom(seed).nextLong()));
      lake.sql(
          "CREATE TABLE others (u UUID, b BLOB, m MAP(VARCHAR, INTEGER), l STRUCT(a INTEGER)[], s TIMESTAMP_S, t TIME, j JSON, i INTERVAL, v VARIANT, g GEOMETRY)",
          "INSERT INTO others VALUES (uuid(), 'abc', MAP {'a': 1}, [{a: 1}], '2020-01-01', '12:00', '[]', '1 month', 7, 'POINT (1 2)')",
          "INSERT INTO others (u) VALUES (NULL)",
          "CREATE TABLE unsigned AS SELECT 255::UTINYINT AS n, 65535::USMALLINT AS w, [1] AS l",
          "CREATE TABLE direct AS SELECT u, b, m, l, s FROM others");
      Map<String, List<String>> expected = new LinkedHashMap<>();
      for (int version = 0; version < 3; version++) {
        for (int change = 0; change < 5; change++) {
          table.change();
        }
        lake.commit("CREATE OR REPLACE TEMP TABLE plain AS FROM t");
        expected.clear();
        expected.put("SELECT * FROM $.t", lake.rows("FROM plain"));
        expected.put(
            "SELECT count(*), min(id), max(id) FROM $.t",
            lake.rows("SELECT count(*), min(id), max(id) FROM plain"));
        for (int i = 0; i < 4; i++) {
          RandomTable.Filter filter = table.filter(2);
          expected.put(
              "SELECT id FROM $.t WHERE " + filter.spark(),
              lake.rows("SELECT id FROM plain WHERE " + filter.duck()));
        }
        Iceberg.export(store, OPTIONS, Revision.head(), Optional.empty());
        assertAgrees(expected, bucket, Map.of("uri", nginx.url() + "towns/iceberg/main"));
      }
      expected.put("SELECT * FROM $.unsigned", List.of("255|65535|[1]"));
      expected.put("SELECT * FROM $.direct", lake.rows("FROM direct"));
      expected.put(
          "SELECT * FROM $.others",
          lake.rows(
              "SELECT u, b, m, l, s, t::VARCHAR, j::VARCHAR, i::VARCHAR, v::VARCHAR, g::VARCHAR FROM others"));
      assertAgrees(
          expected, bucket, Map.of("uri", server.url() + "iceberg/main", "token", "hunter2"));

      lake.repo.mirror(mirror);
      String onHost =
          Iceberg.export(mirror, OPTIONS, Revision.head(), Optional.of(nginx.url() + "mirror/"))
              .catalog();
      assertAgrees(expected, bucket, Map.of("uri", onHost));

      lake.repo.mirror(inBucket);
      Iceberg.export(inBucket, OPTIONS, Revision.head(), Optional.empty());
      bucket.allowAnyone("GetObject");
      assertAgrees(
          expected,
          bucket,
          Map.of("uri", bucket.endpoint() + "/" + bucket.name() + "/lake/iceberg/main"));
    }
  }

  @Test
  void icebergReadsTheFilesThatSparkWroteAndSkipsSome() throws Exception {
    MinioBucket bucket = MinioBucket.create();
    try (TestLake lake = new TestLake(folder, Stores.open(folder.resolve("towns").toString()))) {
      lake.repo.declare(lake.work, "iceberg.branches = ['main']");
      lake.commit();
      lake.spark(
          "CREATE TABLE $.t PARTITIONED BY (bucket(4, n), p) AS SELECT id AS n, 'p' || id % 2 AS p, array(named_struct('a', id)) AS l FROM range(200)");
      try (Nginx nginx = new Nginx(folder.resolve("nginx"), folder, "")) {
        String name = catalog(bucket, Map.of("uri", nginx.url() + "towns/iceberg/main"));
        for (Map.Entry<String, Integer> filter :
            Map.of("true", 8, "p = 'p1'", 4, "n = 77", 2, "n > 198", 1).entrySet()) {
          String query = "SELECT * FROM $.t WHERE " + filter.getKey();
          assertThat(LocalSpark.rows(query.replace("$", name + ".main")))
              .isNotEmpty()
              .isEqualTo(lake.spark(query));
          org.apache.iceberg.Table table =
              Spark3Util.loadIcebergTable(LocalSpark.SESSION, name + ".main.t");
          Expression rule =
              switch (filter.getValue()) {
                case 4 -> Expressions.equal("p", "p1");
                case 2 -> Expressions.equal("n", 77L);
                case 1 -> Expressions.greaterThan("n", 198L);
                default -> Expressions.alwaysTrue();
              };
          try (CloseableIterable<FileScanTask> files = table.newScan().filter(rule).planFiles()) {
            assertThat(files)
                .as(query)
                .hasSize(filter.getValue())
                .allMatch(task -> task.file().location().contains("/added-"));
          }
        }
      }
    }
  }

  /** The bucket's settings also keep a reader that misses the catalog's own from calling AWS. */
  private static String catalog(MinioBucket bucket, Map<String, String> options) {
    String name = "iceberg" + CATALOGS.incrementAndGet();
    Map<String, String> all = new HashMap<>(options);
    all.putAll(
        Map.of(
            "type",
            "rest",
            "client.region",
            "us-east-1",
            "s3.path-style-access",
            "true",
            "s3.endpoint",
            bucket.endpoint().toString(),
            "s3.access-key-id",
            bucket.environment().get("AWS_ACCESS_KEY_ID"),
            "s3.secret-access-key",
            bucket.environment().get("AWS_SECRET_ACCESS_KEY"),
            "http-client.type",
            "urlconnection"));
    LocalSpark.SESSION
        .conf()
        .set("spark.sql.catalog." + name, "org.apache.iceberg.spark.SparkCatalog");
    all.forEach(
        (key, value) ->
            LocalSpark.SESSION.conf().set("spark.sql.catalog." + name + "." + key, value));
    return name;
  }

  private static void assertAgrees(
      Map<String, List<String>> expected, MinioBucket bucket, Map<String, String> options) {
    String name = catalog(bucket, options);
    assertThat(LocalSpark.rows("SHOW TABLES IN " + name + ".main")).hasSize(4);
    expected.forEach(
        (sql, rows) ->
            assertThat(LocalSpark.rows(sql.replace("$", name + ".main")))
                .as(sql + " " + options)
                .isEqualTo(rows));
  }
}
