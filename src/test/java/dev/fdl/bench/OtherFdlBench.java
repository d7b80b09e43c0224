package dev.fdl.bench;

import static java.util.Objects.requireNonNull;

import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.ManyFiles;
import dev.fdl.testing.Project;
import dev.fdl.testing.TestLake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Commits and merges in turn with the fdl that {@code FDL_BENCH_OTHER} names, such as the last
 * release. Each works on a branch of its own in one repository.
 */
final class OtherFdlBench {
  private static final List<String> SIDES = List.of("this", "other");

  private final Map<String, Cli> programs;
  private final Map<String, String> attaches = new HashMap<>();
  private final Timer timer = new Timer();

  private OtherFdlBench(Path folder) {
    Cli fdl = Cli.in(folder).withTimeout(Duration.ofMinutes(20));
    String other = requireNonNull(System.getenv("FDL_BENCH_OTHER"), "Set FDL_BENCH_OTHER");
    String cache = Project.root().resolve("packaging/target/other-cache").toString();
    programs =
        Map.of(
            "this", fdl, "other", fdl.withProgram(Path.of(other)).withEnv("FDL_CACHE_DIR", cache));
    programs.get("other").withEnv("FDL_CLASS_ARCHIVE", "now").run("--version").ok();
  }

  static void run(Path root) throws Exception {
    for (int files : List.of(1, 10_000, 100_000)) {
      Path folder = Files.createDirectory(root.resolve("n" + files));
      try (TestLake lake = TestLake.in(folder)) {
        ManyFiles.create(lake, "t", files);
        lake.commit("Files");
      }
      OtherFdlBench bench = new OtherFdlBench(folder);
      bench.commits(files);
      if (files == 1) {
        bench.smallCommands();
      }
    }
    for (boolean keyed : List.of(false, true)) {
      Path folder = Files.createDirectory(root.resolve("keyed-" + keyed));
      RowsBench.load(folder, RowsBench.ROWS, keyed);
      new OtherFdlBench(folder).merges(keyed ? "merge with a key" : "merge with no key");
    }
  }

  private void commits(int files) throws Exception {
    SIDES.forEach(side -> branch(side, side));
    for (int round = 0; round < Timer.ROUNDS; round++) {
      for (String side : SIDES) {
        write(side, "INSERT INTO t (c0) VALUES (1)");
        timer.time(side, () -> programs.get(side).run("commit", side, "-m", "One file").ok());
      }
    }
    report("one-file commit at " + files + " files");
  }

  /** Each is quick, so its time is mostly the start. {@code @} stands for the side's name. */
  private void smallCommands() throws Exception {
    for (String command :
        List.of(
            "url repo",
            "log repo",
            "status @",
            "diff repo @~1 @ --rows t",
            "checkout repo @ --ref @",
            "verify repo",
            "prune repo")) {
      for (int round = 0; round < Timer.ROUNDS; round++) {
        for (String side : SIDES) {
          timer.time(
              command + side,
              () -> programs.get(side).run(command.replace("@", side).split(" ")).ok());
        }
      }
      timer.compare(
          command.split(" ", -1)[0] + " / the other fdl's",
          List.of(command + "this"),
          List.of(command + "other"));
    }
  }

  private void merges(String what) throws Exception {
    for (String side : SIDES) {
      branch(side, side);
      branch(side, side + "-theirs");
    }
    for (int round = 0; round < Timer.ROUNDS; round++) {
      for (String side : SIDES) {
        Cli fdl = programs.get(side);
        List<String> branches = List.of(side, side + "-theirs");
        for (int i = 0; i < branches.size(); i++) {
          write(branches.get(i), RowsBench.update(RowsBench.ROWS, 2 * round + i));
          fdl.run("commit", branches.get(i), "-m", "Update").ok();
        }
        timer.time(side, () -> fdl.run("merge", side, side + "-theirs").ok());
      }
    }
    report(what);
  }

  /** Makes a branch, and a working catalog of the same name. */
  private void branch(String side, String name) {
    Cli fdl = programs.get(side);
    fdl.run("branch", "repo", name).ok();
    attaches.put(name, fdl.run("checkout", "repo", name, "--ref", name).ok().stdout());
  }

  private void write(String branch, String sql) {
    try (Duck duck = new Duck()) {
      duck.run(attaches.get(branch), "USE lake", sql);
    }
  }

  private void report(String what) {
    timer.compare(what + " / the other fdl's", List.of("this"), List.of("other"));
  }
}
