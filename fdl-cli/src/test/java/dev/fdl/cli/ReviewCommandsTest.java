package dev.fdl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.cli.output.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReviewCommandsTest {
  @TempDir Path folder;
  private Shell fdl;

  @BeforeEach
  void start() throws IOException {
    fdl = new Shell(folder).withCheckout();
    Files.writeString(folder.resolve("lake.toml"), "tables.t.key = ['id']");
    fdl.run(
            "sql",
            "~/work",
            "CREATE TABLE t AS FROM (VALUES (1, 'Ely'), (2, 'Rye')) AS v(id, town)")
        .ok();
    fdl.run("declare", "~/work", "~/lake.toml").ok();
    fdl.run("commit", "~/work", "-m", "Add towns").ok();
  }

  @Test
  void uncommittedCellsPrintInEveryForm() {
    assertThat(fdl.transcript("diff", "~/work", "--exit-code")).isEqualTo("! No differences\n");
    fdl.run(
            "sql",
            "~/work",
            "UPDATE t SET town = 'a' || chr(27) WHERE id = 1; INSERT INTO t VALUES (3, NULL)")
        .ok();
    assertThat(fdl.transcript("diff", "~/work", "--stat", "--exit-code"))
        .isEqualTo("main.t  1 added, 0 removed, 1 updated\nexit 1\n");
    assertThat(fdl.transcript("diff", "~/work", "--cells", "t", "--csv"))
        .isEqualTo(
            """
        change,key,column,old,new
        update,"{""id"":""1""}",town,Ely,"a\033"
        insert,"{""id"":""3""}",id,,3
        insert,"{""id"":""3""}",town,,
        """);
    assertThat(fdl.transcript("diff", "~/work", "--cells", "t", "--json").replaceAll("\\s", ""))
        .endsWith(
            "{\"change\":\"insert\",\"key\":{\"id\":\"3\"},\"column\":\"town\",\"old\":null,\"new\":null}]");
    assertThat(onScreen())
        .isEqualTo(
            "~ id=1\n    town: \033[31mEly\033[0m -> \033[32ma\\u001b\033[0m\n\033[32m+ id=3, town=NULL\033[0m\n");
    fdl.environment.put("NO_COLOR", "1");
    assertThat(onScreen()).isEqualTo("~ id=1\n    town: Ely -> a\\u001b\n+ id=3, town=NULL\n");
  }

  @Test
  void longKeysAndValuesThatDifferLateAreToldApart() {
    String keys = "repeat('k', 60) || range || repeat('k', 60 * (range // 2))";
    fdl.run(
            "sql",
            "~/work",
            "CREATE OR REPLACE TABLE t AS SELECT "
                + keys
                + " AS id, repeat('x', 99) || 'a' AS town FROM range(4)")
        .ok();
    fdl.run("commit", "~/work", "-m", "Long").ok();
    fdl.run("sql", "~/work", "UPDATE t SET town = repeat('x', 99) || 'b'").ok();
    assertThat(
            fdl.transcript("diff", "~/work", "--cells", "t")
                .lines()
                .filter(line -> line.startsWith("~")))
        .hasSize(4)
        .doesNotHaveDuplicates()
        .first()
        .asString()
        .matches("~ id=k{20}\\.\\.\\.k{19}0 #\\w{6}");
    fdl.run("commit", "~/work", "-m", "Edit").ok();
    assertThat(fdl.transcript("blame", "~/repo", "t", "--where", "true", "--column", "town"))
        .containsPattern("xb +\\.\\.\\.x+a ");
  }

  private String onScreen() {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    assertThat(
            fdl.run(
                new Terminal(out, new ByteArrayOutputStream(), true, false),
                "diff",
                "~/work",
                "--cells",
                "t"))
        .isZero();
    return out.toString(UTF_8);
  }

  @Test
  void aBranchIsReviewedMergedAndBlamed() {
    fdl.run("checkout", "~/repo", "~/side").ok();
    fdl.run("sql", "~/side", "UPDATE t SET town = 'Deal' WHERE id = 2").ok();
    fdl.run("commit", "~/side", "-m", "Fix", "--branch", "fix").ok();
    fdl.run(
            "sql",
            "~/work",
            "CREATE TABLE roads AS SELECT 1 AS n; CREATE OR REPLACE TABLE t AS FROM t")
        .ok();
    assertThat(fdl.transcript("diff", "~/work", "--rows", "t", "--csv", "--exit-code"))
        .isEqualTo("change,id,town\n");
    fdl.run("commit", "~/work", "-m", "Rebuild").ok();
    assertThat(fdl.transcript("diff", "~/repo", "v1", "--stat"))
        .isEqualTo(
            "main.roads  1 added, 0 removed, 0 updated; create table\nmain.t      no row changed\n");
    assertThat(fdl.transcript("diff", "~/repo", "main...fix", "--stat"))
        .isEqualTo("main.t  0 added, 0 removed, 1 updated\n");

    fdl.run("merge", "~/work", "fix").ok();
    assertThat(fdl.transcript("log", "~/repo", "--table", "roads", "-n", "1"))
        .isEqualTo("v2  <end>  <time>  alice  <pin>  Rebuild\n");
    assertThat(
            fdl.transcript("blame", "~/repo", "t", "--where", "t.id > 0", "--column", "TOWN")
                .lines()
                .skip(2))
        .containsExactly(
            "id=1  town    Ely    (new row)  v1       <time>  alice   Add towns",
            "id=2  town    Deal   Rye        fix@v2   <time>  alice   Fix");
  }

  @Test
  void mistakesAreNamed() {
    assertThat(fdl.transcript("blame", "~/repo", "t", "--where", "idd = 1"))
        .startsWith("! error: The condition cannot be used: Binder Error")
        .contains("\"idd\"")
        .doesNotContain("fdl place");
    assertThat(fdl.transcript("blame", "~/repo", "t", "--where", "town = 'Ely"))
        .startsWith("! error: The condition cannot be used")
        .doesNotContain("fdl_");
    assertThat(fdl.transcript("blame", "~/repo", "t", "--where", "true", "--column", "twon"))
        .contains("Did you mean town?");
    assertThat(fdl.transcript("blame", "~/repo", "t", "--where", "id = 9"))
        .isEqualTo("! No row meets the condition\n");
    assertThat(fdl.transcript("diff", "~/repo"))
        .contains("Give the version to start from")
        .endsWith("exit 2\n");
    assertThat(fdl.transcript("diff", "~/work", "--stat", "--rows", "t")).endsWith("exit 2\n");
  }

  @Test
  void statNamesTheChangesOfDefinition() {
    fdl.run("sql", "~/work", "ALTER TABLE t DROP COLUMN town; CREATE VIEW v AS SELECT 1").ok();
    assertThat(fdl.transcript("diff", "~/work", "--stat"))
        .matches("main.t +no row changed; drop column town: varchar\nview main.v +create view\n");
    assertThat(fdl.transcript("diff", "~/work", "--stat", "--json"))
        .contains("\"definition\"", "drop_column");
  }
}
