package dev.fdl.cli.read;

import dev.fdl.LogEntry;
import dev.fdl.VersionId;
import dev.fdl.common.text.Lanes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Draws the lanes of history to the left of the log's lines. */
final class GraphLines {
  private GraphLines() {}

  static List<String> draw(List<LogEntry> entries, List<String> texts) {
    Map<VersionId, List<VersionId>> parents = new LinkedHashMap<>();
    entries.forEach(entry -> parents.put(entry.version().id(), entry.version().parents()));
    List<Lanes.Row> rows = Lanes.of(List.copyOf(parents.keySet()), parents);
    int lanes = 1;
    for (Lanes.Row row : rows) {
      lanes = Math.max(lanes, 1 + row.below().stream().reduce(row.lane(), Math::max));
    }
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      Lanes.Row row = rows.get(i);
      Set<Integer> open = new HashSet<>(row.above());
      for (int join : row.joins()) {
        open.remove(join);
        lines.add(link(bars(open, lanes), row.lane(), join, '_', '/'));
      }
      open.add(row.lane());
      char[] node = bars(open, lanes);
      node[2 * row.lane()] = '*';
      lines.add(new String(node) + texts.get(i));
      for (int fork : row.forks()) {
        lines.add(link(bars(open, lanes), row.lane(), fork, '-', '\\'));
        open.add(fork);
      }
    }
    return lines;
  }

  private static char[] bars(Set<Integer> open, int lanes) {
    char[] line = " ".repeat(2 * lanes).toCharArray();
    open.forEach(lane -> line[2 * lane] = '|');
    return line;
  }

  private static String link(char[] line, int from, int to, char across, char slope) {
    for (int i = 2 * from + 1; i < 2 * to - 1; i++) {
      line[i] = line[i] == ' ' ? across : line[i];
    }
    line[2 * to - 1] = slope;
    return new String(line).stripTrailing();
  }
}
