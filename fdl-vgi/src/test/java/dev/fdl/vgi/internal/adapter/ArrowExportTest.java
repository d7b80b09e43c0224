package dev.fdl.vgi.internal.adapter;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import dev.fdl.testing.Duck;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ArrowExportTest {
  @Test
  void aCauseThatDuckDbLosesIsFound() throws Exception {
    String query = "SELECT if(i < 3000000, i, error(?)) FROM range(4000000) t(i)";
    try (Db db = new Db(Databases.duckDb(Map.of("threads", "1", "jdbc_stream_results", "true")));
        ArrowExport scan = ArrowExport.of(db, query, List.of("boom"), 2048)) {
      Duck.interrupt(db.connection());
      assertThatThrownBy(
              () -> {
                while (scan.peek() != null) {
                  scan.next().close();
                }
              })
          .hasMessageStartingWith("The scan failed: Invalid Input Error: boom\n")
          .hasMessageContaining("second run");
    }
  }
}
