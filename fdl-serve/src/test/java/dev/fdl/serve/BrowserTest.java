package dev.fdl.serve;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.stores.Stores;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.handler.ContextHandler;
import org.eclipse.jetty.server.handler.ResourceHandler;
import org.eclipse.jetty.util.resource.ResourceFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The pages as an analyst meets them, in Chromium. */
class BrowserTest {
  @TempDir static Path folder;
  private static Path root;
  private static Served served;
  private static Browser browser;

  @BeforeAll
  static void start() {
    root = Showcase.build(folder);
    served = new Served(root);
    browser = Browser.chromium();
  }

  @AfterAll
  static void stop() throws IOException {
    browser.close();
    served.close();
  }

  @BeforeEach
  void desktop() {
    browser.screen(1200, "light", true);
  }

  @AfterEach
  void nothingWentWrong() {
    assertThat(browser.complaints()).isEmpty();
    assertThat(served.problems).isEmpty();
  }

  private static void assertAttaches(String... statements) {
    try (Duck duck = new Duck()) {
      duck.run(statements);
      assertThat(duck.one("SELECT count(title) FROM repo.main.towns")).isEqualTo("1150");
    }
  }

  @Test
  void whatTheButtonCopiesAttaches() {
    browser.driver.get(served.url());
    browser.chrome().setPermission("clipboard-read", "granted");
    browser.one("#copy").click();
    assertAttaches((String) browser.driver.executeScript("return navigator.clipboard.readText()"));
    assertThat(browser.one("#copy").getText()).isEqualTo("Copied");
    assertThat(browser.number("performance.getEntriesByType('resource').length")).isZero();
  }

  @Test
  void allIsThereWithoutScripts() {
    browser.screen(1200, "light", false);
    browser.driver.get(served.url());
    assertThat(browser.one("#copy").isDisplayed()).isFalse();
    assertThat(browser.texts(".figures li")).contains("4 tables", "1,391 rows", "7 versions");
    assertThat(browser.texts(".tables li"))
        .contains("main.towns One row for each town 1,150 rows", "main.rivers 240 rows");
    assertThat(browser.texts(".chart circle")).hasSize(5);
    assertThat(browser.texts(".chart text")).containsExactly("300", "1,391");
    assertThat(browser.texts(".history circle.merge")).hasSize(1);
    assertThat(browser.texts(".history li").get(5))
        .contains("Add the north release-1", "v2 · tester", "main.towns +900 rows");
    assertAttaches(browser.one("#attach").getText());

    browser.follow("Drop merged towns");
    assertThat(browser.texts(".change li")).containsExactly("Rename column name → title breaking");
    assertThat(browser.texts(".tallies b")).containsExactly("50 rows removed");
    browser.follow("main.towns");
    assertThat(browser.texts(".profiles > li > :first-child"))
        .containsExactly(
            "id INTEGER not null",
            "title VARCHAR In the local language",
            "place STRUCT(\"lat\" DOUBLE, \"lon\" DOUBLE)");
    browser.driver.navigate().back();
    browser.follow("Add the north");
    assertThat(browser.one("main > .message").getText())
        .isEqualTo("From the spring survey.\nTwo lines of detail.");
    browser.follow("Add towns");
    assertThat(browser.texts(".notice, #attach")).singleElement().asString().contains("expired");
  }

  @Test
  void usersTextStaysTextAndFitsEveryScreen() throws IOException {
    Set<String> backgrounds = new HashSet<>();
    for (int width : List.of(1200, 360)) {
      browser.screen(width, width == 360 ? "dark" : "light", true);
      browser.driver.get(served.url());
      backgrounds.add(browser.one("body").getCssValue("background-color"));
      assertThat(browser.texts(".subject")).contains(Showcase.MARKUP + " \\u202eflip");
      assertTameAndFitting("history-" + width);
      browser.follow("flip");
      assertThat(browser.texts("header .meta bdi")).containsExactly(Showcase.MARKUP);
      assertTameAndFitting("version-" + width);
      browser.follow("main.\"<img");
      assertThat(browser.texts(".rows th a, header .message, option, .profiles h3"))
          .filteredOn(Showcase.MARKUP::equals)
          .hasSize(4);
      assertTameAndFitting("table-" + width);
    }
    assertThat(backgrounds).hasSize(2);
  }

  private static void assertTameAndFitting(String name) throws IOException {
    browser.shoot(name);
    assertThat(browser.texts("img")).isEmpty();
    assertThat(browser.number("document.documentElement.scrollWidth"))
        .as(name)
        .isLessThanOrEqualTo(browser.number("innerWidth"));
  }

  @Test
  void eachLineOfAMessageHasItsOwnDirection() {
    browser.driver.get(served.url());
    browser.follow("Add rivers");
    // Where the first letter of each line lies: the Arabic one at the right, the English one at the
    // left.
    String left =
        "(r => (r.setStart(n, %1$d), r.setEnd(n, %1$d + 1), r.getBoundingClientRect().left))(new Range(), n = document.querySelector('main > .message').firstChild)";
    assertThat(browser.number(left.formatted(0))).isGreaterThan(600);
    assertThat(browser.number(left.formatted(6))).isLessThan(100);
  }

  @Test
  void aBrowserGivesTheTokenAsAPassword() throws IOException {
    try (Served guarded = new Served(Stores.open(root.toString()), "sesame", null)) {
      browser.driver.get(guarded.url().replace("//", "//any:sesame@"));
      assertThat(browser.one("body").getText()).doesNotContain("sesame");
      browser.chrome().setPermission("clipboard-read", "granted");
      browser.one("#copy").click();
      assertAttaches(
          ((String) browser.driver.executeScript("return navigator.clipboard.readText()"))
              .replace("your token", "sesame"));
    }
  }

  @Test
  void theSiteWorksFromAFolderAndUnderAPrefix() throws Exception {
    Site.write(
        Stores.open(root.toString()),
        TestLake.options(),
        Optional.empty(),
        true,
        served.problems::add);
    assertThat(attachFoundAt(root.resolve("index.html").toUri().toString()))
        .contains("'" + root + "/data/'");

    Server host = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    ResourceHandler files = new ResourceHandler();
    files.setBaseResource(ResourceFactory.of(host).newResource(root.toRealPath()));
    files.setWelcomeFiles("index.html");
    host.setHandler(new ContextHandler(files, "/open/o'data"));
    host.start();
    try {
      String base = "http://127.0.0.1:" + host.getURI().getPort() + "/open/o'data/";
      assertThat(attachFoundAt(base + "?from=mail#history")).contains(literal(base + "data/"));
    } finally {
      host.stop();
    }
  }

  private static String attachFoundAt(String url) {
    browser.driver.get(url);
    String attach = browser.one("#attach").getText();
    browser.follow("main.towns");
    assertThat(browser.one("#attach").getText()).isEqualTo(attach);
    browser.follow("repo");
    assertThat(browser.texts(".subject")).hasSize(7);
    assertAttaches(attach);
    return attach;
  }
}
