package dev.fdl.serve.internal.pages;

import dev.fdl.common.text.Lanes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/**
 * One row's piece of the graph, in pixels. Its lines run to the row's foot, however tall that is.
 */
record GraphCell(
    int width, List<Curve> curves, List<Drop> drops, int x, int colour, boolean merge) {
  /** The height of the dot's centre, which is level with the row's first line of text. */
  private static final int DOT = 22;

  private static final int MARGIN = 8;
  private static final int LANE = 16;
  private static final int MAX_SPAN = 96;
  private static final int SIDE_COLOURS = 5;

  record Curve(String path, int colour) {}

  /** A line from a height to the foot. */
  record Drop(int x, int from, int colour) {}

  /** Cells of one width, in which many lanes move closer together. */
  static List<GraphCell> of(List<Lanes.Row> rows) {
    int last =
        rows.stream()
            .flatMap(
                row -> Stream.of(row.above(), row.below(), Set.of(row.lane())).flatMap(Set::stream))
            .reduce(0, Math::max);
    int span = Math.min(MAX_SPAN, last * LANE);
    IntUnaryOperator x = lane -> MARGIN + lane * span / Math.max(1, last);
    Colours colours = new Colours();
    List<GraphCell> cells = new ArrayList<>();
    for (Lanes.Row row : rows) {
      cells.add(of(row, span + 2 * MARGIN, x, colours));
    }
    return cells;
  }

  private static GraphCell of(Lanes.Row row, int width, IntUnaryOperator place, Colours colours) {
    int x = place.applyAsInt(row.lane());
    int own = colours.of(row.lane());
    List<Curve> curves = new ArrayList<>();
    List<Drop> drops = new ArrayList<>();
    for (int lane : new TreeSet<>(row.above())) {
      if (lane == row.lane() || row.joins().contains(lane)) {
        curves.add(curve(place.applyAsInt(lane), 0, x, DOT, colours.of(lane)));
      } else {
        drops.add(new Drop(place.applyAsInt(lane), 0, colours.of(lane)));
      }
    }
    row.joins().forEach(colours::end);
    for (int lane : row.forks()) {
      curves.add(curve(x, DOT, place.applyAsInt(lane), 2 * DOT, colours.of(lane)));
      drops.add(new Drop(place.applyAsInt(lane), 2 * DOT, colours.of(lane)));
    }
    if (row.below().contains(row.lane())) {
      drops.add(new Drop(x, DOT, own));
    }
    return new GraphCell(width, curves, drops, x, own, !row.forks().isEmpty());
  }

  /** Upright where it meets its lane, and level where it meets the dot. */
  private static Curve curve(int fromX, int fromY, int toX, int toY, int colour) {
    String corner = fromY == 0 ? fromX + " " + toY : toX + " " + fromY;
    return new Curve("M" + fromX + " " + fromY + "Q" + corner + " " + toX + " " + toY, colour);
  }

  /** A lane that is used again changes colour, so that two branches do not pass for one. */
  private static final class Colours {
    private final Map<Integer, Integer> byLane = new HashMap<>(Map.of(0, 0));
    private int given;

    int of(int lane) {
      return byLane.computeIfAbsent(lane, unused -> 1 + given++ % SIDE_COLOURS);
    }

    void end(int lane) {
      byLane.remove(lane);
    }
  }
}
