package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.stores.Stores;
import dev.fdl.testing.Nginx;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/**
 * A visitor's and a reviewer's jobs, on {@code serve} and on nginx, at two widths, in each browser
 * at hand.
 */
class VisitTest {
  @TempDir static Path folder;
  private static Served served;
  private static Nginx nginx;

  @BeforeAll
  static void start() throws Exception {
    Path root = Atlas.build(folder);
    served = new Served(root);
    Site.write(
        Stores.open(root.toString()),
        TestLake.options(),
        Optional.empty(),
        true,
        served.problems::add);
    nginx = new Nginx(folder.resolve("nginx"), root, "");
  }

  @AfterAll
  static void stop() throws IOException {
    nginx.close();
    served.close();
  }

  static List<String> browsers() {
    return Browser.hasFirefox() ? List.of("chromium", "firefox") : List.of("chromium");
  }

  @ParameterizedTest
  @MethodSource("browsers")
  void aVisitorFindsTheDataAndAReviewerTheChanges(String name) throws IOException {
    try (Browser browser = name.equals("firefox") ? Browser.firefox() : Browser.chromium()) {
      for (int width : List.of(1280, 375)) {
        browser.width(width);
        for (String host : List.of("serve", "nginx")) {
          String url = host.equals("serve") ? served.url() : nginx.url();
          String shot = name + "-" + host + "-" + width + "-";
          visit(browser, url, shot);
          if (host.equals("serve")) {
            explore(browser, shot);
          } else {
            assertThat(browser.texts("form, .downloads, th a")).isEmpty();
          }
          review(browser, url, shot);
        }
      }
      assertThat(browser.complaints()).isEmpty();
    }
    assertThat(served.problems).isEmpty();
  }

  private static void visit(Browser browser, String url, String shot) throws IOException {
    browser.driver.get(url);
    assertThat(browser.driver.getTitle()).isEqualTo("Towns of the Low Countries");
    assertThat(browser.texts(".prose strong, .facts li"))
        .containsExactly("charter", "Licence CC0-1.0", "Source https://example.org/census");
    assertThat(browser.number("performance.getEntriesByType('resource').length")).isZero();
    assertThat(browser.texts(".refs .tag")).containsExactly(Atlas.TAG + 2, Atlas.TAG + 1);
    assertThat(
            browser.number(
                "[...document.querySelectorAll('.badge')].filter(b => b.scrollWidth > b.clientWidth + 1).length"))
        .isZero();
    assertThat(
            browser.number(
                "document.querySelector('.refs').offsetTop < document.querySelector('.history').offsetTop ? 1 : 0"))
        .isOne();
    assertThat(
            browser.number(
                "[...document.querySelectorAll('a, input, button')].indexOf(document.querySelector('.tables a'))"))
        .isLessThan(8);
    browser.one("label[for=python]").click();
    assertThat(browser.one("pre.python").getText()).contains("import duckdb", url + "data/");
    assertFits(browser, shot + "first");

    browser.follow("main.towns");
    assertThat(browser.texts(".range")).containsExactly("1–100 of 250 rows");
    assertThat(browser.number("document.querySelectorAll('.rows tbody tr').length")).isEqualTo(100);
    assertThat(browser.texts(".rows tbody tr:first-child td"))
        .containsExactly("2", "Town 2", "Flanders", "1004", "2", "1200-01-05");
    assertThat(browser.texts(".profiles > li"))
        .containsExactly(
            "id INTEGER key Nulls 0% Least 1 Greatest 250",
            "name VARCHAR Nulls 0% Least Ghent Greatest Town 99 All values differ",
            "province VARCHAR Nulls 0% Least Brabant Greatest Holland Flanders 60% Brabant 20% Holland 20%",
            "people INTEGER At the last census Nulls 0% Least 1001 Greatest 63500",
            "wards TINYINT Nulls 0% Least 0 Greatest 6",
            "chartered DATE Nulls 10% Least 1200-01-02 Greatest 1369-10-02");
    assertThat(
            browser.number("document.querySelectorAll('.profiles > li:nth-child(5) rect').length"))
        .isEqualTo(7);
    assertFits(browser, shot + "table");
  }

  private static void explore(Browser browser, String shot) throws IOException {
    browser.follow("people");
    browser.follow("people");
    browser.one("option[value=province]").click();
    browser.one("input[placeholder]").sendKeys("Flanders" + Keys.ENTER);
    browser.one(".filters a");
    browser.follow("Next");
    assertThat(browser.texts(".range")).containsExactly("101–150 of 150 matching rows");
    assertThat(browser.texts(".rows tbody tr:last-child td")).startsWith("2", "Town 2");
    assertFits(browser, shot + "filtered");
    String download = browser.driver.findElement(By.linkText("CSV")).getDomProperty("href");
    try (InputStream csv = URI.create(download).toURL().openStream()) {
      assertThat(new String(csv.readAllBytes(), UTF_8).lines())
          .hasSize(151)
          .startsWith("id,name,province,people,wards,chartered", "250,Town 250,Flanders,63500,5,");
    }
    browser.follow("province = Flanders");
    assertThat(browser.texts(".range")).containsExactly("1–100 of 250 rows");
  }

  private static void review(Browser browser, String url, String shot) throws IOException {
    browser.driver.get(url);
    browser.one(".refs a[href*=census]").click();
    assertThat(browser.one(".verdict").getText())
        .isEqualTo("No conflicts with main, and the result passes its checks.");
    assertTheCensus(browser);
    assertFits(browser, shot + "branch");

    browser.follow("Take the census");
    assertThat(browser.one("header").getText()).contains("census@v2", "on the branch census");
    assertThat(browser.one(".changes .heading").getText()).contains("compared with v1");
    assertThat(browser.texts(".checks li"))
        .containsExactly("key of main.towns passed", "people_are_counted passed");
    assertThat(browser.one(".schema").getText())
        .contains(
            "CREATE VIEW main.cities AS SELECT * FROM towns",
            "CREATE MACRO main.thousands(n) AS (n / 1000)");
    assertTheCensus(browser);
    assertFits(browser, shot + "version");

    browser.driver.get(url);
    browser.one(".refs a[href*=french]").click();
    assertThat(browser.one(".verdict").getText())
        .startsWith("It conflicts with main.")
        .contains("main.towns");
    browser.one(".conflicts");
    assertThat(browser.texts(".conflicts tbody tr > *"))
        .containsExactly("id = 1", "name", "Town 1", "Ghent", "Gand");
    assertFits(browser, shot + "conflict");
  }

  private static void assertTheCensus(Browser browser) {
    assertThat(browser.texts(".tallies b"))
        .containsExactly("1 row added", "1 row removed", "1 row updated");
    browser.one(".updates");
    assertThat(browser.texts(".updates tbody tr > *"))
        .containsExactly("id = 2", "people", "1004", "4500");
    assertThat(browser.texts(".whole tbody tr > :nth-child(-n + 3)"))
        .containsExactly("−", "3", "Town 3", "+", "251", "Wells");
  }

  private static void assertFits(Browser browser, String shot) throws IOException {
    browser.shoot(shot);
    assertThat(browser.number("document.documentElement.scrollWidth"))
        .as(shot)
        .isLessThanOrEqualTo(browser.number("innerWidth"));
  }
}
