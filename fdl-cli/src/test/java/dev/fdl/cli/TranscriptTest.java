package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.fdl.cli.output.ProgressLine;
import dev.fdl.common.json.Json;
import dev.fdl.testing.Duck;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TranscriptTest {
  @TempDir Path folder;
  Shell fdl;

  @BeforeEach
  void start() {
    fdl = new Shell(folder);
  }

  void expect(String transcript, String... words) {
    assertEquals(transcript, fdl.transcript(words));
  }

  @Test
  void theMainJob() {
    expect("Started a repository at ~/towns/\n", "init", "~/towns");
    expect("There is already a repository at ~/towns/\n", "init", "~/towns");
    expect("! No versions yet\n", "log", "~/towns");
    expect(
        """
        ATTACH 'ducklake:~/work' AS lake (DATA_PATH '~/towns/data/', OVERRIDE_DATA_PATH true, \
        META_TYPE 'sqlite', DATA_INLINING_ROW_LIMIT 0, META_JOURNAL_MODE 'WAL', BUSY_TIMEOUT 5000);
        ! Checked out an empty lake on main
        """,
        "checkout",
        "~/towns",
        "~/work");
    expect("Nothing to commit: no change\n", "commit", "~/work", "-m", "None");
    expect("", "sql", "~/work", "CREATE TABLE t AS SELECT 1 AS n");
    expect("Pushed v1 (<end>) to main: @one\n", "commit", "~/work", "-m", "@one\n\nWhy");
    expect("", "sql", "~/work", "INSERT INTO t VALUES (2)");
    expect("Committed v2 (<end>), not pushed: log\n", "commit", "~/work", "-m", "log", "--no-push");
    expect("Pushed v2 (<end>) to main: log\n", "push", "~/work");
    expect("Nothing to push\n", "push", "~/work");
    expect(
        "{\n  \"branch\": \"main\",\n  \"published\": [],\n  \"rebases\": 0\n}\n",
        "push",
        "~/work",
        "--json");
    expect(
        "v2  <end>  <time>  alice  <pin>  (main) log\nv1  <end>  <time>  alice  <pin>  @one\n",
        "log",
        "~/towns");
    expect("~/towns/versions/<id>/ducklake.duckdb\n", "url", "~/towns");
    expect(
        "ATTACH 'ducklake:~/towns/versions/<id>/ducklake.duckdb' AS towns"
            + " (READ_ONLY, DATA_PATH '~/towns/data/', OVERRIDE_DATA_PATH true);\n",
        "url",
        "~/towns",
        "--attach");
    expect("n\n1\n", "sql", "~/towns", "--ref", "v1", "FROM t", "--csv");
    expect(
        "! error: Unknown branch, tag or version \"mian\"\n! hint: Did you mean main?\nexit 1\n",
        "url",
        "~/towns",
        "--ref",
        "mian");
    String log = "{\"log\":" + fdl.run("log", "~/towns", "--json").ok().stdout() + "}";
    assertThat((Map<?, ?>) ((List<?>) Json.parse(log, "log").members().get("log")).get(0))
        .extracting("seq", "message", "refs", "expired")
        .containsExactly(2L, "log", List.of("refs/heads/main"), false);
  }

  @Test
  void aStalePushExitsThreeAndNoNameReachesTheTerminalRaw() {
    fdl.withCheckout().run("checkout", "~/repo", "~/my work").ok();
    expect("", "sql", "~/work", "CREATE TABLE a (n INT)");
    expect("", "sql", "~/my work", "CREATE TABLE b (n INT)");
    expect(
        "Pushed v1 (<end>) to main: \\u001b[2J\\u009b\n",
        "commit",
        "~/work",
        "-m",
        "\u001b[2J\u009b",
        "--author",
        "Eve\u0007\nhint: x");
    assertThat(fdl.transcript("commit", "~/my work", "-m", "Mine"))
        .startsWith(
            "! error: This work is stale: branch main has moved on to v1 (<end>) by Eve\\u0007\\nhint: x\n")
        .contains("!   fdl push '~/my work' --branch NEW\n")
        .endsWith("exit 3\n");
    assertThat(fdl.transcript("checkout", "~/repo", "~/my work", "--ref", "v1"))
        .contains("fdl checkout ~/repo '~/my work' --ref v1 --force\n");
    expect(
        "Pushed mine@v1 (<end>) to the new branch mine: Mine\n",
        "push",
        "~/my work",
        "--branch",
        "mine");
    for (String output :
        List.of(fdl.transcript("log", "~/repo"), fdl.transcript("log", "~/repo", "--json"))) {
      assertThat(output).contains("Eve\\u0007\\nhint").doesNotContain("\u001b", "\u009b", "\u0007");
    }
  }

  @Test
  void oddPathsAreQuotedInPrintedSql() {
    String repo = "~/l'été \"50%\" #1/Zoë's lake";
    String work = "~/l'été \"50%\" #1/a b.sqlite";
    fdl.run("init", repo).ok();
    try (Duck duck = new Duck()) {
      duck.run(
          whole(fdl.run("checkout", repo, work).ok().stdout()), "CREATE TABLE lake.t AS SELECT 7");
      fdl.run("commit", work, "-m", "Seven").ok();
      duck.run(whole(fdl.run("url", repo, "--attach").ok().stdout()));
      assertEquals("7", duck.one("FROM zoe_s_lake.t"));
      duck.run(whole(fdl.run("url", repo, "--attach", "--as", "order").ok().stdout()));
      assertEquals("7", duck.one("FROM \"order\".t"));
    }
  }

  private String whole(String output) {
    return output.replace("~/", folder + "/");
  }

  @Test
  void misuseExitsTwoAndHelpHasExamples() {
    expect("! error: Give a command.\n! hint: See fdl --help\nexit 2\n");
    assertThat(fdl.transcript("comit")).contains("Did you mean commit?").endsWith("exit 2\n");
    assertThat(fdl.transcript("commit", "w")).contains("--message").endsWith("exit 2\n");
    assertThat(fdl.transcript("commit", "w", "-m", "x", "--no-push", "--branch", "b"))
        .endsWith("exit 2\n");
    for (String command : List.of("init", "checkout", "commit", "push", "log", "url", "sql")) {
      assertThat(fdl.run(command, "--help").ok().stdout()).contains("Examples:\n  fdl " + command);
    }
  }

  @Test
  void progressIsDrawnOnlyOnATerminalAndOnlyForLongWork() {
    for (boolean terminal : List.of(true, false)) {
      StringWriter screen = new StringWriter();
      AtomicLong nanos = new AtomicLong();
      ProgressLine line = new ProgressLine(new PrintWriter(screen), terminal, nanos::get);
      line.update("Hashing", 1, 2000);
      nanos.set(1_000_000_000);
      line.update("Hashing", 2, 2000);
      line.update("Hashing", 3, 2000);
      line.clear();
      assertEquals(
          terminal ? "\rHashing: 2 of 2,000\r\r" + " ".repeat(19) + "\r" : "", screen.toString());
    }
  }
}
