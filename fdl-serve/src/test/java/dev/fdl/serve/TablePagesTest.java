package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Ref;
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
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Project;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.FormElement;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Paging, sorting, filters and downloads on the server, and their limits. */
class TablePagesTest {
  private static final String ODD = "a\"'<b>&=+ é";
  private static final String FOREIGN = "Население 人口";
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
        "CREATE TABLE nested AS FROM (VALUES (1, [2], {a: 2, b: 'x'}), (2, [10, 1], {a: 10, b: 'x'}), (3, NULL, NULL)) v(id, l, s)",
        "CREATE TABLE hiding AS SELECT range AS id, 0 AS rowid, 0 AS file_row_number, hash(range) % 2 AS n FROM range(250)",
        "CREATE TABLE even AS SELECT DATE '2026-01-01' + range::INT % 30 AS d, range % 50 AS n, (DATE '2020-01-01' + INTERVAL (range % 75) MONTH)::DATE AS m FROM range(300)",
        "CREATE TABLE wide AS SELECT "
            + IntStream.range(0, 299)
                .mapToObj(i -> "'v' || range % 3 AS c" + i)
                .collect(joining(", "))
            + " FROM range(100)",
        "CREATE TABLE %s AS SELECT 1 AS n".formatted(Sql.identifier(FOREIGN)),
        "CREATE TABLE %s AS SELECT 1 AS n".formatted("Long_" + "name".repeat(20)),
        "CREATE MACRO all_of_t() AS TABLE FROM t",
        "CREATE MACRO \"left\"(text, most) AS 'forged'",
        "CREATE VIEW ranked AS SELECT id, n, [id] AS l FROM all_of_t() ORDER BY n",
        "CREATE VIEW heavy AS SELECT range AS k, repeat(md5(k::VARCHAR), 100) AS s FROM range(100000)",
        "CREATE VIEW nosy AS FROM duckdb_settings()",
        "CREATE VIEW paths AS SELECT filename FROM t",
        "CREATE VIEW setting AS SELECT current_setting('allowed_directories') AS s",
        "CREATE MACRO json_tree(plan) AS TABLE SELECT '{}'::JSON AS value, 'NULL' AS type",
        "CREATE TABLE big AS SELECT range AS k, if(k % 4 = 0, 'one', 'other') AS s, repeat('x', 100) AS pad, if(k = 5, NULL, 1e308 * sin(k)) AS d FROM range(300000)");
    pages = Repo.pagesFolder(List.of(lake.commit("Load").id()));
    lake.repo().createRef(Ref.Kind.TAG, "releases/one", Revision.head());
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
    return ids("t", query);
  }

  private static List<String> ids(String table, String query) {
    return served
        .page(pages + "main." + table + ".html?" + query)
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
            "id < 9 AND s <> 'v1'")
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
  void listsAndStructsAreFilteredByValue() {
    Map.of(
            filter("l", "eq", "[10,1]"),
            List.of("2"),
            filter("l", "lt", "[3]"),
            List.of("1"),
            filter("l", "contains", "1.6"),
            List.<String>of(),
            filter("l", "contains", "0"),
            List.<String>of(),
            filter("l", "contains", "10"),
            List.of("2"),
            filter("s", "gt", "{a: 9, b: x}"),
            List.of("2"))
        .forEach((words, ids) -> assertThat(ids("nested", words)).as(words).isEqualTo(ids));
    for (String words :
        List.of(
            filter("l", "eq", "[2, x]"),
            filter("l", "eq", "[1.6]"),
            filter("s", "contains", "x"))) {
      assertThat(served.page(pages + "main.nested.html?" + words, 400).select(".notice").text())
          .contains("whose type is");
    }
  }

  @Test
  void rowsComeOnceWithoutDuckDbsOwnColumns() {
    Map.of("hiding", 250, "ranked", 249)
        .forEach(
            (table, rows) -> {
              for (String sort : List.of("", "&sort=n")) {
                assertThat(
                        Stream.of(1, 2, 3)
                            .flatMap(page -> ids(table, "page=" + page + sort).stream()))
                    .as(table + sort)
                    .hasSize(rows)
                    .doesNotHaveDuplicates();
              }
            });
  }

  @Test
  void evenlySpreadValuesGiveEvenBarsThatTellTheirRange() {
    Document page = served.page(pages + "main.even.html");
    assertThat(page.select(".profiles rect").eachAttr("height")).containsOnly("100");
    assertThat(page.select(".profiles rect:first-child title").eachText())
        .containsExactly("2026-01-01: 3%", "0 to 2: 6%", "2020-01-01 to 2020-04-01: 5%");
  }

  @Test
  void aBadFilterIsBackInTheFormAndCanBeCorrected() {
    Document page =
        served.page(
            pages + "main.t.html?sort=s" + filter("id", "lt", "3") + filter("n", "gt", "ten"), 400);
    assertThat(page.select(".notice").text()).contains("\"ten\" is not a value of \"n\"");
    FormElement form = (FormElement) page.selectFirst(".tools form");
    assertThat(form.selectFirst("input[placeholder]").val()).isEqualTo("ten");
    form.selectFirst("input[placeholder]").val("0");
    assertThat(
            ids(
                form.formData().stream()
                    .map(field -> field.key() + "=" + field.value())
                    .collect(joining("&"))))
        .containsExactly("1", "2");
  }

  @Test
  void aWideTablesColumnsCanBeChosenAndDownloaded() throws IOException {
    Document first = served.page(pages + "main.wide.html");
    assertThat(first.select(".rows th a")).hasSize(200);
    String rest =
        first
            .selectFirst(".stretches a:contains(201–299)")
            .absUrl("href")
            .substring(served.url().length());
    assertThat(served.page(rest).select(".rows th a").eachText()).hasSize(99).endsWith("c298");
    assertThat(
            served
                .page(pages + "main.wide.html?show=299&show=1&show=2")
                .select(".rows th a")
                .eachAttr("href"))
        .hasSize(3)
        .allMatch(link -> link.endsWith("show=1-2%2C299"));
    assertThat(served.page(pages + "main.wide.html?show=300", 400).text())
        .contains("from 1 to 299");
    Path file =
        Files.write(
            folder.resolve("wide.parquet"), download(served, "main.wide.parquet?sort=c298"));
    assertThat(lake.one("SELECT count(c298) FROM " + Sql.literal(file.toString())))
        .isEqualTo("100");
  }

  @Test
  void aSortedDownloadMayBeLargerThanAPagesMemory() throws IOException {
    Path file =
        Files.write(
            folder.resolve("heavy.parquet"),
            download(served, "main.heavy.parquet?sort=k&order=desc"));
    assertThat(
            lake.one(
                "SELECT count(*) FILTER (k = 99999 - file_row_number) FROM "
                    + Sql.literal(file.toString())))
        .isEqualTo("100000");
  }

  @Test
  void viewsAreListedBesideManyTablesAndShowOnlyTheLakesRows() throws IOException {
    Document first = served.page("");
    assertThat(first.select(".tables li > span:contains(row)")).hasSize(12);
    assertThat(first.select(".tables li:contains(main.ranked) a").attr("href"))
        .isEqualTo("./" + pages + "main.ranked.html");
    assertThat(ids("ranked", filter("id", "lt", "3"))).containsExactly("0", "1", "2");
    assertThat(download(served, "main.ranked.csv?sort=id"))
        .asString(UTF_8)
        .startsWith("id,n,l\n0,0,[0]\n");
    for (String view : List.of("nosy.html", "nosy.csv", "paths.html", "setting.html")) {
      assertThat(served.page(pages + "main." + view, 403).html())
          .contains("rows are not shown")
          .doesNotContain(folder.toString());
    }
  }

  @Test
  void aSiteHasAllColumnsAndTheRowsOfViews(@TempDir Path other) throws IOException {
    try (TestLake small = TestLake.in(other)) {
      Version version =
          small
              .sql(
                  "CREATE TABLE t AS SELECT "
                      + IntStream.range(0, 299)
                          .mapToObj(i -> i + " AS c" + i)
                          .collect(joining(", ")),
                  "CREATE VIEW v AS SELECT c7 * 6 AS n FROM t",
                  "CREATE VIEW paths AS SELECT filename FROM t")
              .commit("Load");
      List<String> problems = new CopyOnWriteArrayList<>();
      Site.write(
          Stores.open(small.root().toString()),
          TestLake.options(),
          Optional.empty(),
          true,
          problems::add);
      Path stored = small.root().resolve(Repo.pagesFolder(List.of(version.id())));
      assertThat(Jsoup.parse(stored.resolve("main.t.html")).select("#rows td").eachText())
          .hasSize(299)
          .endsWith("298");
      assertThat(Jsoup.parse(stored.resolve("main.v.html")).select("#rows td").eachText())
          .containsExactly("42");
      assertThat(stored.resolve("main.paths.html"))
          .content(UTF_8)
          .contains("rows are not shown")
          .doesNotContain(other.toString());
      assertThat(problems).isEmpty();
    }
  }

  @Test
  void aDownloadHasRangesAndARefsNameForItsVersion() throws IOException {
    String whole = Served.text(download(served, "main.t.sheet.csv"));
    for (String ref : List.of("main", "HEAD", "releases/one", "releases%2Fone")) {
      Served.Answer part =
          served.get("versions/" + ref + "/pages/main.t.sheet.csv", "Range: bytes=1-20");
      assertThat(List.of(part.status(), part.body())).containsExactly(206, whole.substring(1, 21));
    }
    assertThat(served.get(pages + "main.t.sheet.csv", "Range: bytes=-9").body())
        .isEqualTo(whole.substring(whole.length() - 9));
    assertThat(served.get("versions/releases/one/pages/main.t.html?page=2").headers())
        .containsEntry("Location", "../../../../" + pages + "main.t.html?page=2");
    assertThat(served.page("versions/absent/pages/main.t.csv", 404).text())
        .contains("No branch or tag has that name");
    String script =
        "import polars, sys; print(polars.scan_parquet(sys.argv[1]).select(polars.col('id').max()).collect().item())";
    assertThat(
            Cli.in(folder)
                .withProgram(Project.root().resolve(".cache/python/bin/python"))
                .run("-c", script, served.url() + "versions/main/pages/main.t.parquet")
                .ok()
                .stdout()
                .strip())
        .isEqualTo("248");
  }

  @Test
  void aDownloadHasItsTablesOwnName() {
    for (String name : List.of(FOREIGN, "Long_" + "name".repeat(20))) {
      String header =
          served
              .get(pages + "main." + PagePaths.fileName(name) + ".csv")
              .headers()
              .get("Content-Disposition");
      assertThat(URLDecoder.decode(header, UTF_8))
          .matches("attachment; .*(filename=\"|filename\\*=UTF-8'')" + name + "-\\w{8}\\.csv\"?");
    }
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
    assertThat(head.headers())
        .containsEntry("Content-Length", String.valueOf(download(served, "main.t.parquet").length));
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
                            tip,
                            db ->
                                db.number(
                                    "SELECT max(hash(a.k + b.k)) FROM lake.big a, lake.big b"))))
        .hasMessageContaining("limit of 1 second");
    assertThatThrownBy(() -> work.inTurn(() -> work.inTurn(() -> 1))).hasMessageContaining("busy");
    assertThatThrownBy(
            () ->
                work.inTurn(
                    () ->
                        work.onLake(
                            tip,
                            db -> db.text("SELECT list(repeat('x', 2000) || k) FROM lake.big"))))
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
