package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.cli.write.WorkCommand;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MergeCommandsTest {
  @TempDir Path folder;

  @Test
  void aStaleWriterRebasesConflictsParksAndMerges() {
    Shell shell = new Shell(folder).withCheckout();
    shell.run("sql", "~/work", "CREATE TABLE t AS FROM range(3) AS r(id)").ok();
    shell.run("commit", "~/work", "-m", "base").ok();
    shell.run("checkout", "~/repo", "~/other").ok();
    shell.run("sql", "~/work", "INSERT INTO t VALUES (10)").ok();
    shell.run("commit", "~/work", "-m", "theirs").ok();
    shell.run("sql", "~/other", "DELETE FROM t WHERE id = 0").ok();

    assertThat(shell.transcript("commit", "~/other", "-m", "ours"))
        .endsWith("!   fdl push ~/other --rebase\n!   fdl push ~/other --branch NEW\nexit 3\n");
    assertThat(shell.transcript("push", "~/other", "--rebase"))
        .startsWith("Pushed v3 (<end>) to main: ours\n! Rebased")
        .contains("fresh ATTACH for time travel");

    shell.run("sql", "~/work", "UPDATE t SET id = 5 WHERE id = 0").ok();
    assertThat(shell.transcript("pull", "~/work", "--json"))
        .isEqualTo(
            """
            {
              "conflicts": [
                {
                  "table": "main.t",
                  "reason": "rows",
                  "detail": "1 conflict in its rows",
                  "rows": [
                    {
                      "kind": "deleted_by_theirs",
                      "key": {
                        "id": "0"
                      },
                      "column": "id",
                      "base": "0",
                      "ours": "5",
                      "theirs": null
                    }
                  ],
                  "count": 1
                }
              ]
            }
            ! error: This work conflicts with v3 (<end>):
            !   main.t: 1 conflict in its rows
            !     row   conflict           column  base  ours  theirs
            !     id=0  deleted by theirs  id      0     5     (deleted)
            ! hint: Nothing has changed. Choose whose side wins where they conflict, publish the \
            work as a new branch, or force a checkout and do it again on the new tip.
            !   fdl pull ~/work --ours
            !   fdl pull ~/work --theirs
            !   fdl commit ~/work -m MESSAGE --branch NEW
            exit 3
            """);

    shell.run("checkout", "~/repo", "~/work", "--ref", "v2", "--force").ok();
    shell.run("sql", "~/work", "CREATE VIEW v AS FROM t").ok();
    shell.run("commit", "~/work", "-m", "view", "--branch", "dev").ok();
    shell.run("checkout", "~/repo", "~/late").ok();
    assertThat(shell.transcript("merge", "~/other", "dev"))
        .startsWith("Pushed v4 (<end>): Merge dev into main\n");
    assertThat(shell.transcript("merge", "~/other", "dev"))
        .isEqualTo("Nothing to merge: the branch already has all of dev\n");
    assertThat(shell.transcript("merge", "~/late", "dev"))
        .contains("Nothing to merge", WorkCommand.ATTACH_AGAIN);
    assertThat(shell.transcript("pull", "~/other")).isEqualTo("Already up to date at v4 (<end>)\n");
    assertThat(shell.transcript("log", "~/repo", "--graph"))
        .isEqualTo(
            """
            *   v4      <end>  <time>  alice  <pin>  (main) Merge dev into main
            |\\
            | * dev@v3  <end>  <time>  alice  <pin>  (dev) view
            * | v3      <end>  <time>  alice  <pin>  ours
            |/
            *   v2      <end>  <time>  alice  <pin>  theirs
            *   v1      <end>  <time>  alice  <pin>  base
            """);
  }
}
