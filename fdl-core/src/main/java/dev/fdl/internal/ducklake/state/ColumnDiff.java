package dev.fdl.internal.ducklake.state;

import dev.fdl.lake.PartitionKey;
import java.util.List;

/** Lists the changes to one table's columns, partitioning and sort order. */
final class ColumnDiff {
  private final TablePair pair;
  private final ChangeList changes;
  private final IdMap earlierIds;
  private final IdMap laterIds;

  ColumnDiff(TablePair pair, ChangeList changes) {
    this.pair = pair;
    this.changes = changes;
    this.earlierIds = pair.earlierIds();
    this.laterIds = earlierIds.inverse();
  }

  void run() {
    compareChildren(Shape.TOP, Shape.TOP);
    Shape before = pair.before().shape();
    Shape after = pair.after().shape();
    List<PartitionKey> partition =
        before.partition().stream()
            .map(key -> new PartitionKey(laterIds.apply(key.field()).orElse(0), key.transform()))
            .toList();
    if (!partition.equals(after.partition())) {
      changes.value("change_partitioning", before.describePartition(), after.describePartition());
    }
    changes.value("change_sort", before.describeSort(), after.describeSort());
  }

  private void compareChildren(long oldParent, long newParent) {
    Shape before = pair.before().shape();
    Shape after = pair.after().shape();
    for (Shape.Field old : before.children(oldParent)) {
      if (laterIds.apply(old.id()).isEmpty()) {
        changes.column(before.path(old)).add("drop_column", before.typeOf(old), "", true);
      }
    }
    for (Shape.Field field : after.children(newParent)) {
      ChangeList column = changes.column(after.path(field));
      earlierIds
          .apply(field.id())
          .ifPresentOrElse(
              id -> compare(before.field(id).orElseThrow(), field, column),
              () -> column.add("add_column", "", after.typeOf(field), false));
    }
  }

  private void compare(Shape.Field old, Shape.Field field, ChangeList column) {
    if (!old.name().equals(field.name())) {
      column.add("rename_column", old.name(), field.name(), true);
    }
    if (!old.type().equals(field.type())) {
      column.add("change_type", old.type(), field.type(), !Types.widens(old.type(), field.type()));
    }
    if (old.nullable() != field.nullable() && field.parent() == Shape.TOP) {
      column.add(field.nullable() ? "drop_not_null" : "set_not_null", "", "", !field.nullable());
    }
    column.value("change_default", defaultOf(old), defaultOf(field));
    column.value("change_comment", commentOf(pair.before(), old), commentOf(pair.after(), field));
    if (field.isNested()) {
      compareChildren(old.id(), field.id());
    }
  }

  private static String commentOf(TableState table, Shape.Field field) {
    return table.lake().state().comment(table.uuid(), field.id()).orElse("");
  }

  private static String defaultOf(Shape.Field field) {
    return field.newRowDefault().value().filter(value -> !value.equals("NULL")).orElse("");
  }
}
