package dev.fdl.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.common.text.Text;
import dev.fdl.testing.Duck;
import dev.fdl.testing.Project;
import dev.fdl.testing.TestLake;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A warm transaction that adds one small file, in turn with a warm commit of one. If {@code
 * FDL_BENCH_OTHER} names another fdl, its commit takes turns too.
 */
final class TransactionBench {
  private static final int WARM_UP = 40;
  private static final int TURNS = 40;
  private static final int LONG_HISTORY = 1000;

  private TransactionBench() {}

  static void run(Path folder) throws Exception {
    Map<String, Process> writers = new LinkedHashMap<>();
    Path own = Project.root().resolve("packaging/target/fdl/bin/fdl");
    try {
      writers.put("transaction", start(own, "transaction", folder.resolve("transaction")));
      writers.put("commit", start(own, "commit", folder.resolve("commit")));
      String other = System.getenv("FDL_BENCH_OTHER");
      if (other != null) {
        writers.put(
            "the other fdl's commit", start(Path.of(other), "commit", folder.resolve("other")));
      }
      takeTurns(writers, WARM_UP);
      report("warm transaction", takeTurns(writers, TURNS));
      takeTurns(Map.of("transaction", writers.get("transaction")), LONG_HISTORY - WARM_UP - TURNS);
      report("the same after 1,000", takeTurns(writers, TURNS));
      try (Repo repo = Repo.open(TestLake.store(folder.resolve("transaction/repo")))) {
        System.out.println(
            "its catalog: "
                + Text.size(Files.size(Path.of(repo.url(repo.resolve(Revision.head()))))));
      }
    } finally {
      writers.values().forEach(Process::destroy);
    }
  }

  private static Process start(Path launcher, String kind, Path folder) throws IOException {
    String classPath =
        Project.root().resolve("packaging/target/test-classes")
            + File.pathSeparator
            + launcher.toRealPath().getParent().resolveSibling("lib")
            + "/*";
    return new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java",
            "-XX:+UseSerialGC",
            "-cp",
            classPath,
            WarmWriter.class.getName(),
            kind,
            Files.createDirectory(folder).toString(),
            Duck.extensionDir().orElseThrow().toString())
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  private static Map<String, List<Double>> takeTurns(Map<String, Process> writers, int turns)
      throws IOException {
    Map<String, List<Double>> seconds = new LinkedHashMap<>();
    for (int turn = 0; turn < turns; turn++) {
      for (Map.Entry<String, Process> writer : writers.entrySet()) {
        writer.getValue().getOutputStream().write('\n');
        writer.getValue().getOutputStream().flush();
        seconds
            .computeIfAbsent(writer.getKey(), name -> new ArrayList<>())
            .add(Double.parseDouble(writer.getValue().inputReader(UTF_8).readLine()));
      }
    }
    return seconds;
  }

  private static void report(String what, Map<String, List<Double>> seconds) {
    double transaction = medianMillis(seconds.remove("transaction"));
    seconds.forEach(
        (name, times) ->
            Timer.ratio(what + " / " + name + ", ms", transaction, medianMillis(times)));
  }

  private static double medianMillis(List<Double> seconds) {
    return 1000 * seconds.stream().sorted().toList().get(seconds.size() / 2);
  }
}
