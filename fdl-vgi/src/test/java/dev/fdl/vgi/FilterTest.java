package dev.fdl.vgi;

import static dev.fdl.common.sql.Sql.literal;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares filtered {@code AT} scans with DuckDB's answer from a plain table of the same rows. */
@NeedsVgi
class FilterTest {
  private static final long SEED = Long.getLong("fdl.seed", 20261201);
  private static final int PREDICATES = Integer.getInteger("fdl.predicates", 120);
  private static final String TABLE = "towns.t AT (VERSION => 'v1')";
  private static final String ONE_FILE = "towns.one_file AT (VERSION => 'v1')";

  /** With them the worker streams the table: Parquet has no such type, or nests it. */
  private static final List<String> NOT_IN_ONE_FILE = List.of("h", "ids", "l", "st");

  /** A column's rows and the constants that it is compared with come from the same few values. */
  private record Column(String name, String type, List<String> values) {
    Column(String name, String type, String... values) {
      this(name, type, List.of(values));
    }

    String pick(Random random) {
      return (random.nextInt(7) == 0 ? "NULL" : literal(oneOf(random, values))) + "::" + type;
    }
  }

  private static final List<Column> COLUMNS =
      List.of(
          new Column("i", "INTEGER", "-2147483648", "-1", "0", "7", "2147483647"),
          new Column("u", "UBIGINT", "0", "1", "18446744073709551615"),
          new Column("h", "HUGEINT", "-5", "0", "1267650600228229401496703205376"),
          new Column("b", "BOOLEAN", "true", "false"),
          new Column(
              "d",
              "DOUBLE",
              "nan",
              "inf",
              "-inf",
              "0",
              "-0.0",
              "0.1",
              "0.30000000000000004",
              "5e-324"),
          new Column("f", "FLOAT", "nan", "0.1", "-1.5", "16777217"),
          new Column("money", "DECIMAL(9,2)", "-0.01", "0", "0.10", "9999999.99"),
          new Column(
              "wide", "DECIMAL(38,10)", "1e-10", "-1", "1234567890123456789012345678.0123456789"),
          new Column(
              "s",
              "VARCHAR",
              "",
              "a",
              "ab",
              "NULL",
              "it's",
              " a, [b] ",
              "\\",
              "é😀",
              "$1",
              "'); DROP TABLE t; --"),
          new Column("bytes", "BLOB", "", "\\x00", "\\xFF\\x27"),
          new Column(
              "id",
              "UUID",
              "00000000-0000-0000-0000-000000000001",
              "80000000-0000-0000-0000-000000000000",
              "ffffffff-ffff-ffff-ffff-ffffffffffff"),
          new Column("day", "DATE", "0044-03-15 (BC)", "1970-01-01", "2026-03-29", "infinity"),
          new Column("zoned", "TIMETZ", "11:00:00+00", "12:00:00+02", "10:30:00-01"),
          new Column("ids", "UUID[]", "[]", "[00000000-0000-0000-0000-000000000001]"),
          new Column("clock", "TIME", "00:00:00", "12:30:00.000001"),
          new Column(
              "ts", "TIMESTAMP", "1969-12-31 23:59:59.999999", "2026-03-29 02:30:00", "-infinity"),
          new Column("ns", "TIMESTAMP_NS", "2026-03-29 02:30:00.000000001", "2026-03-29 02:30:00"),
          new Column(
              "tz",
              "TIMESTAMPTZ",
              "2026-03-29 00:00:00+00",
              "2026-03-29 05:30:00+05:30",
              "2026-03-28 23:00:00-03",
              "1900-01-01 00:00:00+00"),
          new Column("l", "VARCHAR[]", "[]", "[a, NULL]", "['NULL', 'a, b']"),
          new Column("st.x", "DOUBLE", "nan", "1", "2.5"),
          new Column("st.deep.\"y'z\"", "VARCHAR", "a", "b"));

  @TempDir static Path folder;
  private static TestLake lake;
  private static LocalWorker worker;
  private static Duck duck;

