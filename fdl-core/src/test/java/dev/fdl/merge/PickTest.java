package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Author;
import dev.fdl.CommitOptions;
import dev.fdl.Conflict;
import dev.fdl.ConflictException;
import dev.fdl.MergeOptions;
import dev.fdl.OpenMerge;
import dev.fdl.PushOptions;
import dev.fdl.Ref;
import dev.fdl.Resolution;
import dev.fdl.RetentionOptions;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Cherry-picks and undos whose outcome depends on the history. No table has a key. */
class PickTest {
  private static final String COMPACT = Scenario.COMPACT.replace("$", "t");

  @TempDir Path folder;
  private TestLake main;
  private TestLake dev;

  @BeforeEach
  void start() {
    main = TestLake.in(folder);
    main.sql("CREATE TABLE t AS FROM (VALUES (1), (2), (3)) AS v(id)").commit("first");
    main.repo().createRef(Ref.Kind.BRANCH, "dev", Revision.head());
    dev = main.another("dev", "dev");
  }

  @AfterEach
  void stop() {
    main.close();
    dev.close();
  }

  @Test
  void aColumnThatWasLeftBehindArrivesWithItsValues() {
    dev.sql("ALTER TABLE t ADD c INT").commit("c");
    Version fix = dev.sql("INSERT INTO t VALUES (4, 40)").commit("four");
    main.sql("ALTER TABLE t ADD e INT DEFAULT 7").commit("e");
    main.repo().cherryPick(main.work(), of(fix));
    assertThat(rows(main, "t")).isEqualTo("1:7 2:7 3:7 4:7");
    merge(main, "dev");
    assertThat(rows(main, "t")).isEqualTo("1:7:NULL 2:7:NULL 3:7:NULL 4:7:40");
  }

  @Test
  void aMergeKeepsTheSideThatAPickChoseAndAsksAboutALaterChange() {
    Version fix =
        dev.sql("UPDATE t SET id = 10 WHERE id = 1", "INSERT INTO t VALUES (4)").commit("fix");
    main.sql("UPDATE t SET id = 11 WHERE id = 1").commit("ours");
    main.repo()
        .cherryPick(main.work(), of(fix).withResolution(Resolution.of(Resolution.Side.OURS)));
    dev.sql("INSERT INTO t VALUES (5)").commit("five");
    merge(main, "dev");
    assertThat(rows(main, "t")).isEqualTo("2 3 4 5 11");
    dev.sql("UPDATE t SET id = 12 WHERE id = 10").commit("again");
    assertThatThrownBy(() -> merge(main, "dev")).isInstanceOf(ConflictException.class);
  }

  @Test
  void aPickKeepsItsAuthorUnlessAnotherIsGiven() {
    Author ann = Author.parse("Ann <ann@example.org>");
    Version four =
        dev.sql("INSERT INTO t VALUES (4)").commit(CommitOptions.of("four").withAuthor(ann));
    assertThat(main.repo().cherryPick(main.work(), of(four)).version().map(Version::author))
        .contains(ann);
    assertThat(main.repo().undo(main.work(), of(four)).version().orElseThrow().author())
        .isNotEqualTo(ann);
    Author bob = Author.parse("Bob");
    assertThat(
            main.repo()
                .cherryPick(main.work(), of(four).withAuthor(bob))
                .version()
                .map(Version::author))
        .contains(bob);
  }

  @Test
  void undoingADropBringsTheColumnBackAndKeepsLaterRows() {
    List<String> tables = List.of("appended", "edited", "compacted", "replaced", "required");
    tables.forEach(
        table ->
            main.sql(
                "CREATE TABLE %s (k INT, v INT, c INT%s)"
                    .formatted(table, table.equals("required") ? " NOT NULL" : ""),
                "INSERT INTO %s SELECT range, 0, range + 10 FROM range(3)".formatted(table)));
    main.commit("create");
    tables.forEach(table -> main.sql("ALTER TABLE %s DROP c".formatted(table)));
    Version drop = main.commit("drop");
    tables.forEach(
        table -> main.sql("INSERT INTO %s SELECT range, 0 FROM range(3, 1000)".formatted(table)));
    main.sql(
            "UPDATE edited SET v = 1 WHERE k = 1",
            "DELETE FROM replaced WHERE k = 1",
            "DELETE FROM compacted WHERE k = 1",
            "INSERT INTO compacted VALUES (1, 0)",
            Scenario.REWRITE.replace("$", "compacted"))
        .commit("later");
    assertThatThrownBy(() -> main.repo().undo(main.work(), of(drop)))
        .isInstanceOfSatisfying(
            ConflictException.class,
            e ->
                assertThat(e.conflicts())
                    .extracting(Conflict::name)
                    .containsExactly("main.replaced", "main.required"));
    main.repo().undo(main.work(), of(drop).withResolution(Resolution.of(Resolution.Side.THEIRS)));
    assertThat(
            tables.stream()
                .map(
                    table ->
                        main.one(
                            "SELECT concat_ws(' ', count(*), sum(v), string_agg(k || ':' || c, ' ' ORDER BY k)) FROM "
                                + table)))
        .containsExactly(
            "1000 0 0:10 1:11 2:12",
            "1000 1 0:10 1:11 2:12",
            "1000 0 0:10 1:11 2:12",
            "999 0 0:10 2:12",
            "1000 0 0:10 1:11 2:12");
  }

