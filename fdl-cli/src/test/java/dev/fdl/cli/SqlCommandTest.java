package dev.fdl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.cli.base.Fdl;
import dev.fdl.cli.input.SqlScript;
import dev.fdl.cli.output.Terminal;
import dev.fdl.cli.rows.RowPrinter;
import dev.fdl.cli.rows.SqlRunner;
import dev.fdl.common.json.Json;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.internal.engine.Databases;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlCommandTest {
  @TempDir static Path folder;
  static Shell fdl;

  @BeforeAll
  static void checkOut() {
    fdl = new Shell(folder).withCheckout();
    sql("CREATE TABLE t AS SELECT 1 AS n");
    fdl.run("commit", "~/work", "-m", "One").ok();
  }

  static String sql(String statements, String... options) {
    return fdl.transcript(
        Stream.concat(Stream.of("sql", "~/work", statements), Stream.of(options))
            .toArray(String[]::new));
  }

  @Test
  void splitsOnlyAtBareSemicolons() {
    List<String> statements =
        List.of(
            "SELECT 'a;''b'",
            "SELECT 1 AS \"x;\"\"y\"",
            "SELECT e'\\';', date'2020-01-01', '\\'",
            "SELECT $$;$$, $t$ $$; $t$, a$b$ FROM t WHERE $1",
            "-- it's; fine\nSELECT 1 /* ; /* ' */ ; */ + 2",
            "SELECT 'never closed; SELECT 2");
    assertEquals(statements, SqlScript.split(String.join(";\n;", statements)));
    assertEquals(List.of(), SqlScript.split(" ;\u00a0; -- nothing\n/* at all */"));
  }

  @Test
  void printsEachResultInEachForm() {
    String query =
        "FROM (VALUES (2, 'a,\"b\"' || chr(10)), (1, ''), (NULL, NULL)) v(n, word) ORDER BY n";
    assertEquals(
        """
        n     word
        ----  -------
        1    \s
        2     a,"b"\\n
        NULL  NULL
        n
        -
        1
        """,
        sql(query + "; SET threads = 1; FROM t -- last"));
    assertEquals("n,word\n1,\"\"\n2,\"a,\"\"b\"\"\n\"\n,\n", sql(query, "--csv"));
    assertEquals("[\n  {\n    \"n\": 1\n  }\n]\n[]\n", sql("FROM t; FROM t LIMIT 0", "--json"));
    assertEquals(
        "name\nt\na,b\n1,2\n",
        sql("SHOW TABLES; PIVOT (VALUES ('a', 1), ('b', 2)) v(k, n) ON k USING sum(n)", "--csv"));
    assertThat(sql("EXPLAIN SELECT 1")).contains("PROJECTION").doesNotContain("\\n");
  }

  @Test
  void writesValuesAsDuckDbDoes() {
    Map<String, String> expected = new LinkedHashMap<>();
    expected.put("'infinity'::DATE", "infinity");
    expected.put("'-infinity'::TIMESTAMP", "-infinity");
    expected.put("'infinity'::TIMESTAMPTZ", "infinity");
    expected.put("'0044-03-15 (BC)'::DATE", "0044-03-15 (BC)");
    expected.put("'12:00:00+05:30'::TIMETZ", "12:00:00+05:30");
    expected.put("'0101'::BIT", "0101");
    expected.put("MAP {'a': 1}", "{a=1}");
    expected.put(
        "170141183460469231731687303715884105727", "170141183460469231731687303715884105727");
    String header = "CREATE TEMP TABLE v AS SELECT 1 AS n; INSERT INTO v VALUES (1) RETURNING ";
    assertEquals(
        String.join(",", expected.values()),
        sql(header + String.join(",", expected.keySet()), "--csv").lines().toList().get(1));

    expected.put("'24:00:00'::TIME", "24:00:00");
    expected.put("'2020-01-01 00:00:00+00'::TIMESTAMPTZ", "2020-01-01 05:30:00+05:30");
    expected.put("{'a': 1}::VARIANT", "{'a': 1}");
    expected.put("'POINT(1 2)'::GEOMETRY", "POINT (1 2)");
    expected.put("union_value(n := 7)", "7");
    expected.put("'-inf'::DOUBLE", "-inf");
    String query = "SET TimeZone = 'Asia/Kolkata'; SELECT " + String.join(",", expected.keySet());
    assertEquals(String.join(",", expected.values()), sql(query, "--csv").lines().toList().get(1));
  }

  @Test
  void csvOfEveryTypeMatchesDuckDbsOwn() throws IOException {
    String zone = "SET TimeZone = 'America/St_Johns'";
    Path ours = folder.resolve("ours.csv");
    Path theirs = folder.resolve("theirs.csv");
    Files.writeString(
        ours, fdl.run("sql", "~/work", zone + "; FROM test_all_types()", "--csv").ok().stdout());
    try (Duck duck = new Duck()) {
      duck.run(zone, "COPY (FROM test_all_types()) TO " + Sql.literal(theirs.toString()));
      String read =
          "FROM read_csv(%s, all_varchar = true, allow_quoted_nulls = false, header = true)";
      assertThat(duck.rows(read.formatted(Sql.literal(ours.toString()))))
          .hasSize(3)
          .isEqualTo(duck.rows(read.formatted(Sql.literal(theirs.toString()))));
    }
  }

  @Test
  void jsonOfEveryTypeIsStandardAndKeepsEveryDigit() {
    String all = fdl.run("sql", "~/work", "FROM test_all_types()", "--json").ok().stdout();
    assertThat((List<?>) Json.parse("{\"rows\":" + all + "}", "rows").members().get("rows"))
        .hasSize(3);
    assertEquals(
        "[{\"d\":12345678901234567890.123456789,\"d_1\":[\"NaN\",\"-Infinity\"],\"t\":[\"infinity\"],\"m\":{\"a\":null}}]",
        sql(
                "SELECT 12345678901234567890.123456789 d, ['nan'::DOUBLE, '-inf'] d,"
                    + " ['infinity'::DATE] t, MAP {'a': NULL} m",
                "--json")
            .replaceAll("\\s", ""));
  }

  @Test
  void aCauseThatDuckDbLosesIsFound() throws Exception {
    try (DuckDBConnection duckDb = Databases.duckDb(Map.of("threads", "1"))) {
      RowPrinter interrupting =
          new RowPrinter() {
            @Override
            public void begin(List<String> names) {
              Duck.interrupt(duckDb);
            }

            @Override
            public void row(List<? extends String> values) {}
          };
      String query = "SELECT if(i < 3000000, i, error('boom')) FROM range(4000000) t(i)";
      assertThatThrownBy(
              () -> SqlRunner.run(duckDb, List.of(query), interrupting, /* isJob= */ false))
          .hasMessageStartingWith("Invalid Input Error: boom\n")
          .hasMessageContaining("second run");
    }
  }

  @Test
  void anErrorLateInAResultFailsTheCommand() {
    String query = "SELECT if(i < 300000, i, error('boom')) FROM range(400000) t(i)";
    for (String form : List.of("--csv", "--json")) {
      Cli.Result result =
          fdl.run("sql", "~/work", "SET streaming_buffer_size = '64KB'; " + query, form);
      assertEquals(1, result.exitCode());
      assertThat(result.stderr()).startsWith("error: Invalid Input Error: boom\n");
      assertThat(result.stdout().length()).isPositive();
      assertFalse(result.stdout().endsWith("]\n"));
    }
    try (Repo repo =
            Repo.open(
                Stores.open(folder.resolve("repo").toString()),
                new Fdl(Terminal.system(), fdl.environment, Optional.empty()).options());
        Lake lake = repo.connect(folder.resolve("work"))) {
      assertThatThrownBy(() -> new Db(lake.connection()).forEach(query, row -> {}))
          .hasMessageContaining("boom");
    }
  }

  @Test
  void anEndlessResultStreamsUntilThePipeCloses() {
    OutputStream closed =
        new OutputStream() {
          @Override
          public void write(int b) throws IOException {
            throw new IOException("Broken pipe");
          }
        };
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    String endless = "SET memory_limit = '100MB'; FROM range(1000000000000)";
    assertEquals(1, fdl.run(new Terminal(closed, err, false, false), "sql", "~/work", endless));
    assertEquals("", err.toString(UTF_8));
  }

  @Test
  void neverEchoesAKey() {
    for (String statement :
        List.of(
            "CREATE SECRET (TYPE s3, SECRET 'hunter2' oops)",
            "CREATE SECRET (TYPE s3, SECRET 'hunter2",
            "CREATE SECRET x (TYPE s3, USE_SSL 'hunter2')",
            "SET s3_secret_access_key 'hunter2'")) {
      assertThat(sql(statement)).endsWith("exit 1\n").doesNotContain("hunter2");
    }
    assertThat(fdl.transcript("sql", "~/work", "CREATE", "SECRET", "hunter2"))
        .contains("one argument, in quotes")
        .doesNotContain("hunter2");
  }

  @Test
  void failuresSayWhatHasRunAndWhatToDo() {
    assertThat(sql("SET threads = 1; SELECT 1,\n nope FROM t"))
        .contains("LINE 2:  nope FROM t", "This was statement 2")
        .doesNotContain("fdl_row");
    assertThat(sql("DELETE FROM t\0 WHERE n = 2")).contains("NUL character");
    assertThat(sql("SELECT FROM FROM")).contains("Parser Error").doesNotContain("fdl_row");
    assertThat(sql("BEGIN; INSERT INTO t VALUES (2); FROM t")).contains("1\n2\n", "rolled back");
    assertEquals("n\n1\n", sql("FROM t", "--csv"));
    assertThat(fdl.transcript("sql", "~/repo", "DELETE FROM t"))
        .contains("A version never changes");
    assertThat(fdl.transcript("sql", "~/work", "-f", "~/none.sql"))
        .contains("No such file or folder: ~/none.sql");
    assertThat(fdl.transcript("sql", "~/work", "-f", "~/repo")).contains("~/repo is a folder");
    assertThat(sql("FROM t", "--cvs")).contains("--cvs").endsWith("exit 2\n");
  }

  @Test
  void aUtf8ScriptWithAStrayByteIsRefused() throws IOException {
    byte[] script = "SELECT 'Liège';\n\n-- caf?\n".getBytes(UTF_8);
    script[script.length - 2] = (byte) 0xE9;
    Files.write(folder.resolve("stray.sql"), script);
    assertThat(fdl.transcript("sql", "~/work", "-f", "~/stray.sql"))
        .contains("line 3")
        .doesNotContain("Li")
        .endsWith("exit 1\n");
  }

  @Test
  void aScriptReadsTheSameHoweverItWasSaved() throws IOException {
    String script = "-- Zoë's\r\nSELECT 'é\r\nà' AS x;\r\n";
    for (byte[] saved :
        List.of(
            ("\ufeff" + script).getBytes(UTF_8),
            ("\ufeff" + script).getBytes(StandardCharsets.UTF_16LE))) {
      Files.write(folder.resolve("saved.sql"), saved);
      assertEquals("x\n\"é\nà\"\n", fdl.transcript("sql", "~/work", "-f", "~/saved.sql", "--csv"));
    }
    for (String encoding : List.of("windows-1252", "UTF-16LE")) {
      Files.write(folder.resolve("saved.sql"), script.getBytes(Charset.forName(encoding)));
      assertThat(fdl.transcript("sql", "~/work", "-f", "~/saved.sql"))
          .contains("is not UTF-8 text: see its line 1", "--encoding " + encoding);
      assertEquals(
          "x\n\"é\nà\"\n",
          fdl.transcript("sql", "~/work", "-f", "~/saved.sql", "--csv", "--encoding", encoding));
    }
  }

  @Test
  void anEmojiInAFailingStatementIsShownAsTyped() {
    for (String statement :
        List.of("selec '😀é'", "SELECT nope, '😀😀😀😀😀😀😀😀𠮷' AS \"ðé\"", "SELECT '😀'::INT")) {
      assertThat(fdl.run("sql", "~/work", statement).stderr()).contains("LINE 1: " + statement);
    }
    assertThat(fdl.run("sql", "~/work", "SELECT '😀'::INT").stderr()).contains("string '😀' to");
  }
}
