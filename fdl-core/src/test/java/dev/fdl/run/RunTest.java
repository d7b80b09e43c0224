package dev.fdl.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.fdl.CheckFailedException;
import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.Job;
import dev.fdl.OutcomeUnknownException;
import dev.fdl.PushOptions;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.StaleBaseException;
import dev.fdl.UnsavedWorkException;
import dev.fdl.Version;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.store.FaultyStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunTest {
  private static final String LOAD = "CREATE OR REPLACE TABLE t AS FROM range(100)";
  private static final String CHANGE = "CREATE OR REPLACE TABLE t AS FROM range(50)";

  @TempDir Path folder;

  @Test
  void aFailedJobLeavesOnlyTheFileThatItsUserAdded() {
    try (Nights nights = new Nights(folder)) {
      nights.run(LOAD);
      Path own =
          nights.lake.parquet(
              nights.lake.root().resolve("data/main/t/ducklake-own.parquet"), "FROM range(3)");
      List<Path> files = nights.lake.dataFiles();
      assertThatThrownBy(
              () ->
                  nights.run(
                      "INSERT INTO t VALUES (1)",
                      "DELETE FROM t WHERE range = 5",
                      "DELETE FROM t WHERE range = 6",
                      "CALL ducklake_add_data_files('lake', 't', '" + own + "')",
                      "CALL ducklake_merge_adjacent_files('lake')",
                      "SELECT error('boom')"))
          .hasMessageContaining("boom");
      assertThat(nights.lake.dataFiles()).isEqualTo(files).contains(own);
      assertThat(nights.repo.log()).hasSize(1);
    }
  }

  @Test
  void aNamedWorkingCatalogKeepsWorkThatFailsItsCheck() {
    try (Nights nights = new Nights(folder)) {
      Path work = folder.resolve("kept.sqlite");
      RunOptions checked =
          RunOptions.of("Nightly").withDeclarations("checks.small = 'FROM t WHERE range > 98'");
      assertThatThrownBy(() -> nights.run(checked, LOAD)).isInstanceOf(CheckFailedException.class);
      assertThat(nights.lake.dataFiles()).isEmpty();
      assertThatThrownBy(() -> nights.run(checked.withWork(work), LOAD))
          .isInstanceOf(CheckFailedException.class);
      assertThatThrownBy(() -> nights.run(checked.withWork(work), CHANGE))
          .isInstanceOf(UnsavedWorkException.class);
      nights.repo.withoutChecks().commit(work, "Anyway");
      assertThat(nights.rows("FROM t")).hasSize(100);
    }
  }

  @Test
  void filesStayIfTheJobPublishedThemItself() {
    try (Nights nights = new Nights(folder)) {
      assertThatThrownBy(
              () ->
                  nights.repo.run(
                      RunOptions.of("Outer"),
                      workspace -> {
                        Nights.job(LOAD).run(workspace);
                        nights.repo.commit(workspace.catalog(), "Inner");
                        throw new IOException("later");
                      }))
          .hasMessageContaining("later");
      assertThat(nights.rows("FROM t")).hasSize(100);
    }
  }

  @Test
  void theTagNamesWhatTheJobPublishedItself() {
    try (Nights nights = new Nights(folder)) {
      nights.repo.run(
          RunOptions.of("Outer").withTag("night"),
          workspace -> {
            Nights.job(LOAD).run(workspace);
            nights.repo.commit(workspace.catalog(), "Inner");
          });
      assertThat(nights.repo.resolve(Revision.of("night")).message()).isEqualTo("Inner");
    }
  }

  @Test
  void ofTwoRunsAtOnceTheLaterIsRefusedOrRebased() {
    try (Nights nights = new Nights(folder)) {
      nights.run(LOAD);
      AtomicInteger rival = new AtomicInteger();
      Job racing =
          workspace -> {
            Nights.job(CHANGE).run(workspace);
            nights.run("CREATE OR REPLACE TABLE u AS SELECT " + rival.incrementAndGet() + " AS n");
          };
      assertThatThrownBy(() -> nights.repo.run(RunOptions.of("Late"), racing))
          .isInstanceOfSatisfying(
              StaleBaseException.class, e -> assertThat(e.hint()).contains("Run the job again"));
      assertThat(nights.lake.dataFiles()).hasSize(2);
      Version rebased =
          nights
              .repo
              .run(
                  RunOptions.of(
                      CommitOptions.of("Late")
                          .withMeta("git", "abc")
                          .withPush(PushOptions.defaults().withRebase(true))),
                  racing)
              .version()
              .orElseThrow();
      assertThat(rebased.meta()).containsExactly(Map.entry("git", "abc"));
      assertThat(
              nights.rows(
                  "SELECT n, (SELECT count(*) FROM t), (SELECT count(*) FROM lake.snapshots()) FROM u"))
          .containsExactly(List.of("2", "50", "1"));
      nights.assertSound();
    }
  }

  @Test
  void afterAnUnknownOutcomeNothingIsDeletedAndAPushFinishes() throws IOException {
    try (Nights nights = new Nights(folder)) {
      nights.run(LOAD);
      nights.store.onWrite(
          call ->
              call.path().equals("refs/heads/main")
                  ? FaultyStore.Fate.DELAYED
                  : FaultyStore.Fate.NORMAL);
      OutcomeUnknownException unknown =
          catchThrowableOfType(
              OutcomeUnknownException.class, () -> nights.run("INSERT INTO t VALUES (-1)"));
      nights.store.heal().deliverDelayed();
      assertThat(nights.rows("FROM t")).hasSize(101);
      nights.repo.push(unknown.work().orElseThrow());
      assertThat(nights.repo.log()).hasSize(2);
      LocalFiles.deleteTree(unknown.work().orElseThrow().getParent());
    }
  }

  @Test
  void aStoreThatStopsAtAnyWriteNeverHarmsAVersion() throws IOException {
    try (Nights nights = new Nights(folder)) {
      RunOptions keyed = RunOptions.of("Nightly").withDeclarations("tables.t.key = ['range']");
      nights.run(keyed, LOAD);
      for (int stop = 1, fired = 1; fired > 0; stop++) {
        AtomicInteger left = new AtomicInteger(stop);
        nights.store.after(
            call -> {
              if (call.op() == FaultyStore.Op.WRITE
                  && !call.path().contains("probe")
                  && left.decrementAndGet() == 0) {
                throw new FaultyStore.Crash(call);
              }
            });
        String rows = "CREATE OR REPLACE TABLE t AS FROM range(" + (100 + stop) + ")";
        fired = catchThrowable(() -> nights.run(keyed, rows)) instanceof FaultyStore.Crash ? 1 : 0;
        nights.store.heal();
        nights.assertSound();
      }
      assertThat(nights.repo.log().size()).isGreaterThan(2);
    }
  }

  @Test
  void whatWouldRefuseTheResultStopsTheJobFromStarting() {
    try (Nights nights = new Nights(folder)) {
      RunOptions tagged = RunOptions.of("Nightly").withTag("first");
      Version first = nights.run(tagged, LOAD).version().orElseThrow();
      assertThat(nights.run(tagged, CHANGE).tag().orElseThrow().version()).isEqualTo(first.id());
      RunOptions plain = RunOptions.of("Nightly");
      for (RunOptions bad :
          List.of(
              RunOptions.of(" "),
              plain.withTag("main"),
              plain.withTag("a b"),
              plain.withDeclarations("titel = 'x'"),
              plain.withRevision(Revision.of("first")),
              RunOptions.of(
                  CommitOptions.of("Nightly")
                      .withPush(PushOptions.defaults().withNewBranch("main"))))) {
        assertThatThrownBy(
                () ->
                    nights.repo.run(
                        bad,
                        workspace -> {
                          throw new AssertionError("The job ran");
                        }))
            .isInstanceOf(FdlException.class);
      }
    }
  }
}
