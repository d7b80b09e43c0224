package dev.fdl.cli.output;

import dev.fdl.Conflict;
import dev.fdl.common.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Conflicts as text: each table with its reason, and its first rows. */
public final class ConflictLines {
  private static final int MOST_ROWS = 20;
  private static final int MAX_VALUE = 40;

  private ConflictLines() {}

  public static List<String> of(List<Conflict> conflicts) {
    List<String> lines = new ArrayList<>();
    for (Conflict conflict : conflicts) {
      lines.add("  " + Terminal.oneLine(conflict.name() + ": " + conflict.detail()));
      if (conflict.rows().isEmpty()) {
        continue;
      }
      List<List<String>> table = new ArrayList<>();
      table.add(List.of("row", "conflict", "column", "base", "ours", "theirs"));
      conflict.rows().stream().limit(MOST_ROWS).map(ConflictLines::cells).forEach(table::add);
      Columns.align(table).forEach(line -> lines.add("    " + line));
      if (conflict.count() > MOST_ROWS) {
        lines.add("    and " + Text.grouped(conflict.count() - MOST_ROWS) + " more");
      }
    }
    return lines;
  }

  private static List<String> cells(Conflict.Row row) {
    String key = CellText.key(row.key());
    String kind = row.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    if (row.column() == null) {
      return List.of(key, kind);
    }
    return List.of(
        key,
        kind,
        Terminal.oneLine(row.column()),
        row.kind() == Conflict.Kind.BOTH_INSERTED
            ? "(none)"
            : value(row.base(), row.ours() == null ? row.theirs() : row.ours()),
        row.kind() == Conflict.Kind.DELETED_BY_OURS
            ? "(deleted)"
            : value(row.ours(), row.theirs() == null ? row.base() : row.theirs()),
        row.kind() == Conflict.Kind.DELETED_BY_THEIRS
            ? "(deleted)"
            : value(row.theirs(), row.ours() == null ? row.base() : row.ours()));
  }

  private static String value(@Nullable String value, @Nullable String other) {
    return CellText.value(value, other, MAX_VALUE);
  }
}
