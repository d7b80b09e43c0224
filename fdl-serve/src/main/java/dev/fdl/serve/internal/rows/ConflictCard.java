package dev.fdl.serve.internal.rows;

import static java.util.Objects.requireNonNullElse;

import dev.fdl.Conflict;
import dev.fdl.common.text.Text;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Why a table does not merge, and the first of its rows that conflict. */
public record ConflictCard(String name, String detail, List<Row> rows, String note) {
  private static final int SHOWN = 20;

  /** One cell, or with no column one whole row. */
  record Row(String key, String kind, String column, Cell base, Cell ours, Cell theirs) {}

  static ConflictCard of(Conflict conflict) {
    return new ConflictCard(
        conflict.name(),
        conflict.detail(),
        conflict.rows().stream().limit(SHOWN).map(ConflictCard::row).toList(),
        conflict.count() > SHOWN
            ? "These are " + SHOWN + " of " + Text.count(conflict.count(), "conflict") + "."
            : "");
  }

  private static Row row(Conflict.Row row) {
    Cell none = new Cell("no row", "null");
    Conflict.Kind kind = row.kind();
    return new Row(
        Cell.key(row.key()),
        words(kind),
        requireNonNullElse(row.column(), ""),
        kind == Conflict.Kind.BOTH_INSERTED
            ? none
            : value(row, row.base(), row.ours() == null ? row.theirs() : row.ours()),
        kind == Conflict.Kind.DELETED_BY_OURS
            ? none
            : value(row, row.ours(), row.theirs() == null ? row.base() : row.theirs()),
        kind == Conflict.Kind.DELETED_BY_THEIRS
            ? none
            : value(row, row.theirs(), row.ours() == null ? row.base() : row.ours()));
  }

  private static Cell value(Conflict.Row row, @Nullable String value, @Nullable String other) {
    return row.column() == null && value == null ? new Cell("", "") : Cell.beside(value, other);
  }

  private static String words(Conflict.Kind kind) {
    return kind.name()
        .toLowerCase(Locale.ROOT)
        .replace('_', ' ')
        .replace("by ours", "there")
        .replace("by theirs", "on the branch");
  }
}
