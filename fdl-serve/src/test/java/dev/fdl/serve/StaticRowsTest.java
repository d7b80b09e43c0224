package dev.fdl.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CompactOptions;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.RetentionOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.serve.internal.rows.RowLimits;
import dev.fdl.store.FaultyStore;
import dev.fdl.stores.Stores;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which values {@code site} writes, and that they go with their versions. */
class StaticRowsTest {
  @TempDir Path folder;
  private final List<String> problems = new CopyOnWriteArrayList<>();

  private Site.Result site(TestLake lake, RepoOptions options, boolean withRows) {
    return Site.write(
        Stores.open(lake.root().toString()),
        options,
        Optional.of("https://data.example/atlas"),
        withRows,
        problems::add);
  }

  private Site.Result site(TestLake lake) {
    return site(lake, TestLake.options(), true);
  }

  private static Document page(TestLake lake, String path) throws IOException {
    return Jsoup.parse(lake.root().resolve(path));
  }

  /** The names of the files, of any kind, that hold a text in the clear. */
  private static List<String> holders(TestLake lake, String text, String ending)
      throws IOException {
    List<String> holders = new ArrayList<>();
    try (Stream<Path> files = Files.walk(lake.root())) {
      for (Path file :
          files
              .filter(Files::isRegularFile)
              .filter(path -> path.toString().endsWith(ending))
              .toList()) {
        if (Served.text(Files.readAllBytes(file)).contains(text)) {
          holders.add(file.getFileName().toString());
        }
      }
    }
    return holders;
  }

  private static void expire(TestLake lake, Version version) {
    lake.repo().expire(lake.repo().planExpire(List.of(Revision.of(version.id()))));
  }

