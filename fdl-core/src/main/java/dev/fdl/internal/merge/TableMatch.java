package dev.fdl.internal.merge;

import static java.util.stream.Collectors.toMap;

import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.lake.PartitionKey;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * Says which table of ours is which of theirs, and which column is which. The result keeps our
 * uuid, column ids and files, and the other side's are mapped to them.
 *
 * @param keepsTheirs whether it keeps theirs instead, since only they rebuilt the table
 */
record TableMatch(Part base, Part ours, Part theirs, boolean keepsTheirs, long highestColumnId) {
  /**
   * The table in one state.
   *
   * @param uuid empty if the base lacks it
   * @param shape with that state's own column ids
   * @param columns the result's id for each of those
   */
  record Part(String uuid, Shape shape, IdMap columns) {}

  /** The table on one side, and what is known of the base's column ids there. */
  record Side(String uuid, Shape shape, IdMap fromBase) {}

  static TableMatch of(String baseUuid, Shape base, Side ours, Side theirs) {
    if (ours.uuid().equals(baseUuid) && !theirs.uuid().equals(baseUuid)) {
      TableMatch swapped = of(baseUuid, base, theirs, ours);
      return new TableMatch(
          swapped.base,
          /* ours= */ swapped.theirs,
          /* theirs= */ swapped.ours,
          true,
          swapped.highestColumnId);
    }
    long ourEnd = ours.shape().highestColumnId() + 1;
    long baseEnd = base.highestColumnId() + 1;
    IdMap inOurs = fromBase(base, ours);
    // In a pick we may never have had one of the base's columns. It gets a new id, so that their
    // rows are copied. A shared file would hide values that a later merge must find to be new.
    boolean leftBehind =
        base.columns().stream().anyMatch(field -> inOurs.apply(field.id()).isEmpty());
    IdMap ofBase = inOurs.filled(baseEnd, leftBehind ? Math.max(ourEnd, baseEnd) : ourEnd);
    IdMap known = fromBase(base, theirs).inverse().then(ofBase);
    long firstFree = Math.max(ourEnd, ofBase.end());
    IdMap ofTheirs =
        byName(theirs.shape(), ours.shape(), known, ofBase, true)
            .filled(theirs.shape().highestColumnId() + 1, firstFree);
    return new TableMatch(
        new Part(baseUuid, base, ofBase),
        new Part(ours.uuid(), ours.shape(), IdMap.span(0, ourEnd)),
        new Part(theirs.uuid(), theirs.shape(), ofTheirs),
        false,
        Math.max(firstFree, ofTheirs.end()) - 1);
  }

  /** Maps each column to the one of its name. */
  static IdMap sameNames(Shape from, Shape to) {
    return fromBase(from, new Side("", to, IdMap.NONE));
  }

  private static IdMap fromBase(Shape base, Side side) {
    IdMap traced =
        IdMap.of(Shape.TOP, Shape.TOP).or(side.fromBase().below(base.highestColumnId() + 1));
    return byName(base, side.shape(), traced, traced, false);
  }

  /**
   * Also maps the columns whose counterpart is not known yet, to those of the same name.
   *
   * @param taken gives the ids that are spoken for
   * @param sameType whether only columns of one type are one column, as when both sides added it
   */
  private static IdMap byName(Shape from, Shape to, IdMap known, IdMap taken, boolean sameType) {
    IdMap ids = known;
    IdMap owners = taken.inverse();
    for (Shape.Field field :
        from.columns().stream().sorted(Comparator.comparingLong(Shape.Field::id)).toList()) {
      OptionalLong parent = ids.apply(field.parent());
      if (ids.apply(field.id()).isEmpty() && parent.isPresent()) {
        ids =
            to.child(parent.getAsLong(), field.name())
                .filter(twin -> owners.apply(twin.id()).isEmpty())
                .filter(twin -> !sameType || from.typeOf(field).equals(to.typeOf(twin)))
                .map(twin -> IdMap.of(field.id(), twin.id()))
                .map(ids::or)
                .orElse(ids);
      }
    }
    return ids;
  }

  private Part kept() {
    return keepsTheirs ? theirs : ours;
  }

  /** The result's uuid. */
  String uuid() {
    return kept().uuid();
  }

  /**
   * Whether a column of the result is one that the base once had, so that a side brought it back.
   */
  boolean wasDroppedInBase(Shape.Field field) {
    OptionalLong id = base.columns().inverse().apply(field.id());
    return id.isPresent() && !base.shape().has(id.getAsLong());
  }

  boolean isRebuilt() {
    return !ours.uuid().equals(theirs.uuid());
  }

  /**
   * Gives the table the result's column ids, in a private copy of a state where it has the result's
   * uuid.
   */
  void renumber(Part part, CatalogState state) {
    if (part.uuid().isEmpty()) {
      return;
    }
    LongUnaryOperator id = own -> part.columns().apply(own).orElseThrow();
    Map<Long, Long> orders =
        kept().shape().columns().stream().collect(toMap(Shape.Field::id, Shape.Field::order));
    UnaryOperator<Shape.Field> move =
        field -> {
          long now = id.applyAsLong(field.id());
          long order =
              orders.getOrDefault(now, now == field.id() && !isRebuilt() ? field.order() : now);
          return field.at(now, id.applyAsLong(field.parent()), order);
        };
    Shape own = part.shape();
    List<PartitionKey> partition =
        own.partition().stream()
            .map(key -> new PartitionKey(id.applyAsLong(key.field()), key.transform()))
            .toList();
    Shape layout = new Shape(List.of(), highestColumnId, partition, own.sort());
    state
        .state()
        .shapes()
        .put(uuid(), layout.withColumns(own.columns().stream().map(move).toList()));
    if (!part.columns().keepsIds()) {
      Map<Long, List<Shape.Field>> past = new TreeMap<>();
      state
          .table(uuid())
          .pastColumns()
          .forEach(
              (old, forms) -> past.put(id.applyAsLong(old), forms.stream().map(move).toList()));
      state.pastColumns().put(uuid(), past);
      state.state().renumberComments(uuid(), id);
    }
  }
}
