package dev.fdl.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CommitOptions;
import dev.fdl.CommitResult;
import dev.fdl.Lake;
import dev.fdl.PushOptions;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.Version;
import dev.fdl.stores.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.ResultSet;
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
      double seconds = (System.nanoTime() - start) / 1e9;
      return new Race(checkRows(url, environment, writers * commits), tries, seconds);
    } finally {
      processes.forEach(Process::destroyForcibly);
    }
  }

  /** Each append must be there once, with a row id of its own. Returns the new versions' count. */
  private static int checkRows(String url, Map<String, String> environment, int appends) {
    try (Repo repo = Repo.open(Stores.open(url, environment), TestLake.options());
        Lake lake = repo.connect(repo.resolve(Revision.head()));
        Statement statement = lake.connection().createStatement();
        ResultSet counts =
            statement.executeQuery(
                "SELECT [count(*), count(DISTINCT (writer, n)), count(DISTINCT rowid)] FROM t")) {
      assertThat(counts.next()).isTrue();
      assertThat(counts.getString(1)).isEqualTo(List.of(appends, appends, appends).toString());
      assertThat(repo.verify(VerifyOptions.defaults()).isIntact()).isTrue();
      List<Version> log = repo.log();
      assertThat(log).hasSize(appends + 1);
      return log.size() - 1;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Process start(Map<String, String> environment, Object... arguments)
      throws IOException {
    ProcessBuilder builder =
        Jvm.with(
                "-Dorg.sqlite.lib.path=" + Project.distribution().resolve("lib"),
                RacingWriters.class.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    Arrays.stream(arguments).map(String::valueOf).forEach(builder.command()::add);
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
