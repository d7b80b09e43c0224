package dev.fdl.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fdl.CommitOptions;
import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.RepoOptions;
import dev.fdl.Transaction;
import dev.fdl.stores.Stores;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.sql.Statement;
import java.util.List;

/**
 * A process that appends one small file for each line that it reads, and prints the seconds that
 * fdl took. Its commit uses only what 0.1.0 has, so it also runs on that release's jars.
 */
final class WarmWriter {
  private static final String ROWS =
      "SELECT range AS id, 'n' || range AS name, range / 3 AS x, DATE '2020-01-01' + range::INT AS day FROM range(1000)";

  private WarmWriter() {}

  /** Takes {@code commit} or {@code transaction}, an empty folder, and the extensions' folder. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[1]);
    Path work = folder.resolve("work.sqlite");
    Path file = folder.resolve("rows.parquet");
    RepoOptions options = RepoOptions.defaults().withExtensionDir(Path.of(arguments[2]));
    try (Repo repo = Repo.init(Stores.open(folder.resolve("repo").toString()), options);
        BufferedReader turns = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      repo.checkout(work);
      try (Lake lake = repo.connect(work);
          Statement sql = lake.connection().createStatement()) {
        sql.execute("CREATE TABLE t AS " + ROWS);
        sql.execute("COPY (" + ROWS + ") TO '" + file + "'");
        repo.commit(work, "Start");
        boolean commits = arguments[0].equals("commit");
        while (turns.readLine() != null) {
          if (commits) {
            sql.execute("INSERT INTO t " + ROWS);
          }
          long start = System.nanoTime();
          if (commits) {
            repo.commit(work, "One file");
          } else {
            try (Transaction change = repo.begin("main")) {
              change.addFiles("t", List.of(file));
              change.commit(CommitOptions.of("One file"));
            }
          }
          System.out.println((System.nanoTime() - start) / 1e9);
        }
      }
    }
  }
}
