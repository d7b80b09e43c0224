package dev.fdl.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.Lake;
import dev.fdl.PushOptions;
import dev.fdl.Repo;
import dev.fdl.stores.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Processes that each append rows to one table, committing each with a rebase. */
public final class RacingWriters {
  /**
   * How a race went.
   *
   * @param tries how often a commit was offered to a tip, its own base included
   */
  public record Race(int commits, long tries, double seconds) {}

  private RacingWriters() {}

  /** Starts a repository with the table {@code t (writer, n)}, and runs the race to its end. */
  public static Race run(
      String url, Map<String, String> environment, Path folder, int writers, int commits)
      throws IOException, InterruptedException {
    try (Repo repo = Repo.init(Stores.open(url, environment), TestLake.options())) {
      Path work = folder.resolve("first.sqlite");
      repo.checkout(work);
      execute(repo, work, "CREATE TABLE t (writer INT, n INT)");
      repo.commit(work, "Start");
    }
    List<Process> processes = new ArrayList<>();
    try {
      for (int i = 0; i < writers; i++) {
        processes.add(start(environment, url, folder.resolve(i + ".sqlite"), i, commits));
      }
      for (Process process : processes) {
        assertThat(process.inputReader().readLine()).isEqualTo("ready");
      }
      long start = System.nanoTime();
      for (Process process : processes) {
        process.getOutputStream().close();
      }
      long tries = 0;
      for (Process process : processes) {
        assertThat(process.waitFor(15, TimeUnit.MINUTES)).isTrue();
        assertThat(process.exitValue()).isZero();
        tries += Long.parseLong(process.inputReader().readLine());
      }
      return new Race(writers * commits, tries, (System.nanoTime() - start) / 1e9);
    } finally {
      processes.forEach(Process::destroyForcibly);
    }
  }

  private static Process start(Map<String, String> environment, Object... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.add("-Dfdl.root=" + Project.root());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.add(RacingWriters.class.getName());
    Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().putAll(environment);
    return builder.start();
  }

  private static void execute(Repo repo, Path work, String sql) {
    try (Lake lake = repo.connect(work)) {
      execute(lake, sql);
    }
  }

  private static void execute(Lake lake, String sql) {
    try (Statement statement = lake.connection().createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** One writer. Its DuckDB stays attached through every rebase. */
  public static void main(String[] arguments) throws IOException {
    Path work = Path.of(arguments[1]);
    PushOptions rebase = PushOptions.defaults().withRebase(true);
    try (Repo repo = Repo.open(Stores.open(arguments[0]), TestLake.options())) {
      repo.checkout(work);
      try (Lake lake = repo.connect(work)) {
        System.out.println("ready");
        System.in.readAllBytes();
        long tries = 0;
        for (int n = 0; n < Integer.parseInt(arguments[3]); n++) {
          execute(lake, "INSERT INTO t VALUES (%s, %d)".formatted(arguments[2], n));
          CommitResult done = repo.commit(work, CommitOptions.of("Append").withPush(rebase));
          tries += Math.max(1, done.push().orElseThrow().rebases());
        }
        System.out.println(tries);
      }
    }
  }
}
