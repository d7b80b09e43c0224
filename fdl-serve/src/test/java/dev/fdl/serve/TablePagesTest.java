package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.sql.Sql;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.serve.internal.rows.FileFormat;
import dev.fdl.serve.internal.rows.RowLimits;
import dev.fdl.serve.internal.rows.RowWork;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Paging, sorting, filters and downloads on the server, and their limits. */
class TablePagesTest {
  private static final String ODD = "a\"'<b>&=+ é";
  private static final List<String> TYPED =
      List.of(
          "true",
          "-1::TINYINT",
          "1::UBIGINT",
          "1::HUGEINT",
          "1.5::FLOAT",
          "'nan'::DOUBLE",
          "1.25::DECIMAL(38,2)",
          "DATE 'infinity'",
          "TIME '10:00:00'",
          "'text'",
          "TIMETZ '10:00:00+00'",
          "TIMESTAMP '2020-01-02 03:04:05'",
          "'2020-01-02'::TIMESTAMP_S",
          "'2020-01-02'::TIMESTAMP_MS",
          "'2020-01-02'::TIMESTAMP_NS",
          "TIMESTAMPTZ '2020-01-02 03:04:05+02'",
          "INTERVAL 1 DAY",
          "'[1]'::JSON",
          "'\\xAA'::BLOB",
          "'00000000-0000-0000-0000-000000000001'::UUID",
          "[1, NULL]",
          "{x: 'y'}",
          "MAP {1: 2}",
          "'POINT(1 2)'::GEOMETRY",
          "5::VARIANT");

  @TempDir static Path folder;
  private static TestLake lake;
  private static Served served;
  private static String pages;

  @BeforeAll
  static void start() {
    lake = TestLake.in(folder);
    lake.sql(
        "CREATE TABLE t AS SELECT range::INT AS id, (range % 3)::TINYINT AS n, nullif('v' || range % 7, 'v0') AS s FROM range(130)",
        "INSERT INTO t SELECT range, range % 3, 'it''s' FROM range(130, 250)",
        "DELETE FROM t WHERE id = 249",
        "CREATE TABLE sheet AS FROM (VALUES ('=1+1', -5), ('@SUM(A1)', 1), (' -2', 2), ('a=b', 3), (NULL, 4)) v(\"=name\", n)",
        "CREATE TABLE %1$s AS SELECT %2$s AS %1$s".formatted(Sql.identifier(ODD), Sql.literal(ODD)),
        "CREATE TABLE typed AS SELECT "
            + IntStream.range(0, TYPED.size())
                .mapToObj(i -> TYPED.get(i) + " AS c" + i)
                .collect(joining(", ")),
        "INSERT INTO typed (c0) VALUES (NULL)",
        "CREATE TABLE nothing (a INT)",
        "CREATE TABLE big AS SELECT range AS k, if(k % 4 = 0, 'one', 'other') AS s, repeat('x', 100) AS pad, if(k = 5, NULL, 1e308 * sin(k)) AS d FROM range(300000)");
    pages = Repo.pagesFolder(List.of(lake.commit("Load").id()));
    served = new Served(lake.root());
  }

  @AfterAll
  static void stop() throws IOException {
    served.close();
    lake.close();
  }

  private static String filter(String column, String is, String value) {
    return "&column="
        + URLEncoder.encode(column, UTF_8)
        + "&is="
        + is
        + "&value="
        + URLEncoder.encode(value, UTF_8);
  }

  private static List<String> ids(String query) {
    return served
        .page(pages + "main.t.html?" + query)
        .select(".rows tbody td:first-child")
        .eachText();
  }

  private static byte[] download(Served from, String file) throws IOException {
    try (InputStream in = URI.create(from.url() + pages + file).toURL().openStream()) {
      return in.readAllBytes();
    }
  }

  @Test
  void filtersAgreeWithSql() {
    Map.of(
            filter("n", "eq", "1.5"),
            "false",
            filter("n", "gt", "1.5"),
            "n = 2",
            filter("n", "lt", "1000") + filter("id", "ge", "240"),
            "id >= 240",
            filter("s", "eq", "it's") + filter("n", "le", "0"),
            "id >= 130 AND n = 0",
            filter("s", "eq", "' OR ''='"),
            "false",
            filter("s", "contains", "V3"),
            "s = 'v3'",
            filter("s", "null", ""),
            "s IS NULL",
            filter("s", "ne", "v1") + filter("id", "lt", "9"),
            "id < 9 AND id NOT IN (1, 8)")
        .forEach(
            (words, sql) ->
                assertThat(ids(words))
                    .as(words)
                    .containsExactlyInAnyOrderElementsOf(
                        lake.rows("SELECT id FROM t WHERE " + sql + " ORDER BY id").stream()
                            .map(row -> row.get(0))
                            .toList()));
  }

