package dev.fdl.stores;

import dev.fdl.Author;
import dev.fdl.CommitOptions;
import dev.fdl.FdlException;
import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.common.sql.Db;
import dev.fdl.store.Store;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes rows through a store, so that both it and its DuckDB must get there. */
final class Lakes {
  private Lakes() {}

  /** Commits a table {@code t} whose rows add up to 45. A check makes a confined DuckDB read it. */
  static void publish(Store store, Path folder) throws IOException, SQLException {
    Path work = Files.createTempDirectory(folder, "work").resolve("work.sqlite");
    try (Repo repo = Repo.init(store, TestLake.options())) {
      repo.checkout(work);
      try (Lake lake = repo.connect(work)) {
        new Db(lake.connection()).execute("CREATE TABLE t AS SELECT range AS n FROM range(10)");
      }
      repo.declare(work, "[checks]\nodd = 'FROM t WHERE n * n = 2'\n");
      repo.commit(work, CommitOptions.of("Add t").withAuthor(Author.parse("Tester")));
    }
  }

  static long sum(Store store) throws SQLException {
    try (Repo repo = Repo.open(store, TestLake.options());
        Lake lake = repo.connect(repo.resolve(Revision.head()))) {
      return new Db(lake.connection()).number("SELECT sum(n) FROM t");
    }
  }

  /** Prints the sum in a repository, or why there is none. */
  public static void main(String[] arguments) throws SQLException {
    try {
      System.out.print(sum(Stores.open(arguments[0])));
    } catch (FdlException e) {
      System.out.print(e.getMessage());
    }
  }

  /** Runs {@link #main} in a process with these variables, whose Java knows only loopback names. */
  static String sumInChild(
      String url, Map<String, String> environment, Path folder, String... options)
      throws IOException, InterruptedException {
    Map<String, String> all = new HashMap<>(environment);
    all.put("AWS_CONFIG_FILE", folder.resolve("config").toString());
    all.put("AWS_SHARED_CREDENTIALS_FILE", folder.resolve("credentials").toString());
    Path hosts =
        Files.writeString(
            folder.resolve("hosts"), "127.0.0.1 localhost " + MinioServer.DOMAIN + "\n");
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(
        List.of(
            "-Djdk.net.hosts.file=" + hosts,
            "-Dfdl.root=" + System.getProperty("fdl.root"),
            Lakes.class.getName(),
            url));
    return ChildJvm.finish(ChildJvm.start(all, arguments.toArray(String[]::new)));
  }
}
