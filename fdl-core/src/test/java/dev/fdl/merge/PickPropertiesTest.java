package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Conflict;
import dev.fdl.MergeOptions;
import dev.fdl.Ref;
import dev.fdl.Resolution;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.Seeds;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Picks, undos and merges in seeded histories, against a model. Each row has an id that tells it
 * apart, though only some tables declare it as a key. The branches change different rows, so only a
 * pick that builds on a version which was left behind can conflict.
 */
class PickPropertiesTest {
  private static final List<String> TABLES = List.of("k0", "k1", "t0", "t1", "t2", "t3");

  @TempDir Path folder;
  private Random random;
  private int counter = 100;
  private final List<String> steps = new ArrayList<>();

  /** By table, each row's two cells by its id. */
  private record Rows(Map<String, NavigableMap<Integer, List<Integer>>> tables) {
    Rows copy() {
      Map<String, NavigableMap<Integer, List<Integer>>> copy = new TreeMap<>();
      tables.forEach((table, rows) -> copy.put(table, new TreeMap<>(rows)));
      return new Rows(copy);
    }

    NavigableMap<Integer, List<Integer>> of(String table) {
      return tables.computeIfAbsent(table, unused -> new TreeMap<>());
    }

    /** Makes the changes that led from one state to another, in one table. */
    void apply(String table, Rows from, Rows to) {
      from.of(table).keySet().stream()
          .filter(id -> !to.of(table).containsKey(id))
          .forEach(of(table)::remove);
      to.of(table)
          .forEach(
              (id, now) -> {
                List<Integer> was = from.of(table).get(id);
                if (was == null) {
                  of(table).put(id, now);
                } else if (!was.equals(now)) {
                  List<Integer> own = of(table).get(id);
                  of(table)
                      .put(
                          id,
                          IntStream.range(0, 2)
                              .mapToObj(i -> (was.get(i).equals(now.get(i)) ? own : now).get(i))
                              .toList());
                }
              });
    }

    List<String> lines(String table) {
      return of(table).entrySet().stream().map(row -> row.getKey() + " " + row.getValue()).toList();
    }
  }

  static LongStream seeds() {
    return Seeds.countedBy("fdl.pick.seeds", 1);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anUndoTakesAPickBackAndAMergeDoublesNoRow(long seed) {
    random = new Random(seed);
    try (TestLake main = TestLake.in(folder)) {
      Rows start = new Rows(new TreeMap<>());
      for (String table : TABLES) {
        main.sql(
            "CREATE TABLE " + table + " AS SELECT range::INT AS id, 0 AS a, 0 AS b FROM range(12)");
        IntStream.range(0, 12).forEach(id -> start.of(table).put(id, List.of(0, 0)));
      }
      main.repo().declare(main.work(), "tables.k0.key = ['id']\ntables.k1.key = ['id']");
      main.commit("start");
      main.repo().createRef(Ref.Kind.BRANCH, "dev", Revision.head());
      try (TestLake dev = main.another("dev", "dev")) {
        run(main, dev, start);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(
            "Seed " + seed + ": " + e.getMessage() + "\n" + String.join("\n", steps), e);
      }
    }
  }

  private void run(TestLake main, TestLake dev, Rows start) {
    List<Rows> history = new ArrayList<>(List.of(start));
    List<Version> commits = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      history.add(history.get(i).copy());
      commits.add(change(dev, history.get(i + 1), 1));
    }
    Rows own = start.copy();
    change(main, own, 0);

    Rows expected = own.copy();
    Set<String> conflicted = new HashSet<>();
    List<Integer> order = new ArrayList<>(List.of(0, 1, 2));
    Collections.shuffle(order, random);
    for (int i : order.subList(0, 2)) {
      steps.add("-- pick " + i);
      MergeOptions pick = MergeOptions.of(Revision.of(commits.get(i).id()));
      for (Conflict conflict :
          main.repo()
              .cherryPick(main.work(), pick.withMode(MergeOptions.Mode.DRY_RUN))
              .conflicts()) {
        Resolution.Side side =
            random.nextInt(2) == 0 ? Resolution.Side.OURS : Resolution.Side.THEIRS;
        steps.add("-- " + side + " in " + conflict.name());
        conflicted.add(conflict.name().replace("main.", ""));
        pick = pick.withResolution(pick.resolution().with(conflict.name(), side));
      }
      List<List<String>> before = TABLES.stream().map(table -> lines(main, table)).toList();
      Version picked = main.repo().cherryPick(main.work(), pick).version().orElseThrow();
      if (i == order.get(0)) {
        MergeOptions undo = MergeOptions.of(Revision.of(picked.id()));
        assertThat(main.repo().undo(main.work(), undo).version().flatMap(Version::undoes))
            .contains(picked.id());
        assertThat(TABLES.stream().map(table -> lines(main, table)).toList()).isEqualTo(before);
        assertThat(main.repo().undo("main", undo).upToDate()).isTrue();
        assertThat(main.repo().cherryPick(main.work(), pick).version()).isPresent();
      }
      assertThat(main.repo().cherryPick(main.work(), pick).upToDate()).isTrue();
      TABLES.stream()
          .filter(table -> !conflicted.contains(table))
          .forEach(table -> expected.apply(table, history.get(i), history.get(i + 1)));
      check(main, expected, conflicted);
    }

    Rows last = history.get(3).copy();
    change(dev, last, 1);
    change(main, own, 0);
    TABLES.forEach(table -> own.apply(table, start, last));
    TestLake target = random.nextBoolean() ? main : dev;
    MergeOptions merge = MergeOptions.of(Revision.of(target == main ? "dev" : "main"));
    for (String table : conflicted) {
      merge =
          merge.withResolution(
              merge
                  .resolution()
                  .with(
                      table,
                      random.nextInt(2) == 0 ? Resolution.Side.OURS : Resolution.Side.THEIRS));
    }
    steps.add("-- merge " + merge.source() + " " + merge.resolution().tables());
    target.repo().merge(target.work(), merge);
    check(target, own, conflicted);
  }