  @Test
  void valuesGoWhenAnyVersionThatTheyComeFromExpires() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(lake.root())) {
      Version first =
          lake.sql("CREATE TABLE t AS SELECT range AS id, 'first' || id AS s FROM range(1000)")
              .commit("One");
      Version second = lake.sql("UPDATE t SET s = 'second' || id").commit("Two");
      lake.sql("UPDATE t SET s = 'draft' WHERE id = 7").commitToNewBranch("draft");
      lake.repo().createRef(Ref.Kind.TAG, "kept", Revision.of("draft"));
      lake.checkout("main");
      Version third = lake.sql("INSERT INTO t VALUES (-1, 'added')").commit("Three");
      lake.sql("CREATE TABLE u (a INT)").commit("Four");

      assertThat(site(lake).written()).isEqualTo(13);
      assertThat(site(lake).written()).isZero();
      assertThat(page(lake, PagePaths.version(second.id())).select(".change").text())
          .isEqualTo("table main.t 1,000 rows updated");
      assertThat(page(lake, PagePaths.version(third.id())).select(".change").text())
          .isEqualTo("table main.t 1 row added");
      assertThat(lake.root().resolve(Repo.pagesFolder(List.of(third.id())))).doesNotExist();
      assertThat(holders(lake, "first7", ".html")).containsExactly("changes.html");
      assertThat(served.page(PagePaths.version(second.id())).text()).contains("first7");
      String table = Repo.pagesFolder(List.of(first.id())) + "main.t";
      assertThat(served.page(table + ".html").text()).contains("first7");

      expire(lake, first);
      assertThat(holders(lake, "first7", ".html")).isEmpty();
      assertThat(served.page(PagePaths.version(second.id())).text())
          .doesNotContain("first7")
          .contains("has expired");
      for (String ending : List.of(".html", ".csv")) {
        assertThat(served.page(table + ending, 410).text()).doesNotContain("first7");
      }

      // The branch's page compared its tip with a base that only the branch kept from expiring.
      assertThat(holders(lake, ">draft<", ".html")).contains("merge.html", "changes.html");
      lake.repo().deleteRef(Ref.Kind.BRANCH, "draft");
      expire(lake, second);
      assertThat(holders(lake, ">draft<", ".html")).doesNotContain("merge.html", "changes.html");
      assertThat(lake.repo().verify(VerifyOptions.defaults()).isIntact()).isTrue();

      assertThat(holders(lake, "second1", ".html")).isNotEmpty();
      site(lake, TestLake.options(), false);
      assertThat(holders(lake, "second1", ".html")).isEmpty();
      assertThat(page(lake, PagePaths.branch("draft")).select("a[href=../index.html]"))
          .isNotEmpty();
      assertThat(problems).isEmpty();
    }
  }

  @Test
  void anErasedValueLeavesThePagesWithNoSecondRun() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql(
              "CALL lake.set_option('hive_file_pattern', true)",
              "CREATE TABLE people (name VARCHAR, n INT)",
              "ALTER TABLE people SET PARTITIONED BY (name)",
              "INSERT INTO people VALUES ('Zyxwenna Erasable', 1), ('Ann', 2)")
          .commit("Load");
      site(lake);
      assertThat(page(lake, PagePaths.INDEX).select(".caution").text())
          .contains("static web host", "fdl mirror https://data.example/atlas/ atlas");
      assertThat(holders(lake, "Zyxwenna", ".html")).containsExactly("main.people.html");
      lake.sql("DELETE FROM people WHERE n = 1").commit("Erase");
      site(lake);
      assertThat(lake.repo().compact(CompactOptions.defaults().withAll(true))).isPresent();
      site(lake);
      assertThat(holders(lake, "Zyxwenna", ".html")).containsExactly("changes.html");
      lake.repo()
          .prune(
              lake.repo()
                  .planPrune(RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO)));
      assertThat(holders(lake, "Zyxwenna", "")).isEmpty();
      assertThat(holders(lake, ">Ann<", ".html")).containsExactly("main.people.html");
    }
  }

  @Test
  void aPageThatIsWrittenWhileItsVersionExpiresIsTakenBack() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      Version first =
          lake.sql("CREATE TABLE t AS SELECT 'before' || range AS s FROM range(2)").commit("One");
      lake.sql("DELETE FROM t WHERE s = 'before1'").commit("Two");
      FaultyStore store =
          new FaultyStore(TestLake.store(lake.root()))
              .before(
                  call -> {
                    if (call.is(FaultyStore.Op.WRITE, "versions/")
                        && call.paths().get(0).endsWith("changes.html")) {
                      expire(lake, first);
                    }
                  });
      Site.write(store, TestLake.options(), Optional.empty(), true, problems::add);
      assertThat(lake.repo().hosting().isExpired(first)).isTrue();
      assertThat(holders(lake, "before1", ".html")).isEmpty();
    }
  }

  @Test
  void withNoExtensionThePagesHaveTheOutlineAndANote() throws IOException {
    RepoOptions bare =
        RepoOptions.defaults().withExtensionDir(Files.createDirectory(folder.resolve("empty")));
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(lake.root(), bare, RowLimits.SERVER)) {
      lake.sql("CREATE TABLE t AS SELECT range::TINYINT AS n FROM range(3)").commit("One");
      String version = PagePaths.version(lake.sql("DELETE FROM t WHERE n = 1").commit("Two").id());
      lake.sql("DELETE FROM t").commitToNewBranch("draft");
      site(lake, bare, true);
      for (Document page : List.of(page(lake, version), served.page(version))) {
        assertThat(page.select(".notice").text()).contains("Rows are not shown");
        assertThat(page.select(".change .down, tbody tr").eachText())
            .containsExactly("−1 row", "n TINYINT");
      }
      assertThat(
              served.page(PagePaths.branch("draft")).select(".verdict, .change .down").eachText())
          .containsExactly("Whether it conflicts with main is not known.", "−2 rows");
      assertThat(problems).singleElement().asString().contains("FDL_EXTENSION_DIR");
      assertThat(served.problems).hasSize(1);
      assertThat(site(lake).written()).isGreaterThan(4);
    }
  }
}
