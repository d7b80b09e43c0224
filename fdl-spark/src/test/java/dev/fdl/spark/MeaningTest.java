package dev.fdl.spark;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The same rows as DuckDB, for the cases that random lakes do not reach. */
class MeaningTest {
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

  @Test
  void readsEveryType() {
    lake.commit(
        """
        CREATE TABLE types AS SELECT true AS b, 65535::USMALLINT AS u16, (-32768)::SMALLINT AS i16,
          (1::HUGEINT << 100) AS huge, 7::UHUGEINT AS uhuge, 1.5::DECIMAL(18, 4) AS d18,
          DATE '1500-02-28' AS old, '2020-01-02 03:04:05'::TIMESTAMP_S AS s,
          '1960-01-02 03:04:05.678901'::TIMESTAMP_NS AS ns, 'a\\x00\\xFF'::BLOB AS bytes,
          'f2ec36c7-437d-4c6f-b978-13e26fa3666b'::UUID AS id, '{"a": 1}'::JSON AS doc,
          MAP {'k': [{id: uuid(), seen: '2020-01-02 03:04:05.6'::TIMESTAMP_MS}, NULL]} AS deep
        """,
        "INSERT INTO types (b) VALUES (NULL)",
        "ALTER TABLE types ADD COLUMN x BLOB DEFAULT 'b\\x01'",
        "ALTER TABLE types ADD COLUMN y UUID DEFAULT '00000000-0000-0000-0000-00000000000A'",
        "ALTER TABLE types ADD COLUMN z STRUCT(a INTEGER[], m MAP(INTEGER, INTEGER))");
    lake.assertSame("SELECT * FROM $.types");
    lake.assertSame("SELECT b FROM $.types WHERE id = 'f2ec36c7-437d-4c6f-b978-13e26fa3666b'");
    LocalSpark.with(
        Map.of("spark.sql.codegen.wholeStage", "false"),
        () -> lake.assertSame("SELECT * FROM $.types"));
  }

  @Test
  void refusesOnlyTheColumnsThatSparkCannotHold() {
    lake.commit(
        """
        CREATE TABLE odd AS SELECT 1 AS n, TIME '01:02:03' AS opens, INTERVAL 1 DAY AS every,
          {closes: TIME '04:05:06', n: 2} AS s, '2020-01-01 00:00:00.000000001'::TIMESTAMP_NS AS fine,
          (1::HUGEINT << 126) + (1::HUGEINT << 125) AS huge
        """);
    lake.assertSame("SELECT n, s.n FROM $.odd");
    lake.assertSame("SELECT count(*) FROM $.odd");
    assertThat(lake.spark("DESCRIBE EXTENDED $.odd"))
        .contains("opens|string|Spark cannot read DuckLake's type time.");
    Map.of("*", "opens", "every", "every", "s", "s.closes", "fine", "fine", "huge", "huge")
        .forEach(
            (selected, named) ->
                assertThatThrownBy(() -> lake.spark("SELECT " + selected + " FROM $.odd"))
                    .hasMessageContainingAll("Column \"" + named + "\"", "cannot hold"));
  }

  @Test
  void followsFieldsThroughNesting() {
    lake.commit(
        "CREATE TABLE nest (n INT, s STRUCT(a INT), l STRUCT(a INT, b VARCHAR)[], m MAP(VARCHAR, FLOAT))",
        "INSERT INTO nest VALUES (0, {a: 0}, [{a: 0, b: 'gone'}], MAP {'z': 0}),"
            + " (1, {a: 1}, [{a: 1, b: 'x'}, NULL, {a: NULL, b: 'y'}], MAP {'k': 0.1, 'l': NULL}),"
            + " (2, NULL, NULL, NULL), (3, {a: NULL}, [], MAP {})",
        "DELETE FROM nest WHERE n = 0",
        "ALTER TABLE nest ADD COLUMN s.b INT DEFAULT 5",
        "ALTER TABLE nest ALTER COLUMN l SET TYPE STRUCT(c DATE, a BIGINT)[]",
        "ALTER TABLE nest ALTER COLUMN m SET TYPE MAP(VARCHAR, DOUBLE)",
        "INSERT INTO nest VALUES (4, {a: 4, b: 4}, [{c: DATE '2020-01-01', a: 4}], MAP {'k': 0.1})");
    lake.assertSame("SELECT * FROM $.nest");
    lake.assertSame("SELECT n, s.b FROM $.nest");
    assertThat(lake.spark("SELECT l.c FROM $.nest WHERE n = 1"))
        .containsExactly("[null|null|null]");
  }

