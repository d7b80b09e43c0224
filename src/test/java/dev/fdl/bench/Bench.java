package dev.fdl.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.files.Scratch;
import dev.fdl.stores.MinioBucket;
import dev.fdl.testing.Cli;
import dev.fdl.testing.ManyFiles;
import dev.fdl.testing.Project;
import dev.fdl.testing.RacingWriters;
import dev.fdl.testing.TestLake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The benchmark behind {@code scripts/bench}. docs/performance.md has the method. */
public final class Bench {
  private interface Section {
    void run(Path folder) throws Exception;
  }

  private Bench() {}

  public static void main(String[] arguments) throws Exception {
    Map<String, Section> sections = new LinkedHashMap<>();
    sections.put("files", FilesBench::run);
    sections.put("history", HistoryBench::run);
    sections.put("sync", SyncBench::run);
    sections.put("hashing", HashingBench::run);
    sections.put("dvc", DvcBench::run);
    sections.put("growth", Bench::growth);
    sections.put("writers", Bench::writers);
    sections.put("rows", RowsBench::run);
    sections.put("review", ReviewBench::run);
    sections.put("pages", PagesBench::run);
    sections.put("run", RunBench::run);
    sections.put("transaction", TransactionBench::run);
    sections.put("year", YearBench::run);
    sections.put("sheets", SheetsBench::run);
    sections.put("other", OtherFdlBench::run);
    sections.put("python", folder -> PythonBench.run(folder, "bench.py"));
    sections.put(
        "iceberg",
        folder -> {
          IcebergBench.run(folder);
          PythonBench.run(folder, "bench_iceberg.py");
        });
    sections.put("vgi", folder -> VgiBench.main(new String[0]));
    // Otherwise the first commands would share the machine with the archive's build.
    Cli.in(Project.root()).withEnv("FDL_CLASS_ARCHIVE", "now").run("--version").ok();
    for (String name : arguments) {
      if (!sections.containsKey(name)) {
        throw new IllegalArgumentException(name + " is not one of " + sections.keySet());
      }
      try (Scratch scratch = Scratch.create()) {
        System.out.println("== " + name);
        sections.get(name).run(Files.createDirectory(scratch.resolve(name)));
      }
    }
    System.exit(0);
  }

  /** The frozen file's size over many incremental commits, against a full freeze of the result. */
  private static void growth(Path folder) throws Exception {
    try (TestLake lake = TestLake.in(folder)) {
      ManyFiles.create(lake, "t", 10_000);
      long largest = 0;
      for (int i = 0; i < 1000; i++) {
        lake.sql("INSERT INTO t (c0) VALUES (" + i + ")");
        Path catalog = Path.of(lake.repo().url(lake.commit("One file")));
        largest = Math.max(largest, Files.size(catalog));
        // The next commit works from its local copy, and the disk has other uses.
        Files.delete(catalog);
      }
      lake.sqlite("VACUUM");
      lake.sql("INSERT INTO t (c0) VALUES (0)");
      long full = Files.size(Path.of(lake.repo().url(lake.commit("A full freeze"))));
      Timer.ratio("largest catalog in 1,000 commits / full freeze, MB", largest / 1e6, full / 1e6);
      assertThat(largest).isLessThan(full * 3 / 2);
    }
  }

  private static void writers(Path folder) throws Exception {
    MinioBucket bucket = MinioBucket.create();
    for (String url : List.of(folder.resolve("repo").toString(), bucket.url())) {
      Path works = Files.createTempDirectory(folder, "works");
      RacingWriters.Race race = RacingWriters.run(url, bucket.environment(), works, 16, 10);
      System.out.printf(
          "16 writers, %s: %.2f commits a second, %.2f attempts a commit%n",
          url.startsWith("s3:") ? "MinIO" : "folder",
          race.commits() / race.seconds(),
          race.tries() / (double) race.commits());
    }
  }
}