  @Test
  void aTableThatAPickTookWholeDoesNotDouble() {
    dev.sql("CREATE TABLE u AS SELECT 1 AS id").commit("u");
    Version fix = dev.sql("INSERT INTO u VALUES (2)").commit("two");
    assertThatThrownBy(() -> main.repo().cherryPick(main.work(), of(fix)))
        .isInstanceOf(ConflictException.class);
    main.repo()
        .cherryPick(main.work(), of(fix).withResolution(Resolution.of(Resolution.Side.THEIRS)));
    dev.sql("INSERT INTO u VALUES (3)", Scenario.COMPACT.replace("$", "u")).commit("compact");
    merge(main, "dev");
    assertThat(rows(main, "u")).isEqualTo("1 2 3");
  }

  @Test
  void aPickSurvivesARebaseAndAPrune() {
    dev.sql("INSERT INTO t VALUES (4)").commit("four");
    Version fix = dev.sql("INSERT INTO t VALUES (5), (6)").commit("five");
    main.repo().cherryPick(main.work(), of(fix).withMode(MergeOptions.Mode.NO_COMMIT));
    assertThat(main.repo().status(main.work()).merge())
        .contains(new OpenMerge(fix.id(), 0, OpenMerge.Kind.PICK));
    try (TestLake other = main.another("other", "main")) {
      other.sql("INSERT INTO t VALUES (10)").commit("ten");
    }
    Version copy =
        main.commit(CommitOptions.of("pick").withPush(PushOptions.defaults().withRebase(true)));
    assertThat(copy.pickedFrom()).contains(fix.id());
    assertThat(copy.parents()).hasSize(1);
    main.sql("DELETE FROM t WHERE id = 6", "UPDATE t SET id = 55 WHERE id = 5").commit("edit");
    dev.sql(COMPACT).commit("compact");
    main.repo()
        .prune(
            main.repo()
                .planPrune(RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO)));
    merge(main, "dev");
    assertThat(rows(main, "t")).isEqualTo("1 2 3 4 10 55");
  }

  @Test
  void aPickThatWasTakenBackComesWithTheMerge() {
    Version four = dev.sql("INSERT INTO t VALUES (4)", "DELETE FROM t WHERE id = 1").commit("four");
    Version five = dev.sql("INSERT INTO t VALUES (5)").commit("five");
    main.repo().cherryPick(main.work(), of(five));
    main.repo().revert(RevertOptions.to(Revision.of("v1")));
    main.repo().cherryPick(main.work(), of(four));
    // The original's name does for its pick.
    main.repo().undo(main.work(), of(four));
    assertThat(rows(main, "t")).isEqualTo("1 2 3");
    merge(main, "dev");
    assertThat(rows(main, "t")).isEqualTo("2 3 4 5");
  }

  @Test
  void rowsThatBothSidesRestoredByAnUndoDoNotDouble() {
    Version mistake = main.sql("DELETE FROM t WHERE id = 1").commit("mistake");
    merge(dev, "main");
    main.sql("DELETE FROM t WHERE id = 2").commit("no two");
    dev.sql("DELETE FROM t WHERE id = 3").commit("no three");
    main.repo().undo(main.work(), of(mistake));
    dev.repo().undo(dev.work(), of(mistake));
    assertThat(rows(main, "t")).isEqualTo("1 3");
    merge(main, "dev");
    assertThat(rows(main, "t")).isEqualTo("1");
  }

  @Test
  void anUndoBringsBackATableAndAColumnAndCanBeUndone() {
    main.sql("CREATE TABLE u AS SELECT 1 AS id, 2 AS c").commit("u");
    Version drops = main.sql("DROP TABLE t", "ALTER TABLE u DROP c").commit("drops");
    main.sql("CREATE TABLE later AS SELECT 9 AS id").commit("later");
    Version undo = main.repo().undo(main.work(), of(drops)).version().orElseThrow();
    assertThat(Stream.of("t", "u", "later").map(table -> rows(main, table)))
        .containsExactly("1 2 3", "1:2", "9");
    main.repo().undo(main.work(), of(undo));
    assertThat(rows(main, "u")).isEqualTo("1");
    assertThat(main.repo().undo(main.work(), of(undo)).upToDate()).isTrue();
    assertThat(main.repo().cherryPick(main.work(), of(drops)).upToDate()).isTrue();
  }

  @Test
  void aMergeCanBeUndoneAndItsVersionsPickedAgain() {
    dev.sql("INSERT INTO t VALUES (4)").commit("four");
    Version five = dev.sql("INSERT INTO t VALUES (5)").commit("five");
    main.sql("INSERT INTO t VALUES (10)").commit("ten");
    Version merge = merge(main, "dev");
    assertThatThrownBy(() -> dev.repo().cherryPick(dev.work(), of(merge)))
        .hasMessageContaining("is a merge");
    assertThatThrownBy(() -> dev.repo().undo(dev.work(), of(merge)))
        .hasMessageContaining("not in the history of branch dev");
    main.repo().undo(main.work(), of(merge));
    main.repo().cherryPick(main.work(), of(five));
    assertThat(rows(main, "t")).isEqualTo("1 2 3 5 10");
  }

  private static MergeOptions of(Version version) {
    return MergeOptions.of(Revision.of(version.id()));
  }

  private static String rows(TestLake lake, String table) {
    return lake.one(Scenario.rowsOf(table));
  }

  private static Version merge(TestLake lake, String source) {
    return lake.repo()
        .merge(lake.work(), MergeOptions.of(Revision.of(source)))
        .version()
        .orElseThrow();
  }
}
