package dev.fdl.freeze;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.CommitOptions;
import dev.fdl.PushOptions;
import dev.fdl.Repo;
import dev.fdl.RevertOptions;
import dev.fdl.Revision;
import dev.fdl.VerifyOptions;
import dev.fdl.common.sql.Db;
import dev.fdl.lake.LakeView;
import dev.fdl.testing.NewerDuck;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The library with {@code duckdb_jdbc} 2.0 on the class path. */
class NewerDriverTest {
  @TempDir Path folder;

  /** Does what needs no extension, then prints the driver's version. */
  static final class Program {
    private Program() {}

    public static void main(String[] arguments) throws SQLException {
      Path folder = Path.of(arguments[0]);
      try (Repo repo = Repo.open(TestLake.store(folder.resolve("repo")), TestLake.options());
          Db duck = Db.emptyDuckDb()) {
        repo.commit(folder.resolve("work.sqlite"), "Frozen whole");
        repo.commit(
            folder.resolve("other.sqlite"),
            CommitOptions.of("Rebased").withPush(PushOptions.defaults().withRebase(true)));
        repo.revert(RevertOptions.to(Revision.of("main~1")));
        repo.revert(RevertOptions.to(Revision.of("main~1")));
        assertThat(repo.verify(VerifyOptions.defaults()).damage()).isEmpty();
        repo.checkout(folder.resolve("work.sqlite"));
        repo.checkout(folder.resolve("fresh.sqlite"));
        try (LakeView view = repo.read(repo.resolve(Revision.head()))) {
          System.out.println(
              duck.text("SELECT version()").orElseThrow() + " " + view.tables().size() + " tables");
        }
      }
    }
  }

  @Test
  void whatItFreezesAndThawsOpensInTheOlderDuckDb() throws IOException {
    try (TestLake lake = TestLake.in(folder)) {
      lake.sql("CREATE TABLE t AS FROM range(5) r(n)").commit("First");
      try (TestLake other = lake.another("other", "main")) {
        other.sql("CREATE TABLE u AS SELECT 'é' AS s", "INSERT INTO t VALUES (100)");
      }
      lake.sql("DELETE FROM t WHERE n = 4", "CREATE VIEW v AS SELECT sum(n) FROM t").detach();

      assertThat(NewerDuck.run(Program.class, folder.toString()))
          .containsPattern("v2\\.0\\.\\d+ 2 tables");

      assertThat(lake.read("main~1").one("FROM v")).isEqualTo("6");
      assertThat(lake.read("main~2").one("FROM v")).isEqualTo("106");
      assertThat(lake.read("main~3").one("FROM v")).isEqualTo("6");
      assertThat(lake.read("main").rows("FROM v, u")).containsExactly(List.of("106", "é"));
      assertThat(lake.read(lake.sql("INSERT INTO t VALUES (1)").commit("Thawed")).one("FROM v"))
          .isEqualTo("107");
      assertThat(lake.repo().commit(folder.resolve("fresh.sqlite"), "Nothing").version()).isEmpty();
    }
  }
}
