package dev.fdl.bench;

import dev.fdl.testing.Cli;
import dev.fdl.testing.ManyFiles;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** A one-file change, committed by fdl and added and pushed by DVC, each to a folder. */
final class DvcBench {
  private DvcBench() {}

  static void run(Path root) throws Exception {
    for (int files : List.of(1, 10_000)) {
      Path folder = Files.createDirectory(root.resolve("n" + files));
      Path project = Files.createDirectory(folder.resolve("dvc"));
      Timer timer = new Timer();
      try (TestLake lake = TestLake.in(folder)) {
        ManyFiles.create(lake, "t", files);
        Timer.exec(project, "dvc", "init", "--no-scm", "--quiet");
        Timer.exec(project, "dvc", "remote", "add", "--quiet", "--default", "r", "../remote");
        Timer.exec(project, "dvc", "config", "core.check_update", "false");
        Timer.exec(project, "dvc", "config", "core.site_cache_dir", folder + "/site-cache");
        lake.commit("Start");
        copyNewFiles(lake, project);
        addAndPush(project);
        for (int round = 0; round < Timer.ROUNDS; round++) {
          lake.sql("INSERT INTO t (c0) VALUES (" + round + ")").detach();
          copyNewFiles(lake, project);
          timer.time("dvc", () -> addAndPush(project));
          timer.time(Cli.in(folder), "commit", "work.sqlite", "-m", "One file");
        }
      }
      Timer.ratio(
          "commit / dvc add and push, " + files + " files, s",
          timer.median("commit"),
          timer.median("dvc"));
    }
  }

  /** Each copy gets its name appended, since DVC would store equal files only once. */
  private static void copyNewFiles(TestLake lake, Path project) throws IOException {
    Path data = Files.createDirectories(project.resolve("data"));
    for (Path file : lake.dataFiles()) {
      Path copy = data.resolve(file.getFileName());
      if (!Files.exists(copy)) {
        Files.copy(file, copy);
        Files.writeString(copy, file.getFileName().toString(), StandardOpenOption.APPEND);
      }
    }
  }

  private static void addAndPush(Path project) throws Exception {
    Timer.exec(project, "dvc", "add", "--quiet", "data");
    Timer.exec(project, "dvc", "push", "--quiet");
  }
}
