package dev.fdl.retention;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Lake;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.SweepPlan;
import dev.fdl.VerifyOptions;
import dev.fdl.common.sql.Db;
import dev.fdl.store.Store;
import dev.fdl.stores.MinioBucket;
import dev.fdl.stores.Stores;
import dev.fdl.testing.Jvm;
import dev.fdl.testing.TestLake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills real processes part way through, and then carries on with no repair. */
class KillTest {
  @TempDir Path folder;
  private String location;
  private Map<String, String> environment = Map.of();

  @Test
  void onAFolder() throws Exception {
    location = folder.resolve("repo").toString();
    killDuring(List.of(".*/ducklake.duckdb", "refs/heads/main"), "sweep.json", ".*/expired.json");
  }

  @Test
  void onMinio() throws Exception {
    MinioBucket bucket = MinioBucket.create();
    location = bucket.url();
    environment = bucket.environment();
    killDuring(List.of(".*/version.json", "refs/heads/main"), ".*/ducklake.duckdb");
  }

  private void killDuring(List<String> commitPoints, String... prunePoints) throws Exception {
    Path work = folder.resolve("work.sqlite");
    try (Store store = Stores.open(location, environment);
        Repo repo = Repo.init(Stores.open(location, environment), TestLake.options())) {
      repo.checkout(work);
      replaceTable(repo, work, 0);
      repo.commit(work, "First");
      int value = 0;
      for (String point : commitPoints) {
        replaceTable(repo, work, ++value);
        killAfter(point, work.toString());
        assertWhole(repo, point.startsWith("refs/") ? value : value - 1);
        repo.commit(work, "Again");
        assertThat(repo.log()).hasSize(value + 1);
      }
      replaceTable(repo, work, ++value);
      repo.commit(work, "Last");
      for (String point : prunePoints) {
        killAfter(point);
        assertWhole(repo, value);
      }
      SweepPlan plan = repo.planPrune(Victim.ONLY_TIPS);
      assertThat(plan.resumes()).isTrue();
      assertThat(repo.prune(plan).failures()).isEmpty();
      assertWhole(repo, value);
      List<Store.Entry> left = new ArrayList<>();
      store.list("data/", left::add);
      // The tip's file, and that of the version whose hold a killed commit left.
      assertThat(left).hasSize(2);
    }
  }

  private static void replaceTable(Repo repo, Path work, int value) throws SQLException {
    try (Lake lake = repo.connect(work)) {
      Db db = new Db(lake.connection());
      db.execute("CREATE OR REPLACE TABLE t AS SELECT " + value + " AS n");
      db.execute("CALL ducklake_expire_snapshots('lake', older_than => now())");
    }
  }

  private static void assertWhole(Repo repo, int value) throws SQLException {
    assertThat(repo.verify(VerifyOptions.defaults().withDeep(true)).damage()).isEmpty();
    try (Lake lake = repo.connect(repo.resolve(Revision.head()))) {
      assertThat(new Db(lake.connection()).number("SELECT n FROM t")).isEqualTo(value);
    }
  }

  private void killAfter(String key, String... work) throws Exception {
    ProcessBuilder builder =
        Jvm.with("-Djava.io.tmpdir=" + folder, Victim.class.getName(), location, key);
    builder.command().addAll(List.of(work));
    builder.environment().keySet().removeIf(name -> name.startsWith("AWS_"));
    builder.environment().put("AWS_CONFIG_FILE", "/dev/null");
    builder.environment().put("AWS_SHARED_CREDENTIALS_FILE", "/dev/null");
    builder.environment().putAll(environment);
    Path errors = folder.resolve("errors.txt");
    Process process = builder.redirectError(errors.toFile()).start();
    try {
      String said = process.inputReader(UTF_8).readLine();
      assertThat(said).as(Files.readString(errors)).isEqualTo(Victim.WAITING);
    } finally {
      process.toHandle().destroyForcibly();
      process.waitFor();
    }
    assertThat(process.exitValue()).as("ended by SIGKILL").isEqualTo(137);
  }
}
