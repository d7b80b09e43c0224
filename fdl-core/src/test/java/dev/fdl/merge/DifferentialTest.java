package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.testing.Duck;
import java.io.IOException;
import java.nio.file.*;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two sides run random SQL through the real extension. Combining them must give the rows and the
 * conflicts that {@link ModelMerge} does. {@code -Dfdl.seeds} sets how many histories run, and
 * {@code -Dfdl.seed} the first one.
 */
class DifferentialTest {
  private static final long FIRST_SEED = Long.getLong("fdl.seed", 0);
  private static final int SEEDS = Integer.getInteger("fdl.seeds", 16);

  /** Neighbouring seeds share a lake, and so its commits and merges. */
  private static final int SEEDS_PER_LAKE = 8;

  private final Map<String, Integer> counts = new TreeMap<>();
  private final Map<Long, Throwable> failures = new TreeMap<>();
  @TempDir Path folder;

  @Test
  void randomChangesCombineOrConflictByTheRules() throws IOException {
    long end = FIRST_SEED + SEEDS;
    for (long first = FIRST_SEED; first < end; ) {
      long lake = first / SEEDS_PER_LAKE;
      long next = Math.min(end, (lake + 1) * SEEDS_PER_LAKE);
      run(lake, LongStream.range(first, next).mapToObj(TableHistory::new).toList());

      first = next;
    }
    System.out.println(counts);
    if (!failures.isEmpty()) {
      throw new AssertionError(
          "The lakes that start at seeds " + failures.keySet() + " failed",
          failures.values().iterator().next());
    }
    assertThat(counts).isNotEmpty();
  }

  private void run(long lake, List<TableHistory> histories) throws IOException {
    Path own = Files.createDirectory(folder.resolve("lake" + lake));
    // An internal error leaves a DuckDB unusable, so each lake has its own.
    try (Duck duck = new Duck()) {
      duck.run("SET threads = 1");
      Session session = new Session(duck);
      try (Trial trial = new Trial(lake, histories, own, session)) {
        trial.run();
        for (TableHistory history : histories) {
          System.out.printf(
              "Seed %d passed: %s%n", history.seed, String.join("; ", history.outcomes));
          history.outcomes.forEach(outcome -> counts.merge(outcome, 1, Integer::sum));
        }
      } catch (AssertionError | RuntimeException e) {
        System.out.printf(
            "Lake %d failed:%n%s%nBecause of %s%nEnd of lake %1$d%n", lake, session.script(), e);
        histories.forEach(
            history -> System.out.printf("Seed %d failed with its lake%n", history.seed));
        failures.put(histories.get(0).seed, e);
      }
    }
    LocalFiles.deleteTree(own);
  }
}
