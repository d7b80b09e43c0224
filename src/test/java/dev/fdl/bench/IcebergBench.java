package dev.fdl.bench;

import dev.fdl.testing.Cli;
import dev.fdl.testing.ManyFiles;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Exports each one-file commit on a table of 100,000 files. */
final class IcebergBench {
  private IcebergBench() {}

  static void run(Path folder) throws Exception {
    Cli fdl = Cli.in(folder).withTimeout(Duration.ofMinutes(20));
    Timer timer = new Timer();
    try (TestLake lake = TestLake.in(folder)) {
      ManyFiles.create(lake, "t", 100_000);
      lake.commit("Files");
      timer.time("first", () -> fdl.run("iceberg", "repo").ok());
      long most = 0;
      for (int round = 0; round < Timer.ROUNDS; round++) {
        lake.sql("INSERT INTO t (c0) VALUES (" + round + ")").detach();
        timer.time(fdl, "commit", "work.sqlite", "-m", "One file");
        FileTime start =
            Files.getLastModifiedTime(Files.writeString(folder.resolve("start"), "now"));
        timer.time(fdl, "iceberg", "repo");
        most = Math.max(most, bytesSince(lake.root(), start));
      }
      timer.compare(
          "export / one-file commit at 100,000 files", List.of("iceberg"), List.of("commit"));
      System.out.printf(
          "An export wrote at most %d kB. The first took %.1f s.%n",
          most / 1000, timer.median("first"));
    }
  }

  private static long bytesSince(Path root, FileTime start) throws IOException {
    try (Stream<Path> files =
        Files.find(
            root,
            Integer.MAX_VALUE,
            (file, about) ->
                about.isRegularFile() && about.lastModifiedTime().compareTo(start) > 0)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }
}
