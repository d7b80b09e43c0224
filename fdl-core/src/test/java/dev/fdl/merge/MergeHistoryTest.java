package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Conflict;
import dev.fdl.ConflictException;
import dev.fdl.MergeOptions;
import dev.fdl.Ref;
import dev.fdl.RetentionOptions;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Merges whose outcome depends on the history: crossed merges, reverts and expiry. */
class MergeHistoryTest {
  private static final String IDS = "SELECT list(id ORDER BY id) FROM t";
  private static final String COMPACT = "CALL ducklake_merge_adjacent_files('lake')";

  @TempDir Path folder;
  private TestLake main;
  private TestLake dev;

  @BeforeEach
  void start() {
    main = TestLake.in(folder);
    main.sql("CREATE TABLE t AS FROM (VALUES (1), (2), (3)) AS v(id)").commit("first");
  }

  @AfterEach
  void stop() {
    main.close();
    if (dev != null) {
      dev.close();
    }
  }

  @Test
  void crossedMergesReviveNoRowAndNeedBothBases() {
    branch();
    Version mainTip = main.sql("INSERT INTO t VALUES (10)").commit("ten");
    Version devTip = dev.sql("INSERT INTO t VALUES (20)").commit("twenty");
    merge(main, devTip.id().toString());
    merge(dev, mainTip.id().toString());
    main.sql("DELETE FROM t WHERE id = 10").commit("no ten");
    Version last = dev.sql("DELETE FROM t WHERE id = 20").commit("no twenty");
    Version beforeMerge = main.repo().resolve(Revision.of("main"));
    main.repo().createRef(Ref.Kind.BRANCH, "again", Revision.of(beforeMerge.id()));

    merge(main, "dev");
    assertThat(main.one(IDS)).isEqualTo("[1, 2, 3]");

    // Expiry spares the bases of branches, so here the other side is only a tag.
    main.repo().createRef(Ref.Kind.TAG, "kept", Revision.of(last.id()));
    main.checkout("again");
    main.repo().deleteRef(Ref.Kind.BRANCH, "dev");
    main.repo().expire(main.repo().planExpire(List.of(Revision.of(devTip.id()))));
    Map<Path, String> repository = Fingerprint.ofFolder(main.root());
    assertThatThrownBy(() -> merge(main, "kept"))
        .isInstanceOfSatisfying(
            ConflictException.class,
            e ->
                assertThat(e.conflicts())
                    .extracting(Conflict::reason)
                    .containsExactly(Conflict.Reason.NO_BASE));
    assertThat(Fingerprint.ofFolder(main.root())).isEqualTo(repository);
  }

  @Test
  void aPruneKeepsAllThatMergingCrossedBranchesNeeds() {
    branch();
    Version mainTip = main.sql("INSERT INTO t VALUES (10)").commit("ten");
    merge(main, dev.sql("INSERT INTO t VALUES (20)").commit("twenty").id().toString());
    merge(dev, mainTip.id().toString());
    dev.sql("DELETE FROM t WHERE id = 10").commit("no ten");
    RetentionOptions tips = RetentionOptions.defaults().withKeep(1).withGrace(Duration.ZERO);
    main.repo().prune(main.repo().planPrune(tips));

    merge(main, "dev");

    assertThat(main.one(IDS)).isEqualTo("[1, 2, 3, 20]");
  }

  @Test
  void columnsThatBothSidesAddedCombine() {
    branch();
    main.sql("ALTER TABLE t ADD c INT DEFAULT 10").commit("c");
    dev.sql("ALTER TABLE t ADD d INT DEFAULT 20").commit("d");

    merge(main, "dev");

    assertThat(main.one("SELECT sum(c + d) FROM t")).isEqualTo("90");
  }

  @Test
  void aRevertCountsVersionsAlongItsOwnBranch() {
    branch();
    main.sql("INSERT INTO t VALUES (10)").commit("main's v2");
    dev.sql("INSERT INTO t VALUES (20)").commit("dev's v2");
    dev.sql("DELETE FROM t").commit("mistake");

    revert(dev, "dev", "v2");

    assertThat(dev.one(IDS)).isEqualTo("[1, 2, 3, 20]");
  }

  @Test
  void rowsThatBothSidesRestoredDoNotDouble() {
    main.sql("DELETE FROM t").commit("mistake");
    branch();
    revert(main, "main", "v1");
    revert(dev, "dev", "v1");
    dev.sql("INSERT INTO t VALUES (4)", COMPACT).commit("compact");

    assertSameFileConflict();
  }

  @Test
  void rowsTakenFromTheOtherBranchByARevertDoNotDouble() {
    branch();
    dev.sql("INSERT INTO t VALUES (4)").commit("four");
    revert(main, "main", "dev");
    dev.sql("UPDATE t SET id = 5 WHERE id = 4").commit("five");

    assertSameFileConflict();
  }

  @Test
  void aRevertThatNarrowsAColumnLeavesNoBoundOfTheWiderType() {
    main.sql("ALTER TABLE t ALTER id TYPE BIGINT", "INSERT INTO t VALUES (5000000000)")
        .commit("wide");
    branch();
    revert(dev, "dev", "v1");

    merge(main, "dev");

    main.sql("INSERT INTO t VALUES (4)");
    assertThat(main.one(IDS + " WHERE id > 1")).isEqualTo("[2, 3, 4]");
  }

  @Test
  void aFileWithTwoRowsOutlivesTheExpiryOfTheOlderOne() {
    branch();
    dev.sql("DELETE FROM t WHERE id = 1", "DELETE FROM t WHERE id = 2").commit("deletes");
    merge(main, "dev");
    assertThat(
            main.one(
                "SELECT [count(*), count(DISTINCT path)]::VARCHAR FROM __ducklake_metadata_lake.ducklake_data_file"))
        .isEqualTo("[2, 1]");

    main.sql("CALL ducklake_expire_snapshots('lake', older_than => now() + INTERVAL 1 DAY)");
    assertThatThrownBy(
            () -> main.sql("CALL ducklake_cleanup_old_files('lake', cleanup_all => true)"))
        .hasMessageContaining("fdl prune");

    assertThat(main.read(main.commit("expire")).one(IDS)).isEqualTo("[3]");
  }

  private void assertSameFileConflict() {
    assertThatThrownBy(() -> merge(main, "dev"))
        .isInstanceOfSatisfying(
            ConflictException.class,
            e ->
                assertThat(e.conflicts())
                    .extracting(c -> c.name() + " " + c.reason())
                    .containsExactly("main.t SAME_FILE"));
  }

  private void branch() {
    main.repo().createRef(Ref.Kind.BRANCH, "dev", Revision.of("main"));
    dev = main.another("dev", "dev");
  }

  private static void revert(TestLake lake, String branch, String target) {
    assertThat(lake.repo().revert(RevertOptions.to(Revision.of(target)).withBranch(branch)))
        .isPresent();
    lake.repo().pull(lake.work());
  }

  private static void merge(TestLake lake, String source) {
    assertThat(lake.repo().merge(lake.work(), MergeOptions.of(Revision.of(source))).version())
        .isPresent();
  }
}
