package dev.fdl.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.SyncOptions;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.serve.LakeServer;
import dev.fdl.serve.ServeOptions;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.StoreException;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Nginx;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SyncTest {
  @TempDir Path folder;
  private Shell fdl;

  @BeforeEach
  void start() {
    fdl = new Shell(folder);
    fdl.run("init", "~/origin").ok();
    change("origin", "CREATE TABLE t AS SELECT range AS id, 0 AS n FROM range(3)");
  }

  private void change(String repo, String sql) {
    change(repo, "main", sql);
  }

  private void change(String repo, String branch, String sql) {
    String work = "~/" + repo + ".sqlite";
    fdl.run("checkout", "~/" + repo, work, "--ref", branch).ok();
    fdl.run("sql", work, sql).ok();
    fdl.run("commit", work, "-m", "Change").ok();
  }

  private void cloneIt() {
    fdl.run("clone", "~/origin", "~/laptop").ok();
  }

  private String values(String repo, String ref) {
    return fdl.run(
            "sql",
            "~/" + repo,
            "--ref",
            ref,
            "SELECT string_agg(n, ' ' ORDER BY id) AS n FROM t",
            "--csv")
        .ok()
        .stdout()
        .substring(2)
        .strip();
  }

  private String id(String repo, String ref) {
    try (Repo open = Repo.open(Stores.open(folder.resolve(repo).toString()))) {
      return open.resolve(Revision.of(ref)).id().text();
    }
  }

  private Map<String, Long> files(String repo) throws IOException {
    Path root = folder.resolve(repo);
    return LocalFiles.filesBelow(root).stream()
        .filter(path -> !path.startsWith(".fdl-tmp"))
        .collect(toMap(path -> path, path -> root.resolve(path).toFile().lastModified()));
  }

  private void assertSound() {
    Stream.of("~/origin", "~/laptop")
        .forEach(
            repo ->
                assertThat(fdl.run("verify", repo, "--deep").ok().stdout())
                    .doesNotContain("warning"));
  }

  @Test
  void theManualsLaptopAndOutsiderWorkAsShown() throws Exception {
    MinioBucket bucket = MinioBucket.create();
    fdl.environment.putAll(bucket.environment());
    fdl.run("init", bucket.url()).ok();
    fdl.run("checkout", bucket.url(), "~/first").ok();
    fdl.run(
            "sql",
            "~/first",
            "CREATE TABLE towns AS FROM (VALUES ('Ghent', 265000), ('Bruges', 11900)) AS t(name, people)")
        .ok();
    fdl.run("commit", "~/first", "-m", "Towns").ok();
    try (LakeServer web =
            LakeServer.start(
                bucket.open(),
                TestLake.options(),
                new ServeOptions(
                    "127.0.0.1", 0, Optional.empty(), Optional.empty(), problem -> {}));
        Nginx bobs = new Nginx(folder.resolve("nginx"), folder.resolve("www"), "")) {
      Map<String, String> places =
          Map.of(
              "s3://my-bucket/towns/",
              bucket.url(),
              "https://example.org/towns/",
              web.url(),
              "https://example.net/",
              bobs.url(),
              "/srv/www",
              "~/www");
      int commands =
          ManualPage.run(
              "copies.md",
              fdl,
              places,
              (words, i) ->
                  words.get(i).matches("towns|fork|\\w+\\.sqlite") && i <= 2
                      ? "~/" + words.get(i)
                      : words.get(i));
      assertThat(commands).isGreaterThan(20);
      assertThat(fdl.transcript("sync", "~/fork"))
          .contains(
              "branch main: 2 behind; brought in",
              "branch bruges: new here\n",
              "The origin is read-only")
          .doesNotContain("exit");
    }
  }

  @Test
  void aConflictOnAnyBranchChangesNoneAndEachSideMeansWhatItSays() throws IOException {
    fdl.run("branch", "~/origin", "side").ok();
    cloneIt();
    change("laptop", "UPDATE t SET n = 1 WHERE id = 0");
    change("origin", "UPDATE t SET n = 2 WHERE id = 1");
    change("laptop", "side", "UPDATE t SET n = 3");
    change("origin", "side", "UPDATE t SET n = 4 WHERE id = 2");
    String theirs = id("origin", "main");
    List<Object> before = List.of(files("origin"), files("laptop"));

    String dry = fdl.transcript("sync", "~/laptop", "--dry-run");
    assertThat(dry)
        .contains("The branch side conflicts")
        .containsPattern("both changed +n +0 +3 +4")
        .endsWith("exit 3\n");
    assertThat(fdl.transcript("sync", "~/laptop", "--dry-run", "--ours"))
        .contains("branch side: 1 ahead, 1 behind; would be merged and sent")
        .doesNotContain("exit");
    assertThat(List.of(files("origin"), files("laptop"))).isEqualTo(before);
    assertThat(fdl.transcript("sync", "~/laptop"))
        .isEqualTo(dry)
        .contains("fdl sync ~/laptop --theirs");
    assertThat(values("laptop", "main")).isEqualTo("1 0 0");
    assertThat(files("origin")).isEqualTo(before.get(0));

    fdl.run("sync", "~/laptop", "--theirs").ok();
    assertThat(
            List.of(values("origin", "main"), values("origin", "side"), values("laptop", "side")))
        .containsExactly("1 2 0", "3 3 4", "3 3 4");
    assertThat(id("origin", "v2")).isEqualTo(theirs);
    change("laptop", "UPDATE t SET n = 5 WHERE id = 0");
    change("origin", "UPDATE t SET n = 6");
    fdl.run("sync", "~/laptop", "--ours=t").ok();
    assertThat(values("origin", "main")).isEqualTo("5 6 6");
    assertSound();
  }

  @Test
  void aConflictSettledByHandKeepsTheOriginsNumbers() {
    cloneIt();
    change("laptop", "UPDATE t SET n = 1");
    change("origin", "UPDATE t SET n = 2; CREATE VIEW outside AS FROM range(1), duckdb_settings()");
    String theirs = id("origin", "v2");
    assertThat(fdl.run("sync", "~/laptop").exitCode()).isEqualTo(3);
    fdl.run("fetch", "~/laptop", "~/origin", "main:theirs").ok();
    assertThat(fdl.run("merge", "~/laptop.sqlite", "theirs", "--no-commit").exitCode())
        .isEqualTo(3);
    fdl.run("sql", "~/laptop.sqlite", "UPDATE t SET n = 3").ok();
    fdl.run("commit", "~/laptop.sqlite", "-m", "Both", "--resolved").ok();
    assertThat(fdl.run("sync", "~/laptop").ok().stdout())
        .contains("branch theirs: left as it is, since a fetch made it");
    assertThat(values("origin", "main")).isEqualTo("3 3 3");
    assertThat(id("origin", "v2")).isEqualTo(theirs);
    assertThat(fdl.run("branch", "~/origin").stdout()).doesNotContain("theirs");
    assertSound();
  }

  @Test
  void aMergeMustPassTheChecks() throws IOException {
    Files.writeString(
        folder.resolve("lake.toml"), "[checks]\nfew = 'SELECT 1 FROM t HAVING count(*) > 4'");
    fdl.run("declare", "~/origin.sqlite", "~/lake.toml").ok();
    fdl.run("commit", "~/origin.sqlite", "-m", "Few").ok();
    cloneIt();
    change("laptop", "INSERT INTO t VALUES (3, 1)");
    change("origin", "INSERT INTO t VALUES (4, 2)");
    assertThat(fdl.transcript("sync", "~/laptop", "--dry-run"))
        .contains("few")
        .endsWith("exit 6\n");
    assertThat(fdl.transcript("sync", "~/laptop")).contains("few").endsWith("exit 6\n");
    assertThat(values("laptop", "main") + ", " + values("origin", "main"))
        .isEqualTo("0 0 0 1, 0 0 0 2");
  }

  @Test
  void deletionsStayOnTheirSideAndRemadeTagsAreNoticed() {
    Stream.of("here", "there").forEach(name -> fdl.run("branch", "~/origin", name).ok());
    fdl.run("tag", "~/origin", "release").ok();
    cloneIt();
    fdl.run("branch", "~/laptop", "here", "-d").ok();
    fdl.run("branch", "~/origin", "there", "-d").ok();
    change("origin", "UPDATE t SET n = 1");
    fdl.run("tag", "~/origin", "release", "-d").ok();
    assertThat(fdl.transcript("tag", "~/origin", "release"))
        .contains("! warning: The tag release names <end>, but was first made for <end>");

    for (int twice = 0; twice < 2; twice++) {
      assertThat(fdl.transcript("sync", "~/laptop"))
          .contains(
              "branch here: left as it is, since it was deleted here",
              "branch there: left as it is, since it was deleted at the origin",
              "! warning: The tag release names <end> here and <end> at the origin, where it was made again");
    }
    assertThat(values("laptop", "release")).isEqualTo("0 0 0");
    fdl.run("clone", "~/origin", "~/later").ok();
    for (String repo : List.of("~/origin", "~/later")) {
      assertThat(fdl.transcript("verify", repo))
          .contains("warning: refs/tags/release names <end>, but was first made for <end>");
    }
    change("laptop", "there", "UPDATE t SET n = 7");
    fdl.run("tag", "~/laptop", "release", "-d").ok();
    assertThat(fdl.transcript("sync", "~/laptop"))
        .contains("warning: The tag release names <end>, but was first made for");
    assertThat(values("origin", "there") + ", " + values("laptop", "release"))
        .isEqualTo("7 7 7, 1 1 1");
  }

  @Test
  void nothingUndoesAMoveUnasked() {
    change("origin", "INSERT INTO t VALUES (3, 666)");
    cloneIt();
    String bad = id("origin", "main");
    assertThat(fdl.run("branch", "~/origin", "main", "v1", "--move").ok().stderr())
        .isEqualTo("To undo that: fdl branch ~/origin main " + bad + " --move\n");

    fdl.run("sql", "~/origin.sqlite", "INSERT INTO t VALUES (4, 1)").ok();
    assertThat(fdl.transcript("commit", "~/origin.sqlite", "-m", "Later"))
        .contains("stale")
        .endsWith("exit 3\n");
    fdl.run("push", "~/origin.sqlite", "--rebase").ok();
    assertThat(values("origin", "main")).isEqualTo("0 0 0 1");

    Cli.Result refused = fdl.run("sync", "~/laptop");
    assertThat(refused.exitCode()).isEqualTo(3);
    assertThat(refused.stderr())
        .contains("was moved off", "fdl branch ~/laptop/ main " + id("origin", "v1") + " --move");
    fdl.run("branch", "~/laptop", "main", "v1", "--move").ok();
    fdl.run("sync", "~/laptop").ok();
    assertThat(values("laptop", "main")).isEqualTo("0 0 0 1");

    fdl.run("branch", "~/laptop", "main", bad, "--move").ok();
    assertThat(fdl.transcript("sync", "~/laptop"))
        .contains("was moved off <end> here,")
        .endsWith("exit 3\n");
    fdl.run("sync", "~/laptop", "--theirs").ok();
    assertThat(values("origin", "main")).isEqualTo("0 0 0 666 1");
    assertThat(fdl.transcript("branch", "~/laptop", "nope", "v1", "--move"))
        .contains("There is no branch nope");
  }

  @Test
  void aShallowCloneMergesAndBothSidesMayPrune() {
    fdl.run("tag", "~/origin", "first").ok();
    IntStream.rangeClosed(1, 4)
        .forEach(n -> change("origin", "UPDATE t SET n = " + n + " WHERE id = 0"));
    fdl.run("clone", "~/origin", "~/laptop", "--depth", "2").ok();
    assertThat(fdl.run("log", "~/laptop").stdout().lines().map(line -> line.contains("[expired]")))
        .containsExactly(false, false, true, true, false);
    assertThat(
            fdl.run("log", "~/laptop", "v2..").stdout().lines().map(line -> line.substring(0, 2)))
        .containsExactly("v5", "v4", "v3");
    change("laptop", "UPDATE t SET n = 5 WHERE id = 1");
    change("origin", "UPDATE t SET n = 6 WHERE id = 2");
    fdl.run("tag", "~/origin", "late", "v3").ok();
    fdl.run("tag", "~/origin", "pruned", "v4").ok();
    fdl.run("branch", "~/origin", "revived", "v4").ok();
    Stream.of("~/origin", "~/laptop")
        .forEach(repo -> fdl.run("prune", repo, "--keep", "1", "--grace", "0s", "--yes").ok());
    assertThat(fdl.transcript("expire", "~/laptop", "v5"))
        .contains("the next sync may merge from it");
    assertThat(fdl.run("sync", "~/laptop").ok().stdout())
        .contains("tag pruned: left as it is, since the origin's version has expired here");
    assertThat(values("laptop", "late") + ", " + values("laptop", "revived"))
        .isEqualTo("2 0 0, 3 0 0");
    assertThat(values("origin", "main")).isEqualTo("4 5 6");
    assertSound();
  }

  @Test
  void aMirrorCanBeJoinedButAStrangerCannot() {
    fdl.run("mirror", "~/origin", "~/laptop").ok();
    change("laptop", "UPDATE t SET n = 1 WHERE id = 0");
    change("origin", "UPDATE t SET n = 2 WHERE id = 1");
    assertThat(fdl.transcript("sync", "~/laptop"))
        .contains("is not a clone", "fdl sync ~/laptop/ ORIGIN");
    assertThat(fdl.transcript("clone", "~/origin", "~/laptop"))
        .contains("is already a repository")
        .endsWith("exit 3\n");
    fdl.run("init", "~/other").ok();
    assertThat(fdl.transcript("sync", "~/laptop", "~/other"))
        .contains("unrelated")
        .endsWith("exit 3\n");
    fdl.run("sync", "~/laptop", "~/origin").ok();
    assertThat(fdl.transcript("sync", "~/laptop")).isEqualTo("Up to date with ~/origin/\n");
    assertThat(values("origin", "main")).isEqualTo("1 2 0");
  }

  @Test
  void anOriginThatDeniesWritesIsOnlyReadAndOneThatMovesIsMergedAgain() {
    cloneIt();
    change("laptop", "UPDATE t SET n = 1 WHERE id = 0");
    change("origin", "UPDATE t SET n = 2 WHERE id = 1");
    FaultyStore origin = new FaultyStore(Stores.open(folder.resolve("origin").toString()));
    try (Repo laptop =
        Repo.open(Stores.open(folder.resolve("laptop").toString()), TestLake.options())) {
      origin.before(
          call -> {
            if (call.op() == FaultyStore.Op.WRITE) {
              throw new StoreException.Denied("No", "Ask.", null);
            }
          });
      assertThat(laptop.sync(origin, SyncOptions.defaults()).readOnly()).isTrue();
      assertThat(values("laptop", "main") + ", " + values("origin", "main"))
          .isEqualTo("1 2 0, 0 2 0");

      AtomicBoolean raced = new AtomicBoolean();
      origin.before(
          call -> {
            if (call.is(FaultyStore.Op.WRITE, "refs/heads") && !raced.getAndSet(true)) {
              change("origin", "UPDATE t SET n = 3 WHERE id = 2");
            }
          });
      assertThat(laptop.sync(origin, SyncOptions.defaults()).merges()).hasSize(1);
    }
    assertThat(values("origin", "main")).isEqualTo("1 2 3");
    assertSound();
  }

  @Test
  void requestsFollowTheChangeAndNotTheHistoryOrTheRefs() {
    cloneIt();
    FaultyStore origin = new FaultyStore(Stores.open(folder.resolve("origin").toString()));
    FaultyStore own = new FaultyStore(Stores.open(folder.resolve("laptop").toString()));
    List<List<Integer>> rounds = new ArrayList<>();
    IntSupplier sync =
        () -> {
          origin.resetCalls();
          own.resetCalls();
          try (Repo laptop = Repo.open(own, TestLake.options())) {
            laptop.sync(origin, SyncOptions.defaults());
          }
          return origin.calls().size() + own.calls().size();
        };
    for (int round = 0; round < 2; round++) {
      change("laptop", "INSERT INTO t VALUES (9, 9)");
      int sent = sync.getAsInt();
      change("origin", "INSERT INTO t VALUES (9, 9)");
      rounds.add(List.of(sent, sync.getAsInt(), sync.getAsInt()));
      for (int i = 0; round == 0 && i < 15; i++) {
        change("origin", "INSERT INTO t VALUES (9, 9)");
        fdl.run(i % 2 == 0 ? "tag" : "branch", "~/origin", "n" + i).ok();
      }
      fdl.run("sync", "~/laptop").ok();
    }
    IntStream.range(0, 3)
        .forEach(i -> assertThat(rounds.get(1).get(i)).isLessThanOrEqualTo(rounds.get(0).get(i)));
    assertThat(rounds.get(1).get(2)).isLessThanOrEqualTo(10);
  }
}
