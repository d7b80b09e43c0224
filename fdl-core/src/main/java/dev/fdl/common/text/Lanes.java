package dev.fdl.common.text;

import dev.fdl.VersionId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Lays history out as a graph: each version gets a lane, and each lane waits for one parent. */
public final class Lanes {
  /**
   * One version's place.
   *
   * @param above the lanes that come down to this row
   * @param joins those of them that end in this version, apart from its own lane
   * @param forks the lanes that start here, for the parents after the first
   * @param below the lanes that go on down
   */
  public record Row(
      int lane, Set<Integer> above, List<Integer> joins, List<Integer> forks, Set<Integer> below) {}

  private Lanes() {}

  /** Takes versions in the order of the log. A version that has no entry has no parents. */
  public static List<Row> of(List<VersionId> ids, Map<VersionId, List<VersionId>> parents) {
    Map<Integer, VersionId> waiting = new TreeMap<>();
    List<Row> rows = new ArrayList<>();
    for (VersionId id : ids) {
      Set<Integer> above = Set.copyOf(waiting.keySet());
      List<Integer> arriving =
          waiting.keySet().stream().filter(i -> id.equals(waiting.get(i))).toList();
      int lane = arriving.isEmpty() ? free(waiting, 0) : arriving.get(0);
      arriving.forEach(waiting::remove);
      List<Integer> forks = new ArrayList<>();
      for (VersionId parent : parents.getOrDefault(id, List.of())) {
        int next = free(waiting, lane);
        waiting.put(next, parent);
        if (next != lane) {
          forks.add(next);
        }
      }
      List<Integer> joins = arriving.stream().skip(1).toList();
      rows.add(new Row(lane, above, joins, forks, Set.copyOf(waiting.keySet())));
    }
    return rows;
  }

  private static int free(Map<Integer, VersionId> waiting, int from) {
    int lane = from;
    while (waiting.containsKey(lane)) {
      lane++;
    }
    return lane;
  }
}
