package dev.fdl.serve;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CheckFailedException;
import dev.fdl.Lake;
import dev.fdl.MergeOptions;
import dev.fdl.MergeResult;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.Version;
import dev.fdl.common.sql.Db;
import dev.fdl.common.sql.Sql;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.serve.internal.rows.RowLimits;
import dev.fdl.stores.Stores;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;

/**
 * What a reviewer is told of a branch and a version, by {@code serve} and by {@code site} alike.
 */
class ReviewPagesTest {
  private static final String LONG = "x".repeat(500);
  private static final String DECLARED =
      """
      tables.seats.key = ["id"]
      tables.notes.key = ["id"]
      checks.at_most_four = "FROM seats OFFSET 4"
      warnings.vague = "FROM notes WHERE s = 'a'"
      """;

  @TempDir static Path folder;
  private static TestLake lake;
  private static Served served;
  private static Version edit;
  private static Version picked;
  private static Version pick;

  @BeforeAll
  static void start() {
    lake = TestLake.in(folder);
    lake.sql(
        "CREATE TABLE seats AS SELECT range AS id, 'free' AS state FROM range(3)",
        "CREATE TABLE notes AS SELECT repeat('k', 60) || range || repeat('k', 60 * (range % 2)) AS id, ['"
            + LONG
            + "1.', 'a', 'a', 'a', 'a b', 'a'][range + 1] AS s FROM range(6)",
        "CREATE TABLE wide AS SELECT " + columns(60, "0 AS c%d") + " FROM range(1)");
    lake.repo().declare(lake.work(), DECLARED);
    lake.commit("Load");
    branch("fifth", "INSERT INTO seats VALUES (10, 'free')");
    picked = branch("known", "UPDATE seats SET state = 'taken' WHERE id = 0");
    branch("partly", "UPDATE seats SET state = 'taken' WHERE id < 2");
    edit =
        lake.sql(
                "INSERT INTO seats VALUES (3, 'free')",
                "UPDATE notes SET s = ['"
                    + LONG
                    + "2.', 'a ', '', 'NULL', 'a\u00a0b', NULL][id[61]::INT + 1]",
                "UPDATE wide SET " + columns(60, "c%d = 1"))
            .commit("Edit");
    pick =
        lake.repo()
            .cherryPick("main", MergeOptions.of(Revision.of("known")))
            .version()
            .orElseThrow();
    for (String tag : List.of("r10", "r9")) {
      lake.repo().createRef(Ref.Kind.TAG, tag, Revision.head());
    }
    served = new Served(lake.root());
    site(lake, true);
  }

  @AfterAll
  static void stop() throws IOException {
    served.close();
    lake.close();
    assertThat(served.problems).isEmpty();
  }

  private static String columns(int count, String form) {
    return IntStream.range(0, count).mapToObj(form::formatted).collect(joining(", "));
  }

  private static Version branch(String name, String sql) {
    Version version = lake.sql(sql).commitToNewBranch(name);
    lake.checkout("main");
    return version;
  }

  private static void site(TestLake of, boolean withRows) {
    Site.write(
        Stores.open(of.root().toString()),
        TestLake.options(),
        Optional.empty(),
        withRows,
        served.problems::add);
  }

  /** The served page, and the stored one with the cells that its script would bring in. */
  private static List<Document> both(String path) throws IOException {
    Path file = lake.root().resolve(path);
    Document stored = Jsoup.parse(file);
    for (Element link : stored.select("a[data-embed]")) {
      link.parent()
          .replaceWith(Jsoup.parse(file.resolveSibling(link.attr("href"))).getElementById("cells"));
    }
    return List.of(served.page(path), stored);
  }

  private static MergeResult dryRun(String branch) {
    return lake.repo()
        .merge("main", MergeOptions.of(Revision.of(branch)).withMode(MergeOptions.Mode.DRY_RUN));
  }

  @Test
  void aBranchShowsTheChecksOfTheMergedResult() throws IOException {
    assertThatThrownBy(() -> dryRun("fifth"))
        .isInstanceOf(CheckFailedException.class)
        .hasMessageContaining("at_most_four: it returns 1 row");
    for (Document page : both(PagePaths.branch("fifth"))) {
      assertThat(page.select(".verdict.bad").text())
          .isEqualTo("A merge into main would fail 1 check: at_most_four.");
      assertThat(page.select(".checks li").eachText())
          .containsExactly(
              "key of main.seats passed",
              "key of main.notes passed",
              "at_most_four it returns 1 row failed",
              "vague passed");
    }
  }

  @Test
  void aBranchShowsOnlyWhatWouldChangeAndWritesNothing() throws IOException {
    List<Path> files = lake.dataFiles();
    for (Document page : both(PagePaths.branch("partly"))) {
      assertThat(page.select(".verdict.good").text()).contains("passes its checks");
      assertThat(page.select(".tallies b, .updates tbody tr > *").eachText())
          .containsExactly("1 row updated", "id = 1", "state", "free", "taken");
    }
    for (Document page : both(PagePaths.branch("known"))) {
      assertThat(page.select(".change, #cells section")).isEmpty();
      assertThat(page.select(".changes").text()).contains("main has them all already");
    }
    assertThat(lake.dataFiles()).isEqualTo(files);
  }

