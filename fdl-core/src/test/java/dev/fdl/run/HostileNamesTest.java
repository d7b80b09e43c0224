package dev.fdl.run;

import static dev.fdl.common.sql.Sql.identifier;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.BlameOptions;
import dev.fdl.CellOrigin;
import dev.fdl.Change;
import dev.fdl.CommitOptions;
import dev.fdl.CompactOptions;
import dev.fdl.MergeOptions;
import dev.fdl.PushOptions;
import dev.fdl.Revision;
import dev.fdl.RunOptions;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tables whose schemas, names and columns are called as fdl and DuckDB call things of their own.
 */
class HostileNamesTest {
  private static final List<String> NAMES =
      List.of(
          "filename",
          "filename_",
          "FILE_ROW_NUMBER",
          "RowId",
          "file_index",
          "snapshot_id",
          "_ducklake_internal_row_id",
          "_DuckLake_internal_snapshot_id",
          "place",
          "fdl_place",
          "id",
          "c0",
          "c1",
          "number",
          "position",
          "wanted",
          "turn",
          "change",
          "t",
          "p",
          "%s",
          "NULL");

  private static final List<String> TABLES = List.of("target.p", "system.t", "main.fdl_0");

  private static final String KEYS =
      "tables.'target.p'.key = ['k']\ntables.'system.t'.key = ['k']\ntables.fdl_0.key = ['k']";

  /** Each hostile column holds a number that another row has as its position. */
  private static final String ROWS =
      NAMES.stream()
          .map(name -> "(range + 1) % 100 AS " + identifier(name))
          .collect(joining(", ", "SELECT range AS k, 'NULL' AS v, 0 AS w, ", " FROM range(100)"));

  private static final String LAYOUT =
      "ALTER TABLE lake.system.t SET SORTED BY (filename DESC, \"FILE_ROW_NUMBER\" + 1)";

  @TempDir Path folder;

  @Test
  void everyVerbKeepsTheRowsApartFromItsOwnNames() {
    try (Nights nights = new Nights(folder)) {
      TestLake lake = nights.lake;
      Version first =
          nights
              .run(
                  RunOptions.of("Load").withDeclarations(KEYS),
                  "CREATE SCHEMA lake.target; CREATE SCHEMA lake.system",
                  each("CREATE TABLE $ AS " + ROWS),
                  LAYOUT)
              .version()
              .orElseThrow();

      Version night =
          nights
              .run(
                  each(
                      "CREATE OR REPLACE TABLE $ AS SELECT * REPLACE (if(k = 1, NULL, v) AS v) FROM $ WHERE k <> 2"),
                  LAYOUT)
              .version()
              .orElseThrow();
      assertThat(night.changes()).extracting(Change::kind).containsOnly("change_data");
      assertRows(nights, "99 [1:null:0]");

      lake.checkout("main");
      try (TestLake side = lake.another("side", "main")) {
        side.sql(each("UPDATE $ SET w = 1 WHERE k = 3; DELETE FROM $ WHERE k = 4"))
            .commitToNewBranch("side");
        side.checkout("main");
        side.sql(each("UPDATE $ SET w = 2 WHERE k = 5")).commit("Rival");
      }
      lake.sql(each("UPDATE $ SET v = 'a' WHERE k = 3"))
          .commit(CommitOptions.of("Edit").withPush(PushOptions.defaults().withRebase(true)));
      assertRows(nights, "99 [1:null:0, 3:a:0, 5:NULL:2]");

      lake.repo().merge(lake.work(), MergeOptions.of(Revision.of("side")));
      assertRows(nights, "98 [1:null:0, 3:a:1, 5:NULL:2]");

      lake.repo().undo(lake.work(), MergeOptions.of(Revision.of(night.id())));
      assertRows(nights, "99 [3:a:1, 5:NULL:2]");

      Version compacted =
          lake.repo().compact(CompactOptions.defaults().withAll(true)).orElseThrow();
      assertRows(nights, "99 [3:a:1, 5:NULL:2]");
      assertThat(lake.repo().diff(first, compacted))
          .extracting(Change::kind)
          .containsOnly("change_data");

      try (Stream<CellOrigin> cells =
          lake.repo().blame(compacted, BlameOptions.of("target.p", "fdl_place = 4"))) {
        assertThat(cells.filter(cell -> !cell.version().equals(first)).map(CellOrigin::column))
            .containsExactly("v", "w");
      }
      nights.assertSound();
    }
  }

  private static String each(String sql) {
    return TABLES.stream().map(table -> sql.replace("$", "lake." + table)).collect(joining("; "));
  }

  /** The count of rows whose hostile columns are as they were loaded, and the edited rows. */
  private static void assertRows(Nights nights, String expected) {
    String intact =
        NAMES.stream().map(name -> identifier(name) + " = (k + 1) % 100").collect(joining(" AND "));
    String edited =
        "list(concat_ws(':', k, coalesce(v, 'null'), w) ORDER BY k) FILTER (v IS DISTINCT FROM 'NULL' OR w > 0)";
    assertThat(
            nights.rows(
                each("SELECT count_if("
                        + intact
                        + ") || ' ' || replace("
                        + edited
                        + "::VARCHAR, '''', '') FROM $")
                    .replace("; ", " UNION ALL ")))
        .containsOnly(List.of(expected));
  }
}
