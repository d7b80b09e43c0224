package dev.fdl.spark;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.MergeOptions;
import dev.fdl.Ref;
import dev.fdl.Revision;
import dev.fdl.Transaction;
import dev.fdl.VerifyOptions;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Spark writes seeded rows of every type that it can, under seeded partitions. DuckDB reads,
 * updates and merges them, and Spark reads that back.
 */
final class RoundTrip {
  private static final String TIMES =
      "1969-12-31 23:59:59;2020-01-01 00:00:00;2021-06-30 12:00:07;2022-12-31 23:59:59";
  private static final String FINE_TIMES = TIMES + ";1969-12-31 23:59:59.5;2021-06-30 12:00:00.25";
  private static final String[][] TYPES = {
    {"BOOLEAN", "true;false"},
    {"TINYINT", "-128;-1;0;9;10;127"},
    {"SMALLINT", "-32768;9;10;32767"},
    {"INTEGER", "-2147483648;-1;0;9;10;2147483647"},
    {"BIGINT", "-9223372036854775808;0;9;10;9223372036854775807"},
    {"UTINYINT", "0;9;10;128;255"},
    {"USMALLINT", "0;9;32768;65535"},
    {"UINTEGER", "0;9;10;2147483648;4294967295"},
    {"UBIGINT", "0;9;10;18446744073709551615"},
    {"FLOAT", "-Infinity;-0.7;-0.0;0;0.1;0.7;NaN"},
    {"DOUBLE", "-0.7;-0.0;0;0.1;0.10000000149011612;1e300;Infinity;NaN"},
    {"DECIMAL(4,2)", "-99.99;0;9.5;10.25"},
    {"DECIMAL(18,0)", "-999999999999999999;0;9;10"},
    {"DECIMAL(30,3)", "-1.001;0.5;9.5;10;-12345678901234567890123.456"},
    {"DECIMAL(38,38)", "-0.5;0;0.25"},
    {"DATE", "0044-03-15 (BC);1500-01-01;1969-12-31;2020-01-01;2021-06-30;12345-01-02"},
    {"TIMESTAMP", FINE_TIMES + ";1500-01-01 00:00:00.000001"},
    {"TIMESTAMPTZ", FINE_TIMES + ";2020-01-01 03:00:00+05:30"},
    {"TIMESTAMP_S", TIMES},
    {"TIMESTAMP_MS", FINE_TIMES},
    {"TIMESTAMP_NS", FINE_TIMES},
    {"VARCHAR", ";a;ab;a b;a/b=c;B;é;～;😀;NULL;10;9;it's;" + "z".repeat(300)},
    {"JSON", "[];{\"a\": 1};null"},
    {
      "UUID",
      "00000000-0000-0000-0000-000000000001;80000000-0000-0000-0000-000000000000;ffffffff-0000-0000-0000-00000000000a"
    },
    {"BLOB", ";abc;\\x00\\xFF"},
    {"INTEGER[]", "[];[1, NULL, 3];[7]"},
    {
      "STRUCT(a DOUBLE, \"b c\" VARCHAR[], d STRUCT(e DATE))",
      "{a: NaN, 'b c': [x], d: {e: 2020-01-01}};{a: 1, 'b c': NULL, d: NULL}"
    },
    {"MAP(VARCHAR, STRUCT(n DECIMAL(20,1))[])", "{};{k=[{n: 1.5}, NULL], l=NULL}"}
  };
  private static final int FLAT = TYPES.length - 3;
  private static final int ROWS = 24;

  interface Spark {
    /** Runs a statement, in which {@code $} stands for the lake's main schema. */
    List<String> rows(String sql);
  }

  private final TestLake lake;
  private final Spark spark;
  private final Random random;

  RoundTrip(TestLake lake, Spark spark, long seed) {
    this.lake = lake;
    this.spark = spark;
    this.random = new Random(new SplittableRandom(seed).nextLong());
  }

