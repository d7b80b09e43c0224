package dev.fdl.cli;

import static dev.fdl.common.sql.Sql.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.serve.LakeServer;
import dev.fdl.serve.ServeOptions;
import dev.fdl.store.Store;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Nginx;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One repository, read through nginx by fdl and by a plain DuckDB. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WebReadingTest {
  private static final String HOSTS =
      """
      location /plain/ { alias "%1$s/"; }
      location /app/ { alias "%1$s/"; default_type text/html; error_page 403 404 =200 /page; }
      location = /page { default_type text/html; return 200 "<!doctype html><p>Welcome"; }
      location /bucket/ { alias "%1$s/"; error_page 404 =403 /denied; }
      location = /denied { return 403; }
      location /no-index/ { alias "%1$s/"; }
      location = /no-index/refs.json { return 404; }
      location /no-tag/ { alias "%1$s/"; }
      location = /no-tag/refs/tags/first { return 403; }
      """;
  private static final String ROWS = "SELECT * FROM t UNION ALL FROM added ORDER BY ALL";

  private Path folder;
  private TestLake lake;
  private Nginx nginx;
  private Shell fdl;

  @BeforeAll
  void publish(@TempDir Path temporary) throws Exception {
    folder = temporary;
    fdl = new Shell(folder);
    lake = TestLake.in(folder);
    lake.sql("CREATE TABLE t AS SELECT 0 AS id, 'none' AS r").commit("gone");
    lake.sql("INSERT INTO t VALUES (1, 'EU')").commitToNewBranch("team/plain");
    lake.checkout("main");
    Path added =
        lake.parquet(lake.root().resolve("data/in/r=x%20é y%2541/a #1.parquet"), "SELECT 9 AS id");
    lake.sql(
            "CALL lake.set_option('hive_file_pattern', true)",
            "ALTER TABLE t SET PARTITIONED BY (r)",
            "INSERT INTO t VALUES (2, 'a b'), (3, 'a b'), (4, '50%/é')",
            "CREATE TABLE added (id INT, r VARCHAR)",
            "CALL ducklake_add_data_files('lake', 'added', %s, hive_partitioning => true)"
                .formatted(literal(added.toString())))
        .commit("partitions");
    lake.sql(
            "DELETE FROM t WHERE id = 2",
            "CREATE TABLE vectors AS FROM range(3) AS r(n)",
            "CALL lake.set_option('write_deletion_vectors', true, table_name => 'vectors')",
            "DELETE FROM vectors WHERE n = 1")
        .commit("delete");
    lake.sql("INSERT INTO t VALUES (5, 'a b')").commit("more");
    fdl.run("tag", "~/repo", "first", "v2").ok();
    fdl.run("expire", "~/repo", "v3").ok();
    nginx = new Nginx(folder.resolve("nginx"), folder, HOSTS.formatted(lake.root()));
  }

  @AfterAll
  void stop() {
    nginx.close();
    lake.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "app", "bucket"})
  void readsTheSameAsFromTheFolder(String host) {
    assertSameAsFolder(nginx.url() + host);
  }

  @Test
  void aMirrorSaysWhichRefsTheHostMayHaveKeptFromIt() {
    assertThat(fdl.run("mirror", nginx.url() + "plain", "~/whole").ok().stderr()).isEmpty();
    assertThat(fdl.run("mirror", nginx.url() + "no-index", "~/part").ok().stderr())
        .contains("has no refs.json");
    assertThat(fdl.run("mirror", nginx.url() + "no-tag", "~/part").ok().stderr())
        .contains("tag first", "was not copied");
  }

  @Test
  void readsTheSameFromServe() throws IOException {
    ServeOptions options =
        new ServeOptions("127.0.0.1", 0, Optional.empty(), Optional.empty(), problem -> {});
    try (Store store = Stores.open(lake.root().toString());
        LakeServer server = LakeServer.start(store, TestLake.options(), options)) {
      assertSameAsFolder(server.url().replaceFirst("/$", ""));
    }
  }

  private void assertSameAsFolder(String url) {
    for (List<String> command :
        List.of(
            List.of("log", "@", "--all", "--json"),
            List.of("branch", "@"),
            List.of("show", "@", "team/plain"),
            List.of("diff", "@", "first", "main", "--rows", "t"),
            List.of("sql", "@", ROWS, "--csv"),
            List.of("verify", "@", "--json"),
            List.of("verify", "@", "--deep", "--json"))) {
      assertThat(run(command, url).ok().stdout()).isEqualTo(run(command, "~/repo").ok().stdout());
    }
    assertThat(fdl.run("sql", url, "FROM added", "--csv").stdout()).contains("9,x é y%41");
    String copy = "~/copy-" + UUID.randomUUID();
    fdl.run("mirror", url, copy).ok();
    assertThat(fdl.transcript("mirror", "~/repo", copy)).endsWith(" is up to date\n");
    assertThat(fdl.run("url", url, "--ref", "v3").stderr()).contains("has expired");
    assertThat(fdl.transcript("url", url, "--ref", "team"))
        .isEqualTo(fdl.transcript("url", "~/repo", "--ref", "team").replace("~/repo", url));
    assertThat(fdl.run("log", url + "/versions").stderr()).contains("is not an fdl repository");
  }

  private Cli.Result run(List<String> command, String location) {
    return fdl.run(
        command.stream().map(word -> word.replace("@", location)).toArray(String[]::new));
  }

  @Test
  void aWriteIsRefusedBeforeAnyWork() throws IOException {
    String url = nginx.url() + "plain/";
    for (String command :
        List.of(
            "init @",
            "checkout @ ~/other",
            "commit ~/work.sqlite -m x --repo @",
            "push ~/work.sqlite --repo @",
            "tag @ new",
            "tag @ -d first",
            "revert @ --to first",
            "expire @ --keep 1",
            "prune @")) {
      int before = nginx.requests().size();
      assertThat(run(List.of(command.split(" ")), url).stderr())
          .startsWith("error: " + url + " is a read-only store\n");
      assertThat(nginx.requests()).hasSizeLessThanOrEqualTo(before + 1);
    }
    assertThat(folder.resolve("other")).doesNotExist();
  }

  @Test
  void aLostFileIsDamageThoughTheHostSendsAPage() throws IOException {
    Path file = lake.dataFiles().get(0);
    Path aside = Files.move(file, folder.resolve("aside"));
    try {
      Cli.Result result = fdl.run("verify", nginx.url() + "app");
      assertThat(result.exitCode()).isEqualTo(5);
      assertThat(result.stdout() + result.stderr()).contains(file.getFileName() + " is missing");
    } finally {
      Files.move(aside, file);
    }
  }

  @Test
  void attachingASmallLakeTakesAtMost25RequestsAndAMegabyte() throws IOException {
    Cli.Result url =
        fdl.run(
            "url", "~/repo", "--attach", "--ref", "team/plain", "--base", nginx.url() + "plain");
    assertThat(url.ok().stderr()).isEmpty();
    int before = nginx.requests().size();
    try (Duck analyst = new Duck()) {
      analyst.run(url.stdout());
      List<String> requests = nginx.requests().stream().skip(before).toList();

      assertThat(requests).hasSizeBetween(1, 25);
      assertThat(requests.stream().mapToLong(line -> Long.parseLong(line.split(" ", -1)[0])).sum())
          .isLessThanOrEqualTo(1_000_000);
      assertThat(analyst.one("SELECT max(r) FROM plain.t WHERE id = 1")).isEqualTo("EU");
      assertThat(nginx.requests()).anyMatch(line -> line.contains(".parquet"));
    }
  }

  @Test
  void duckDbAttachesFromAHostThatAnswersAMissingFileWithAPage() {
    try (Duck analyst = new Duck()) {
      for (String host : List.of("bucket", "app")) {
        analyst.run(fdl.run("url", nginx.url() + host, "--attach", "--ref", "team/plain").stdout());
        assertThat(analyst.one("SELECT max(r) FROM " + host + ".t WHERE id = 1")).isEqualTo("EU");
      }
    }
  }

  @Test
  void warnsOfTheNamesThatAStaticHostFailsOn() {
    Cli.Result url = fdl.run("url", nginx.url() + "plain", "--attach").ok();
    assertThat(url.stderr())
        .startsWith("warning: On a static host DuckDB will not find 4 data files");
    assertThat(fdl.run("url", "~/repo", "--attach").stderr()).isEmpty();
    try (Duck analyst = new Duck()) {
      analyst.run(url.stdout());
      assertThatThrownBy(() -> analyst.rows("FROM plain.t")).hasMessageContaining("404");
    }
  }

  @Test
  void theSameSqlFollowsABranch() throws IOException {
    try (TestLake live = TestLake.in(folder.resolve("it's [live]"));
        Duck dashboard = new Duck()) {
      live.sql("CREATE TABLE n AS SELECT 1 AS i").commit("one");
      String root = live.root().toString();
      String base = nginx.url() + "it's [live]/repo";
      String local =
          fdl.run("url", root, "--follow", "--as", "near")
              .ok()
              .stdout()
              .replace("~/", folder + "/");
      String web = fdl.run("url", root, "--attach", "--follow", "--base", base).ok().stdout();
      for (int rows = 1; rows <= 3; rows++) {
        dashboard.run(local, web);
        assertThat(dashboard.one("SELECT count(*) FROM near.n")).isEqualTo("" + rows);
        assertThat(dashboard.one("SELECT count(*) FROM repo.n")).isEqualTo("" + rows);
        live.sql("INSERT INTO n VALUES (2)").commit("more");
      }
      Files.delete(live.root().resolve("refs/heads/main"));
      assertThatThrownBy(() -> dashboard.run(local))
          .hasMessageContaining("Error: There is no branch main");
    }
    assertThat(fdl.run("url", "~/repo", "--follow", "--ref", "first").stderr())
        .contains("Only a branch can be followed");
  }

  @Test
  void refusesABaseThatReadersCouldNotUse() {
    for (String base :
        List.of("lake.invalid/x", "https://me:hunter2@lake.invalid", "s3://b?key=hunter2")) {
      Cli.Result result = fdl.run("url", "~/repo", "--base", base);
      assertThat(result.exitCode()).isEqualTo(1);
      assertThat(result.stdout() + result.stderr()).doesNotContain("hunter2");
    }
  }

  @Test
  void theTokenReachesItsServerAndNoOther() throws Exception {
    String guard = "if ($http_authorization != \"Bearer hunter2\") { return 401; }";
    String tripwire = "if ($http_authorization) { return 400; }";
    try (Nginx files = new Nginx(folder.resolve("files"), lake.root(), tripwire);
        Nginx gate =
            new Nginx(
                folder.resolve("gate"),
                lake.root(),
                guard
                    + " location /data/ { return 307 %s$request_uri; }"
                        .formatted(files.url().replaceFirst("/$", "")))) {
      assertThat(fdl.run("log", gate.url()).stderr()).contains("401", "FDL_TOKEN");
      Shell trusted = new Shell(folder);
      trusted.environment.put("FDL_TOKEN", "hunter2");
      assertThat(trusted.run("sql", gate.url(), ROWS).ok())
          .isEqualTo(fdl.run("sql", "~/repo", ROWS));
      trusted.run("verify", gate.url(), "--deep").ok();
      assertThat(trusted.transcript("url", gate.url(), "--attach"))
          .contains("BEARER_TOKEN '<token>'")
          .doesNotContain("hunter2");

      trusted.environment.put("FDL_TOKEN_URL", gate.url());
      assertThat(trusted.run("sql", files.url(), ROWS).ok())
          .isEqualTo(trusted.run("sql", gate.url(), ROWS).ok());
      trusted.environment.put("FDL_TOKEN_URL", files.url());
      assertThat(trusted.run("log", gate.url()).stderr())
          .contains("401", "was not sent", "set FDL_TOKEN_URL=" + gate.url());
    }
  }
}
