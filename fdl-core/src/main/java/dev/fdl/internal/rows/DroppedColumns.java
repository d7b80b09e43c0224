package dev.fdl.internal.rows;

import static java.util.stream.Collectors.joining;

import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.internal.ducklake.state.Types;
import dev.fdl.store.Key;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Finds the files that still hold values of a column or nested field that was dropped. It reads
 * them with those columns put back, since merges and compaction make a file's age tell nothing.
 */
public final class DroppedColumns {
  private DroppedColumns() {}

  /** Looks among a table's live data files. A value in a deleted row counts. */
  public static Set<Key> filesHolding(RowEngine engine, CatalogState state, String table)
      throws IOException, SQLException {
    Shape live = state.state().shape(table);
    List<Shape.Field> dropped =
        state.table(table).pastColumns().values().stream()
            .map(DroppedColumns::widest)
            .filter(field -> !live.has(field.id()))
            .toList();
    if (dropped.isEmpty() || state.size(table).files() == 0) {
      return Set.of();
    }
    Shape ever = withBack(live, dropped);
    Cells cells = new Cells(ever);
    String holds =
        dropped.stream()
            .filter(field -> field.parent() == Shape.TOP || live.has(field.parent()))
            .map(field -> cells.valuesOf(ever.field(field.id()).orElseThrow()))
            .map(values -> "len(list_filter(" + values + ", lambda v: v IS NOT NULL)) > 0")
            .collect(joining(", ", "list_contains([", "], true)"));
    TableState all = state.table(table).withAllFiles();
    TableSide side = new TableSide(all, cells.readAs(ever, IdMap.SAME));
    all.lake().state().files().replaceAll((file, deletes) -> Optional.empty());
    MovedRows moved = new MovedRows(engine);
    String numbers =
        engine.keepInOrder(
            "SELECT DISTINCT %s FROM (%s) WHERE %s"
                .formatted(MovedRows.fileOf("place"), moved.all(side), holds));
    return Set.copyOf(engine.db().list("FROM " + numbers, row -> moved.file(row.getLong(1)).key()));
  }

  private static Shape.Field widest(List<Shape.Field> forms) {
    return forms.stream()
        .reduce((one, other) -> Types.holds(one.type(), other.type()) ? other : one)
        .orElseThrow();
  }

  /** A field that is put back reads as null where a file lacks it, and takes no sibling's name. */
  private static Shape withBack(Shape live, List<Shape.Field> dropped) {
    List<Shape.Field> fields = new ArrayList<>(live.columns());
    for (Shape.Field field : dropped) {
      boolean isOfListOrMap =
          fields.stream()
              .anyMatch(parent -> parent.id() == field.parent() && !parent.type().equals("struct"));
      fields.add(
          new Shape.Field(
              field.id(),
              field.parent(),
              field.order(),
              isOfListOrMap ? field.name() : UUID.randomUUID().toString(),
              field.type(),
              Optional.empty(),
              new Shape.Default(Optional.empty(), Optional.empty(), Optional.empty()),
              true));
    }
    return live.withColumns(fields);
  }
}
