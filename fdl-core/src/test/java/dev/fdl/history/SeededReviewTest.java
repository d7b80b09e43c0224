package dev.fdl.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.BlameOptions;
import dev.fdl.CellOrigin;
import dev.fdl.ChangedRow;
import dev.fdl.LakeDiff;
import dev.fdl.LogEntry;
import dev.fdl.LogOptions;
import dev.fdl.RowCounts;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.common.sql.Db;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Diff, log and blame against a replay of random histories. {@code -Dfdl.review.seeds=40} tries
 * more.
 */
class SeededReviewTest {
  @TempDir Path folder;

  static LongStream seeds() {
    return LongStream.range(
        Long.getLong("fdl.review.first", 0), Long.getLong("fdl.review.seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void diffLogAndBlameAgreeWithEveryVersion(long seed) throws SQLException {
    try (SeededHistory history = new SeededHistory(folder, seed)) {
      List<Version> versions = List.copyOf(history.versions.keySet());
      Random random = new Random(seed);
      for (int i = 0; i < 5; i++) {
        checkDiff(
            history,
            versions.get(random.nextInt(versions.size())),
            versions.get(random.nextInt(versions.size())));
      }
      Version tip = versions.get(versions.size() - 1);
      checkBlame(history, tip);
      String table = history.versions.get(tip).table();
      assertThat(history.main.repo().log(LogOptions.all().withTable(table)))
          .extracting(LogEntry::version)
          .containsExactlyInAnyOrderElementsOf(
              versions.stream()
                  .filter(
                      version ->
                          version.changes().stream()
                              .anyMatch(change -> change.name().startsWith("main.t")))
                  .toList());
    }
  }

  private static void checkDiff(SeededHistory history, Version from, Version to)
      throws SQLException {
    SeededHistory.Contents before = history.versions.get(from);
    SeededHistory.Contents after = history.versions.get(to);
    try (LakeDiff diff = history.main.repo().compare(from, to)) {
      // A rebuild and a rename together leave nothing to tell that the two are one table or column.
      if (diff.changes().stream()
          .anyMatch(
              change ->
                  change.kind().equals("drop_table")
                      || (change.kind().equals("drop_column")
                          && change.column().orElseThrow().startsWith("a")))) {
        return;
      }
      String what = from.message() + " to " + to.message();
      List<ChangedRow> changed = diff.changedRows(after.table()).toList();
      List<Map<String, String>> rows = under(after, before);
      changed.forEach(row -> apply(row, rows));
      assertThat(rows).as(what).containsExactlyInAnyOrderElementsOf(after.rows().values());

      RowCounts counts = diff.counts(after.table());
      assertThat(List.of(counts.added(), counts.updated(), counts.removed()))
          .as(what)
          .isEqualTo(
              Stream.of(ChangedRow.Kind.values())
                  .map(kind -> changed.stream().filter(row -> row.kind() == kind).count())
                  .toList());

      List<Map<String, String>> byValue = under(after, before);
      new Db(diff.connection())
          .forEach(
              diff.rowsQuery(after.table()),
              result -> {
                Map<String, String> row = new HashMap<>();
                for (String column : after.columns()) {
                  row.put(column, result.getString(column));
                }
                assertThat(result.getString(1).equals("+") ? byValue.add(row) : byValue.remove(row))
                    .as(what)
                    .isTrue();
              });
      assertThat(byValue).as(what).containsExactlyInAnyOrderElementsOf(after.rows().values());
    }
  }

  /** The earlier rows under the later columns. */
  private static List<Map<String, String>> under(
      SeededHistory.Contents later, SeededHistory.Contents earlier) {
    List<Map<String, String>> rows = new ArrayList<>();
    for (Map<String, String> old : earlier.rows().values()) {
      Map<String, String> row = new HashMap<>();
      later
          .columns()
          .forEach(column -> row.put(column, earlier.column(column).map(old::get).orElse(null)));
      rows.add(row);
    }
    return rows;
  }

  private static void apply(ChangedRow change, List<Map<String, String>> rows) {
    Map<String, String> row =
        change.kind() == ChangedRow.Kind.INSERT
            ? new HashMap<>()
            : rows.stream()
                .filter(one -> one.entrySet().containsAll(change.key().entrySet()))
                .findFirst()
                .orElseThrow();
    rows.remove(row);
    for (ChangedRow.Cell cell : change.cells()) {
      assertThat(row.put(cell.column(), cell.after())).isEqualTo(cell.before());
      if (change.kind() == ChangedRow.Kind.UPDATE) {
        assertThat(cell.after()).isNotEqualTo(cell.before());
      }
    }
    if (change.kind() != ChangedRow.Kind.DELETE) {
      rows.add(row);
    }
  }

  private static void checkBlame(SeededHistory history, Version tip) {
    SeededHistory.Contents contents = history.versions.get(tip);
    List<String> expected = new ArrayList<>();
    contents
        .rows()
        .forEach(
            (k, row) ->
                row.forEach(
                    (column, value) ->
                        expected.add(
                            k
                                + " "
                                + column
                                + " "
                                + value
                                + " "
                                + replay(history, tip, k, column, value))));
    try (Stream<CellOrigin> cells =
        history.main.repo().blame(tip, BlameOptions.of(contents.table(), "true"))) {
      assertThat(
              cells.map(
                  cell ->
                      "%s %s %s %s %s %s"
                          .formatted(
                              cell.key().get("k"),
                              cell.column(),
                              cell.value(),
                              cell.version().message(),
                              cell.kind(),
                              cell.before())))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  private static String replay(
      SeededHistory history, Version version, String k, String column, String value) {
    String how = "INSERT null";
    for (VersionId id : version.parents()) {
      SeededHistory.Contents parent = history.versions.get(history.version(id));
      Map<String, String> row = parent.rows().get(k);
      Optional<String> name = parent.column(column);
      if (row != null && name.isPresent() && Objects.equals(row.get(name.get()), value)) {
        return replay(history, history.version(id), k, column, value);
      }
      if (row != null && id.equals(version.parents().get(0))) {
        how = name.isEmpty() ? "ADD_COLUMN null" : "UPDATE " + row.get(name.get());
      }
    }
    return version.message() + " " + how;
  }
}
