package dev.fdl.freeze;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.AdoptOptions;
import dev.fdl.Repo;
import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** DuckDB's SQLite and fdl's cannot see each other's locks within one process. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "Its locks belong to a handle")
class SameProcessTest {
  private static final String ROWS = "SELECT list(n ORDER BY n)::TEXT FROM t";

  @TempDir Path folder;
  private TestLake lake;

  @BeforeEach
  void commitARow() {
    lake = TestLake.in(folder);
    lake.sql("CREATE TABLE t AS SELECT 1 AS n").commit("One");
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void aCallIsRefusedDuringATransactionWhichThenCommits() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link.sqlite"), lake.work());
    lake.sql("BEGIN", "INSERT INTO t VALUES (2)");
    for (ThrowingCallable call :
        List.<ThrowingCallable>of(
            () -> lake.repo().status(lake.work()),
            () -> lake.repo().commit(link, "Too early"),
            () -> lake.forceCheckout("main"),
            () -> lake.repo().connect(lake.work()),
            () ->
                Repo.adopt(
                    TestLake.store(folder.resolve("copy")),
                    TestLake.options(),
                    AdoptOptions.of(lake.work())))) {
      assertThatThrownBy(call).hasMessageContaining("in this process is using");
      assertThat(Path.of(lake.work() + "-wal")).exists();
    }
    lake.sql("COMMIT");
    assertThat(lake.read(lake.commit("Two")).one(ROWS)).isEqualTo("[1, 2]");
  }

  @Test
  void sqlThatStartsDuringACallFailsTheCallAndKeepsItsRows() throws SQLException {
    for (List<String> meanwhile :
        List.of(
            List.of("INSERT INTO t VALUES (2)"), List.of("BEGIN", "INSERT INTO t VALUES (3)"))) {
      Db call = Databases.sqlite(lake.work(), false);
      call.execute("BEGIN");
      call.number("SELECT count(*) FROM ducklake_snapshot");
      meanwhile.forEach(lake::sql);
      assertThatThrownBy(call::close).hasMessageContaining("during this call");
    }
    assertThat(Path.of(lake.work() + "-wal")).exists();
    lake.sql("COMMIT");
    assertThat(lake.read(lake.commit("Three")).one(ROWS)).isEqualTo("[1, 2, 3]");
  }
}
