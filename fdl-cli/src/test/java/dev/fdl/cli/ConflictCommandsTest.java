package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.cli.base.Exits;
import dev.fdl.testing.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Seeing and settling conflicts. Ours is {@code ~/work}, on a branch that is not the default. */
class ConflictCommandsTest {
  private static final String OURS = "UPDATE t SET n = 1 WHERE id < 2";
  private static final String THEIRS = "UPDATE t SET n = 2 WHERE id IN (0, 2)";

  @TempDir Path folder;
  private Shell shell;

  @BeforeEach
  void checkOutTwice() {
    shell = new Shell(folder).withCheckout();
    sql(
        "~/work",
        "CREATE TABLE t AS SELECT range AS id, 0 AS n FROM range(3); CREATE TABLE u AS FROM t");
    shell.run("commit", "~/work", "-m", "base").ok();
    shell.run("push", "~/work", "--branch", "live").ok();
    shell.run("checkout", "~/repo", "~/other", "--ref", "live").ok();
  }

  @Test
  void aDryRunChangesNothingAndTellsWhatTheMergeDoes() throws IOException {
    diverge(OURS, THEIRS);
    List<Path> stored = storedFiles();
    String rows =
        "  main.t: 1 conflict in its rows\n    row        conflict      column  base  ours  theirs\n    id=0, n=0  both changed  n       0     1     2\n";

    Cli.Result dry = refused("merge", "~/work", "dev", "--dry-run");
    assertThat(dry.stdout())
        .startsWith("Would merge dev\n  table main.t\n")
        .endsWith("Conflicts:\n" + rows);
    assertThat(refused("merge", "~/work", "dev").stderr()).contains(rows);
    assertThat(refused("merge", "~/work", "dev", "--dry-run", "--json").stdout())
        .containsOnlyOnce("\"conflicts\"")
        .contains("\"version\": null", "\"change_data\"", "\"theirs\": \"2\"", "\"count\": 1");
    String preview = out("merge", "--theirs", "~/work", "dev", "--dry-run");
    assertThat(storedFiles()).isEqualTo(stored);
    assertThat(out("status", "~/work")).endsWith("Nothing to commit: no change\n");

    String real = follow(dry, "--theirs").stdout();
    assertThat(real).startsWith("Pushed live@v3");
    assertThat(real.lines().skip(1).toList())
        .isNotEmpty()
        .isEqualTo(preview.lines().skip(1).toList());
    assertThat(published("t")).isEqualTo("212");
    assertThat(out("merge", "~/work", "dev", "--dry-run")).startsWith("Nothing to merge");
  }

  @Test
  void aHintKeepsTheMessageAndTheTablesThatAreSettled() {
    diverge(OURS + "; UPDATE u SET n = 1", THEIRS + "; DROP TABLE u");
    assertThat(shell.transcript("merge", "~/work", "dev", "--ours=tt"))
        .contains("Neither side has a table")
        .endsWith("exit 1\n");

    Cli.Result half = refused("merge", "~/work", "dev", "--ours=u", "-m", "Both");
    assertThat(half.stderr()).contains("main.t:").doesNotContain("main.u:");
    assertThat(follow(half, "--theirs").stdout()).contains("): Both\n");
    assertThat(published("t") + " " + published("u")).isEqualTo("212 111");
  }