  @Test
  void thePagesHaveEachRowOnce() {
    assertThat(Stream.of(1, 2, 3).flatMap(page -> ids("page=" + page).stream()))
        .hasSize(249)
        .doesNotHaveDuplicates();
    assertThat(
            Stream.of(1, 2, 3, 4)
                .flatMap(page -> ids("sort=s&order=desc&page=" + page).stream())
                .toList())
        .isEqualTo(
            lake.rows("SELECT id FROM t ORDER BY s DESC NULLS LAST, id").stream()
                .map(row -> row.get(0))
                .toList());
  }

  @Test
  void aBadQuestionGetsItsReason() {
    Map.of(
            "sort=id;SELECT+1",
            "no column",
            filter("id", "like", "1"),
            "is not one of eq,",
            filter("id", "eq", "ten"),
            "whose type is INTEGER",
            "page=0",
            "numbered from 1",
            "column=id",
            "Each filter needs",
            "sort=%FF",
            "UTF-8",
            filter("s", "eq", "\0"),
            "NUL")
        .forEach(
            (words, reason) -> {
              for (String ending : List.of(".html?", ".csv?")) {
                assertThat(
                        served
                            .page(pages + "main.t" + ending + words, 400)
                            .select(".notice")
                            .text())
                    .contains(reason);
              }
            });
    assertThat(served.page(pages + "main.absent.csv", 404).text()).contains("no such table");
  }

  @Test
  void everyTypeIsShownSortedAndDownloaded() throws IOException {
    Document page =
        served.page(
            pages
                + "main.typed.html?sort=c21"
                + filter("c20", "eq", "[1, NULL]")
                + filter("c4", "eq", "1.5")
                + filter("c15", "gt", "2020-01-02"));
    assertThat(page.select(".rows tbody td").eachText())
        .hasSize(TYPED.size())
        .contains("2020-01-02 01:04:05+00", "{'x': y}", "\\xAA", "POINT (1 2)");
    assertThat(page.select(".profiles dt:contains(Nulls) + dd").eachText())
        .hasSize(TYPED.size())
        .containsOnly("50%");
    for (FileFormat format : FileFormat.values()) {
      assertThat(download(served, "main.typed" + format.ending)).hasSizeGreaterThan(200);
    }
    assertThat(
            served.page(pages + "main.nothing.html").select(".range, .profiles .remark").eachText())
        .containsExactly("0 rows", "No values");
  }

  @Test
  void oddNamesStayText() {
    String link = served.page("").selectFirst(".tables a:contains(<b>)").attr("href").substring(2);
    Document page = served.page(link + "?" + filter(ODD, "eq", ODD));
    assertThat(page.select(".rows th a, .rows tbody td").eachText()).containsExactly(ODD, ODD);
    assertThat(page.select(".rows b")).isEmpty();
  }

  @Test
  void aLongTablesRangeAndNullsAreExactAndItsChartsSampled() {
    Document page = served.page(pages + "main.big.html");
    assertThat(page.select(".profiles > li").get(0).select("dd").eachText())
        .containsExactly("0%", "0", "299999");
    assertThat(page.select(".profiles > li").get(1).select(".commonest li").get(0).text())
        .matches("other 7[2-8]%");
    assertThat(page.select(".profiles > li").get(3).select("dd").eachText()).startsWith("<1%");
    assertThat(page.select(".profiles .histogram rect")).hasSize(40);
    assertThat(page.select("#columns .heading").text()).contains("sample");
  }

  @Test
  void downloadsHoldTheRowsAndASpreadsheetGetsNoFormula() throws IOException {
    for (String ending : List.of(".csv", ".parquet")) {
      Path file =
          Files.write(folder.resolve("big" + ending), download(served, "main.big" + ending));
      assertThat(
              lake.one(
                  "SELECT count(*) FILTER (a IS NOT DISTINCT FROM b) FROM big a POSITIONAL JOIN "
                      + Sql.literal(file.toString())
                      + " b"))
          .isEqualTo("300000");
    }
    assertThat(download(served, "main.sheet.csv")).asString(UTF_8).startsWith("=name,n\n=1+1,-5\n");
    assertThat(download(served, "main.sheet.sheet.csv"))
        .asString(UTF_8)
        .isEqualTo(
            "\uFEFF\"'=name\",\"n\"\n\"'=1+1\",\"-5\"\n\"'@SUM(A1)\",\"1\"\n\"' -2\",\"2\"\n\"a=b\",\"3\"\n,\"4\"\n");
    Served.Answer head = served.ask("HEAD", pages + "main.t.parquet");
    assertThat(head.headers().get("Content-Disposition"))
        .matches("attachment; filename=\"t-\\w{8}\\.parquet\"");
    assertThat(head.headers()).doesNotContainKey("Content-Length");
  }

