package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.stores.MinioBucket;
import dev.fdl.testing.RacingWriters;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyWritersTest {
  @TempDir Path folder;

  @Test
  void everyAppendLandsOnceInAFolder() throws Exception {
    race(folder.resolve("repo").toString(), Map.of());
  }

  @Test
  void everyAppendLandsOnceOnS3() throws Exception {
    MinioBucket bucket = MinioBucket.create();
    race(bucket.url(), bucket.environment());
  }

  /** The benchmark runs the same race, with the same checks, at 16 writers of 10 commits. */
  private void race(String url, Map<String, String> environment) throws Exception {
    RacingWriters.Race race = RacingWriters.run(url, environment, folder, 4, 3);

    assertThat(race.commits()).isEqualTo(12);
  }
}
