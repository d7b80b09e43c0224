package dev.fdl.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.FdlException;
import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.Stores;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code site} writes, and what it leaves alone. */
class SiteTest {
  private static final String BASE = "https://data.example/o'clock";

  @TempDir Path folder;
  private final List<String> problems = new ArrayList<>();

  private Site.Result site(Path root, String base) {
    return site(Stores.open(root.toString()), base);
  }

  private Site.Result site(Store store, String base) {
    return Site.write(
        store,
        TestLake.options(),
        Optional.ofNullable(base),
        false,
        Collections.synchronizedList(problems)::add);
  }

  @Test
  void itWritesOnlyWhatChangedAndMendsWhatWasDamaged() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      Path root = lake.root();
      Version first = lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("One");
      Path catalog = Path.of(lake.repo().url(first));
      Path page = root.resolve("site/" + first.id() + ".html");
      byte[] good = Files.readAllBytes(catalog);
      Files.writeString(TestLake.writable(catalog), "torn");
      assertThat(site(root, BASE).written()).isEqualTo(2);
      assertThat(problems).singleElement().asString().contains("is damaged");
      assertThat(page).content().contains("cannot be read");

      Files.write(catalog, good);
      assertThat(site(root, BASE)).isEqualTo(new Site.Result(BASE + "/index.html", 2, 2, 0));
      assertThat(Jsoup.parse(page).select("#attach").text())
          .isEqualTo(
              "ATTACH 'ducklake:%1$sversions/%2$s/ducklake.duckdb' AS o_clock (READ_ONLY, DATA_PATH '%1$sdata/', OVERRIDE_DATA_PATH true);"
                  .formatted("https://data.example/o''clock/", first.id()));
      assertThat(Files.readString(page) + Files.readString(root.resolve("index.html")))
          .doesNotContain(folder.toString());
      Files.writeString(page, Files.readString(page).replace("\n", "\r\n"));
      assertThat(site(root, BASE).written()).isZero();