  @Test
  void aDownloadWithNoChunksHasItsLength() throws IOException {
    try (Socket proxy =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(served.url()).getPort())) {
      proxy
          .getOutputStream()
          .write(
              ("GET /" + pages + "main.big.sheet.csv HTTP/1.0\r\nHost: localhost\r\n\r\n")
                  .getBytes(UTF_8));
      String[] parts = Served.text(proxy.getInputStream().readAllBytes()).split("\r\n\r\n", 2);
      byte[] whole = download(served, "main.big.sheet.csv");
      assertThat(parts[0].lines()).contains("Content-Length: " + whole.length);
      assertThat(parts[1].getBytes(StandardCharsets.ISO_8859_1)).isEqualTo(whole);
    }
  }

  @Test
  void aStalledDownloadHoldsUpOnlyOtherDownloadsAndFreesItsTurn() throws Exception {
    try (Served strict =
        new Served(
            lake.root(),
            TestLake.options(),
            new RowLimits(1, 0, Duration.ofMinutes(1), Duration.ofMinutes(1), Long.MAX_VALUE))) {
      try (Socket stalled =
          new Socket(InetAddress.getLoopbackAddress(), URI.create(strict.url()).getPort())) {
        stalled
            .getOutputStream()
            .write(
                ("GET /" + pages + "main.big.csv HTTP/1.1\r\nHost: localhost\r\n\r\n")
                    .getBytes(UTF_8));
        assertThat(stalled.getInputStream().readNBytes(12)).asString(UTF_8).endsWith("200");
        assertThat(strict.get(pages + "main.t.csv").headers()).containsEntry("Retry-After", "5");
        assertThat(strict.get("HEAD").status()).isEqualTo(200);
        strict.page(pages + "main.t.html");
      }
      for (int tries = 0; strict.get(pages + "main.t.csv").status() != 200; tries++) {
        assertThat(tries).isLessThan(300);
        Thread.sleep(100);
      }
      assertThat(strict.problems).isEmpty();
    }
  }

  @Test
  void workPastALimitIsStopped() throws IOException {
    RowLimits limits = new RowLimits(1, 0, Duration.ofSeconds(1), Duration.ofMinutes(1), 1_000_000);
    RowWork work = new RowWork(lake.repo(), TestLake.options(), limits, problem -> {});
    Version tip = lake.repo().resolve(Revision.head());
    assertThatThrownBy(
            () ->
                work.inTurn(
                    () ->
                        work.onLake(
                            tip, db -> db.number("SELECT max(hash(a.k + b.k)) FROM big a, big b"))))
        .hasMessageContaining("limit of 1 second");
    assertThatThrownBy(() -> work.inTurn(() -> work.inTurn(() -> 1))).hasMessageContaining("busy");
    assertThatThrownBy(
            () ->
                work.inTurn(
                    () ->
                        work.onLake(
                            tip, db -> db.text("SELECT list(repeat('x', 2000) || k) FROM big"))))
        .hasMessageContaining("Attach the lake in your own DuckDB");
    try (Served strict = new Served(lake.root(), TestLake.options(), limits)) {
      assertThatThrownBy(() -> download(strict, "main.big.csv")).isInstanceOf(IOException.class);
    }
  }

  @Test
  void aBucketsRowsAndChangesAreShownAndWritten(@TempDir Path other) throws IOException {
    MinioBucket bucket = MinioBucket.create();
    try (TestLake local = TestLake.in(other);
        Store store = bucket.open()) {
      String names = "\"my.schema\"." + Sql.identifier(ODD + ".x");
      local
          .sql(
              "CREATE SCHEMA \"my.schema\"",
              "CREATE TABLE " + names + " AS SELECT range AS n FROM range(3)")
          .commit("Load");
      Version edit = local.sql("UPDATE " + names + " SET n = 77 WHERE n = 1").commit("Edit");
      local.repo().mirror(store);
      try (Served server = new Served(bucket.open(), null, null)) {
        Document version = server.page(PagePaths.version(edit.id()));
        assertThat(version.select(".tallies b, .updates td").eachText())
            .as("%s", server.problems)
            .containsExactly("1 row updated", "n", "1", "77");
        String table = version.selectFirst(".schema a").attr("href").substring(3);
        assertThat(server.get(table.replace(".html", ".csv") + "?sort=n").body())
            .contains("n\n0\n2\n77\n");
        Site.write(store, TestLake.options(), Optional.empty(), true, server.problems::add);
        assertThat(store.read(new Key(table), 1 << 20).orElseThrow().bytes())
            .asString(UTF_8)
            .contains(">77<");
        assertThat(server.problems).isEmpty();
      }
    }
  }

  @Test
  void aLinkOutOfTheLakeGivesNoRows(@TempDir Path other) throws IOException {
    try (TestLake linked = TestLake.in(other);
        Served server = new Served(linked.root())) {
      linked.sql("CREATE TABLE t AS SELECT 'outside' || range AS s FROM range(3)").commit("Load");
      Path file = linked.dataFiles().get(0);
      Version edit = linked.sql("UPDATE t SET s = 'new' WHERE s = 'outside1'").commit("Edit");
      Files.createSymbolicLink(file, Files.move(file, other.resolve("moved.parquet")));
      String table = Repo.pagesFolder(List.of(edit.id())) + "main.t";
      for (Document page :
          List.of(
              server.page(table + ".html", 500),
              server.page(table + ".csv", 500),
              server.page(PagePaths.version(edit.id())))) {
        assertThat(page.html())
            .contains("The rows cannot be read")
            .doesNotContain("outside", other.toString());
      }
    }
  }
}