  @Test
  void anOpenMergeIsCorrectedWithSqlAndCommitted() {
    diverge(OURS, THEIRS);
    Cli.Result open = follow(refused("merge", "~/work", "dev"), "--no-commit", 3);
    assertThat(open.stdout()).startsWith("Merged dev, not committed\n");
    assertThat(cells("~/work", "t") + " " + published("t")).isEqualTo("112 110");
    assertThat(shell.transcript("status", "~/work"))
        .contains("A merge of <end> is open, with 1 conflict\n");
    assertThat(shell.transcript("status", "~/work", "--json"))
        .contains(
            "\"merge\": {\n    \"source\": \"<id>\",\n    \"conflicts\": 1,\n    \"kind\": \"merge\"\n");
    assertThat(follow(open, "conflicts ~/work").stdout()).contains("both_changed");
    assertThat(out("conflicts", "~/work", "--csv"))
        .isEqualTo(
            "table,kind,key,column,base,ours,theirs,detail\nmain.t,both_changed,\"{\"\"id\"\":\"\"0\"\",\"\"n\"\":\"\"0\"\"}\",n,0,1,2,\n");
    assertThat(out("conflicts", "~/work", "--json")).contains("\"key\": {\n      \"id\": \"0\"");
    assertThat(refused("merge", "~/work", "dev", "--ours").stderr()).contains("A merge is open");

    sql("~/work", "UPDATE t SET n = 7 WHERE id = 0");
    follow(refused("commit", "~/work", "-m", "Seven"), "--resolved");
    assertThat(published("t")).isEqualTo("712");
    assertThat(out("status", "~/work", "--json")).contains("\"merge\": null");
    assertThat(shell.transcript("conflicts", "~/work"))
        .contains("No merge is open")
        .endsWith("exit 1\n");
    assertThat(out("merge", "~/work", "dev")).startsWith("Nothing to merge");
    out("merge", "~/other", "live");
    assertThat(cells("~/other", "t")).isEqualTo("712");
    out("verify", "~/repo");
  }

  @Test
  void aForcedCheckoutAbandonsAnOpenMerge() {
    diverge("UPDATE u SET n = 1", "DROP TABLE u; " + THEIRS);
    Cli.Result open = refused("merge", "~/work", "dev", "--no-commit");
    assertThat(out("conflicts", "~/work", "--csv"))
        .contains("\nmain.u,dropped,,,,,,\"one side dropped");
    assertThat(cells("~/work", "t") + " " + cells("~/work", "u")).isEqualTo("202 111");
    assertThat(shell.run("checkout", "~/repo", "~/work", "--ref", "live").exitCode()).isNotZero();

    follow(open, "--force");
    assertThat(shell.transcript("status", "~/work"))
        .isEqualTo("On branch live, at live@v2 (<end>)\nNothing to commit: no change\n");
    assertThat(cells("~/work", "t")).isEqualTo("000");
  }

  @Test
  void anOpenMergeThatChangesNoRowStillGetsBothParents() {
    diverge(OURS, "UPDATE t SET n = 2 WHERE id = 0");
    Cli.Result open = shell.run("merge", "~/work", "dev", "--no-commit", "--ours");
    assertThat(out("conflicts", "~/work", "--json")).isEqualTo("[]\n");
    assertThat(out("status", "~/work")).contains("is open, with no conflict");
    follow(open, "MESSAGE");
    assertThat(out("merge", "~/work", "dev")).startsWith("Nothing to merge");
    assertThat(published("t")).isEqualTo("110");
  }

  @Test
  void anOpenMergeReachesABranchThatMovedMeanwhile() {
    diverge(OURS, THEIRS);
    refused("merge", "~/work", "dev", "--no-commit");
    out("checkout", "~/repo", "~/other", "--ref", "live");
    sql("~/other", "INSERT INTO t VALUES (3, 9)");
    out("commit", "~/other", "-m", "meanwhile");

    follow(follow(refused("pull", "~/work"), "--resolved", 3), "--rebase");
    assertThat(published("t")).isEqualTo("1129");
    assertThat(out("merge", "~/work", "dev")).startsWith("Nothing to merge");
  }

  @ParameterizedTest
  @CsvSource({
    "pull ~/work, --ours, 112, 202",
    "pull ~/work, --theirs, 212, 202",
    "pull ~/work, NEW, 110, 202",
    "commit ~/work -m ours --rebase, --ours, 112, 112",
    "commit ~/work -m ours --rebase, --theirs, 212, 212",
    "commit ~/work -m ours --rebase, NEW, 110, 202"
  })
  void eachHintOfAStaleWriterWorks(String command, String hint, String inWork, String onBranch) {
    sql("~/other", THEIRS);
    out("commit", "~/other", "-m", "theirs");
    sql("~/work", OURS);

    follow(refused(command.split(" ", -1)), hint);
    assertThat(cells("~/work", "t") + " " + published("t")).isEqualTo(inWork + " " + onBranch);
  }