  @Test
  void valuesAndKeysThatLookAlikeAreToldApart() throws IOException {
    for (Document page : both(PagePaths.version(edit.id()))) {
      Element notes = page.selectFirst(".changed:contains(main.notes)");
      assertThat(notes.select("tbody th").eachText()).hasSize(6).doesNotHaveDuplicates();
      assertThat(notes.select("td.removed").first().html())
          .isEqualTo("..." + "x".repeat(50) + "<mark>1</mark>.");
      assertThat(notes.select("td.added").stream().map(Element::wholeText))
          .containsExactly(
              "..." + "x".repeat(50) + "2.", "'a '", "''", "'NULL'", "a\\u00a0b", "NULL");
      assertThat(notes.select("td.added mark").stream().map(Element::wholeText))
          .containsExactly("2", " ", "", "NULL", "\\u00a0");
    }
    for (Document page : both(Repo.pagesFolder(List.of(pick.id())) + "main.notes.html")) {
      assertThat(page.select("#rows td:last-child").eachText())
          .contains("'a '", "''", "'NULL'", "NULL");
    }
  }

  @Test
  void oldAndNewFitOnAPhoneAndTheFurtherCellsUnfold() throws IOException {
    try (Browser browser = Browser.chromium()) {
      for (int width : List.of(1280, 375)) {
        browser.width(width);
        browser.driver.get(served.url() + PagePaths.version(edit.id()));
        browser.shoot("cells-" + width);
        assertThat(browser.one(".more summary").getText())
            .isEqualTo("10 more changed cells in this row");
        browser.one(".more summary").click();
        assertThat(browser.one(".more tr:last-child").getText()).matches("c59\\s+0\\s+1");
        assertThat(
                browser.number(
                    "[...document.querySelectorAll('.updates .added')].filter(cell => cell.getBoundingClientRect().right > innerWidth || cell.scrollWidth > cell.clientWidth || cell.offsetTop != cell.previousSibling.offsetTop).length"))
            .isZero();

        browser.driver.get(served.url() + "versions/main/pages/main.wide.html");
        new Actions(browser.driver).sendKeys(Keys.TAB, Keys.ENTER).perform();
        assertThat(browser.driver.switchTo().activeElement().getDomAttribute("id"))
            .isEqualTo("rows");
        browser.one(".chooser summary").click();
        browser.one("[name=show][value='2']").click();
        browser.one("[name=show][value='3']").click();
        browser.shoot("chooser-" + width);
        browser.one(".chooser button").click();
        browser.one(".chooser summary .meta");
        assertThat(browser.texts(".rows th a")).containsExactly("c1", "c2");
        browser.driver.get(served.url() + PagePaths.branch("fifth"));
        browser.shoot("checks-" + width);
      }
      assertThat(browser.complaints()).isEmpty();
    }
  }

  @Test
  void aPickLinksToItsSourceAndTagsHaveTheirNumberAndOrder() throws IOException {
    for (Document page : both(PagePaths.version(pick.id()))) {
      assertThat(page.select("dt:contains(Picked from) + dd a").attr("href"))
          .isEqualTo("../" + PagePaths.version(picked.id()));
      assertThat(page.select("header .tag").eachText()).containsExactly("r9", "r10");
    }
    for (Document page : both(PagePaths.INDEX)) {
      assertThat(page.select(".refs li:has(.tag) :is(a, b)").eachText())
          .containsExactly("r10", "v3", "r9", "v3");
    }
  }

  /** Asks until the page has the text, since a loaded machine may be slow. */
  private static void awaitText(Served server, String path, String selector, String text)
      throws InterruptedException {
    for (int tries = 0; !server.page(path).select(selector).text().contains(text); tries++) {
      assertThat(tries).as(text).isLessThan(100);
      Thread.sleep(200);
    }
  }

  @Test
  void theHistoryCountsUpdatedRowsAlsoWithNoRows(@TempDir Path other) throws Exception {
    try (TestLake small = TestLake.in(other);
        Served server = new Served(small.root())) {
      small.sql("CREATE TABLE t AS SELECT range AS n, 'secret' AS s FROM range(5)").commit("One");
      Version second =
          small
              .sql(
                  "UPDATE t SET s = 'hidden' WHERE n < 2",
                  "DELETE FROM t WHERE n = 4",
                  "INSERT INTO t VALUES (9, '')")
              .commit("Two");
      String counts = "main.t +1 row −1 row 2 rows updated";
      awaitText(server, "", ".touched", counts);
      site(small, false);
      assertThat(Jsoup.parse(small.root().resolve(PagePaths.version(second.id()))).text())
          .contains("2 rows updated")
          .doesNotContain("secret", "hidden");
      // A later run has the counts from the stored page, and needs no data file for them.

      for (Path file : small.dataFiles()) {
        Files.delete(file);
      }
      Files.delete(small.root().resolve(PagePaths.INDEX));
      site(small, false);
      assertThat(Jsoup.parse(small.root().resolve(PagePaths.INDEX)).select(".touched").eachText())
          .contains(counts);
    }
  }

