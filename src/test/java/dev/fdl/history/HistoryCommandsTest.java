package dev.fdl.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Author;
import dev.fdl.CommitOptions;
import dev.fdl.testing.Cli;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryCommandsTest {
  @TempDir Path folder;

  private String run(String... args) {
    return Cli.in(folder)
        .run(args)
        .ok()
        .stdout()
        .replaceAll("[0-9a-f]{8}(-[0-9a-f-]{27})?", "ID")
        .replaceAll("\\d{4}-\\d\\d-\\d\\dT[0-9:]+Z", "TIME")
        .replaceAll("[0-9.]+ (kB|bytes)", "SIZE");
  }

  @Test
  void aChangeIsTriedOnABranchInspectedAndUndone() {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS id, 'Ely' AS name");
      lake.commit(CommitOptions.of("Add Ely").withAuthor(Author.parse("alice")));
      assertThat(run("branch", "repo", "draft")).isEqualTo("The branch draft is at v1 (ID)\n");
      lake.checkout("draft");
      lake.sql("ALTER TABLE t RENAME name TO town", "INSERT INTO t VALUES (2, 'Rye')");
      assertThat(run("status", "work.sqlite"))
          .isEqualTo(
              """
              On branch draft, at v1 (ID)
              Not committed:
                table main.t
                  rename column name -> town  [breaking]
                  change data: rows 1 -> 2 (+1), files +1, SIZE -> SIZE
              """);
      lake.commit(CommitOptions.of("Add Rye").withAuthor(Author.parse("alice")));
      lake.checkout("main");
      lake.sql("DROP TABLE t").commit(CommitOptions.of("Oops").withAuthor(Author.parse("bob")));
    }
    assertThat(run("revert", "repo", "--to", "main~1"))
        .isEqualTo("Pushed v3 (ID): Revert to v1 (ID)\n");
    assertThat(run("tag", "repo", "first", "v1")).isEqualTo("The tag first is at v1 (ID)\n");
    assertThat(run("log", "repo", "--graph", "--all"))
        .isEqualTo(
            """
            *   v3        ID  TIME  tester  @IDID  (main) Revert to v1 (ID)
            *   v2        ID  TIME  bob     @IDID  Oops
            | * draft@v2  ID  TIME  alice   @IDID  (draft) Add Rye
            |/
            *   v1        ID  TIME  alice   @IDID  (tag: first) Add Ely
            """);
    assertThat(run("diff", "repo", "main", "draft", "--rows", "t", "--csv"))
        .isEqualTo("change,id,town\n+,2,Rye\n");
    assertThat(run("show", "repo", "first"))
        .isEqualTo(
            """
            v1 ID (tag: first)
            Author:  alice
            Date:    TIME
            Pin:     IDIDIDIDIDIDIDID

                Add Ely

            Changes:
              table main.t
                create table: 1 row in 1 file, SIZE

            Tables:
              main.t: 1 row in 1 file, SIZE
                id    int32
                name  varchar
            """);
    assertThat(run("branch", "repo"))
        .isEqualTo("  draft  draft@v2  ID  Add Rye\n* main   v3        ID  Revert to v1 (ID)\n");
    assertThat(Cli.in(folder).run("log", "repo", "--at", "01/02/2026").stderr())
        .contains("ambiguous", "2026-02-01 or 2026-01-02");
  }
}
