package dev.fdl.internal.merge;

import dev.fdl.Conflict.Reason;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.Types;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks the files that one side wrote against a shape that the other side had a hand in. */
final class ShapeCheck {
  /**
   * A conflict.
   *
   * @param relaxed the shape without what the files do not fit, if there is one
   * @param alwaysRelaxes whoever wins, since a column that comes back must not cost the later rows
   */
  record Misfit(Reason reason, String detail, Optional<Shape> relaxed, boolean alwaysRelaxes) {}

  private final TableMatch table;
  private final SideChanges side;
  private final Shape merged;

  ShapeCheck(TableMatch table, SideChanges side, Shape merged) {
    this.table = table;
    this.side = side;
    this.merged = merged;
  }

  Optional<Misfit> firstMisfit() throws SQLException {
    if (!side.any() || merged.equals(side.shape)) {
      return Optional.empty();
    }
    boolean adds = !side.added.isEmpty();
    // DuckLake skips files by their bucket without asking how they were partitioned.
    if (adds
        && !merged.partition().equals(side.shape.partition())
        && merged.partition().stream().anyMatch(key -> key.transform().startsWith("bucket"))) {
      return Optional.of(
          new Misfit(
              Reason.BUCKET,
              "one side partitioned it by bucket, and the other added files",
              Optional.of(
                  new Shape(
                      merged.columns(),
                      merged.highestColumnId(),
                      side.shape.partition(),
                      merged.sort())),
              false));
    }
    for (Shape.Field field : merged.columns()) {
      if (adds && mayNotFit(field)) {
        return Optional.of(
            new Misfit(
                Reason.SHAPE,
                "one side reverted or retyped column "
                    + merged.path(field)
                    + ", and the other wrote files that may not fit it",
                Optional.empty(),
                false));
      } else if (field.parent() == Shape.TOP && !field.nullable() && mayHoldNull(field)) {
        List<Shape.Field> relaxed =
            merged.columns().stream()
                .map(
                    other ->
                        other.equals(field) ? field.with(field.name(), field.type(), true) : other)
                .toList();
        return Optional.of(
            new Misfit(
                Reason.NOT_NULL,
                "one side made "
                    + field.name()
                    + " NOT NULL, and the other added rows that may be null there",
                Optional.of(merged.withColumns(relaxed)),
                table.wasDroppedInBase(field)));
      }
    }
    return Optional.empty();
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
            table.wasDroppedInBase(field)
                && side.shape.field(field.parent()).isPresent()
                && side.mayHaveUpdated());
  }

  private boolean mayHoldNull(Shape.Field field) throws SQLException {
    Optional<Shape.Field> was = side.shape.field(field.id());
    if (was.isEmpty()) {
      return field.initialDefault().filter(value -> !value.equalsIgnoreCase("NULL")).isEmpty();
    }
    List<Long> written =
        Stream.concat(side.added.stream(), side.touched.stream().filter(side.files::containsKey))
            .map(file -> side.state.row(file).id())
            .toList();
    return was.get().nullable()
        && !side.state.hasNoNulls(
            table.uuid(), side.part.columns().inverse().apply(field.id()).orElseThrow(), written);
  }
}
