package dev.fdl.serve;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fdl.Version;
import dev.fdl.serve.internal.pages.PagePaths;
import dev.fdl.testing.TestLake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The served pages of long, odd and damaged histories. */
class HistoryPagesTest {
  @TempDir Path folder;
  private Records records;
  private Served served;

  @BeforeEach
  void start() {
    records = new Records(folder.resolve("repo"));
    served = new Served(records.root);
  }

  @AfterEach
  void stop() throws IOException {
    served.close();
  }

  private Document page(String path) {
    return served.page(path);
  }

  @Test
  void aLakeWhoseMacroNamesItIsOfferedUnderThatName() throws IOException {
    try (TestLake lake = TestLake.in(folder.resolve("shop"));
        Served shop = new Served(lake.root())) {
      lake.sql("CREATE TABLE items AS SELECT 1 a").commit("Items");
      assertThat(shop.get("").body()).contains(" AS repo (");
      Version tied =
          lake.sql("CREATE MACRO all_items() AS TABLE FROM lake.main.items").commit("Macro");
      assertThat(shop.get("").body()).contains(" AS lake (");
      assertThat(shop.get("site/" + tied.id() + ".html").body()).contains(" AS lake (");
    }
  }

  @Test
  void anEmptyRepositorySaysSoUntilItsFirstCommit() throws IOException {
    assertThat(page("").select(".notice").text()).isEqualTo("The branch main has no version yet.");
    assertThat(page("").select("#start").text()).contains("fdl checkout REPO");
    records.add(1, -1);
    records.branch("main", 1);
    assertThat(page("").select(".subject").eachText()).containsExactly("Load 1");
    assertThat(page("").select(".chart")).isEmpty();
    records.put("versions/" + Records.id(1) + "/lake.db", "x");
    assertThat(served.get("versions/" + Records.id(1) + "/lake.db").body()).isEqualTo("x");
  }

  @Test
  void aLongHistoryIsPagedAndItsChartKeepsThePeak() throws IOException {
    records.add(1, 0);
    for (int i = 2; i <= 1010; i++) {
      records.add(i, i == 503 ? 4000 : i % 7 == 0 ? -1 : i, i - 1);
    }
    records.branch("main", 1010);
    Document page = page("");
    assertThat(page.select(".ticks span").eachText()).containsExactly("4K", "2K", "0");
    assertThat(page.select("polyline").attr("points").split(" ", -1))
        .hasSizeLessThan(410)
        .startsWith("0.00,100.00")
        .contains("49.75,0.00")
        .endsWith("100.00,74.75");
    List<String> seen = new ArrayList<>(page.select(".subject").eachText());
    assertThat(seen).hasSize(50);
    for (Element older; (older = page.selectFirst("a[rel=next]")) != null; ) {
      page = page(older.absUrl("href").substring(served.url().length()));
      seen.addAll(page.select(".subject").eachText());
    }
    assertThat(seen)
        .isEqualTo(IntStream.range(0, 1010).mapToObj(i -> "Load " + (1010 - i)).toList());
    assertThat(served.get("site/history-22.html").status()).isEqualTo(404);
    assertThat(served.get("site/" + Records.id(2000) + ".html").status()).isEqualTo(404);
  }

  @Test
  void damageIsMarkedAndTheRestStillShows() throws IOException {
    records.add(2, 5, 1);
    records.add(3, 6, 2);
    records.put("versions/" + Records.id(1) + "/version.json", "{");
    records.add(4, 1, 5);
    records.add(5, 1, 4);
    records.branch("main", 3);
    records.branch("cycle", 5);
    records.branch("lost", 9);
    records.put("refs/tags/torn", "?");
    records.put("HEAD", "?");
    Document index = page("");
    assertThat(index.select(".subject").eachText())
        .containsExactlyInAnyOrder("Load 2", "Load 3", "Load 4", "Load 5");
    assertThat(index.select(".history .warning")).hasSize(2);
    assertThat(index.select(".refs li").eachText())
        .containsExactly("main 1 Dec 2026", "cycle 1 Dec 2026", "lost damaged", "torn damaged");
    assertThat(index.select("#attach")).isEmpty();
    assertThat(page(PagePaths.branch("cycle")).select(".verdict").text()).contains("not known");
    Document version = page("site/" + Records.id(2) + ".html");
    assertThat(version.select(".notice").text()).contains("cannot be read");
    assertThat(index.html() + version.html()).doesNotContain(folder.toString());
    assertThat(served.problems)
        .anyMatch(problem -> problem.contains(Records.id(1) + "/version.json"));
    records.add(1, 4);
    assertThat(page("").select(".subject").eachText()).contains("Load 1");
  }

  /** Follows the lines as drawn, from each dot down, and expects to arrive at its parents. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void theGraphJoinsEachVersionToItsParents(int seed) throws IOException {
    Random random = new Random(seed);
    Map<Integer, Set<Integer>> parents = new HashMap<>(Map.of(1, Set.of()));
    records.add(1, 1);
    for (int i = 2; i <= 30; i++) {
      int[] chosen = random.ints(1 + random.nextInt(2), Math.max(1, i - 5), i).distinct().toArray();
      records.add(i, i, chosen);
      parents.put(i, Arrays.stream(chosen).boxed().collect(toSet()));
    }
    for (int i = 1; i <= 30; i++) {
      records.branch(i == 24 ? "main" : "b" + i, i);
    }
    Map<Integer, Set<Integer>> drawn = new HashMap<>();
    Map<String, Integer> comingFrom = new HashMap<>();
    for (Element row : page("").select(".history li")) {
      int number = Integer.parseInt(row.select(".subject").text().substring(5));
      drawn.put(number, new HashSet<>());
      for (Element curve : row.select("path[d~=^M\\d+ 0Q]")) {
        drawn.get(comingFrom.remove(curve.attr("d").split("[M ]", -1)[1])).add(number);
      }
      Map<String, Integer> next = new HashMap<>();
      for (Element line : row.select("line")) {
        next.put(
            line.attr("x1"),
            line.attr("y1").equals("0") ? comingFrom.remove(line.attr("x1")) : number);
      }
      assertThat(comingFrom).as("lines that end nowhere").isEmpty();
      comingFrom = next;
      assertThat(row.select("circle").attr("cx").equals("8") || number != 24)
          .as("main is leftmost")
          .isTrue();
    }
    assertThat(drawn).isEqualTo(parents);
  }
}
