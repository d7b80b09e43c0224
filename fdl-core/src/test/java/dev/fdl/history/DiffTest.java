package dev.fdl.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.Change;
import dev.fdl.FdlException;
import dev.fdl.Revision;
import dev.fdl.RowDiff;
import dev.fdl.Status;
import dev.fdl.Version;
import dev.fdl.common.sql.Db;
import dev.fdl.testing.TestLake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiffTest {
  @TempDir Path folder;
  private TestLake lake;

  @BeforeEach
  void start() {
    lake = TestLake.in(folder);
    lake.sql(
        "CREATE TABLE t (id INT, name VARCHAR, place STRUCT(x INT, y INT))",
        "INSERT INTO t SELECT i, 'n' || i, {x: i, y: -i} FROM range(4) AS r(i)");
    lake.commit("first");
  }

  @AfterEach
  void stop() {
    lake.close();
  }

  private static List<String> words(List<Change> changes) {
    return changes.stream()
        .map(
            c ->
                Stream.of(
                            Optional.of(c.kind()),
                            Optional.of(c.name()),
                            c.column(),
                            c.from(),
                            c.to())
                        .flatMap(Optional::stream)
                        .collect(joining(" "))
                    + (c.breaking() ? " !" : ""))
        .toList();
  }

  @Test
  void valuesThatOnlySqlCallsEqualDiffer() throws SQLException {
    List<String> shapes = List.of("%s", "[%s]", "{a: [{b: %s}]}", "MAP {1: %s}");
    List<List<String>> pairs =
        List.of(
            List.of("INTERVAL '1 month'", "INTERVAL '30 days'"),
            List.of("'0.0'::DOUBLE", "'-0.0'::DOUBLE"),
            List.of("'0.0'::FLOAT", "'-0.0'::FLOAT"));
    List<String> updates = new ArrayList<>();
    for (String shape : shapes) {
      for (List<String> pair : pairs) {
        String table = "t" + updates.size();
        lake.sql(
            "CREATE TABLE %s AS SELECT %s AS v".formatted(table, shape.formatted(pair.get(0))));
        updates.add("UPDATE %s SET v = %s".formatted(table, shape.formatted(pair.get(1))));
      }
    }
    lake.commit("before");
    lake.sql(updates.toArray(String[]::new)).commit("after");
    for (int i = 0; i < updates.size(); i++) {
      List<String> rows;
      // The driver cannot make text of a nested interval.
      try (RowDiff diff = lake.repo().diffRows(version("v2"), version("v3"), "t" + i)) {
        rows =
            new Db(diff.connection())
                .list(
                    "SELECT change || v::VARCHAR FROM (" + diff.query() + ")",
                    row -> row.getString(1));
      }
      assertThat(rows)
          .as(updates.get(i))
          .extracting(row -> row.charAt(0))
          .containsExactlyInAnyOrder('-', '+');
      assertThat(rows.get(0).substring(1)).isNotEqualTo(rows.get(1).substring(1));
    }
  }

  @Test
  void tablesWhoseNamesDifferInCaseBeyondAsciiAreTwo() throws SQLException {
    lake.sql("CREATE TABLE é AS SELECT 1 AS n", "CREATE TABLE É AS SELECT 2 AS n").commit("two");
    assertThat(rows("v1", "v2", "é")).singleElement().asString().endsWith("1");
    assertThat(rows("v1", "v2", "É")).singleElement().asString().endsWith("2");
  }

  private Version version(String revision) {
    return lake.repo().resolve(Revision.of(revision));
  }

  private List<Change> diff(String from, String to) {
    return lake.repo().diff(version(from), version(to));
  }

  private List<String> rows(String from, String to, String table) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (RowDiff diff = lake.repo().diffRows(version(from), version(to), table);
        Statement statement = diff.connection().createStatement();
        ResultSet rows = statement.executeQuery(diff.query())) {
      while (rows.next()) {
        StringJoiner line = new StringJoiner(" ");
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          line.add(rows.getString(i));
        }
        lines.add(line.toString());
      }
    }
    return lines;
  }

  @Test
  void statusTheRecordAndDiffAgreeOnEveryKindOfChange() {
    lake.sql(
        "CREATE SCHEMA s",
        "CREATE VIEW s.v AS SELECT 1",
        "CREATE MACRO twice(x) AS 2 * x",
        "ALTER TABLE t RENAME name TO label",
        "ALTER TABLE t ALTER id TYPE BIGINT",
        "ALTER TABLE t ALTER id SET NOT NULL",
        "ALTER TABLE t DROP COLUMN place.y",
        "ALTER TABLE t ADD COLUMN tags VARCHAR[]",
        "ALTER TABLE t SET PARTITIONED BY (label)",
        "COMMENT ON TABLE t IS 'Towns'",
        "CALL lake.set_option('parquet_compression', 'zstd', table_name => 't')",
        "ALTER TABLE t RENAME TO towns");
    Status status = lake.repo().status(lake.work());
    Version second = lake.commit("second");

    assertThat(words(diff("v1", "v2")))
        .containsExactly(
            "create_schema s",
            "rename_table main.towns main.t main.towns !",
            "change_type main.towns id int32 int64",
            "set_not_null main.towns id !",
            "rename_column main.towns label name label !",
            "drop_column main.towns place.y int32 !",
            "add_column main.towns tags list<varchar>",
            "change_partitioning main.towns label",
            "change_comment main.towns Towns",
            "change_option main.towns parquet_compression = zstd",
            "create_view s.v",
            "create_macro main.twice");
    assertThat(second.changes()).isEqualTo(diff("v1", "v2")).isEqualTo(status.changes());
    assertThat(words(diff("v2", "v1")))
        .contains(
            "change_type main.t id int64 int32 !", "drop_view s.v !", "drop_macro main.twice !");
    assertThat(lake.repo().status(lake.work()).dirty()).isFalse();
  }

  @Test
  void countsLeaveOutDeletedRows() throws SQLException {
    lake.sql("DELETE FROM t WHERE id = 1", "INSERT INTO t (id) VALUES (7), (7)");
    Version second = lake.commit("second");

    Change.Data data = second.changes().get(0).data().orElseThrow();
    assertThat(List.of(data.before().rows(), data.after().rows())).containsExactly(4L, 5L);
    assertThat(List.of(data.filesAdded(), data.filesRemoved(), data.filesChanged()))
        .containsExactly(1L, 0L, 1L);
    assertThat(data.after().bytes())
        .isEqualTo(lake.dataFiles().stream().mapToLong(file -> file.toFile().length()).sum());
    assertThat(second.size()).contains(lake.repo().tables(second).get(0).size());
    assertThat(rows("v1", "v2", "T"))
        .containsExactly("- 1 n1 {'x': 1, 'y': -1}", "+ 7 null null", "+ 7 null null");
  }

  @Test
  void aCompactionAcrossASchemaChangeMovesNoRow() throws SQLException {
    lake.sql(
        "DELETE FROM t WHERE id < 3",
        "INSERT INTO t (id) VALUES (8)",
        "INSERT INTO t (id) VALUES (9)");
    lake.commit("second");
    lake.sql(
        "ALTER TABLE t ADD COLUMN size INT DEFAULT 5",
        "ALTER TABLE t RENAME COLUMN place.x TO east",
        "ALTER TABLE t DROP COLUMN name",
        "ALTER TABLE t ALTER id TYPE BIGINT",
        "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0)",
        "CALL ducklake_merge_adjacent_files('lake')");
    lake.commit("compact");
    lake.sql("UPDATE t SET size = 6 WHERE id = 3");
    lake.commit("update");

    assertThat(words(diff("v2", "v3"))).contains("change_data main.t");
    assertThat(rows("v2", "v3", "t")).isEmpty();
    assertThat(rows("v2", "v4", "main.t"))
        .containsExactly("- 3 {'east': 3, 'y': -3} 5", "+ 3 {'east': 3, 'y': -3} 6");
  }

  @Test
  void onlyTheFilesThatDifferAreRead() throws Exception {
    Path shared = lake.dataFiles().get(0);
    lake.sql("INSERT INTO t (id) VALUES (7)");
    lake.commit("second");
    Files.delete(shared);

    assertThat(rows("v1", "v2", "t")).containsExactly("+ 7 null null");
    assertThat(rows("v2", "v1", "t")).containsExactly("- 7 null null");
    assertThat(rows("v2", "v2", "t")).isEmpty();
  }

  @Test
  void branchesThatGiveOutTheSameIdsAreComparedByValue() throws SQLException {
    try (TestLake other = lake.another("other", "main")) {
      other.sql("ALTER TABLE t ADD COLUMN b INT", "INSERT INTO t (id, b) VALUES (5, 1), (6, NULL)");
      other.commitToNewBranch("other");
    }
    lake.sql("ALTER TABLE t ADD COLUMN a INT", "INSERT INTO t (id, a) VALUES (6, NULL), (5, 1)");
    lake.commit("second");

    assertThat(words(diff("main", "other")))
        .containsExactly(
            "drop_column main.t a int32 !", "add_column main.t b int32", "change_data main.t");
    assertThat(rows("main", "other", "t")).containsExactly("- 5 null null null", "+ 5 null null 1");
  }

  @Test
  void aReplacedTableIsComparedByName() throws SQLException {
    lake.sql(
        "CREATE OR REPLACE TABLE t AS SELECT name, id FROM t WHERE id > 0",
        "CREATE TABLE \"it's \"\"odd\"\"\" AS SELECT 1 AS change, 2 AS n");
    lake.commit("second");

    assertThat(words(diff("v1", "v2")))
        .containsExactly(
            "create_table main.it's \"odd\"",
            "replace_table main.t",
            "drop_column main.t place struct<x: int32, y: int32> !");
    assertThat(rows("v1", "v2", "t")).containsExactly("- n0 0");
    assertThat(rows("v1", "v2", "it's \"odd\"")).containsExactly("+ 1 2");
    assertThat(rows("v2", "v1", "main.\"it's \"\"odd\"\"\"")).containsExactly("- 1 2");
    assertThatThrownBy(() -> rows("v1", "v2", "tt"))
        .isInstanceOfSatisfying(
            FdlException.class, e -> assertThat(e.hint()).isEqualTo("Did you mean t?"));
  }

  @Test
  void aColumnOfAnotherKindInAReplacedTableIsComparedAsText() throws SQLException {
    lake.sql(
            "CREATE OR REPLACE TABLE t AS SELECT 1 AS id, 5 AS day, [7] AS days",
            "CREATE TABLE same AS SELECT 1 AS n, 2 AS digits")
        .commit("numbers");
    lake.sql(
            "CREATE OR REPLACE TABLE t AS SELECT 1 AS id, DATE '2026-01-05' AS day, [day] AS days",
            "CREATE OR REPLACE TABLE same AS SELECT 1.00 AS n, '2' AS digits")
        .commit("dates");

    assertThat(rows("v2", "v3", "t")).containsExactly("- 1 5 [7]", "+ 1 2026-01-05 [2026-01-05]");
    assertThat(rows("v2", "v3", "same")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void rowDiffEqualsComparingWholeTables(int seed) throws SQLException {
    Random random = new Random(seed);
    List<List<String>> contents = new ArrayList<>();
    String all = "SELECT concat_ws(' ', id, ifnull(name, 'null'), 'null') FROM t";
    lake.sql("DELETE FROM t");
    for (int version = 2; version < 7; version++) {
      for (int step = 0; step < 3; step++) {
        int n = random.nextInt(5);
        lake.sql(
            switch (random.nextInt(6)) {
              case 0 -> "DELETE FROM t WHERE id = " + n;
              case 1 -> "UPDATE t SET name = 'u' WHERE id = " + n;
              case 2 -> "CALL ducklake_merge_adjacent_files('lake')";
              case 3 -> "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0)";
              default -> "INSERT INTO t (id) FROM range(" + n + ")";
            });
      }
      lake.sql("INSERT INTO t (id) FROM range(3)");
      contents.add(lake.rows(all).stream().map(row -> row.get(0)).toList());
      lake.commit("step");
    }
    for (int round = 0; round < 5; round++) {
      int from = random.nextInt(contents.size());
      int to = random.nextInt(contents.size());
      List<String> added = new ArrayList<>(contents.get(to));
      List<String> expected = new ArrayList<>();
      contents.get(from).stream()
          .filter(row -> !added.remove(row))
          .forEach(row -> expected.add("- " + row));
      added.forEach(row -> expected.add("+ " + row));
      assertThat(rows("v" + (from + 2), "v" + (to + 2), "t"))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }
}