  @Test
  void manyConflictsAreCutInTextAndJsonButAllListed() {
    sql(
        "~/work",
        "INSERT INTO t SELECT range, 0 FROM range(3, 1200); ALTER TABLE t ADD COLUMN s VARCHAR");
    out("commit", "~/work", "-m", "more");
    out("pull", "~/other");
    diverge("UPDATE t SET s = 'a' || chr(27) || chr(10) || 'b'", "UPDATE t SET s = ''");

    Cli.Result refusal = refused("merge", "~/work", "dev", "--json");
    assertThat(refusal.stderr())
        .contains("  NULL  a\\u001b", "b  ''\n    and 1,180 more\n")
        .hasLineCount(28);
    assertThat(refusal.stdout()).contains("\"count\": 1200");
    assertThat(refusal.stdout().lines().filter(line -> line.contains("both_changed")))
        .hasSize(1000);
    refused("merge", "~/work", "dev", "--no-commit");
    assertThat(
            out("conflicts", "~/work", "--json")
                .lines()
                .filter(line -> line.contains("both_changed")))
        .hasSize(1200);
  }

  @Test
  void optionsThatContradictEachOtherAreWrongUsage() {
    for (String command :
        List.of(
            "merge ~/work main --ours --theirs",
            "merge ~/work main --ours=t --theirs=main.T",
            "merge ~/work main --ours=",
            "merge ~/work main --ours t",
            "merge ~/work main --dry-run --no-commit",
            "push ~/work --ours",
            "commit ~/work -m x --theirs=t",
            "commit ~/work -m x --no-push --ours",
            "conflicts ~/work --csv --json")) {
      assertThat(shell.run(command.split(" ", -1)).exitCode()).as(command).isEqualTo(Exits.USAGE);
    }
  }

  /** Commits ours to {@code live}, and theirs to {@code dev}. */
  private void diverge(String ours, String theirs) {
    sql("~/work", ours);
    out("commit", "~/work", "-m", "ours");
    sql("~/other", theirs);
    out("commit", "~/other", "-m", "theirs", "--branch", "dev");
  }

  private Cli.Result follow(Cli.Result from, String ending) {
    return follow(from, ending, 0);
  }

  /** Runs the suggested command that ends so, word for word but for the new branch's name. */
  private Cli.Result follow(Cli.Result from, String ending, int exitCode) {
    List<String> hints =
        from.stderr()
            .lines()
            .filter(line -> line.startsWith("  fdl ") && line.endsWith(ending))
            .toList();
    assertThat(hints).as(from.stderr()).hasSize(1);
    return exiting(
        exitCode,
        hints.get(0).substring("  fdl ".length()).replace("NEW", "parked").split(" ", -1));
  }

  private Cli.Result exiting(int exitCode, String... words) {
    Cli.Result result = shell.run(words);
    assertThat(result.exitCode()).as(result.stderr()).isEqualTo(exitCode);
    return result;
  }

  private Cli.Result refused(String... words) {
    return exiting(Exits.REFUSED, words);
  }

  private String out(String... words) {
    return exiting(0, words).stdout();
  }

  private void sql(String work, String statements) {
    out("sql", work, statements);
  }

  private String cells(String work, String table) {
    return out("sql", work, "--csv", allOfN(table)).substring("n\n".length()).strip();
  }

  private String published(String table) {
    return out("sql", "~/repo", "--ref", "live", "--csv", allOfN(table))
        .substring("n\n".length())
        .strip();
  }

  private static String allOfN(String table) {
    return "SELECT string_agg(n, '' ORDER BY id) AS n FROM " + table;
  }

  private List<Path> storedFiles() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("repo"))) {
      return files.sorted().toList();
    }
  }
}
