package dev.fdl.bench;

import dev.fdl.testing.Cli;
import dev.fdl.testing.Project;
import java.nio.file.Path;
import java.time.Duration;

/** Runs src/test/python/bench.py on the installed wheel. */
final class PythonBench {
  private PythonBench() {}

  static void run(Path folder) throws Exception {
    String script = Project.root().resolve("src/test/python/bench.py").toString();
    Cli python =
        Cli.in(folder)
            .withProgram(Project.root().resolve(".cache/bench-wheel/bin/python"))
            .withEnv("FDL_CACHE_DIR", folder.resolve("cache").toString())
            .withEnv("FDL_CLASS_ARCHIVE", "now")
            .withTimeout(Duration.ofMinutes(30));
    System.out.print(python.run(script).ok().stdout());
  }
}
