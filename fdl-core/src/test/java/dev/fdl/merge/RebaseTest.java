package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Change;
import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.ConflictException;
import dev.fdl.MergeOptions;
import dev.fdl.PullResult;
import dev.fdl.PushOptions;
import dev.fdl.PushResult;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Revision;
import dev.fdl.UnsavedWorkException;
import dev.fdl.Version;
import dev.fdl.store.FaultyStore;
import dev.fdl.store.Store;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RebaseTest {
  private static final PushOptions REBASE = PushOptions.defaults().withRebase(true);
  private static final String IDS = "SELECT list(id ORDER BY id) FROM t";

  @TempDir Path folder;
  private TestLake ours;
  private TestLake theirs;

  /** Appends must combine without any. */
  private RepoOptions noExtensions() {
    return RepoOptions.defaults().withExtensionDir(folder);
  }

  @BeforeEach
  void start() {
    theirs = TestLake.in(folder);
    theirs.sql("CREATE TABLE t AS SELECT 1 AS id UNION ALL SELECT 2").commit("base");
    ours = theirs.another("ours", "main");
    theirs.sql("INSERT INTO t VALUES (10)").commit("theirs");
  }

  @AfterEach
  void stop() {
    ours.close();
    theirs.close();
  }

  @Test
  void aChainIsCarriedOverCommitByCommitWithoutTouchingData() {
    ours.sql("INSERT INTO t VALUES (20)").commit(CommitOptions.of("one").withoutPush());
    ours.sql("DELETE FROM t WHERE id = 1").commit(CommitOptions.of("two").withoutPush());
    ours.sql("INSERT INTO t VALUES (30)");
    List<Path> files = ours.dataFiles();

    PushResult push = ours.repo().push(ours.work(), REBASE);

    assertThat(push.published()).extracting(Version::message).containsExactly("one", "two");
    assertThat(ours.dataFiles()).isEqualTo(files);
    assertThat(ours.read("v3").one(IDS)).isEqualTo("[1, 2, 10, 20]");
    assertThat(ours.read("main").one(IDS)).isEqualTo("[2, 10, 20]");
    assertThat(ours.one(IDS)).as("uncommitted work is kept").isEqualTo("[2, 10, 20, 30]");
    assertThat(ours.commit("three").seq()).isEqualTo(5);
    assertThat(ours.repo().status(ours.work()).dirty()).isFalse();
  }

  @Test
  void pullKeepsUnpushedAndUncommittedWork() {
    ours.sql("INSERT INTO t VALUES (20)").commit(CommitOptions.of("one").withoutPush());
    ours.sql("CREATE TABLE u AS SELECT 5 AS n");

    PullResult pull = ours.repo().pull(ours.work());

    assertThat(pull.unpushed()).extracting(Version::seq).containsExactly(3L);
    assertThat(ours.one(IDS)).isEqualTo("[1, 2, 10, 20]");
    assertThat(ours.repo().status(ours.work()).changes())
        .extracting(Change::kind)
        .containsExactly("create_table");
    assertThat(ours.repo().pull(ours.work()).moved()).isFalse();
    assertThatThrownBy(() -> ours.checkout("main")).isInstanceOf(UnsavedWorkException.class);
    ours.commit("two");
    assertThat(ours.read("main").one("SELECT sum(id + n) FROM t, u")).isEqualTo("53");
  }

  @Test
  void aConflictInUncommittedWorkStopsThePushBeforeItPublishes() {
    theirs.sql("DELETE FROM t WHERE id = 2").commit("delete");
    ours.sql("INSERT INTO t VALUES (20)").commit(CommitOptions.of("one").withoutPush());
    ours.sql("DELETE FROM t WHERE id = 2");

    for (Runnable call :
        List.<Runnable>of(
            () -> ours.repo().push(ours.work(), REBASE), () -> ours.repo().pull(ours.work()))) {
      assertThatThrownBy(call::run)
          .isInstanceOfSatisfying(
              ConflictException.class,
              e ->
                  assertThat(e.conflicts())
                      .extracting(c -> c.name() + " " + c.reason())
                      .containsExactly("main.t ROWS"));
    }
    assertThat(ours.repo().log()).hasSize(3);
    assertThat(ours.one(IDS)).isEqualTo("[1, 20]");
    ours.commitToNewBranch("parked");
    assertThat(ours.read("parked").one(IDS)).isEqualTo("[1, 20]");
  }

  @Test
  void aRebaseThatPublishedAndThenCrashedIsNotCarriedOverAgain() {
    ours.sql("INSERT INTO t VALUES (20)");
    FaultyStore store = new FaultyStore(TestLake.store(ours.root()));
    store.before(
        call -> {
          if (ours.repo().log().size() == 3) {
            throw new FaultyStore.Crash(call);
          }
        });
    CommitOptions commit = CommitOptions.of("ours").withPush(REBASE);
    assertThatThrownBy(() -> Repo.open(store, noExtensions()).commit(ours.work(), commit))
        .isInstanceOf(FaultyStore.Crash.class);
    theirs.checkout("main");
    theirs.sql("DELETE FROM t WHERE id = 20").commit("delete");

    assertThat(ours.repo().status(ours.work()).unpushed()).isEmpty();
    CommitResult again = ours.repo().commit(ours.work(), commit);

    assertThat(again.push().orElseThrow().published()).extracting(Version::seq).containsExactly(3L);
    assertThat(ours.repo().log()).hasSize(4);
    assertThat(ours.one(IDS)).isEqualTo("[1, 2, 10]");
  }

  @Test
  void aLostRaceIsTriedAgainOnTheNewTip() {
    ours.sql("INSERT INTO t VALUES (20)");
    FaultyStore store = losingOneRaceTo("INSERT INTO t VALUES (11)");

    CommitResult done =
        Repo.open(store, noExtensions())
            .commit(ours.work(), CommitOptions.of("ours").withPush(REBASE));

    assertThat(done.push().orElseThrow().rebases()).isEqualTo(2);
    assertThat(done.version()).contains(ours.repo().log().get(0));
    assertThat(ours.read("main").one(IDS)).isEqualTo("[1, 2, 10, 11, 20]");
  }

  @Test
  void uncommittedWorkThatConflictsWithTheWinnerOfARaceStopsThePushToo() {
    ours.sql("INSERT INTO t VALUES (20)").commit(CommitOptions.of("one").withoutPush());
    ours.sql("DELETE FROM t WHERE id = 2");
    FaultyStore store = losingOneRaceTo("DELETE FROM t WHERE id = 2");

    assertThatThrownBy(() -> Repo.open(store, TestLake.options()).push(ours.work(), REBASE))
        .isInstanceOf(ConflictException.class);

    assertThat(ours.read("main").one(IDS)).isEqualTo("[1, 10]");
    assertThat(ours.one(IDS)).isEqualTo("[1, 20]");
  }

  /** A schema version that doubled at every turn would overflow after 60. */
  @Test
  void takingTurnsMultipliesNeitherSchemaVersionsNorNameMappings() {
    Path file = theirs.parquet(theirs.root().resolve("data/added.parquet"), "SELECT 7 AS id");
    theirs.sql("CALL ducklake_add_data_files('lake', 't', '" + file + "')").commit("added");
    int turns = 12;
    for (int turn = 0; turn < turns; turn++) {
      TestLake writer = turn % 2 == 0 ? ours : theirs;
      if (turn >= turns - 4) {
        writer.repo().pull(writer.work());
      }
      writer.sql("INSERT INTO t VALUES (0)").commit(CommitOptions.of("turn").withPush(REBASE));
    }

    String metadata = "__ducklake_metadata_lake.ducklake_";
    String span = "SELECT max(schema_version) - min(schema_version) FROM " + metadata + "snapshot";
    assertThat(Long.parseLong(theirs.one(span))).isLessThan(2L * turns);
    assertThat(theirs.one("SELECT count(*) FROM " + metadata + "column_mapping")).isEqualTo("1");
    assertThat(ours.read("main").one("SELECT [count(*), sum(id)] FROM t")).isEqualTo("[16, 20]");
  }

  @Test
  void aMirrorThatLacksTheBaseTakesNoPushAndGivesNoPull() throws IOException {
    try (Store behind = TestLake.store(folder.resolve("mirror"))) {
      theirs.repo().mirror(behind);
      theirs.sql("COMMENT ON TABLE t IS 'only here'").commit("no new file");
      theirs.sql("ALTER TABLE t ADD c INT");
      Repo mirror = Repo.open(behind, TestLake.options());

      assertThatThrownBy(() -> mirror.commit(theirs.work(), "orphan"))
          .hasMessageContaining("lacks the version");
      assertThatThrownBy(() -> mirror.pull(theirs.work()))
          .hasMessageContaining("lacks the version");

      assertThat(mirror.log()).hasSize(2);
      theirs.repo().mirror(behind);
      assertThat(mirror.push(theirs.work(), PushOptions.defaults()).published()).hasSize(1);
    }
  }

  private FaultyStore losingOneRaceTo(String sql) {
    AtomicBoolean raced = new AtomicBoolean();
    return new FaultyStore(TestLake.store(ours.root()))
        .before(
            call -> {
              if (call.toString().contains("sweep.json") && !raced.getAndSet(true)) {
                theirs.sql(sql).commit("race");
              }
            });
  }

  @Test
  void mergingAgainAndBackChangesNothing() {
    ours.sql("UPDATE t SET id = 3 WHERE id = 2").commitToNewBranch("dev");

    Version merged = merge(theirs, "dev").orElseThrow();

    assertThat(merged.parents()).hasSize(2);
    assertThat(theirs.one(IDS)).isEqualTo("[1, 3, 10]");
    assertThat(merge(theirs, "dev")).isEmpty();
    assertThat(merge(ours, "main")).isPresent();
    assertThat(merge(theirs, "dev")).isEmpty();
    assertThat(ours.read("dev").one(IDS)).isEqualTo("[1, 3, 10]");
  }

  @Test
  void theFirstCommitsOfAnEmptyRepositoryCombine(@TempDir Path other) {
    try (TestLake first = TestLake.in(other);
        TestLake second = first.another("second", "main")) {
      first.sql("CREATE TABLE a AS SELECT 1 AS n").commit("a");
      second.sql("CREATE TABLE b AS SELECT 2 AS m").commit(CommitOptions.of("b").withPush(REBASE));

      assertThat(first.read("main").one("SELECT n + m FROM a, b")).isEqualTo("3");
    }
  }

  private static Optional<Version> merge(TestLake lake, String source) {
    return lake.repo().merge(lake.work(), MergeOptions.of(Revision.of(source))).version();
  }
}
