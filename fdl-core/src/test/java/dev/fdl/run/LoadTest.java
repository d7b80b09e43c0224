package dev.fdl.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.fdl.CommitOptions;
import dev.fdl.LakeDiff;
import dev.fdl.LoadOptions;
import dev.fdl.LoadOptions.Mode;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.Progress;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.RowCounts;
import dev.fdl.StaleBaseException;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.store.FaultyStore.Fate;
import dev.fdl.store.FaultyStore.Op;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoadTest {
  @TempDir Path folder;
  private Nights nights;
  private int files;

  @BeforeEach
  void startWithOneRow() {
    nights = new Nights(folder);
    load(Mode.APPEND, "SELECT 1 AS id, 'a' AS v");
  }

  @AfterEach
  void close() {
    nights.close();
  }

  @Test
  void anUpsertKeepsOtherColumnsAndRowIdsWhateverTheNamesAndTheKeysType() {
    nights.run(
        "CREATE OR REPLACE TABLE t AS SELECT ('\\xFF' || range % 3)::BLOB AS \"i@d%s\", range AS n, 'old' AS filename, 7 AS rowid, 0.0::DOUBLE AS zero FROM range(3)",
        "ALTER TABLE t SET PARTITIONED BY (n)");
    Version before = nights.repo.resolve(Revision.head());

    Version after =
        nights
            .repo
            .load(
                options(
                        Mode.UPSERT,
                        "SELECT unnest(['\\xFF1', 'new'])::BLOB AS \"I@d%s\", 'fresh' AS filename, '-0.0'::DOUBLE AS zero")
                    .withKey(List.of("i@d%s")))
            .orElseThrow();

    assertThat(nights.rows("SELECT n, filename, rowid, zero::TEXT FROM t ORDER BY n"))
        .hasToString(
            "[[0, old, 7, 0.0], [1, fresh, 7, -0.0], [2, old, 7, 0.0], [null, fresh, null, -0.0]]");
    try (LakeDiff diff = nights.repo.compare(before, after)) {
      assertThat(diff.counts("t")).isEqualTo(new RowCounts("main.t", 1, 0, 1));
    }
    nights.assertSound();
  }

  @Test
  void aValueIsCastOnlyIfNothingIsLost() {
    nights.run(
        "ALTER TABLE t ADD COLUMN seen TIMESTAMPTZ",
        "ALTER TABLE t ADD COLUMN big HUGEINT",
        "ALTER TABLE t ADD COLUMN s STRUCT(a INT)");
    for (String lossy :
        List.of(
            "1.5 AS id",
            "'007' AS id",
            "TIMESTAMP '2026-01-01' AS seen",
            "9007199254740993 AS big",
            "{a: 1, b: 2} AS s")) {
      assertThatThrownBy(() -> load(Mode.APPEND, "SELECT " + lossy))
          .hasMessageContaining("The column \"" + lossy.replaceFirst(".* ", "") + "\"");
    }
    load(Mode.APPEND, "SELECT 2.0::DOUBLE AS id, NULL::TEXT AS seen");
    assertThat(nights.rows("SELECT id, v FROM t ORDER BY id")).hasToString("[[1, a], [2, null]]");
  }

  @Test
  void anUpsertThatLosesARaceIsDoneAgainOnTheWinnersRows() {
    race(() -> load(Mode.APPEND, "SELECT 2 AS id, 'rival' AS v"));
    nights.repo.load(options(Mode.UPSERT, "SELECT 2 AS id, 'mine' AS v").withKey(List.of("id")));
    assertThat(nights.rows("FROM t ORDER BY id")).hasToString("[[1, a], [2, mine]]");
  }

  @Test
  void anOverwriteIsRefusedOnlyIfARivalChangedItsTable() {
    race(() -> nights.run("CREATE TABLE other AS SELECT 1"));
    load(Mode.OVERWRITE, "SELECT 2 AS id, 'b' AS v");
    race(() -> load(Mode.APPEND, "SELECT 3 AS id, 'rival' AS v"));
    assertThatThrownBy(() -> load(Mode.OVERWRITE, "SELECT 4 AS id, 'c' AS v"))
        .isInstanceOf(StaleBaseException.class)
        .hasMessageContaining("\"t\" was changed");
    assertThat(nights.rows("FROM t, other ORDER BY id")).hasToString("[[2, b, 1], [3, rival, 1]]");
  }

  @ParameterizedTest
  @EnumSource(names = {"REQUEST_LOST", "REPLY_LOST", "DELAYED"})
  void anUnknownOutcomeIsSettledByLoadingUnlessItLanded(Fate fate) {
    LoadOptions append = options(Mode.APPEND, "SELECT 2 AS id, 'b' AS v");
    AtomicBoolean isDown = new AtomicBoolean();
    nights
        .store
        .before(
            call -> {
              if (isDown.get()) {
                throw new IOException("No route");
              }
            })
        .onWrite(
            call ->
                call.is(Op.WRITE, "refs/heads/main") && !isDown.getAndSet(true)
                    ? fate
                    : Fate.NORMAL);
    OutcomeUnknownException unknown =
        catchThrowableOfType(OutcomeUnknownException.class, () -> nights.repo.load(append));
    nights
        .store
        .heal()
        .before(
            call -> {
              if (call.is(Op.WRITE, "refs/heads/main")) {
                nights.store.deliverDelayed();
              }
            });

    Optional<Version> made =
        nights.repo.load(append.withUnless(List.of(unknown.version().orElseThrow())));

    assertThat(made).contains(nights.repo.resolve(Revision.head()));
    assertThat(nights.rows("FROM t ORDER BY id")).hasToString("[[1, a], [2, b]]");
  }

  @Test
  void anOverwriteIsSettledByAnyOfItsTriesAndNeverOnRowsThatItHasNotSeen() {
    List<VersionId> sent = new ArrayList<>();
    LoadOptions overwrite = options(Mode.OVERWRITE, "SELECT 2 AS id, 'b' AS v");
    race(() -> nights.run("CREATE TABLE other AS SELECT 1"));
    try (Repo heard =
        nights.repo.reopen(
            new Progress() {
              @Override
              public void update(String task, long done, long total) {}

              @Override
              public void publishing(VersionId version) {
                sent.add(version);
              }
            })) {
      heard.load(overwrite);
    }
    load(Mode.APPEND, "SELECT 3 AS id, 'later' AS v");

    assertThat(sent).hasSize(2);
    assertThat(nights.repo.load(overwrite.withUnless(sent)).orElseThrow().id())
        .isEqualTo(sent.get(1));
    VersionId neverUploaded = new VersionId(new UUID(0, 1).toString());
    assertThatThrownBy(() -> nights.repo.load(overwrite.withUnless(List.of(neverUploaded))))
        .hasMessageContaining("was not published");
    assertThat(nights.rows("FROM t ORDER BY id")).hasToString("[[2, b], [3, later]]");
  }

  @Test
  void anUpsertTellsTheTwoZerosApart() {
    nights.run("CREATE OR REPLACE TABLE t AS SELECT 1 AS id, 0.0::DOUBLE AS v");
    LoadOptions upsert =
        options(Mode.UPSERT, "SELECT 1 AS id, '-0.0'::DOUBLE AS v").withKey(List.of("id"));
    assertThat(nights.repo.load(upsert)).isPresent();
    assertThat(nights.repo.load(upsert)).isEmpty();
    assertThat(nights.rows("SELECT v::TEXT FROM t")).hasToString("[[-0.0]]");
  }

  /** Has a rival get in just before the next swap. */
  private void race(Runnable rival) {
    AtomicBoolean raced = new AtomicBoolean();
    nights.store.before(
        call -> {
          if (call.is(Op.WRITE, "refs/heads/main") && !raced.getAndSet(true)) {
            rival.run();
          }
        });
  }

  private void load(Mode mode, String query) {
    nights.repo.load(options(mode, query));
  }

  private LoadOptions options(Mode mode, String query) {
    return LoadOptions.of(
        mode,
        "t",
        nights.lake.parquet(folder.resolve("outside/" + files++), query),
        CommitOptions.of("Load"));
  }
}