      lake.sql("INSERT INTO t VALUES (2)").commit("Two");
      lake.sql("INSERT INTO t VALUES (3)").commitToNewBranch("draft");
      assertThat(site(root, BASE).written()).isEqualTo(5);
      lake.repo().deleteRef(Ref.Kind.BRANCH, "draft");
      assertThat(site(root, BASE)).isEqualTo(new Site.Result(BASE + "/index.html", 3, 2, 2));
      lake.repo().expire(lake.repo().planExpire(List.of(Revision.of(first.id()))));
      assertThat(site(root, BASE).written()).isEqualTo(2);
      assertThat(Jsoup.parse(page).select("#attach, .notice").text())
          .startsWith("This version has expired");
    }
  }

  @Test
  void versionsThatChangedOnlyDataShowTheirOwnSizesAndDamage() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      List<Version> versions =
          Stream.of(
                  "CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE u (a INT)",
                  "INSERT INTO u VALUES (1), (2)",
                  "INSERT INTO t FROM range(4)",
                  "ALTER TABLE t RENAME n TO m",
                  "DELETE FROM u",
                  "INSERT INTO t VALUES (9)",
                  "INSERT INTO t VALUES (10)")
              .map(sql -> lake.sql(sql).commit(sql))
              .toList();
      Path catalog = Path.of(lake.repo().url(versions.get(5)));
      Files.write(TestLake.writable(catalog), new byte[(int) Files.size(catalog)]);
      site(lake.root(), BASE);
      List<String> shown = new ArrayList<>();
      for (Version version : versions) {
        shown.add(
            Jsoup.parse(lake.root().resolve(PagePaths.version(version.id())))
                .select(".schema h3 > span, .schema td:first-child")
                .text());
      }
      assertThat(shown)
          .containsExactly(
              "1 row n 0 rows a",
              "1 row n 2 rows a",
              "5 rows n 2 rows a",
              "5 rows m 2 rows a",
              "5 rows m 0 rows a",
              "",
              "7 rows m 0 rows a");
      assertThat(problems).singleElement().asString().contains("is damaged");
    }
  }

  @Test
  void itNeverOverwritesAnothersFileOrAnEditedPage() throws IOException {
    Records records = new Records(folder);
    records.add(1, 1);
    records.branch("main", 1);
    records.put("index.html", "mine");
    assertThatThrownBy(() -> site(folder, null)).hasMessageContaining("index.html");
    assertThat(folder.resolve("index.html")).hasContent("mine");
    assertThat(folder.resolve("site")).doesNotExist();

    Files.move(folder.resolve("index.html"), folder.resolve("site"));
    assertThatThrownBy(() -> site(folder, null)).hasMessageContaining("would overwrite");
    Files.delete(folder.resolve("site"));

    records.put("site/history-7.html", "mine");
    records.put("site/logo.svg", "mine");
    assertThat(site(folder, null).removed()).isZero();
    assertThat(folder.resolve("site/history-7.html")).hasContent("mine");
    assertThat(folder.resolve("site/logo.svg")).hasContent("mine");

    String edited =
        Files.readString(folder.resolve("index.html")).replace("History", "Our history");
    records.put("index.html", edited);
    assertThatThrownBy(() -> site(folder, BASE)).hasMessageContaining("edited");
    assertThat(folder.resolve("index.html")).hasContent(edited);
  }

  @ParameterizedTest
  @ValueSource(strings = {"site", "site/data", "index.html"})
  void itRefusesADataFolderWhereThePagesGo(String dataDir) throws IOException {
    Repo.init(Stores.open(folder.toString()), RepoOptions.defaults().withDataDir(dataDir)).close();
    assertThatThrownBy(() -> site(folder, null)).hasMessageContaining("keeps its data");
    assertThat(folder.resolve("index.html")).doesNotExist();
    Files.writeString(
        Files.createDirectories(folder.resolve(dataDir)).resolve("a.parquet"), "rows");
    try (Served served = new Served(folder)) {
      assertThat(served.get("").body()).contains("no version yet");
      assertThat(served.get(dataDir + "/a.parquet").body()).isEqualTo("rows");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "data.example",
        "ftp://data.example/",
        "https://me:hunter2@data.example/",
        "https://data.example/?a"
      })
  void aBaseMustBeAPlainWebAddress(String base) {
    assertThatThrownBy(() -> site(new Records(folder).root, base))
        .isInstanceOf(FdlException.class)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void noPageTellsWhereThePublisherKeepsTheRepository() throws IOException {
    MinioBucket bucket = MinioBucket.create();
    try (TestLake lake = TestLake.in(folder);
        Store mirror = bucket.open();
        Store own = Stores.open(lake.root().toString())) {
      Version damaged = lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("One");
      lake.sql("INSERT INTO t VALUES (2)").commit("Two");
      lake.sql("UPDATE t SET n = 3").commitToNewBranch("draft");
      lake.repo().mirror(mirror);
      Files.writeString(Path.of(lake.repo().url(damaged)), "torn");
      Files.delete(lake.dataFiles().get(0));
      for (Store store : List.of(own, mirror)) {
        Site.Result site =
            Site.write(store, TestLake.options(), Optional.empty(), true, problem -> {});
        assertThat(site.index()).isEqualTo(store.location() + "index.html");
        List<Key> pages = new ArrayList<>();
        store.list("", entry -> pages.add(entry.key()));
        pages.removeIf(key -> !key.path().endsWith(".html"));
        assertThat(pages).hasSizeGreaterThan(5);
        for (Key page : pages) {
          assertThat(store.read(page, 1 << 20).orElseThrow().bytes())
              .asString(UTF_8)
              .doesNotContain(folder.toString(), bucket.name(), bucket.endpoint().getAuthority());
        }
      }
      assertThat(Jsoup.parse(lake.root().resolve("index.html")).select("#query").text())
          .contains("DATA_PATH 'REPOSITORY/data/'", "in the place of REPOSITORY");
    }
  }

  @Test
  void itWritesToABucket() throws IOException {
    MinioBucket bucket = MinioBucket.create();
    Repo.init(bucket.open()).close();
    try (Store store = bucket.open()) {
      assertThat(site(store, BASE).written()).isEqualTo(1);
      assertThat(site(store, BASE).written()).isZero();
      assertThat(store.read(new Key("index.html"), 1 << 20).orElseThrow().bytes())
          .asString(UTF_8)
          .contains("<title>lake</title>");
    }
  }
}
