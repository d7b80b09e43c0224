package dev.fdl.serve.internal.rows;

import dev.fdl.common.text.Text;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The columns that a page shows. An address names them by number, as in {@code 1-3,7}, since the
 * names of hundreds would not fit in it.
 *
 * @param chosen their positions from 0, in order. With none, a page shows the first ones.
 */
public record ColumnChoice(List<Integer> chosen) {
  public static final int AT_ONCE = 200;
  public static final ColumnChoice FIRST = new ColumnChoice(List.of());

  public static ColumnChoice range(int from, int to) {
    return new ColumnChoice(IntStream.range(from, to).boxed().toList());
  }

  static ColumnChoice parse(List<String> words, int columns) {
    Set<Integer> chosen = new TreeSet<>();
    for (String range : words.stream().flatMap(word -> Stream.of(word.split(",", -1))).toList()) {
      int[] ends =
          range.matches("\\d{1,9}(-\\d{1,9})?")
              ? Stream.of(range.split("-", -1)).mapToInt(Integer::parseInt).sorted().toArray()
              : new int[] {0};
      if (ends[0] < 1 || ends[ends.length - 1] > columns) {
        throw Refusal.bad(
            "The columns are numbered from 1 to %d, and %s is not among them."
                .formatted(columns, Text.quote(range)));
      }
      chosen.addAll(range(ends[0] - 1, ends[ends.length - 1]).chosen());
    }
    if (chosen.size() > AT_ONCE) {
      throw Refusal.bad(
          "A page shows up to " + AT_ONCE + " columns. Choose fewer, or download the table.");
    }
    return new ColumnChoice(List.copyOf(chosen));
  }

  /** The positions to show, of so many columns. */
  public List<Integer> among(int columns) {
    return chosen.isEmpty() ? range(0, Math.min(AT_ONCE, columns)).chosen() : chosen;
  }

  /** What {@link #parse} reads back. */
  String word() {
    StringJoiner word = new StringJoiner(",");
    int start = 0;
    for (int end = 0; end < chosen.size(); end++) {
      if (end + 1 == chosen.size() || chosen.get(end + 1) != chosen.get(end) + 1) {
        word.add((start == end ? "" : (chosen.get(start) + 1) + "-") + (chosen.get(end) + 1));
        start = end + 1;
      }
    }
    return word.toString();
  }
}
