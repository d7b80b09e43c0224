package dev.fdl.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.common.sql.Sql;
import dev.fdl.testing.Cli;
import dev.fdl.testing.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Imports a million rows of which 100 are changed, against DuckDB's own read of the same file. */
final class SheetsBench {
  private static final String ROWS =
      "CREATE TABLE t AS SELECT range AS k, range % 1000 AS a, (hash(range) % 100000) / 100 AS r, 'name' || range AS s, DATE '2020-01-01' + (range % 999)::INT AS d FROM range(1000000)";
  private static final String EDIT = "UPDATE t SET a = -1 WHERE k % 10000 = 0";

  private SheetsBench() {}

  static void run(Path folder) throws Exception {
    Cli fdl = Cli.in(folder);
    Files.writeString(folder.resolve("rows.sql"), ROWS);
    Files.writeString(folder.resolve("edit.sql"), EDIT);
    Files.writeString(folder.resolve("lake.toml"), "tables.t.key = ['k']");
    fdl.run("init", "repo").ok();
    fdl.run("run", "repo", "-m", "Base", "--sql", "rows.sql", "--declare", "lake.toml").ok();
    fdl.run("branch", "repo", "edited").ok();
    fdl.run("run", "repo", "--ref", "edited", "-m", "Edit", "--sql", "edit.sql").ok();
    String excel =
        Project.root().resolve(".cache/bench-excel")
            + "/duckdb_extension_excel/extensions/v1.5.5/excel.duckdb_extension";
    for (String format : List.of("xlsx", "csv", "parquet")) {
      String file = "t." + format;
      fdl.run("export", "repo", "t", file, "--ref", "edited").ok();
      String read =
          (format.equals("xlsx") ? "LOAD " + Sql.literal(excel) + "; " : "")
              + "CREATE TEMP TABLE bare AS FROM "
              + Sql.literal(file);
      Timer timer = new Timer();
      long peak = 0;
      for (int round = 0; round < Timer.ROUNDS; round++) {
        String branch = format + round;
        timer.time(fdl, "sql", "repo", read);
        peak =
            Math.max(
                peak,
                timer.timeAndPeak(
                    fdl, "import", "repo", "t", file, "--base", "main", "--branch", branch));
        assertThat(
                fdl.run(
                        "sql",
                        "repo",
                        "--ref",
                        branch,
                        "--csv",
                        "SELECT count(*) AS n, count_if(a = -1) AS m FROM t")
                    .ok()
                    .stdout())
            .isEqualTo("n,m\n1000000,100\n");
      }
      timer.compare(
          "import of " + file + " / its read in fdl sql", List.of("import"), List.of("sql"));
      System.out.printf("import of %s: %d MB at most%n", file, peak);
    }
  }
}
