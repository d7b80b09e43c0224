package dev.fdl.serve.internal.pages;

import static java.util.stream.Collectors.joining;

import dev.fdl.Size;
import dev.fdl.Version;
import dev.fdl.VersionNames;
import dev.fdl.common.text.Text;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Rows over a line of versions. Positions are percentages, so it fits any width while its labels
 * keep their size.
 */
final class RowChart {
  private static final int MAX_DOTS = 40;
  private static final int BUCKETS = 200;

  record Dot(String x, String y, String page, String title, String rows) {}

  private RowChart() {}

  /** Takes the oldest first, and leaves out those whose records give no size. */
  static Optional<Model> of(List<Version> versions, VersionNames names) {
    List<Version> sized = versions.stream().filter(version -> rows(version) >= 0).toList();
    if (sized.isEmpty()) {
      return Optional.empty();
    }
    Version first = sized.get(0);
    Version last = sized.get(sized.size() - 1);
    double top = roundTop(sized.stream().mapToLong(RowChart::rows).max().orElseThrow());
    List<Dot> dots = new ArrayList<>();
    for (Version version : extremes(sized)) {
      double x =
          sized.size() == 1
              ? 0.5
              : (version.seq() - first.seq()) / (double) (last.seq() - first.seq());
      String y = percent(1 - rows(version) / top);
      String page = PagePaths.version(version.id());
      dots.add(new Dot(percent(x), y, page, title(version, names), Text.grouped(rows(version))));
    }
    return Optional.of(
        Model.of("line", dots.stream().map(dot -> dot.x() + "," + dot.y()).collect(joining(" ")))
            // More dots than this could not be told apart.
            .with("dots", sized.size() > MAX_DOTS ? List.of() : dots)
            .with("start", dots.get(0))
            .with("end", dots.get(dots.size() - 1))
            .with("ticks", List.of(tick(top), tick(top / 2), "0"))
            .with("first", names.name(first))
            .with("last", sized.size() == 1 ? "" : names.name(last)));
  }

  private static long rows(Version version) {
    return version.size().map(Size::rows).orElse(-1L);
  }

  private static String title(Version version, VersionNames names) {
    return Text.count(rows(version), "row") + " in " + names.name(version);
  }

  /** Thins a long history, keeping both ends and every stretch's peak and trough. */
  private static List<Version> extremes(List<Version> all) {
    int stretch = (all.size() + BUCKETS - 1) / BUCKETS;
    TreeSet<Version> kept = new TreeSet<>(Comparator.comparingLong(Version::seq));
    kept.addAll(List.of(all.get(0), all.get(all.size() - 1)));
    for (int start = 0; start < all.size(); start += stretch) {
      List<Version> part = all.subList(start, Math.min(all.size(), start + stretch));
      kept.add(Collections.min(part, Comparator.comparingLong(RowChart::rows)));
      kept.add(Collections.max(part, Comparator.comparingLong(RowChart::rows)));
    }
    return List.copyOf(kept);
  }

  /** The least round number that holds the rows, and has a whole half. */
  private static double roundTop(long rows) {
    for (double unit = 1; ; unit *= 10) {
      for (int step : new int[] {2, 4, 6, 8, 10}) {
        if (step * unit >= (double) rows) {
          return step * unit;
        }
      }
    }
  }

  private static String tick(double rows) {
    return NumberFormat.getCompactNumberInstance(Locale.US, NumberFormat.Style.SHORT).format(rows);
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.2f", share * 100);
  }
}
