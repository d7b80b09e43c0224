package dev.fdl.sheets;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fdl.CheckFailedException;
import dev.fdl.Conflict;
import dev.fdl.ConflictException;
import dev.fdl.ExportOptions;
import dev.fdl.ImportOptions;
import dev.fdl.ImportOptions.Missing;
import dev.fdl.ImportResult;
import dev.fdl.Repo;
import dev.fdl.Resolution.Side;
import dev.fdl.RowCounts;
import dev.fdl.common.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportTest {
  private static final String KEY = "tables.t.key = ['id']\n";
  private static final String THREE =
      "CREATE TABLE t AS SELECT range::INT AS id, 0 AS a, 0 AS b FROM range(1, 4)";

  @TempDir Path folder;

  @Test
  void conflictsAndChecksPublishNothing() throws IOException {
    try (Desk desk = new Desk(folder, KEY + "checks.small = 'FROM t WHERE a + b > 9'", THREE)) {
      desk.lake.sql("UPDATE t SET a = 5 WHERE id = 1").commit("Others");
      ImportOptions clash = desk.save("id,a,b\n1,6,1\n2,0,0\n3,0,0\n");
      assertThatThrownBy(() -> desk.run(clash))
          .isInstanceOfSatisfying(
              ConflictException.class,
              e ->
                  assertThat(e.conflicts().get(0).rows())
                      .containsExactly(
                          new Conflict.Row(
                              Conflict.Kind.BOTH_CHANGED, Map.of("id", "1"), "a", "0", "5", "6")));
      assertThat(desk.run(clash.withWinner(Side.OURS).withDryRun(true)))
          .isEqualTo(new ImportResult(Optional.empty(), new RowCounts("main.t", 0, 0, 1), false));
      ImportOptions tooMuch = desk.save("id,a,b\n1,0,5\n2,0,0\n3,0,0\n");
      assertThatThrownBy(() -> desk.run(tooMuch)).isInstanceOf(CheckFailedException.class);
      assertThatThrownBy(() -> desk.run(tooMuch.withBase(Optional.empty())))
          .hasMessageContaining("does not say which version");
      assertThat(desk.lake.repo().log()).hasSize(2);
    }
  }

  @Test
  void aFilteredFileNeedsAChoice() throws IOException {
    try (Desk desk = new Desk(folder, "title = 'No key'", THREE)) {
      ImportOptions saved = desk.save("id,a\n2,7\n");
      assertThatThrownBy(() -> desk.run(saved)).hasMessageContaining("no declared key");
      assertThatThrownBy(() -> desk.run(saved.withKey(List.of("a"))))
          .hasMessageContaining("repeated");
      ImportOptions keyed = saved.withKey(List.of("id"));
      assertThatThrownBy(() -> desk.run(keyed)).hasMessageContaining("lacks 2 of the 3 rows");
      desk.run(keyed.withMissing(Missing.KEEP));
      assertThat(desk.rows()).containsExactly("1|0|0", "2|7|0", "3|0|0");
      assertThat(desk.run(keyed.withMissing(Missing.DELETE)).rows())
          .isEqualTo(new RowCounts("main.t", 0, 2, 0));
      assertThat(desk.rows()).containsExactly("2|7|0");
    }
  }

  @Test
  void aFileCanBeImportedAgainUnlessItTakesAnEditBack() throws IOException {
    try (Desk desk = new Desk(folder, KEY, THREE)) {
      desk.run(desk.save("id,a,b\n1,5,0\n2,0,0\n4,0,0\n"));
      desk.run(desk.save("id,a,b\n1,5,6\n2,0,0\n4,0,0\n"));
      for (String rows :
          List.of("1,0,6\n2,0,0\n4,0,0\n", "1,5,6\n2,0,0\n", "1,5,6\n2,0,0\n3,0,0\n4,0,0\n")) {
        ImportOptions back = desk.save("id,a,b\n" + rows);
        assertThatThrownBy(() -> desk.run(back)).as(rows).hasMessageContaining("imported before");
      }
      ImportOptions other = desk.save("id,a,b\n1,0,0\n2,7,0\n3,0,0\n");
      desk.run(other.withFile(Files.move(desk.file, folder.resolve("other.csv"))));
      assertThat(desk.rows()).containsExactly("1|5|6", "2|7|0", "4|0|0");
    }
  }

  @Test
  void editsFollowColumnsThatChangedMeanwhile() throws IOException {
    try (Desk desk = new Desk(folder, KEY, THREE)) {
      desk.lake
          .sql(
              "ALTER TABLE t RENAME a TO z",
              "ALTER TABLE t ALTER z TYPE BIGINT",
              "ALTER TABLE t DROP b",
              "ALTER TABLE t ADD c INT DEFAULT 8",
              "ALTER TABLE t ADD d TEXT DEFAULT 'it''s'",
              "ALTER TABLE t ADD e TEXT",
              "ALTER TABLE t RENAME TO u")
          .commit("Reshape");
      ImportOptions dropped = desk.save("id,a,b\n1,0,1\n2,0,0\n3,0,0\n");
      assertThatThrownBy(() -> desk.run(dropped))
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("dropped column b");
      desk.run(desk.save("id,a,b\n1,4,0\n2,0,0\n9,9,\n"));
      assertThat(desk.rows("main", "u"))
          .containsExactly("1|4|8|it's|null", "2|0|8|it's|null", "9|9|8|it's|null");
    }
  }

  @Test
  void aParquetFileKeepsNullsApartAndIsNeverRounded() throws IOException {
    try (Desk desk = new Desk(folder, KEY, "CREATE TABLE t AS SELECT 1 AS id, NULL::TEXT AS s")) {
      ImportOptions options = desk.save("").withFile(folder.resolve("t.parquet"));
      desk.lake.parquet(options.file(), "SELECT 1.5 AS id, '' AS s");
      assertThatThrownBy(() -> desk.run(options)).hasMessageContaining("cannot hold");
      desk.lake.parquet(options.file(), "SELECT '' AS \"S\", 1::BIGINT AS id");
      desk.run(options);
      assertThat(desk.rows()).containsExactly("1|");
      assertThat(desk.run(options.withTable("copy").withDryRun(true)))
          .isEqualTo(new ImportResult(Optional.empty(), new RowCounts("main.copy", 1, 0, 0), true));
    }
  }

  @Test
  void anExportRefusesToLoseAnything() throws IOException {
    try (Desk desk =
        new Desk(
            folder,
            KEY,
            "CREATE TABLE t AS SELECT 1 AS id, repeat('x', 32768) AS s",
            "CREATE TABLE big AS FROM range(1048576)")) {
      Repo repo = desk.lake.repo();
      Path book = folder.resolve("t.xlsx");
      assertThatThrownBy(() -> repo.exportTable(ExportOptions.of("big", book)))
          .hasMessageContaining("1,048,576 rows");
      assertThatThrownBy(() -> repo.exportTable(ExportOptions.of("t", book)))
          .hasMessageStartingWith("Cell B2 (s) would have 32,768");
      desk.save("edits");
      assertThatThrownBy(() -> repo.exportTable(ExportOptions.of("t", desk.file)))
          .hasMessageContaining("already exists");
      assertThat(desk.file).hasContent("edits");
      assertThat(folder).isDirectoryNotContaining("glob:**.{xlsx,tmp}");
    }
  }

  /** Both sides edit at random, and the result must be that of a plain three-way merge. */
  @Test
  void agreesWithAModel() throws IOException {
    for (int seed = 0; seed < Integer.getInteger("fdl.sheets.seeds", 2); seed++) {
      Random random = new Random(seed);
      Map<Integer, List<String>> base = edited(Map.of(), random, 1);
      Map<Integer, List<String>> ours = edited(base, random, 3);
      Map<Integer, List<String>> theirs = edited(base, random, 3);
      Side winner = random.nextBoolean() ? Side.OURS : Side.THEIRS;
      try (Desk desk =
          new Desk(
              Files.createDirectory(folder.resolve("seed" + seed)),
              KEY,
              "CREATE TABLE t AS " + query(base))) {
        assertThat(desk.run(desk.save(desk.export())).version()).isEmpty();
        String differs = "SELECT id FROM (FROM t EXCEPT %s)".formatted(query(ours));
        desk.lake
            .sql(
                seed % 2 == 0
                    ? "DELETE FROM t WHERE id IN (%s); INSERT INTO t %s EXCEPT FROM t"
                        .formatted(differs, query(ours))
                    : "CREATE OR REPLACE TABLE t AS " + query(ours))
            .commit("Others");
        StringBuilder csv = new StringBuilder("id,a,b\n");
        theirs.forEach(
            (id, cells) ->
                csv.append(
                    id
                        + cells.stream()
                            .map(
                                cell ->
                                    ",\""
                                        + cell.replaceFirst("^'*=", "'$0").replace("\"", "\"\"")
                                        + '"')
                            .collect(joining())
                        + "\n"));
        ImportOptions options =
            desk.save(csv.toString()).withMissing(Missing.DELETE).withWinner(winner);
        desk.run(options);

        List<String> meant = new ArrayList<>();
        for (int id = 0; id < 200; id++) {
          List<String> was = base.get(id);
          List<String> one = ours.get(id);
          List<String> other = theirs.get(id);
          List<String> row =
              was == null || one == null || other == null
                  ? merge(was, one, other, winner)
                  : IntStream.range(0, 2)
                      .mapToObj(i -> merge(was.get(i), one.get(i), other.get(i), winner))
                      .toList();
          if (row != null) {
            meant.add(id + "|" + String.join("|", row));
          }
        }
        assertThat(desk.rows()).as("seed " + seed).isEqualTo(meant);
        assertThat(desk.run(options).version()).as("again, with seed " + seed).isEmpty();
      }
    }
  }

  private static <T> T merge(T base, T ours, T theirs, Side winner) {
    return Objects.equals(base, ours)
        ? theirs
        : Objects.equals(base, theirs) || winner == Side.OURS ? ours : theirs;
  }

  /** Deletes or rewrites one in so many rows. */
  private static Map<Integer, List<String>> edited(
      Map<Integer, List<String>> rows, Random random, int oneIn) {
    List<String> texts = List.of("007", "=1+1", "'=1", "'90s", " a\"b,\n;", "NULL", "é😀");
    Map<Integer, List<String>> edited = new HashMap<>(rows);
    for (int id = 0; id < 200; id++) {
      if (random.nextInt(oneIn) == 0) {
        List<String> cells = new ArrayList<>(rows.getOrDefault(id, List.of("x", "y")));
        cells.set(random.nextInt(2), texts.get(random.nextInt(texts.size())));
        edited.compute(id, (key, old) -> random.nextInt(4) == 0 ? null : cells);
      }
    }
    return edited;
  }

  private static String query(Map<Integer, List<String>> rows) {
    return rows.entrySet().stream()
        .map(
            row ->
                "(%d, %s, %s)"
                    .formatted(
                        row.getKey(),
                        Sql.literal(row.getValue().get(0)),
                        Sql.literal(row.getValue().get(1))))
        .collect(joining(", ", "FROM (VALUES ", ") AS _(id, a, b)"));
  }
}
