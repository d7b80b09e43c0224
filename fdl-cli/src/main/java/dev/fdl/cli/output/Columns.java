package dev.fdl.cli.output;

import java.util.Arrays;
import java.util.List;

/** Lines up cells that are already safe to print. */
public final class Columns {
  private static final int MAX_PADDED = 60;

  private final int[] widths;

  /** Takes its widths from these rows. A later, wider cell only shifts its own line. */
  public Columns(List<List<String>> rows) {
    widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], Math.min(width(row.get(i)), MAX_PADDED));
      }
    }
  }

  public static List<String> align(List<List<String>> rows) {
    return rows.stream().map(new Columns(rows)::line).toList();
  }

  public String line(List<String> row) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < row.size(); i++) {
      line.append(row.get(i));
      if (i < row.size() - 1) {
        line.append(" ".repeat(Math.max(0, widths[i] - width(row.get(i))) + 2));
      }
    }
    return line.toString();
  }

  public String rule() {
    return line(Arrays.stream(widths).mapToObj("-"::repeat).toList());
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
