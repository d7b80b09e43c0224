package dev.fdl.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.VerifyResult;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Duck;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A release stored the false statistics that DuckLake wrote. */
class ReleasedStatisticsTest {
  private static final String COUNTS =
      "SELECT (SELECT count(*) FROM nulls WHERE n < 0), (SELECT count(*) FROM nan WHERE d <> 1),"
          + " (SELECT count(*) FROM buckets WHERE p = 7), (SELECT count(*) FROM floats WHERE x > 0.1::DOUBLE)";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void verifyFindsThemAndTheNextCommitCorrectsThem(boolean withAChange) throws Exception {
    ReleasedFilesTest.unpack("0.1.0-5d2504b", folder);
    Path work = folder.resolve("misleading.sqlite");
    VerifyOptions deep = VerifyOptions.defaults().withDeep(true);
    try (Repo repo =
        Repo.open(Stores.open(folder.resolve("misleading").toString()), TestLake.options())) {
      assertThat(counts(repo)).isEqualTo("[[0, 0, 1, 0]]");
      assertThat(repo.verify(deep).damage())
          .singleElement()
          .extracting(VerifyResult.Finding::problem)
          .asString()
          .contains("miss rows of buckets.p, floats.x, nan.d, nulls.n. ");

      if (withAChange) {
        repo.declare(work, "title = 'Changed'");
      }
      assertThat(repo.commit(work, "Next").version()).isPresent();

      assertThat(counts(repo)).isEqualTo("[[1, 1, 2, 1]]");
      VerifyResult after = repo.verify(deep);
      assertThat(after.damage()).isEmpty();
      assertThat(after.warnings()).singleElement().asString().contains("of v1", "false statistics");
      assertThat(repo.commit(work, "Again").version()).isEmpty();
    }
  }

  private static String counts(Repo repo) {
    try (Duck duck = new Duck()) {
      duck.run(repo.attach(repo.resolve(Revision.head()), "lake"), "USE lake");
      return duck.rows(COUNTS).toString();
    }
  }
}