  @BeforeAll
  static void publish() throws IOException {
    Random random = new Random(SEED);
    lake = TestLake.in(folder);
    for (int file = 0; file < 3; file++) {
      StringJoiner rows = new StringJoiner(" UNION ALL ");
      for (int n = file * 20; n < file * 20 + 20; n++) {
        rows.add(row(n, random));
      }
      lake.sql(
          (file == 0 ? "CREATE TABLE t AS " : "INSERT INTO t ") + "FROM (" + rows + ") ORDER BY n");
    }
    lake.sql(
            "DELETE FROM t WHERE n % 11 = 0",
            // With few distinct BLOBs, the commit would rewrite the file.
            "CREATE TABLE one_file AS SELECT * EXCLUDE (%s) FROM (FROM t UNION ALL BY NAME SELECT range AS n, encode(range::VARCHAR) AS bytes FROM range(100, 200100)) ORDER BY n"
                .formatted(String.join(", ", NOT_IN_ONE_FILE)),
            "CREATE TABLE pruned AS SELECT 1 AS n",
            "INSERT INTO pruned VALUES (2)")
        .commit("Rows");
    worker = LocalWorker.reading(lake);
    duck = Analyst.attach(worker.location());
    duck.run("SET TimeZone = 'Asia/Kolkata'", "CREATE TABLE plain AS FROM towns_v1.t");
  }

  private static String row(int n, Random random) {
    StringJoiner row = new StringJoiner(", ", "SELECT ", "").add(n + " AS n");
    int flat = COLUMNS.size() - 2;
    COLUMNS
        .subList(0, flat)
        .forEach(column -> row.add(column.pick(random) + " AS " + column.name()));
    return row.add(
            "CASE WHEN %s THEN {x: %s, deep: {\"y'z\": %s}} END AS st"
                .formatted(
                    random.nextInt(6) > 0,
                    COLUMNS.get(flat).pick(random),
                    COLUMNS.get(flat + 1).pick(random)))
        .toString();
  }

  @AfterAll
  static void close() throws IOException {
    duck.close();
    worker.close();
    lake.close();
  }

  @Test
  void randomPredicatesKeepTheRowsThatDuckDbKeeps() {
    Random random = new Random(SEED);
    int selective = 0;
    for (int i = 0; i < PREDICATES; i++) {
      String shown = oneOf(random, COLUMNS).name();
      int rows =
          compare(
              "SELECT (" + shown + ")::VARCHAR, n FROM %s WHERE ",
              predicate(random, oneOf(random, COLUMNS), 2));
      selective += rows > 0 && rows < 54 ? 1 : 0;
    }
    assertThat(selective).isGreaterThan(PREDICATES / 3);
  }

  @Test
  void soDoTheyWhereTheClientReadsTheFile() {
    assertThat(duck.rows("EXPLAIN FROM " + ONE_FILE).toString()).contains("READ_PARQUET");
    List<Column> columns =
        COLUMNS.stream()
            .filter(c -> !NOT_IN_ONE_FILE.contains(c.name().replaceFirst("[.].*", "")))
            .toList();
    duck.run("CREATE TABLE its_rows AS FROM towns_v1.one_file WHERE n < 100");
    Random random = new Random(SEED);
    List<String> predicates = new ArrayList<>(List.of("d = 'nan'", "d > 1", "f >= 'inf'"));
    while (predicates.size() < PREDICATES / 2) {
      predicates.add(predicate(random, oneOf(random, columns), 0));
    }
    for (String predicate : predicates) {
      String query = " WHERE n < 100 AND " + predicate + " ORDER BY n";
      assertThat(duck.rows("SELECT COLUMNS(*)::VARCHAR FROM " + ONE_FILE + query))
          .as("%s, with seed %d", predicate, SEED)
          .isEqualTo(duck.rows("SELECT COLUMNS(*)::VARCHAR FROM its_rows" + query));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "d = 'nan'",
        "d > 1",
        "d <> 0.1",
        "f >= 'inf'",
        "st.x > 2.5",
        "st.x = 'nan'",
        "d IN ('nan', 0.1)",
        "d < 0.2",
        "h < 170141183460469231731687303715884105727",
        "tz >= '2026-03-29 06:00'",
        "tz::DATE = '2026-03-29'",
        "ts < TIMESTAMPTZ '2026-03-29 00:00:00+00'",
        "s LIKE 'a%'",
        "s LIKE '%b'",
        "contains(s, '''')",
        "s COLLATE nocase = 'AB'",
        "list_contains(l, 'NULL')",
        "list_contains(ids, '00000000-0000-0000-0000-000000000001'::UUID)",
        "contains(ids, '00000000-0000-0000-0000-000000000001'::UUID)",
        "zoned = TIMETZ '11:00:00+02'",
        "zoned = TIMETZ '11:00:00+00'",
        "zoned <> TIMETZ '11:00:00+02'",
        "zoned > TIMETZ '12:00:00+02'",
        "zoned IN (TIMETZ '11:00:00+00', TIMETZ '11:00:00+02')",
        "b",
        "NOT b",
        "st IS NULL",
        "n + n * 2 > 30",
        "n::VARCHAR = '12'",
        "n IN (SELECT range * 7 FROM range(5))",
        "s IN (SELECT s FROM plain WHERE n < 3)"
      })
  void chosenPredicatesDoToo(String predicate) {
    compare("SELECT n FROM %s WHERE ", predicate);
  }