  @Test
  void aTablesPageSaysThatItsBranchHasMoved(@TempDir Path other) throws IOException {
    try (TestLake small = TestLake.in(other);
        Served server = new Served(small.root())) {
      List<String> pages = new ArrayList<>();
      for (String sql :
          List.of(
              "CREATE TABLE t AS SELECT 'first' AS s",
              "INSERT INTO t VALUES ('b')",
              "INSERT INTO t VALUES ('c')")) {
        pages.add(Repo.pagesFolder(List.of(small.sql(sql).commit(sql).id())) + "main.t.html");
        if (pages.size() == 2) {
          small.repo().createRef(Ref.Kind.TAG, "kept", Revision.head());
        }
        site(small, true);
      }
      assertThat(server.page(pages.get(0)).select(".old a").attr("href"))
          .isEqualTo("../../../" + pages.get(2));
      assertThat(server.page(pages.get(2)).select(".notice")).isEmpty();
      Document gone = Jsoup.parse(small.root().resolve(pages.get(0)));
      assertThat(gone.select(".notice").text()).contains("no longer the newest");
      assertThat(gone.select("main a").attr("href")).isEqualTo("../../../index.html");
      assertThat(gone.select("td")).isEmpty();
      assertThat(Jsoup.parse(small.root().resolve(pages.get(1))).select(".old").text())
          .isEqualTo("This is v2, and main has moved on since. See the newest");
      assertThat(Jsoup.parse(small.root().resolve(pages.get(2))).select(".notice")).isEmpty();
    }
  }

  @Test
  void aSlowCheckIsStoppedAndWhatTimedOutIsTriedAgain(@TempDir Path other) throws Exception {
    RowLimits limits = new RowLimits(2, 2, Duration.ofSeconds(2), Duration.ZERO, 0);
    try (TestLake small = TestLake.in(other);
        Served server = new Served(small.root(), TestLake.options(), limits)) {
      // The check and the view's last column, which only its profile reads, are slow while this
      // file says so.
      Path pace = small.root().resolve("data/pace.parquet");
      String setPace =
          "COPY (SELECT %d::BIGINT AS n) TO "
              + Sql.literal(pace.toString())
              + " (COMPRESSION uncompressed)";
      small.parquet(pace, "SELECT 0");
      small
          .sql(
              setPace.formatted(0),
              "CREATE TABLE pace (n BIGINT)",
              "CALL ducklake_add_data_files('lake', 'pace', " + Sql.literal(pace.toString()) + ")")
          .commit("One");
      small.sql(
          "CREATE VIEW v AS SELECT "
              + columns(200, "0 AS c%d")
              + ", sleep_ms(n)::INT AS last FROM pace");
      small.repo().declare(small.work(), "checks.slow = 'FROM pace WHERE sleep_ms(n) IS NOT NULL'");
      String view =
          Repo.pagesFolder(List.of(small.commitToNewBranch("draft").id())) + "main.v.html";
      String branch = PagePaths.branch("draft");

      small.sql(setPace.formatted(600_000));
      Document late = server.page(branch);
      assertThat(late.select(".verdict").text()).contains("not known");
      assertThat(late.select(".verdict.good, .verdict.bad")).isEmpty();
      assertThat(server.page(view).select("#columns .heading").text()).contains("took too long");

      small.sql(setPace.formatted(0));
      awaitText(server, branch, ".verdict", "passes its checks");
      awaitText(server, view, ".profiles dl", "Nulls");
    }
  }

  @Test
  void aVersionShowsItsPinItsInputsAndItsWarnings(@TempDir Path other) throws IOException {
    try (TestLake fed = TestLake.in(other);
        Served server = new Served(fed.root())) {
      RunOptions options =
          RunOptions.of("Copy")
              .withDeclarations("warnings.free = \"FROM seats WHERE state = 'free'\"")
              .withInputs(lake.repo().input("hall", Revision.head()));
      fed.repo()
          .run(
              options,
              workspace -> {
                try (Lake job = fed.repo().connect(workspace.catalog())) {
                  workspace.attachInputs(job.connection());
                  new Db(job.connection()).execute("CREATE TABLE seats AS FROM hall.main.seats");
                }
              });
      Version made = fed.repo().resolve(Revision.head());
      Document page = server.page(PagePaths.version(made.id()));
      assertThat(page.select("dt:contains(Its pin) + dd").text()).isEqualTo(made.pin());
      assertThat(page.select("dt:contains(Read as hall) + dd").text())
          .isEqualTo("v3, with the pin " + pick.pin());
      assertThat(page.select(".checks li").eachText()).containsExactly("free warns of 3 rows");
      assertThat(page.html()).doesNotContain(lake.root().toString());
    }
  }
}
