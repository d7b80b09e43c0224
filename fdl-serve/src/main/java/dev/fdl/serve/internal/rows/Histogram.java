package dev.fdl.serve.internal.rows;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a column's values are spread. They lie on steps as wide as the least gap between two, and
 * each bar takes a whole number of steps. So evenly spread days, months or integers give even bars.
 */
record Histogram(List<Bar> bars) {
  private static final int BARS = 20;
  private static final double MAX_STEPS = 1e6;

  /**
   * Its place and size are in hundredths of the chart. The title tells its values and their share.
   */
  record Bar(String x, String width, long y, long height, String title) {}

  /**
   * Takes the least and the greatest value, and a sample in which each stands for a share of the
   * rows.
   */
  static Histogram of(List<Profile.Point> bounds, List<Profile.Point> sample, double shareOfOne) {
    NavigableMap<Double, Long> steps = steps(Stream.concat(bounds.stream(), sample.stream()));
    long all = steps.isEmpty() ? 1 : steps.lastEntry().getValue() + 1;
    long each = all <= 2 * BARS ? 1 : (all + BARS - 1) / BARS;
    Map<Long, List<Profile.Point>> byStart =
        sample.stream()
            .filter(point -> Double.isFinite(point.place()))
            .sorted(Comparator.comparingDouble(Profile.Point::place))
            .collect(
                Collectors.groupingBy(
                    point -> requireNonNull(steps.get(point.place())) / each * each,
                    TreeMap::new,
                    Collectors.toList()));
    // The last bar may be narrower, so a height is the count for each step.
    double tallest =
        byStart.entrySet().stream()
            .mapToDouble(bar -> bar.getValue().size() / (double) Math.min(each, all - bar.getKey()))
            .max()
            .orElse(1);
    List<Bar> bars = new ArrayList<>();
    byStart.forEach(
        (start, points) -> {
          long width = Math.min(each, all - start);
          long height = Math.max(4, Math.round(100.0 * points.size() / width / tallest));
          String least = points.get(0).shown();
          String greatest = points.get(points.size() - 1).shown();
          String title =
              (least.equals(greatest) ? least : least + " to " + greatest)
                  + ": "
                  + Profile.percent(points.size() * shareOfOne);
          bars.add(
              new Bar(
                  hundredths((start + 0.08 * width) / all),
                  hundredths(0.84 * width / all),
                  100 - height,
                  height,
                  title));
        });
    return new Histogram(bars);
  }

  /** The step of each place, from 0. */
  private static NavigableMap<Double, Long> steps(Stream<Profile.Point> points) {
    double[] places =
        points
            .mapToDouble(Profile.Point::place)
            .filter(Double::isFinite)
            .sorted()
            .distinct()
            .toArray();
    // Halved, so that the distance between the extremes of a DOUBLE does not overflow.
    double[] gaps =
        IntStream.range(1, places.length)
            .mapToDouble(i -> places[i] / 2 - places[i - 1] / 2)
            .toArray();
    double step =
        Math.max(
            Arrays.stream(gaps).min().orElse(0),
            Arrays.stream(gaps).map(gap -> gap / MAX_STEPS).sum());
    NavigableMap<Double, Long> steps = new TreeMap<>();
    long reached = 0;
    for (int i = 0; i < places.length; i++) {
      reached += i == 0 ? 0 : Math.round(gaps[i - 1] / step);
      steps.put(places[i], reached);
    }
    return steps;
  }

  private static String hundredths(double share) {
    return String.format(Locale.ROOT, "%.2f", 100 * share);
  }
}
