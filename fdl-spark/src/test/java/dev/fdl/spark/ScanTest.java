package dev.fdl.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a scan shares out, skips and opens files. */
class ScanTest {
  private static final Pattern FILES = Pattern.compile("(\\d+) of \\d+ files?");

  @TempDir static Path folder;
  private static TestLake lake;

  @BeforeAll
  static void open() {
    lake = new TestLake(folder);
  }

  @AfterAll
  static void close() {
    lake.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void splitsALargeFileAndKeepsItsDeletesInPlace(boolean vectors) {
    String table = "large_" + vectors;
    lake.commit(
        "CALL lake.set_option('parquet_row_group_size', 10000)",
        "CALL lake.set_option('write_deletion_vectors', " + vectors + ")",
        "CREATE TABLE "
            + table
            + " AS SELECT range AS n, md5(range::VARCHAR) AS s FROM range(100000)",
        "DELETE FROM " + table + " WHERE n % 7 = 0 AND n < 70000",
        "DELETE FROM " + table + " WHERE n BETWEEN 20000 AND 45000");
    assertThat(lake.files(table, "data_file")).hasSize(1);
    assertThat(lake.files(table, "delete_file").get(0).toString())
        .endsWith(vectors ? ".puffin" : ".parquet");
    LocalSpark.with(
        Map.of("spark.sql.files.maxPartitionBytes", "400k"),
        () -> {
          assertThat(lake.spark("SELECT DISTINCT spark_partition_id() FROM $." + table))
              .hasSizeGreaterThan(2);
          lake.assertSame("SELECT count(*) FROM $." + table);
          lake.assertSame("SELECT count(*), sum(n), min(s) FROM $." + table);
        });
    lake.assertSame("SELECT * FROM $." + table + " WHERE n IN (5, 7, 30000, 69992, 69993, 99999)");
  }

  @Test
  void skipsRowGroups() {
    lake.commit(
        "CALL lake.set_option('parquet_row_group_size', 10000)",
        "CREATE TABLE sorted AS SELECT range AS n FROM range(100000)");
    LocalSpark.with(
        Map.of("spark.sql.adaptive.enabled", "false"),
        () -> {
          Dataset<Row> one =
              LocalSpark.SESSION.table(lake.catalog() + ".main.sorted").where("n = 55555");
          assertThat(LocalSpark.rows(one)).containsExactly("55555");
          var scan = one.queryExecution().executedPlan().collectLeaves().head();
          assertThat(scan.metrics().apply("numOutputRows").value()).isBetween(1L, 20_000L);
        });
  }

  @Test
  void packsSmallFilesAndOpensOnlyThoseThatCanMatch() throws IOException {
    lake.commit(
        "CALL lake.set_option('hive_file_pattern', true)",
        "CREATE TABLE parts (place VARCHAR, n INT, day DATE, s STRUCT(x DOUBLE), note VARCHAR)",
        "ALTER TABLE parts SET PARTITIONED BY (place)",
        "INSERT INTO parts SELECT 'p ' || range // 10, range, DATE '2020-01-01' + range::INT,"
            + " {x: range}, if(range = 5, 'note', NULL) FROM range(80)");
    assertThat(lake.spark("SELECT DISTINCT spark_partition_id() FROM $.parts")).hasSize(2);
    Map.of(
            "n >= 0", 8,
            "n < 10 OR n >= 70", 2,
            "NOT (n > 9)", 1,
            "n IN (5, 15, 99)", 2,
            "place <> 'p 1'", 7,
            "place LIKE 'p 3%'", 1,
            "day = DATE '2020-01-15'", 1,
            "s.x > 75", 1,
            "note IS NOT NULL", 1,
            "n IS NULL", 0)
        .forEach(
            (filter, files) -> assertThat(filesRead("parts", filter)).as(filter).isEqualTo(files));

    for (Path file : lake.files("parts", "data_file")) {
      if (!file.getParent().endsWith("place=p%203")) {
        Files.delete(file);
      }
    }
    assertThat(lake.spark("SELECT count(*), sum(n) FROM $.parts WHERE place = 'p 3'"))
        .containsExactly("10|345");
    assertThatThrownBy(() -> lake.spark("SELECT * FROM $.parts"))
        .hasMessageContainingAll("place=p%20", "is missing");
  }

  @Test
  void skipsOtherBuckets() {
    for (String key : List.of("n", "s")) {
      String table = "buckets_" + key;
      lake.commit(
          "CREATE TABLE " + table + " (n INT, s VARCHAR)",
          "ALTER TABLE " + table + " SET PARTITIONED BY (bucket(4, " + key + "))",
          "INSERT INTO " + table + " SELECT range - 50, 'é' || range FROM range(100)");
      String filter = key.equals("n") ? "n = -3" : "s = 'é47'";
      assertThat(filesRead(table, filter)).isEqualTo(1);
      assertThat(lake.spark("SELECT * FROM $." + table + " WHERE " + filter))
          .containsExactly("-3|é47");
    }
  }

  @Test
  void reportsSizesAndPrunesColumns() {
    lake.commit(
        "CREATE TABLE sized AS SELECT range AS n, 'x' AS s FROM range(1000)",
        "DELETE FROM sized WHERE n < 100");
    String plan = lake.spark("EXPLAIN COST SELECT n FROM $.sized").get(0);
    assertThat(plan).containsPattern("RelationV2\\[n#\\d+L].*sizeInBytes=7.0 KiB, rowCount=900");
  }

  @Test
  void namesADamagedFile() throws IOException {
    lake.commit(
        "CALL lake.set_option('write_deletion_vectors', true)",
        "CREATE TABLE cut AS FROM range(10)",
        "CREATE TABLE flipped AS FROM range(10)",
        "DELETE FROM flipped WHERE range = 3");
    Path data = lake.files("cut", "data_file").get(0);
    Files.write(data, Arrays.copyOf(Files.readAllBytes(data), 20));
    assertThatThrownBy(() -> lake.spark("SELECT * FROM $.cut"))
        .hasMessageContaining(data + " is damaged");
    Path vector = lake.files("flipped", "delete_file").get(0);
    byte[] bytes = Files.readAllBytes(vector);
    bytes[bytes.length - 6]++;
    Files.write(vector, bytes);
    assertThatThrownBy(() -> lake.spark("SELECT * FROM $.flipped"))
        .hasMessageContainingAll(vector.toString(), "fails its checksum");
  }

  private static int filesRead(String table, String filter) {
    Matcher files =
        FILES.matcher(
            lake.spark("EXPLAIN FORMATTED SELECT * FROM $." + table + " WHERE " + filter).get(0));
    assertThat(files.find()).isTrue();
    return Integer.parseInt(files.group(1));
  }
}
