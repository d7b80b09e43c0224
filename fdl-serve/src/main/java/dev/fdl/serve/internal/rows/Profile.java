package dev.fdl.serve.internal.rows;

import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a column holds, in words and bars. It has a histogram, its commonest values or a remark.
 *
 * @param nulls their share of all rows
 */
public record Profile(
    String nulls,
    Optional<Range> range,
    Optional<Histogram> histogram,
    List<Common> commonest,
    String remark) {
  private static final int BINS = 20;
  private static final int COMMONEST = 4;
  private static final int MAX_VALUE = 40;

  /** A value, and its place on an axis. That is NaN for one that has none, such as infinity. */
  record Point(double place, String text) {
    static Point parse(String both) {
      int space = both.indexOf(' ');
      return new Point(Double.parseDouble(both.substring(0, space)), both.substring(space + 1));
    }

    String shown() {
      return Text.cut(text, MAX_VALUE);
    }
  }

  record Range(String min, String max) {}

  record Histogram(int width, List<Bar> bars) {}

  /** A histogram's bar. Its place and height are in hundredths of the tallest bar. */
  record Bar(int x, long y, long height, String share) {}

  /** A value, with its share of the rows in words and as a bar's width. */
  record Common(String value, String share, long width) {}

  /** Takes the least and the greatest value, if there are such, and a sample without its nulls. */
  static Profile of(Field column, long rows, long values, List<Point> bounds, List<Point> sample) {
    String nulls = percent(rows == 0 ? 0 : (rows - values) / (double) rows);
    Optional<Range> range =
        bounds.isEmpty()
            ? Optional.empty()
            : Optional.of(new Range(bounds.get(0).shown(), bounds.get(1).shown()));
    double shareOfOne = values / (double) rows / sample.size();
    Map<Point, Long> counts =
        sample.stream().collect(Collectors.groupingBy(point -> point, Collectors.counting()));
    ColumnKind kind = ColumnKind.of(column);
    Optional<Histogram> histogram = Optional.empty();
    List<Common> commonest = List.of();
    String remark = "";
    if (sample.isEmpty()) {
      remark = values == 0 ? "No values" : "Too few values to sample";
    } else if (counts.size() > COMMONEST
        && (kind == ColumnKind.NUMBER || kind == ColumnKind.TIME)) {
      histogram = Optional.of(histogram(bounds, sample, shareOfOne));
    } else if (counts.size() > COMMONEST && counts.size() == sample.size()) {
      remark = sample.size() == values ? "All values differ" : "All sampled values differ";
    } else {
      commonest =
          counts.entrySet().stream()
              .sorted(
                  Map.Entry.<Point, Long>comparingByValue()
                      .reversed()
                      .thenComparing(entry -> entry.getKey().text()))
              .limit(COMMONEST)
              .map(entry -> common(entry.getKey(), entry.getValue() * shareOfOne))
              .toList();
    }
    return new Profile(nulls, range, histogram, commonest, remark);
  }

  private static Common common(Point value, double share) {
    return new Common(value.shown(), percent(share), Math.max(1, Math.round(100 * share)));
  }

  private static Histogram histogram(List<Point> bounds, List<Point> sample, double shareOfOne) {
    double[] places = sample.stream().mapToDouble(Point::place).filter(Double::isFinite).toArray();
    DoubleSummaryStatistics axis =
        Stream.concat(bounds.stream(), sample.stream())
            .mapToDouble(Point::place)
            .filter(Double::isFinite)
            .summaryStatistics();
    // Halved, so that the distance between the extremes of a DOUBLE does not overflow.
    double halfSpan = axis.getMax() / 2 - axis.getMin() / 2;
    boolean barForEach =
        halfSpan < BINS && Arrays.stream(places).allMatch(place -> place == Math.rint(place));
    long[] counts = new long[barForEach ? (int) (2 * halfSpan) + 1 : BINS];
    for (double place : places) {
      double share = (place / 2 - axis.getMin() / 2) / halfSpan;
      counts[Math.min(counts.length - 1, (int) (share * counts.length))]++;
    }
    long tallest = Arrays.stream(counts).max().orElseThrow();
    List<Bar> bars = new ArrayList<>();
    for (int bin = 0; bin < counts.length; bin++) {
      if (counts[bin] > 0) {
        long height = Math.max(4, 100 * counts[bin] / tallest);
        bars.add(new Bar(bin, 100 - height, height, percent(counts[bin] * shareOfOne)));
      }
    }
    return new Histogram(counts.length, bars);
  }

  /** Rounds a share, but never to 0% or 100%. */
  private static String percent(double share) {
    if (share > 0 && share < 0.01) {
      return "<1%";
    }
    return share > 0.99 && share < 1 - 1e-12 ? ">99%" : Math.round(100 * share) + "%";
  }
}
