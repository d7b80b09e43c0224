package dev.fdl.bench;

import dev.fdl.testing.Cli;
import dev.fdl.testing.Project;
import java.nio.file.Path;
import java.time.Duration;

/** Runs a script of src/test/python on the installed wheel. */
final class PythonBench {
  private PythonBench() {}

  static void run(Path folder, String name) throws Exception {
    String script = Project.root().resolve("src/test/python/" + name).toString();
    Cli python =
        Cli.in(folder)
            .withProgram(Project.root().resolve(".cache/bench-wheel/bin/python"))
            .withEnv("FDL_CACHE_DIR", folder.resolve("cache").toString())
            .withEnv("FDL_CLASS_ARCHIVE", "now")
            .withTimeout(Duration.ofMinutes(30));
    System.out.print(python.run(script).ok().stdout());
  }
}
