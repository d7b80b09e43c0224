package dev.fdl.internal.merge;

import dev.fdl.Conflict.Reason;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.Types;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks that the files which one side wrote fit the merged shape, which may have the other side's
 * changes.
 */
final class ShapeCheck {
  private final TableSides table;
  private final TableSides.Side side;

  ShapeCheck(TableSides table, TableSides.Side side) {
    this.table = table;
    this.side = side;
  }

  /**
   * Notes each conflict. If this side wins it, the shape loses just the rule that the files break.
   * Returns false if instead the winner must give the whole table.
   */
  boolean passes() throws SQLException {
    Shape merged = table.shape();
    if (!side.changedFiles() || merged.equals(side.shape)) {
      return true;
    }
    boolean adds = !side.added.isEmpty();
    boolean wins = table.winner() == side;
    // DuckLake skips files by their bucket without asking how they were partitioned. A commit
    // would rewrite them, but a pull or an open merge is read before there is any commit.
    if (adds
        && !merged.partition().equals(side.shape.partition())
        && merged.partition().stream().anyMatch(key -> key.transform().startsWith("bucket"))) {
      Shape relaxed =
          new Shape(
              merged.columns(), merged.highestColumnId(), side.shape.partition(), merged.sort());
      return relax(
          wins,
          relaxed,
          Reason.BUCKET,
          "one side partitioned it by bucket, and the other added files");
    }
    for (Shape.Field field : merged.columns()) {
      if (adds && mayNotFit(field)) {
        table.conflictOverTable(
            Reason.SHAPE,
            "one side reverted or retyped column "
                + merged.path(field)
                + ", and the other wrote files that may not fit it");
        return false;
      } else if (field.parent() == Shape.TOP && !field.nullable() && mayHoldNull(field)) {
        List<Shape.Field> columns = new ArrayList<>(merged.columns());
        columns.set(columns.indexOf(field), field.with(field.name(), field.type(), true));
        // Whoever wins, a column that a revert brings back must not cost the rows written since.
        return relax(
            wins || table.match.wasDroppedInBase(field),
            merged.withColumns(columns),
            Reason.NOT_NULL,
            "one side made "
                + field.name()
                + " NOT NULL, and the other added rows that may be null there");
      }
    }
    return true;
  }

  private boolean relax(boolean may, Shape relaxed, Reason reason, String detail)
      throws SQLException {
    if (!may) {
      table.conflictOverTable(reason, detail);
      return false;
    }
    table.conflict(reason, detail);
    table.setShape(relaxed);
    return passes();
  }

  /**
   * Whether the type may not hold every value of the earlier one, or a dropped field is back inside
   * cells that were written without it.
   */
  private boolean mayNotFit(Shape.Field field) {
    return side.shape
        .field(field.id())
        .map(was -> !Types.holds(was.type(), field.type()))
        .orElse(
            table.match.wasDroppedInBase(field)
                && side.shape.has(field.parent())
                && side.mayHaveUpdated());
  }

  private boolean mayHoldNull(Shape.Field field) throws SQLException {
    Optional<Shape.Field> was = side.shape.field(field.id());
    if (was.isEmpty()) {
      return field.initialDefault().filter(value -> !value.equalsIgnoreCase("NULL")).isEmpty();
    }
    List<Long> written =
        Stream.concat(side.added.stream(), side.touched.stream().filter(side.files::containsKey))
            .map(file -> side.table.lake().row(file).id())
            .toList();
    return was.get().nullable()
        && !side.table.hasNoNulls(
            side.part.columns().inverse().apply(field.id()).orElseThrow(), written);
  }
}
