package dev.fdl.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Repo;
import dev.fdl.RetentionOptions;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.store.FaultyStore;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prune on a lake that DuckLake wrote. */
class PruneTest {
  static final RetentionOptions ONLY_TIPS =
      RetentionOptions.defaults().withGrace(Duration.ZERO).withKeep(1);

  @TempDir Path folder;

  @Test
  void workWhoseUploadWasExpiredIsPublishedUnderANewId() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("Add t");
      lake.sql("ALTER TABLE t RENAME n TO m");
      FaultyStore store = new FaultyStore(TestLake.store(lake.root()));
      store.before(
          call -> {
            if (call.is(FaultyStore.Op.WRITE, "versions/") && call.path().endsWith(".json")) {
              throw new IOException("Connection lost");
            }
          });
      try (Repo failing = Repo.open(store)) {
        assertThatThrownBy(() -> failing.commit(lake.work(), "Rename"))
            .hasMessageContaining("lost");
      }
      List<VersionId> expired = lake.repo().prune(lake.repo().planPrune(ONLY_TIPS)).expired();
      Version pushed = lake.repo().push(lake.work()).published().get(0);
      assertThat(expired).hasSize(1).doesNotContain(pushed.id());
      assertThat(lake.read("main").one("SELECT m FROM t")).isEqualTo("1");
    }
  }
}
