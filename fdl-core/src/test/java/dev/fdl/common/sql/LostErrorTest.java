package dev.fdl.common.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.internal.engine.Databases;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LostErrorTest {
  private static final String INTERRUPTED = "INTERRUPT Error: Interrupted!";
  private static final String FAILING =
      "SELECT if(i < 300000, i, error(?)) FROM range(400000) t(i)";

  @AutoClose private final Db db = new Db(Databases.duckDb(Map.of()));

  LostErrorTest() throws SQLException {}

  @Test
  void aSecondRunFindsTheCause() throws SQLException {
    db.execute("SET jdbc_stream_results = true");
    assertThat(LostError.recover(INTERRUPTED, db, FAILING, List.of("boom")))
        .startsWith("Invalid Input Error: boom\n")
        .endsWith("from a second run");
  }

  @Test
  void anyOtherReasonStands() {
    assertThat(LostError.recover("IO Error: gone", db, FAILING, List.of("boom")))
        .isEqualTo("IO Error: gone");
  }

  @Test
  void aSecondRunThatSucceedsChangesNothing() throws SQLException {
    db.execute("CREATE TABLE t (n INT)");
    assertThat(LostError.recover(INTERRUPTED, db, "INSERT INTO t VALUES (1)", List.of()))
        .contains("found no fault");
    assertThat(db.number("SELECT count(*) FROM t")).isZero();
  }

  @Test
  void insideATransactionThereIsNoSecondRun() throws SQLException {
    db.execute("BEGIN");
    assertThat(LostError.recover(INTERRUPTED, db, FAILING, List.of("boom")))
        .contains("SET threads = 1");
  }
}
