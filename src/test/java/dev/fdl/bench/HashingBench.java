package dev.fdl.bench;

import dev.fdl.testing.Cli;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Hashes 2 GB that the page cache holds, against one {@code sha256sum} process. */
final class HashingBench {
  private static final int FILES = 16;

  private HashingBench() {}

  static void run(Path folder) throws Exception {
    Cli fdl = Cli.in(folder);
    Timer timer = new Timer();
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql(
          "CALL lake.set_option('parquet_compression', 'uncompressed')",
          "CREATE TABLE t (text VARCHAR)");
      for (int i = 0; i < FILES; i++) {
        lake.sql("INSERT INTO t SELECT repeat(md5(n::VARCHAR), 32) FROM range(125000) AS r(n)");
      }
      lake.detach();
      List<String> sha256sum = new ArrayList<>(List.of("sha256sum"));
      lake.dataFiles().forEach(file -> sha256sum.add(file.toString()));
      Timer.exec(folder, "sync");
      for (int round = 0; round < Timer.ROUNDS; round++) {
        Timer.exec(folder, "cp", "work.sqlite", "copy" + round);
        Timer.exec(folder, "cp", "-R", "work.sqlite.fdl", "copy" + round + ".fdl");
        timer.time(fdl, "commit", "copy" + round, "-m", "Large files", "--no-push");
        if (round == 0) {
          fdl.run("push", "copy0").ok();
        }
        timer.time(fdl, "verify", "repo", "--deep");
        timer.time("sha256sum", () -> Timer.exec(folder, sha256sum.toArray(String[]::new)));
      }
      double megabytes = lake.dataFiles().stream().mapToLong(f -> f.toFile().length()).sum() / 1e6;
      int cores = Math.min(FILES, Runtime.getRuntime().availableProcessors());
      for (String name : List.of("commit", "verify")) {
        Timer.ratio(
            name + " for each of " + cores + " cores / sha256sum, MB/s",
            megabytes / timer.median(name) / cores,
            megabytes / timer.median("sha256sum"));
      }
    }
  }
}