  /** Changes rows whose ids have this parity. */
  private Version change(TestLake lake, Rows rows, int parity) {
    steps.add("-- commit on " + (parity == 0 ? "main" : "dev"));
    for (String table : TABLES) {
      for (int left = 1 + random.nextInt(2); left > 0; left--) {
        String sql = statement(table, rows.of(table), parity);
        steps.add(sql);
        lake.sql(sql);
      }
    }
    return lake.commit("change");
  }

  private String statement(String table, NavigableMap<Integer, List<Integer>> rows, int parity) {
    List<Integer> ids = rows.keySet().stream().filter(id -> id % 2 == parity).toList();
    int kind = ids.isEmpty() ? 0 : random.nextInt(8);
    counter += 4;
    if (kind < 3) {
      int id = counter + parity;
      List.of(id, id + 2).forEach(added -> rows.put(added, List.of(0, 0)));
      return "INSERT INTO %s VALUES (%d, 0, 0), (%d, 0, 0)".formatted(table, id, id + 2);
    }
    int id = ids.get(random.nextInt(ids.size()));
    if (kind < 6) {
      boolean first = random.nextBoolean();
      rows.put(
          id,
          first ? List.of(counter, rows.get(id).get(1)) : List.of(rows.get(id).get(0), counter));
      return "UPDATE %s SET %s = %d WHERE id = %d".formatted(table, first ? "a" : "b", counter, id);
    } else if (kind == 6) {
      rows.remove(id);
      return "DELETE FROM %s WHERE id = %d".formatted(table, id);
    }
    return (random.nextBoolean() ? Scenario.COMPACT : Scenario.REWRITE).replace("$", table);
  }

  private static void check(TestLake lake, Rows expected, Set<String> conflicted) {
    for (String table : TABLES) {
      List<String> lines = lines(lake, table);
      assertThat(lines.stream().map(line -> line.substring(0, line.indexOf(' '))))
          .as(table)
          .doesNotHaveDuplicates();
      if (!conflicted.contains(table)) {
        assertThat(lines).as(table).isEqualTo(expected.lines(table));
      }
    }
  }

  private static List<String> lines(TestLake lake, String table) {
    return lake.rows("SELECT id || ' ' || [a, b]::VARCHAR FROM " + table + " ORDER BY id").stream()
        .map(row -> row.get(0))
        .toList();
  }
}
