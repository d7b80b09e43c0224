package dev.fdl.internal.ducklake.state;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Which row or column ids of one catalog are which of another. It is one to one, and leaves out the
 * ids that have no known counterpart.
 *
 * @param ranges sorted, and not overlapping
 */
public record IdMap(List<Range> ranges) {
  /** DuckLake gives ids from here on to the rows of an open transaction, and so repeats them. */
  public static final long LIMIT = 1_000_000_000_000_000_000L;

  public static final IdMap NONE = new IdMap(List.of());
  public static final IdMap SAME = span(0, LIMIT);

  /** The ids from {@code start} to just before {@code end}, each of which gains {@code shift}. */
  public record Range(long start, long end, long shift) {}

  public IdMap {
    List<Range> joined = new ArrayList<>();
    for (Range range : ranges.stream().sorted(Comparator.comparingLong(Range::start)).toList()) {
      Range last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last != null && last.end() == range.start() && last.shift() == range.shift()) {
        joined.set(joined.size() - 1, new Range(last.start(), range.end(), last.shift()));
      } else if (range.start() < range.end()) {
        joined.add(range);
      }
    }
    ranges = List.copyOf(joined);
  }

  /** Maps these ids to themselves. */
  public static IdMap span(long start, long end) {
    return new IdMap(List.of(new Range(start, end, 0)));
  }

  public static IdMap of(long from, long to) {
    return new IdMap(List.of(new Range(from, from + 1, to - from)));
  }

  public static IdMap of(Map<Long, Long> ids) {
    return new IdMap(
        ids.entrySet().stream()
            .flatMap(id -> of(id.getKey(), id.getValue()).ranges.stream())
            .toList());
  }

  public OptionalLong apply(long id) {
    return startOf(id, 1);
  }

  /** Where a run of ids starts on the other side, if it is one run there too. */
  public OptionalLong startOf(long first, long count) {
    return ranges.stream()
        .filter(r -> r.start() <= first && first + count <= r.end())
        .mapToLong(r -> first + r.shift())
        .findFirst();
  }

  public boolean isEmpty() {
    return ranges.isEmpty();
  }

  /** Whether no id changes. */
  public boolean keepsIds() {
    return ranges.stream().allMatch(range -> range.shift() == 0);
  }

  /** Just above the highest id that it gives. */
  public long end() {
    return ranges.stream().mapToLong(range -> range.end() + range.shift()).max().orElse(0);
  }

  public IdMap inverse() {
    return new IdMap(
        ranges.stream()
            .map(r -> new Range(r.start() + r.shift(), r.end() + r.shift(), -r.shift()))
            .toList());
  }

  public IdMap then(IdMap next) {
    List<Range> both = new ArrayList<>();
    for (Range first : ranges) {
      for (Range second : next.ranges) {
        long start = Math.max(first.start(), second.start() - first.shift());
        long end = Math.min(first.end(), second.end() - first.shift());
        if (start < end) {
          both.add(new Range(start, end, first.shift() + second.shift()));
        }
      }
    }
    return new IdMap(both);
  }

  public IdMap below(long bound) {
    return span(0, bound).then(this);
  }

  /** Maps the ids that this leaves out, to themselves. */
  public IdMap gaps() {
    List<Range> gaps = new ArrayList<>();
    long next = 0;
    for (Range range : ranges) {
      gaps.add(new Range(next, range.start(), 0));
      next = range.end();
    }
    gaps.add(new Range(next, LIMIT, 0));
    return new IdMap(gaps);
  }

  /** This, and as much of the other as does not contradict it. */
  public IdMap or(IdMap other) {
    List<Range> all = new ArrayList<>(ranges);
    all.addAll(gaps().then(other).then(inverse().gaps()).ranges);
    return new IdMap(all);
  }

  /**
   * Also maps the ids below a bound that this leaves out, to unused ids from {@code firstFree} on.
   * An id that is itself unused stays as it is.
   */
  public IdMap filled(long bound, long firstFree) {
    List<Range> all = new ArrayList<>(ranges);
    long free = Math.max(firstFree, end());
    for (Range gap : gaps().below(bound).ranges) {
      long shift = Math.max(0, free - gap.start());
      all.add(new Range(gap.start(), gap.end(), shift));
      free = gap.end() + shift;
    }
    return new IdMap(all);
  }

  /** SQL that maps an id, or gives NULL. */
  public String sql(String id) {
    return ranges.stream()
        .map(
            r ->
                " WHEN %1$s >= %2$d AND %1$s < %3$d THEN %1$s + %4$d"
                    .formatted(id, r.start(), r.end(), r.shift()))
        .collect(joining("", "CASE WHEN false THEN 0::BIGINT", " END"));
  }
}
