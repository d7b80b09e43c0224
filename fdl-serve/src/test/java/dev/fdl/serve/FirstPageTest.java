package dev.fdl.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.AttachOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.common.json.Json;
import dev.fdl.common.json.JsonObject;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Project;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the pages say of a lake, and what they give a reader to paste. */
class FirstPageTest {
  /** Gives the snippet's DuckDB the extensions that a reader's would download. */
  private static final String WITH_EXTENSIONS =
      """
      import duckdb, sys
      db = duckdb.connect(config={'allow_unsigned_extensions': True, 'autoinstall_known_extensions': False})
      for name in 'ducklake', 'httpfs': db.load_extension(f'{sys.argv[1]}/{name}.duckdb_extension')
      duckdb.connect = lambda: db
      exec(open(sys.argv[2], encoding='utf-8').read())
      """;

  @TempDir Path folder;

  private static String snippet(Document page, String language) {
    return page.selectFirst("pre." + language).wholeText().replace("your token", "sesame");
  }

  @Test
  void whatIsPastedWorksForOneVersionAfterAnother() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(Stores.open(lake.root().toString()), "sesame", null);
        Duck duck = new Duck()) {
      Version first = lake.sql("CREATE TABLE \"select\" AS SELECT 41 AS n").commit("One");
      Version second =
          lake.sql(
                  "DROP TABLE \"select\"",
                  "CREATE SCHEMA repo",
                  "CREATE TABLE repo.\"o'd\"\"d\\\" AS SELECT 42 AS n")
              .commit("Two");
      Document page = null;
      for (Version version : List.of(first, second)) {
        page = served.page(PagePaths.version(version.id()), 200, "Authorization: Bearer sesame");
        assertThat(duck.one(snippet(page, "sql"))).isEqualTo(String.valueOf(40 + version.seq()));
      }
      Path script = Files.writeString(folder.resolve("snippet.py"), snippet(page, "python"));
      assertThat(
              Cli.in(folder)
                  .withProgram(Project.root().resolve(".cache/python/bin/python"))
                  .withEnv("PYTHONUTF8", "1")
                  .run(
                      "-c",
                      WITH_EXTENSIONS,
                      Duck.extensionDir().orElseThrow().toString(),
                      script.toString())
                  .ok()
                  .stdout())
          .contains(" 42 ");
      assertThat(snippet(page, "r"))
          .contains(
              "dbExecute(db, \"CREATE OR REPLACE SECRET",
              "dbGetQuery(db, \"FROM repo.repo.\\\"o'd\\\"\\\"d\\\\\\\" LIMIT 10\")");
    }
  }

  @Test
  void aViewOnASchemaThatEndsInLakeWorksAndReadsAsTyped() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(lake.root());
        Duck duck = new Duck()) {
      Version version =
          lake.sql(
                  "CREATE SCHEMA snowflake",
                  "CREATE TABLE snowflake.t AS SELECT 7 AS n",
                  "CREATE VIEW v AS FROM snowflake.t")
              .commit("One");
      Document page = served.page(PagePaths.version(version.id()));
      assertThat(page.text()).contains("AS SELECT * FROM snowflake.t");
      duck.run(snippet(page, "sql"));
      assertThat(duck.one("FROM v")).isEqualTo("7");
    }
  }

  @Test
  void theDescriptionRunsAndLoadsNothing() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served =
            new Served(Stores.open(lake.root().toString()), null, "https://data.example/atlas")) {
      String description =
          "# Head\n![map](https://example.org/m.png) [x](javascript:alert(1)) [y](data:text/html,x) </script><img src=x><!--\n\n"
              + ">".repeat(20_000)
              + "\n\n"
              + "*a ".repeat(9000)
              + "b* ".repeat(9000);
      lake.sql("CREATE VIEW v AS SELECT 1 AS a");
      lake.repo()
          .declare(
              lake.work(),
              "title = '<i>T</i>'\nlicense = 'javascript:x'\ndescription = '''"
                  + description
                  + "'''");
      lake.commit("Describe");
      Document page = served.page("");
      assertThat(page.select("h1").eachText()).containsExactly("<i>T</i>");
      assertThat(page.select("img, .facts a, .prose script")).isEmpty();
      assertThat(page.select(".prose a").eachAttr("href"))
          .containsExactly("https://example.org/m.png", "", "");
      JsonObject dataset =
          Json.parse(page.selectFirst("script[type=application/ld+json]").data(), "markup");
      assertThat(dataset.members())
          .containsEntry("@type", "Dataset")
          .containsEntry("description", description)
          .containsEntry("url", "https://data.example/atlas/");
      assertThat(page.select(".figures li, .tables li").eachText())
          .containsExactly("1 view", "1 version", "main.v view");
      assertThat(page.select("#attach").text())
          .isEqualTo(
              lake.repo()
                  .attachment(
                      AttachOptions.of(Revision.head()).withBase("https://data.example/atlas"))
                  .sql());
    }
  }

  @Test
  void anOptionIsSetAndRemoved() throws IOException {
    try (TestLake lake = TestLake.in(folder);
        Served served = new Served(lake.root())) {
      lake.sql("CREATE SCHEMA s").commit("One");
      Version set = lake.sql("CALL lake.set_option('parquet_compression', 'zstd')").commit("Set");
      lake.sqlite("DELETE FROM ducklake_metadata WHERE key = 'parquet_compression'");
      Version removed = lake.commit("Remove");
      assertThat(
              Stream.of(set, removed)
                  .map(
                      version ->
                          served.page(PagePaths.version(version.id())).select(".change").text()))
          .containsExactly(
              "Lake settings set option parquet_compression = zstd",
              "Lake settings remove option parquet_compression = zstd");
    }
  }

  @Test
  void theNewestTagsComeFirstWithTheirDates() throws IOException {
    Records records = new Records(folder);
    records.add(1, 1);
    records.add(2, 1, 1);
    records.branch("main", 2);
    for (int i = 1; i <= 14; i++) {
      records.put("refs/tags/r" + i, Records.id(1) + "\n");
    }
    records.put("refs/tags/a-later-one", Records.id(2) + "\n");
    try (Served served = new Served(folder)) {
      assertThat(served.page("").select(".refs li:has(.tag)").eachText())
          .hasSize(15)
          .startsWith("a-later-one v2 · 1 Dec 2026", "r14 v1 · 1 Dec 2026")
          .endsWith("r2 v1 · 1 Dec 2026", "r1 v1 · 1 Dec 2026");
      assertThat(served.page(PagePaths.version(Records.id(9)), 404).select("main a").attr("href"))
          .isEqualTo("../index.html");
    }
  }
}
