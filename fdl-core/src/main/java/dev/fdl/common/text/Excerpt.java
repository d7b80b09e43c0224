package dev.fdl.common.text;

/**
 * A value in three parts, of which the middle one is where it differs from another. However short
 * it is cut, it keeps the first and the last place in which they differ.
 */
public record Excerpt(String start, String differing, String end) {
  /** Keeps at most about {@code most} code points. */
  public static Excerpt of(String value, String other, int most) {
    int[] own = value.codePoints().toArray();
    int[] others = other.codePoints().toArray();
    int shared = Math.min(own.length, others.length);
    int head = 0;
    while (head < shared && own[head] == others[head]) {
      head++;
    }
    int tail = 0;
    while (head + tail < shared && own[own.length - 1 - tail] == others[others.length - 1 - tail]) {
      tail++;
    }
    // Both values keep the same surroundings, so that they line up.
    int around = Math.max(own.length, others.length) <= most ? most : most / 4;
    int from = Math.max(0, head - around);
    return new Excerpt(
        (from > 0 ? "..." : "") + new String(own, from, head - from),
        Text.cutMiddle(
            new String(own, head, own.length - head - tail), around == most ? most : most / 2),
        Text.cut(new String(own, own.length - tail, tail), around));
  }

  public String text() {
    return start + differing + end;
  }
}
