package dev.fdl.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.MergeOptions;
import dev.fdl.Revision;
import dev.fdl.Version;
import dev.fdl.testing.TestLake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Merges every {@link Combining} scenario in both directions. */
class CombineTest {
  private record Reading(String query, String expected, String actual) {}

  private final List<Scenario> scenarios = Combining.all();
  private final Map<String, List<Reading>> readings = new TreeMap<>();

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicTest> changesCombine() {
    try (TestLake one = TestLake.in(folder)) {
      one.sql("SET threads = 1");
      Scenario.run(one, scenarios, scenario -> scenario.base);
      one.commit("base");
      try (TestLake other = one.another("other", "main")) {
        other.sql("SET threads = 1");
        Map<Scenario, Map<String, String>> onePast = work(one, scenario -> scenario.one);
        Map<Scenario, Map<String, String>> otherPast = work(other, scenario -> scenario.other);
        Version oneTip = one.commit("one");
        Version otherTip = other.commitToNewBranch("dev");
        mergeAndRead("into one", one, otherTip, onePast);
        mergeAndRead("into other", other, oneTip, otherPast);
      }
    }
    return readings.entrySet().stream()
        .map(
            entry ->
                DynamicTest.dynamicTest(
                    entry.getKey(), () -> entry.getValue().forEach(CombineTest::check)));
  }

  private static void check(Reading reading) {
    assertThat(reading.actual()).as(reading.query()).isEqualTo(reading.expected());
  }

  /** Returns, for each snapshot on the way, a query of it and what that must go on giving. */
  private Map<Scenario, Map<String, String>> work(TestLake lake, Function<Scenario, String> part) {
    Map<Scenario, Map<String, String>> past = new HashMap<>();
    Runnable remember =
        () -> {
          String at = " AT (VERSION => " + lake.one("FROM lake.current_snapshot()") + ")";
          for (Scenario scenario : scenarios) {
            Map<String, String> known = past.computeIfAbsent(scenario, s -> new LinkedHashMap<>());
            if (scenario.keepsPast && known.size() < 3) {
              known.put(
                  Scenario.rowsOf(scenario.table + at), lake.one(Scenario.rowsOf(scenario.table)));
            }
          }
        };
    remember.run();
    Scenario.run(lake, scenarios, part, remember);
    return past;
  }

  private void mergeAndRead(
      String direction, TestLake lake, Version source, Map<Scenario, Map<String, String>> past) {
    Map<Path, String> data = Fingerprint.ofFolder(lake.root().resolve("data"));
    assertThat(lake.repo().merge(lake.work(), MergeOptions.of(Revision.of(source.id()))).version())
        .isPresent();
    assertThat(Fingerprint.ofFolder(lake.root().resolve("data"))).isEqualTo(data);
    read(direction, lake, scenario -> scenario.merged);
    Scenario.run(lake, scenarios, scenario -> scenario.later);
    lake.detach();
    read(direction, lake, scenario -> scenario.finished);
    read(direction, lake, past::get);
  }

  private void read(String direction, TestLake lake, Function<Scenario, Map<String, String>> part) {
    lake.sql("BEGIN");
    for (Scenario scenario : scenarios) {
      List<Reading> found =
          readings.computeIfAbsent(scenario.table + ", " + direction, name -> new ArrayList<>());
      part.apply(scenario)
          .forEach(
              (query, expected) ->
                  found.add(
                      new Reading(query, expected, lake.one("SELECT (" + query + ")::VARCHAR"))));
    }
    lake.sql("COMMIT");
  }
}
