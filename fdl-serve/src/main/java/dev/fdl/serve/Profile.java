package dev.fdl.serve;

import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a column holds, in words and bars. It has a histogram, its commonest values or a remark.
 *
 * @param nulls their share of all rows
 */
record Profile(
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
  }

  record Range(String min, String max) {}

  record Histogram(int width, List<Bar> bars) {}

  /** In hundredths of the tallest. */
  record Bar(int x, long y, long height, String share) {}

  /** A value, with its share of the rows in words and as a bar's width. */
  record Common(String value, String share, long width) {}

  /** Takes the least and the greatest value, if there are such, and a sample without its nulls. */
  static Profile of(Field column, long rows, long values, List<Point> bounds, List<Point> sample) {
    String nulls = percent(rows == 0 ? 0 : (rows - values) / (double) rows);
    Optional<Range> range =
        bounds.stream()
            .findFirst()
            .map(
                min ->
                    new Range(
                        Text.cut(min.text(), MAX_VALUE),
                        Text.cut(bounds.get(1).text(), MAX_VALUE)));
    if (sample.isEmpty()) {
      return new Profile(
          nulls,
          range,
          Optional.empty(),
          List.of(),
          values == 0 ? "No values" : "Too few values to sample");
    }
    double shareOfOne = values / (double) rows / sample.size();
    Map<Point, Long> counts =
        sample.stream().collect(Collectors.groupingBy(point -> point, Collectors.counting()));
    ColumnKind kind = ColumnKind.of(column);
    if ((kind == ColumnKind.NUMBER || kind == ColumnKind.TIME) && counts.size() > COMMONEST) {
      return new Profile(
          nulls, range, Optional.of(histogram(bounds, sample, shareOfOne)), List.of(), "");
    }
    if (counts.size() == sample.size() && counts.size() > COMMONEST) {
      return new Profile(
          nulls,
          range,
          Optional.empty(),
          List.of(),
          sample.size() == values ? "All values differ" : "All sampled values differ");
    }
    List<Common> commonest =
        counts.entrySet().stream()
            .sorted(
                Map.Entry.<Point, Long>comparingByValue()
                    .reversed()
                    .thenComparing(entry -> entry.getKey().text()))
            .limit(COMMONEST)
            .map(
                entry ->
                    new Common(
                        Text.cut(entry.getKey().text(), MAX_VALUE),
                        percent(entry.getValue() * shareOfOne),
                        Math.max(1, Math.round(100 * entry.getValue() * shareOfOne))))
            .toList();
    return new Profile(nulls, range, Optional.empty(), commonest, "");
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
      counts[
          Math.min(
              counts.length - 1,
              (int) ((place / 2 - axis.getMin() / 2) / halfSpan * counts.length))]++;
    }
    long tallest = Arrays.stream(counts).max().orElseThrow();
    return new Histogram(
        counts.length,
        IntStream.range(0, counts.length)
            .filter(bin -> counts[bin] > 0)
            .mapToObj(
                bin -> {
                  long height = Math.max(4, 100 * counts[bin] / tallest);
                  return new Bar(bin, 100 - height, height, percent(counts[bin] * shareOfOne));
                })
            .toList());
  }

  /** Only none is 0%, and only all is 100%. */
  private static String percent(double share) {
    if (share > 0 && share < 0.01) {
      return "<1%";
    }
    return share > 0.99 && share < 1 - 1e-12 ? ">99%" : Math.round(100 * share) + "%";
  }
}