  @Test
  void aLongListAndATopNDoToo() {
    assertThat(
            compare(
                "SELECT n FROM %s WHERE ",
                IntStream.range(0, 2000)
                    .mapToObj(n -> "" + 3 * n)
                    .collect(joining(", ", "n NOT IN (", ")"))))
        .isEqualTo(36);
    String top = "SELECT n FROM %s ORDER BY d DESC, n LIMIT 5";
    assertThat(duck.rows(top.formatted(TABLE))).isEqualTo(duck.rows(top.formatted("plain")));
  }

  @Test
  void aFilterPrunesFiles() throws IOException {
    Files.delete(
        lake.root()
            .resolve(
                duck.one("SELECT max(path) FROM towns.fdl.files WHERE table_name = 'pruned'")));
    for (String table : List.of("towns.pruned", "towns.pruned AT (VERSION => 1)")) {
      assertThat(duck.one("FROM " + table + " WHERE n = 1")).isEqualTo("1");
      assertThatThrownBy(() -> duck.rows("FROM " + table + " WHERE n = 2"))
          .hasMessageContaining(".parquet");
    }
  }

  @Test
  void anUnknownFilterIsAnErrorUnlessItIsOnlyAdvice() {
    AtomicReference<String> scan = new AtomicReference<>();
    worker.onRequest("filter_spec", scan::set);
    compare("SELECT n FROM %s WHERE ", "n > 50");
    String unknown = scan.get().replace("\"comparison\"", "\"prediction\"");
    assertThat(worker.answer(unknown)).contains("a filter that fdl cannot apply: \"prediction\"");
    assertThat(worker.answer(unknown.replace("\"required\"", "\"advisory\"")))
        .contains("max_workers")
        .doesNotContain("EXCEPTION");
  }

  private static int compare(String select, String predicate) {
    List<List<String>> expected = duck.rows(select.formatted("plain") + predicate + " ORDER BY n");
    assertThat(duck.rows(select.formatted(TABLE) + predicate + " ORDER BY n"))
        .as("%s, with seed %d", predicate, SEED)
        .isEqualTo(expected);
    return expected.size();
  }

  /** DuckDB pushes down only what is about one column, so most parts stay on the same one. */
  private static String predicate(Random random, Column column, int depth) {
    String name = column.name();
    String not = oneOf(random, List.of("", "NOT "));
    return switch (random.nextInt(depth == 0 ? 7 : 11)) {
      case 0 -> name + " IS " + not + "NULL";
      case 1 ->
          "%s %sIN (%s, %s, %s)"
              .formatted(name, not, column.pick(random), column.pick(random), column.pick(random));
      // DuckDB has no BETWEEN for lists.
      case 2 ->
          column.type().endsWith("[]")
              ? name + " >= " + column.pick(random)
              : "%s %sBETWEEN %s AND %s"
                  .formatted(name, not, column.pick(random), column.pick(random));
      case 3 -> name + " IS " + not + "DISTINCT FROM " + column.pick(random);
      case 4, 5, 6 ->
          name
              + oneOf(random, List.of(" = ", " <> ", " < ", " <= ", " > ", " >= "))
              + column.pick(random);
      case 7, 8 ->
          not
              + "("
              + predicate(random, column, depth - 1)
              + " OR "
              + predicate(random, column, depth - 1)
              + ")";
      default ->
          "("
              + predicate(random, column, depth - 1)
              + " AND "
              + predicate(random, oneOf(random, COLUMNS), depth - 1)
              + ")";
    };
  }

  private static <T> T oneOf(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