  @Test
  void widensEachFamily() {
    Map<String, String> wider = new LinkedHashMap<>();
    wider.put("true", "INTEGER");
    wider.put("16777217", "FLOAT");
    wider.put("4294967295::UINTEGER", "BIGINT");

    wider.put("0.1::DECIMAL(9, 3)", "DOUBLE");
    wider.put("0.1::FLOAT", "DOUBLE");
    wider.put("DATE '1960-01-01'", "TIMESTAMP");
    wider.put("'2020-01-01 01:02:03'::TIMESTAMP", "TIMESTAMPTZ");
    wider.put("'2020-01-01 01:02:03.4'::TIMESTAMP_MS", "TIMESTAMP_NS");
    List<String> values = List.copyOf(wider.keySet());
    lake.sql(
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i) + " AS c" + i)
            .collect(joining(", ", "CREATE TABLE wide AS SELECT ", "")));
    for (int i = 0; i < values.size(); i++) {
      lake.sql("ALTER TABLE wide ALTER COLUMN c" + i + " SET TYPE " + wider.get(values.get(i)));
    }
    // The other table's file is rewritten, which would round this value.
    lake.sql("CREATE TABLE huge AS SELECT 9223372036854775807 AS n");
    lake.sql("ALTER TABLE huge ALTER COLUMN n SET TYPE HUGEINT");
    lake.commit();
    lake.assertSame("SELECT * FROM $.wide");
    lake.assertSame("SELECT * FROM $.huge");
    assertThat(lake.spark("SELECT c4 FROM $.wide WHERE c4 > 0.1D"))
        .containsExactly("0.10000000149011612");
  }

  @Test
  void readsAddedFilesByTheirMappings() {
    lake.sql(
        "CREATE TABLE added (n BIGINT, s STRUCT(a INT, b INT), us TIMESTAMP, secs TIMESTAMP_S,"
            + " place VARCHAR, yr INT, absent INT)");
    String query =
        "SELECT {b: 2, a: 1} AS S, %s AS N, 'extra' AS other,"
            + " '%s-01-01 00:00:00.000001%s'::TIMESTAMP_NS AS us,"
            + " '2020-01-01 00:00:00.5'::TIMESTAMP AS secs";
    List<String> folders =
        List.of(
            "place=a%20b+c%/yr=007",
            "place=NULL/yr=NULL",
            "place=null/yr=2",
            "place=/yr=3",
            "yr=1/place=__HIVE_DEFAULT_PARTITION__");
    for (int i = 0; i < folders.size(); i++) {
      lake.addFile(
          "added",
          "added/" + folders.get(i) + "/f.parquet",
          query.formatted(i, i < 2 ? 1960 : 2020, i % 2 == 0 ? "999" : "001"));
    }
    lake.commit(
        "ALTER TABLE added RENAME COLUMN n TO m", "ALTER TABLE added ADD COLUMN n INT DEFAULT 9");
    lake.assertSame("SELECT * FROM $.added");
    assertThat(lake.spark("SELECT m FROM $.added WHERE place = 'a b+c%' AND yr = 7"))
        .containsExactly("0");
  }

  @Test
  void readsFilesThatSparkWrote() throws IOException {
    lake.sql(
        "CREATE TABLE foreign_files (n BIGINT, seen TIMESTAMP, d DECIMAL(9, 2), l STRUCT(a INT, b INT)[])");
    Path written = lake.dataFile("spark/out");
    LocalSpark.SESSION
        .sql(
            "SELECT id AS n, TIMESTAMP '2020-01-01 00:00:00Z' AS seen, 1.25 AS d,"
                + " array(named_struct('a', 1, 'b', 2)) AS l FROM range(0, 3, 1, 1)")
        .write()
        .parquet(written.toString());
    lake.addFile("foreign_files", written.resolve("*.parquet"));
    lake.commit("DELETE FROM foreign_files WHERE n = 1");
    lake.assertSame("SELECT * FROM $.foreign_files");
  }

  @Test
  void keepsInfinities() {
    lake.commit(
        "CREATE TABLE endless AS SELECT 'infinity'::DATE AS a, '-infinity'::TIMESTAMP_MS AS b",
        "ALTER TABLE endless ALTER COLUMN a SET TYPE TIMESTAMP",
        "ALTER TABLE endless ADD COLUMN c TIMESTAMP DEFAULT 'infinity'");
    assertThat(
            lake.spark(
                "SELECT count(*) FROM $.endless WHERE a > TIMESTAMP_NTZ '9999-01-01' AND a = c"
                    + " AND b < TIMESTAMP_NTZ '0001-01-01'"))
        .containsExactly("1");
  }

  /** Compaction and repeated deletes write files that hold changes of several snapshots. */
  @Test
  void leavesOutTheRowsAndDeletesOfLaterSnapshots(@TempDir Path own) throws SQLException {
    try (TestLake rewound = new TestLake(own)) {
      rewound.sql(
          "CREATE TABLE merged AS SELECT 1 AS n",
          "CREATE TABLE thinned AS FROM range(5)",
          "DELETE FROM thinned WHERE range = 1");
      String snapshot = rewound.rows("SELECT max(snapshot_id) FROM lake.snapshots()").get(0);
      rewound.sql(
          "INSERT INTO merged VALUES (2)",
          "DELETE FROM thinned WHERE range = 2",
          "CALL ducklake_merge_adjacent_files('lake', 'merged')");
      assertThat(rewound.files("merged", "data_file")).hasSize(1);
      try (Db catalog = Databases.sqlite(rewound.work, false)) {
        catalog.execute("DELETE FROM ducklake_snapshot WHERE snapshot_id > " + snapshot);
        catalog.execute("DELETE FROM ducklake_snapshot_changes WHERE snapshot_id > " + snapshot);
      }
      rewound.commit();
      assertThat(rewound.spark("SELECT * FROM $.merged")).containsExactly("1");
      assertThat(rewound.spark("SELECT * FROM $.thinned")).containsExactly("0", "2", "3", "4");
    }
  }
}
