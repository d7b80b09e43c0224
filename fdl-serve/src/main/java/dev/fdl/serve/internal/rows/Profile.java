package dev.fdl.serve.internal.rows;

import dev.fdl.common.text.RowText;
import dev.fdl.common.text.Text;
import dev.fdl.lake.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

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

  private static final int COMMONEST = 4;
  private static final int MAX_VALUE = 40;

  /** A value, and its place on an axis. That is NaN for one that has none, such as infinity. */
  record Point(double place, String text) {
    static Point parse(String both) {
      int space = both.indexOf(' ');
      return new Point(Double.parseDouble(both.substring(0, space)), both.substring(space + 1));
    }

    String shown() {
      return RowText.value(Text.cut(text, MAX_VALUE));
    }
  }

  record Range(String min, String max) {}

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
      histogram = Optional.of(Histogram.of(bounds, sample, shareOfOne));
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

  /** Rounds a share, but never to 0% or 100%. */
  static String percent(double share) {
    if (share > 0 && share < 0.01) {
      return "<1%";
    }
    return share > 0.99 && share < 1 - 1e-12 ? ">99%" : Math.round(100 * share) + "%";
  }
}
