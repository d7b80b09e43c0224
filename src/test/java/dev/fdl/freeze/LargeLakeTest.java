package dev.fdl.freeze;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.fdl.common.sql.Db;
import dev.fdl.internal.engine.Databases;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Duck;
import dev.fdl.testing.ManyFiles;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeLakeTest {
  /** The promise is 100,000 files in 512 MB. This is the same ratio; -Dfdl.files tries another. */
  private static final int FILES = Integer.getInteger("fdl.files", 5_000);

  /** A checkout reads 2,048 rows at a time. */
  @Test
  void aCheckoutKeepsEveryRowInOrderAtTheEdgeOfABatch(@TempDir Path folder) throws SQLException {
    try (TestLake lake = TestLake.in(folder)) {
      ManyFiles.create(lake, "t", 4096);
      for (String copy : List.of("exact", "one more")) {
        lake.commit("Files");
        lake.repo().checkout(folder.resolve(copy));
        assertEquals(fileRows(lake.work()), fileRows(folder.resolve(copy)));
        lake.sql("INSERT INTO t (c0) VALUES (7)");
      }
    }
  }

  private static List<String> fileRows(Path work) throws SQLException {
    try (Db sqlite = Databases.sqliteReader(work)) {
      return sqlite.list(
          """
          SELECT json_array(data_file_id, path, row_id_start) FROM ducklake_data_file UNION ALL
          SELECT json_array(data_file_id, column_id, min_value, max_value) FROM ducklake_file_column_stats
          """,
          row -> row.getString(1));
    }
  }

  @Test
  void commitAndCheckoutFitInASmallHeap(@TempDir Path folder) {
    Cli fdl = Cli.in(folder).withEnv("FDL_JAVA_OPTS", "-Xmx" + 512L * FILES / 100_000 + "m");
    try (TestLake lake = TestLake.in(folder)) {
      ManyFiles.create(lake, "wide", FILES);

      fdl.run("commit", "work.sqlite", "-m", "Many files").ok();
      String attach = fdl.run("checkout", "repo", "copy.sqlite").ok().stdout();

      try (Duck duck = new Duck()) {
        duck.run(attach, "INSERT INTO lake.wide (c0) VALUES (7)");
        assertEquals(String.valueOf(FILES + 1), duck.one("SELECT count(*) FROM lake.wide"));
        assertEquals(
            String.valueOf((FILES + 1) * ManyFiles.COLUMNS),
            duck.one("SELECT count(*) FROM __ducklake_metadata_lake.ducklake_file_column_stats"));
      }
    }
  }
}