  void run() {
    String columns = each(i -> "c" + i + " " + TYPES[i][0]);
    int whole = random.nextInt(FLAT);
    String time = "c" + (15 + random.nextInt(3));
    String rows =
        IntStream.range(0, ROWS)
            .mapToObj(
                id ->
                    "("
                        + id
                        + ", "
                        + each(
                            i ->
                                random.nextInt(5) == 0
                                    ? "NULL"
                                    : i == whole ? partitionValue(i) : value(i))
                        + ")")
            .collect(joining(", "));
    lake.commit(
        "CREATE TABLE source (id INT, " + columns + ")",
        "INSERT INTO source VALUES " + rows,
        "CREATE TEMP TABLE plain AS FROM source",
        "CREATE TABLE parted AS FROM source LIMIT 0",
        "ALTER TABLE parted SET PARTITIONED BY (c%d, year(%s), month(%2$s))".formatted(whole, time),
        "CREATE TABLE hashed AS FROM source LIMIT 0",
        "ALTER TABLE hashed SET PARTITIONED BY (%s)"
            .formatted(
                IntStream.range(0, FLAT)
                    .mapToObj("bucket(1000, c%d)"::formatted)
                    .collect(joining(", "))));
    int before = lake.repo.log().size();

    spark.rows("SET spark.sql.files.maxRecordsPerFile = 3");
    spark.rows("CREATE TABLE $.made PARTITIONED BY (bucket(3, id)) AS SELECT * FROM $.source");
    spark.rows("INSERT INTO $.parted SELECT * FROM $.source");
    spark.rows("INSERT OVERWRITE $.hashed SELECT * FROM $.source");
    spark.rows("RESET spark.sql.files.maxRecordsPerFile");

    assertThat(lake.repo.log()).hasSize(before + 3);
    lake.repo.pull(lake.work);
    requireWrittenAsDescribed();
    for (String table : List.of("parted", "hashed", "made")) {
      assertThat(lake.rows("SELECT id, " + texts() + " FROM " + table))
          .as(table)
          .isEqualTo(lake.rows("SELECT id, " + texts() + " FROM plain"));
      for (int i = 0; i < FLAT; i++) {
        // Spark has made those a STRING.
        if (!table.equals("made") || !TYPES[i][0].matches("JSON|UUID")) {
          for (String test :
              List.of(
                  "= " + value(i),
                  pick("<", ">", "<>", ">=") + value(i),
                  pick("IS NULL", "IS NOT NULL"))) {
            String query = "SELECT id FROM %%s WHERE c%d %s".formatted(i, test);
            assertThat(lake.rows(query.formatted(table)))
                .as(table + query)
                .isEqualTo(lake.rows(query.formatted("plain")));
          }
        }
      }
      String extremes = "SELECT min(c3), max(c4), min(c11), max(c15), min(c21), max(c10) FROM ";
      assertThat(lake.rows(extremes + table)).isEqualTo(lake.rows(extremes + "plain"));
    }
    String filtered = "SELECT id FROM %s WHERE c10 > 0.5 OR c9 = CAST('NaN' AS FLOAT)";
    assertThat(spark.rows(filtered.formatted("$.made")))
        .isEqualTo(lake.rows(filtered.formatted("plain")));
    changeOnTwoBranches();
    assertThat(lake.repo.verify(VerifyOptions.defaults().withDeep(true)).damage()).isEmpty();
  }

  /** The commit would drop a false statistic or partition, and rewrite a file that misleads. */
  private void requireWrittenAsDescribed() {
    try (LakeView view = lake.repo.read(lake.repo.resolve(Revision.head()))) {
      for (String name : List.of("parted", "hashed", "made")) {
        Table table = view.table("main", name).orElseThrow();
        for (DataFile file : view.files(table)) {
          assertThat(file.key().path()).contains("/added-");
          assertThat(file.names()).isEmpty();
          assertThat(file.partition()).as(name).hasSameSizeAs(table.partitioning());
          for (int i = 0; i < FLAT; i++) {
            DataFile.Statistics known = file.statistics().get(table.fields().get(i + 1).id());
            assertThat(known.nulls()).as(TYPES[i][0]).isPresent();
            if (known.nulls().getAsLong() < file.rows()
                && !TYPES[i][0].matches("FLOAT|DOUBLE|BLOB|VARCHAR|JSON|UUID")) {
              assertThat(known.min()).as(TYPES[i][0]).isPresent();
              assertThat(known.max()).as(TYPES[i][0]).isPresent();
            }
          }
          if (name.equals("hashed")) {
            String buckets =
                IntStream.range(0, FLAT)
                    .mapToObj("(murmur3_32(c%d) & 2147483647) %% 1000"::formatted)
                    .collect(joining(", "));
            assertThat(
                    lake.rows(
                        "SELECT DISTINCT %s FROM hashed WHERE filename = %s"
                            .formatted(buckets, literal(file.location()))))
                .containsExactly(
                    file.partition().stream()
                        .map(part -> part.value().orElse("null"))
                        .collect(joining("|")));
          }
        }
      }
    }
  }

  private void changeOnTwoBranches() {
    lake.repo.createRef(Ref.Kind.BRANCH, "side", Revision.head());
    List<String> ours =
        List.of(
            "UPDATE $ SET c3 = 5 WHERE id % 4 = 0",
            "MERGE INTO $ USING (VALUES (1), (100)) AS s(id) ON $.id = s.id WHEN MATCHED THEN UPDATE SET c2 = 7 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)");
    String theirs = "DELETE FROM $ WHERE id % 4 = 2";
    for (String table : List.of("plain", "parted", "made")) {
      ours.forEach(sql -> lake.sql(sql.replace("$", table)));
    }
    lake.commit(theirs.replace("$", "plain"));
    try (Transaction side = lake.repo.begin("side");
        Statement sql = side.connection().createStatement()) {
      sql.execute(theirs.replace("$", "parted") + ";" + theirs.replace("$", "made"));
      side.commit(CommitOptions.of("Delete"));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    lake.repo.merge("main", MergeOptions.of(Revision.of("side")));
    lake.repo.compact(CompactOptions.defaults());
    lake.repo.pull(lake.work);
    lake.commit("CREATE TABLE expected AS FROM plain");
    List<String> expected = spark.rows("SELECT * FROM $.expected");
    assertThat(expected).hasSize(ROWS - ROWS / 4 + 1);
    assertThat(spark.rows("SELECT * FROM $.parted")).isEqualTo(expected);
    assertThat(spark.rows("SELECT * FROM $.made")).isEqualTo(expected);
  }

  private static String texts() {
    return each("c%d::VARCHAR"::formatted);
  }

  private static String each(IntFunction<String> column) {
    return IntStream.range(0, TYPES.length).mapToObj(column).collect(joining(", "));
  }

  private String value(int column) {
    return literal(pick(TYPES[column][1].split(";", -1))) + "::" + TYPES[column][0];
  }

  /** DuckLake has no partition for bytes that are not UTF-8. */
  private String partitionValue(int column) {
    return value(column).replace("\\xFF", "\\x7F");
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
