package dev.fdl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PickCommandsTest {
  private static final String PEOPLE =
      "SELECT string_agg(people, ' ' ORDER BY name) AS people FROM ";

  @TempDir Path folder;
  private Shell shell;

  @BeforeEach
  void start() {
    shell = new Shell(folder).withCheckout();
    commit(
        "Add towns", "CREATE TABLE t AS FROM (VALUES ('Ely', 1), ('Rye', 2)) AS v(name, people)");
  }

  @Test
  void oneFixIsPickedAndUndone() {
    commit("Draft", "INSERT INTO t VALUES ('Wye', 3)", "--branch", "draft");
    commit("Fix Ely", "UPDATE t SET people = 10 WHERE name = 'Ely'", "--author", "ann");
    shell.run("checkout", "~/repo", "~/work", "--ref", "main").ok();
    assertThat(shell.transcript("cherry-pick", "~/work", "draft@v3", "--dry-run"))
        .startsWith("Would pick draft@v3\n  table main.t");
    assertThat(shell.transcript("cherry-pick", "~/work", "draft@v3"))
        .startsWith("Pushed v2 (<end>): Fix Ely\n");
    assertThat(shell.transcript("cherry-pick", "~/work", "draft", "--json"))
        .contains("\"version\": null", "\"up_to_date\": true");
    assertThat(shell.transcript("show", "~/repo")).contains("Picked from: <id>", "Author:  ann");
    commit("Fix Rye", "UPDATE t SET people = 20 WHERE name = 'Rye'");
    assertThat(shell.transcript("revert", "~/repo", "v2", "--json"))
        .contains("\"undoes\": \"<id>\"", "Undo v2 (<end>): Fix Ely");
    assertThat(shell.transcript("revert", "~/repo", "v2"))
        .isEqualTo("Nothing to undo: v2 has no change left on the branch\n");
    assertThat(
            shell.transcript(
                "sql",
                "~/repo",
                "--with",
                "old=v2",
                "--with",
                "d=draft",
                "--csv",
                PEOPLE + "t UNION ALL " + PEOPLE + "old.t UNION ALL " + PEOPLE + "d.t"))
        .isEqualTo("people\n1 20\n10 2\n10 2 3\n");
  }

  @Test
  void theHintsOfAConflictingUndoWork() {
    commit("Ten", "UPDATE t SET people = 10");
    commit("Eleven", "UPDATE t SET people = 11 WHERE name = 'Ely'");
    assertThat(shell.transcript("revert", "~/repo", "v2"))
        .startsWith("! error: Undoing v2 (<end>) conflicts with branch main at v3")
        .endsWith(
            """
        !   fdl revert ~/repo v2 --ours
        !   fdl revert ~/repo v2 --theirs
        !   fdl checkout ~/repo WORK && fdl revert WORK v2 --no-commit
        exit 3
        """);
    assertThat(shell.transcript("revert", "~/work", "v2", "--no-commit"))
        .contains("!   fdl commit ~/work -m MESSAGE --resolved\n")
        .endsWith("exit 3\n");
    assertThat(shell.transcript("status", "~/work"))
        .contains("A revert of <end> is open, with 1 conflict");
    shell.run("commit", "~/work", "-m", "Undo", "--resolved").ok();
    assertThat(shell.transcript("show", "~/repo"))
        .containsOnlyOnce("Parent:")
        .contains("Undoes:  <id>");
    assertThat(shell.transcript("sql", "~/repo", "--csv", PEOPLE + "t"))
        .isEqualTo("people\n11 2\n");
  }

  @Test
  void mistakesGetTheirCause() {
    assertThat(shell.transcript("revert", "~/repo"))
        .contains("Give either the version to undo")
        .endsWith("exit 2\n");
    assertThat(shell.transcript("revert", "~/repo", "--to", "v1", "--dry-run"))
        .endsWith("exit 2\n");
    assertThat(shell.transcript("revert", "~/repo", "v1")).contains("is the first version");
    assertThat(shell.transcript("revert", "~/repo", "v1", "--no-commit"))
        .contains("needs a working catalog");
    assertThat(shell.transcript("sql", "~/repo", "--with", "v1", "FROM t"))
        .contains("--with old=v3")
        .endsWith("exit 2\n");
    assertThat(shell.transcript("sql", "~/repo", "--with", "Lake=v1", "FROM t"))
        .contains("is taken");
    for (String number : List.of("99", "0", "'v1'")) {
      assertThat(shell.transcript("sql", "~/repo", "FROM t AT (VERSION => " + number + ")"))
          .contains("DuckLake snapshot", "--ref v3");
    }
    commit(
        "Macro",
        """
        CREATE MACRO v() AS TABLE FROM lake.main.t; CREATE MACRO s() AS (SELECT count(*) FROM lake.t);
        CREATE VIEW w (a) AS SELECT 1 FROM LAKE.t;
        CREATE SCHEMA snowflake; CREATE TABLE snowflake.u AS SELECT 7 AS n; CREATE VIEW x AS FROM lake.snowflake.u
        """);
    commit("Later", "UPDATE snowflake.u SET n = 8");
    for (String query : List.of("FROM old.v()", "SELECT old.s()", "SELECT count(*) FROM old.w")) {
      assertThat(shell.transcript("sql", "~/repo", "--with", "old=v2", query))
          .contains("names the database lake")
          .endsWith("exit 1\n");
    }
    assertThat(shell.transcript("sql", "~/repo", "--with", "old=v2", "FROM old.x", "--csv"))
        .isEqualTo("n\n7\n");
  }

  private void commit(String message, String sql, String... options) {
    shell.run("sql", "~/work", sql).ok();
    shell
        .run(
            Stream.concat(Stream.of("commit", "~/work", "-m", message), Stream.of(options))
                .toArray(String[]::new))
        .ok();
  }
}
