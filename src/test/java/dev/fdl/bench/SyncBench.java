package dev.fdl.bench;

import dev.fdl.Ref;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.testing.Cli;
import dev.fdl.testing.TestLake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A clone in a folder and its origin on a slow S3, with 20 tags, at 100 and at 1,000 versions. */
final class SyncBench {
  private SyncBench() {}

  static void run(Path folder) throws Exception {
    try (SlowBucket small = new SlowBucket();
        SlowBucket large = new SlowBucket()) {
      Map<Integer, SlowBucket> origins = new TreeMap<>(Map.of(100, small, 1000, large));
      Map<Integer, Timer> timers = Map.of(100, new Timer(), 1000, new Timer());
      Map<Integer, Cli> clones = new TreeMap<>();
      for (int versions : origins.keySet()) {
        clones.put(
            versions,
            clone(
                Files.createDirectory(folder.resolve("n" + versions)),
                versions,
                origins.get(versions)));
      }
      for (int round = 0; round <= Timer.ROUNDS; round++) {
        for (int versions : origins.keySet()) {
          Cli fdl = clones.get(versions);
          for (String way : List.of("send", "bring", "idle")) {
            if (!way.equals("idle")) {
              fdl.run(
                      "load",
                      way.equals("send") ? "clone" : origins.get(versions).url(),
                      "t",
                      "batch.parquet")
                  .ok();
            }
            if (round == 0) {
              origins
                  .get(versions)
                  .count("sync, %s, %d versions".formatted(way, versions), fdl, "sync", "clone");
            } else {
              timers.get(versions).time("sync, " + way, () -> fdl.run("sync", "clone").ok());
            }
          }
        }
      }
      Timer.scaling("1,000 / 100 versions", timers.get(1000), timers.get(100));
    }
  }

  private static Cli clone(Path here, int versions, SlowBucket origin) {
    HistoryBench.makeHistory(here, versions);
    try (TestLake lake = TestLake.in(here.resolve("scratch"));
        Repo repo = Repo.open(TestLake.store(here.resolve("repo")))) {
      lake.parquet(here.resolve("batch.parquet"), HistoryBench.batch(-1));
      IntStream.rangeClosed(1, 20)
          .forEach(number -> repo.createRef(Ref.Kind.TAG, "t" + number, Revision.of("v" + number)));
    }
    Cli fdl = Cli.in(here).withTimeout(Duration.ofMinutes(20)).withEnv(origin.bucket.environment());
    fdl.run("mirror", "repo", origin.url()).ok();
    fdl.run("clone", origin.url(), "clone", "--depth", "1").ok();
    return fdl;
  }
}
