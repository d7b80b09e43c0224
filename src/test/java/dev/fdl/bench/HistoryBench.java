package dev.fdl.bench;

import dev.fdl.common.files.LocalFiles;
import dev.fdl.testing.Cli;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Commands on histories of 100 and 1,000 appends, in a folder and on a slow S3. */
final class HistoryBench {
  /** About 19 KB of Parquet. */
  static String batch(int number) {
    return "SELECT range + %d AS id, hash(id) / 1e19 AS value, id %% 7 AS kind FROM range(1500)"
        .formatted(number * 1500L);
  }

  private HistoryBench() {}

  static void run(Path folder) throws Exception {
    Map<Integer, Timer> timers = new TreeMap<>();
    for (int versions : List.of(100, 1000)) {
      Path here = Files.createDirectory(folder.resolve("n" + versions));
      makeHistory(here, versions);
      Cli fdl = Cli.in(here).withTimeout(Duration.ofMinutes(20));
      Timer timer = new Timer();
      timers.put(versions, timer);
      timer.time(fdl, "commit", "work.sqlite", "-m", "One file");
      timer.time(fdl, "checkout", "repo", "copy");
      timer.time(fdl, "url", "repo", "--ref", "v1");
      timer.time(fdl, "mirror", "repo", "mirror");
      if (versions == 1000) {
        besideRelease(fdl);
        onS3(fdl);
        fdl.run("prune", "mirror", "--keep", "10", "--yes").ok();
        System.out.printf(
            "Metadata after prune --keep 10: %.1f MB%n",
            bytes(here.resolve("mirror"), path -> !path.startsWith("data/")) / 1e6);
      }
      FilesBench.reading(fdl, timer);
    }
    Timer.scaling("1,000 / 100 versions", timers.get(1000), timers.get(100));
  }

  static long bytes(Path root, Predicate<String> counts) throws IOException {
    return LocalFiles.filesBelow(root).stream()
        .filter(counts)
        .mapToLong(path -> root.resolve(path).toFile().length())
        .sum();
  }

  static void makeHistory(Path here, int versions) {
    try (TestLake lake = TestLake.in(here)) {
      lake.sql("CREATE TABLE t AS " + batch(0));
      for (int i = 1; i <= versions; i++) {
        lake.commit("Version " + i);
        lake.sql("INSERT INTO t " + batch(i));
      }
    }
  }

  /** {@code FDL_BENCH_OTHER} names another fdl, such as an earlier release. */
  static void besideRelease(Cli fdl) throws Exception {
    String other = System.getenv("FDL_BENCH_OTHER");
    for (String command : other == null ? List.<String>of() : List.of("verify", "site")) {
      Timer timer = new Timer();
      for (String name : List.of("ours", "theirs")) {
        Cli one = name.equals("ours") ? fdl : fdl.withProgram(Path.of(other));
        fdl.run("mirror", "repo", name).ok();
        timer.time(name, () -> one.run(command, name).ok());
      }
      timer.compare(command + " / the other fdl's", List.of("ours"), List.of("theirs"));
    }
  }

  static void onS3(Cli fdl) throws Exception {
    try (SlowBucket slow = new SlowBucket()) {
      String url = slow.url();
      slow.count("mirror", fdl, "mirror", "repo", url);
      slow.count("checkout", fdl, "checkout", url, "remote");
      for (String which : List.of("first", "second")) {
        fdl.withEnv(slow.bucket.environment())
            .run("sql", "remote", "INSERT INTO t " + batch(-1))
            .ok();
        slow.count("commit, a checkout's " + which, fdl, "commit", "remote", "-m", "One file");
      }
      slow.count("log", fdl, "log", url);
      slow.count("verify", fdl, "verify", url);
      slow.count("prune, nothing to do", fdl, "prune", url, "--keep", "2000", "--yes");
      slow.count("prune --keep 10", fdl, "prune", url, "--keep", "10", "--yes");
      slow.count("prune --keep 10 again", fdl, "prune", url, "--keep", "10", "--yes");
    }
  }
}
