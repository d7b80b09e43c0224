package dev.fdl.internal.merge;

import dev.fdl.Conflict;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.store.Key;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One table's three states during a merge, and its place in the result. All use the result's uuid
 * and column ids.
 */
final class TableSides {
  /** The table on one side, and what that side did to its files since the base. */
  static final class Side {
    final TableState table;
    final TableMatch.Part part;
    final Lineage fromBase;
    final Shape shape;
    final Map<FileId, Optional<Key>> files;
    final List<FileId> added;

    /** The base's files that are gone, or have other deletes. */
    final Set<FileId> touched;

    private Side(
        TableState table, TableMatch.Part part, Lineage fromBase, Map<FileId, Optional<Key>> base) {
      this.table = table;
      this.part = part;
      this.fromBase = fromBase;
      this.shape = table.shape();
      this.files = table.files();
      this.added = files.keySet().stream().filter(file -> !base.containsKey(file)).toList();
      this.touched = LakeState.differing(base, files);
      touched.retainAll(base.keySet());
    }

    boolean changedFiles() {
      return !added.isEmpty() || !touched.isEmpty();
    }

    /** Whether it may have updated a row of the base. */
    boolean mayHaveUpdated() {
      return !added.isEmpty() && !touched.isEmpty();
    }

    boolean has(Shape.Field field) {
      return shape.has(field.id());
    }
  }

  final TableMatch match;
  final String uuid;

  /** What conflicts call the table. */
  final String name;

  /** The base need not have the table. Its shape then has no columns. */
  final TableState base;

  final Shape baseShape;
  final Side ours;
  final Side theirs;
  final LakeState merged;
  private final Settlement settlement;

  /** {@code sides} must be {@link Sides#aligned aligned}. */
  TableSides(TableMatch match, Sides sides, LakeState merged, Settlement settlement) {
    this.match = match;
    this.uuid = match.uuid();
    LakeState was = sides.base().state();
    this.name = was.nameOf(uuid).or(() -> sides.ours().state().nameOf(uuid)).orElseThrow();
    this.base = sides.base().table(uuid);
    this.baseShape =
        isInBase()
            ? base.shape()
            : new Shape(List.of(), match.highestColumnId(), List.of(), List.of());
    Map<FileId, Optional<Key>> files = base.files();
    this.ours = new Side(sides.ours().table(uuid), match.ours(), sides.toOurs(), files);
    this.theirs = new Side(sides.theirs().table(uuid), match.theirs(), sides.toTheirs(), files);
    this.merged = merged;
    this.settlement = settlement;
  }

  boolean isInBase() {
    return !match.base().uuid().isEmpty();
  }

  /** The side whose files the result starts from. */
  Side kept() {
    return match.keepsTheirs() ? theirs : ours;
  }

  Side other(Side side) {
    return side == ours ? theirs : ours;
  }

  /** The side that wins this table's conflicts. */
  Side winner() {
    return settlement.oursWins(name) ? ours : theirs;
  }

  /** The result's shape, as far as it is decided. */
  Shape shape() {
    return merged.shape(uuid);
  }

  void setShape(Shape shape) {
    merged.shapes().put(uuid, shape);
  }

  /** Notes a conflict over one value, and tells whether ours stands. */
  boolean conflict(Conflict.Reason reason, String detail) {
    return settlement.oursWins(new Conflict(name, reason, detail));
  }

  /** Notes a conflict that only the winner's whole table can settle. */
  void conflictOverTable(Conflict.Reason reason, String detail) {
    Stream<String> uuids =
        Stream.of(match.base(), match.ours(), match.theirs()).map(TableMatch.Part::uuid);
    settlement.conflictOver(
        new Conflict(name, reason, detail + ". The side that you choose gives the whole table"),
        uuids.filter(id -> !id.isEmpty()).toArray(String[]::new));
  }
}
