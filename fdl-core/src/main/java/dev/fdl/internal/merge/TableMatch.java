package dev.fdl.internal.merge;

import static java.util.stream.Collectors.toMap;

import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState.Setting;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.lake.PartitionKey;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * One table that both sides have. The <i>host</i> is the side whose uuid, column ids and files the
 * result keeps: the one that rebuilt the table or, failing that, ours. The other is the
 * <i>guest</i>.
 */
record TableMatch(Part base, Part ours, Part theirs, boolean theirsIsHost, long highestColumnId) {
  private static final Shape NO_COLUMNS = new Shape(List.of(), 0, List.of(), List.of());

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

  static TableMatch of(String baseUuid, Optional<Shape> baseShape, Side ours, Side theirs) {
    Shape base = baseShape.orElse(NO_COLUMNS);
    boolean theirsIsHost = ours.uuid().equals(baseUuid) && !theirs.uuid().equals(baseUuid);
    Side host = theirsIsHost ? theirs : ours;
    Side guest = theirsIsHost ? ours : theirs;
    long hostEnd = host.shape().highestColumnId() + 1;
    IdMap inHost = fromBase(base, host);
    long baseEnd = base.highestColumnId() + 1;
    // In a pick the host may never have had a column. A new id for it makes the rows be copied,
    // since a
    // shared file would hide values that a later merge must find to be new.
    boolean leftBehind =
        base.columns().stream().anyMatch(field -> inHost.apply(field.id()).isEmpty());
    IdMap ofBase = inHost.filled(baseEnd, leftBehind ? Math.max(hostEnd, baseEnd) : hostEnd);
    IdMap known = fromBase(base, guest).inverse().then(ofBase);
    IdMap ofGuest =
        byName(guest.shape(), host.shape(), known, ofBase, true)
            .filled(guest.shape().highestColumnId() + 1, Math.max(hostEnd, ofBase.end()));
    Part hostPart = new Part(host.uuid(), host.shape(), IdMap.span(0, hostEnd));
    Part guestPart = new Part(guest.uuid(), guest.shape(), ofGuest);
    return new TableMatch(
        new Part(baseUuid, base, ofBase),
        theirsIsHost ? guestPart : hostPart,
        theirsIsHost ? hostPart : guestPart,
        theirsIsHost,
        Math.max(hostEnd, Math.max(ofBase.end(), ofGuest.end())) - 1);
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
        Optional<Shape.Field> twin =
            to.child(parent.getAsLong(), field.name())
                .filter(
                    other ->
                        owners.apply(other.id()).isEmpty()
                            && (!sameType || from.typeOf(field).equals(to.typeOf(other))));
        if (twin.isPresent()) {
          ids = ids.or(IdMap.of(field.id(), twin.get().id()));
        }
      }
    }
    return ids;
  }

  Part host() {
    return theirsIsHost ? theirs : ours;
  }

  Part guest() {
    return theirsIsHost ? ours : theirs;
  }

  String uuid() {
    return host().uuid();
  }

  /**
   * Whether a column of the result is one that the base once had, so that a side brought it back.
   */
  boolean wasDroppedInBase(Shape.Field field) {
    OptionalLong id = base.columns().inverse().apply(field.id());
    return id.isPresent() && base.shape().field(id.getAsLong()).isEmpty();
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
        host().shape().columns().stream().collect(toMap(Shape.Field::id, Shape.Field::order));
    UnaryOperator<Shape.Field> move =
        field -> {
          long now = id.applyAsLong(field.id());
          return field.at(
              now,
              id.applyAsLong(field.parent()),
              orders.getOrDefault(now, now == field.id() && !isRebuilt() ? field.order() : now));
        };
    Shape shape = part.shape();
    List<PartitionKey> partition =
        shape.partition().stream()
            .map(key -> new PartitionKey(id.applyAsLong(key.field()), key.transform()))
            .toList();
    state
        .state()
        .shapes()
        .put(
            uuid(),
            new Shape(List.of(), highestColumnId, partition, shape.sort())
                .withColumns(shape.columns().stream().map(move).toList()));
    if (!part.columns().keepsIds()) {
      Map<Long, List<Shape.Field>> past = new TreeMap<>();
      state
          .pastColumns()
          .getOrDefault(uuid(), Map.of())
          .forEach(
              (column, fields) ->
                  past.put(id.applyAsLong(column), fields.stream().map(move).toList()));
      state.pastColumns().put(uuid(), past);
      Map<Setting, String> own = state.state().only(uuid()).settings();
      state.state().settings().keySet().removeAll(own.keySet());
      own.forEach(
          (s, value) ->
              state
                  .state()
                  .settings()
                  .put(
                      new Setting(s.kind(), s.owner(), id.applyAsLong(s.column()), s.key()),
                      value));
    }
  }
}
