package dev.fdl.internal.merge;

import static java.util.stream.Collectors.toMap;

import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.IdMap;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.Shape;
import dev.fdl.lake.Named;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Two states and their base, which were read together.
 *
 * @param toOurs from the base's ids
 */
record Sides(
    CatalogState base, CatalogState ours, CatalogState theirs, Lineage toOurs, Lineage toTheirs) {
  List<CatalogState> all() {
    return List.of(base, ours, theirs);
  }

  /**
   * Gives schemas of one name, and views of one definition, one uuid. Each side may have made its
   * own.
   */
  Sides withSharedUuids() {
    return shareUuids(
            state ->
                state.schemas().entrySet().stream()
                    .collect(toMap(Map.Entry::getKey, schema -> Named.fold(schema.getValue()))))
        .shareUuids(LakeState::views);
  }

  private Sides shareUuids(Function<LakeState, Map<String, ?>> objects) {
    Map<String, String> ofBase = twins(objects.apply(base.state()), objects.apply(ours.state()));
    CatalogState newBase = base.renamed(ofBase);
    CatalogState next = theirs.renamed(ofBase);
    for (CatalogState other : List.of(newBase, ours)) {
      next = next.renamed(twins(objects.apply(next.state()), objects.apply(other.state())));
    }
    return new Sides(newBase, ours, next, toOurs, toTheirs);
  }

  /** For each object that only the one has, the uuid of an equal one that only the other has. */
  private static Map<String, String> twins(Map<String, ?> one, Map<String, ?> other) {
    Map<Object, String> unmatched = new HashMap<>();
    other.forEach(
        (uuid, value) -> {
          if (!one.containsKey(uuid)) {
            unmatched.put(value, uuid);
          }
        });
    Map<String, String> twins = new HashMap<>();
    one.forEach(
        (uuid, value) -> {
          String twin = unmatched.get(value);
          if (twin != null && !other.containsKey(uuid)) {
            twins.put(uuid, twin);
          }
        });
    return twins;
  }

  /** The tables that both sides have, apart from some that need no merging. */
  List<TableMatch> tables(Set<String> leftOut) {
    List<TableMatch> matches = new ArrayList<>();
    Set<String> uuids = new LinkedHashSet<>(base.state().tables().keySet());
    uuids.addAll(ours.state().tables().keySet());
    for (String uuid : uuids) {
      Optional<String> one = successor(ours, uuid);
      Optional<String> other = successor(theirs, uuid);
      if (one.isPresent()
          && other.isPresent()
          && Stream.of(uuid, one.get(), other.get()).noneMatch(leftOut::contains)
          && (one.equals(other)
              ? one.get().equals(uuid)
              : needsKeyedMerge(uuid, one.get(), other.get()))) {
        Optional<Shape> shape = Optional.ofNullable(base.state().shapes().get(uuid));
        matches.add(
            TableMatch.of(
                shape.isEmpty() ? "" : uuid,
                shape,
                side(ours, one.get(), uuid, toOurs),
                side(theirs, other.get(), uuid, toTheirs)));
      }
    }
    return matches;
  }

  private static TableMatch.Side side(
      CatalogState side, String successor, String uuid, Lineage lineage) {
    return new TableMatch.Side(
        successor,
        side.state().shape(successor),
        successor.equals(uuid) ? lineage.of(uuid).columns() : IdMap.NONE);
  }

  /** The table itself or, if it was rebuilt, the new one that has its name. */
  Optional<String> successor(CatalogState side, String uuid) {
    if (side.state().tables().containsKey(uuid)) {
      return Optional.of(uuid);
    }
    Optional<String> name = base.state().nameOf(uuid).map(Named::fold);
    return side.state().tables().keySet().stream()
        .filter(
            other ->
                !base.state().tables().containsKey(other)
                    && side.state().nameOf(other).map(Named::fold).equals(name))
        .findFirst();
  }

  /** A rebuild that the other side did not cross simply replaces the table. */
  private boolean needsKeyedMerge(String uuid, String one, String other) {
    LakeState was = base.state().only(uuid);
    return !was.equals(ours.state().only(uuid))
        && !was.equals(theirs.state().only(uuid))
        && !(Declared.keyOf(ours.state(), one).isEmpty()
            && Declared.keyOf(theirs.state(), other).isEmpty());
  }

  /**
   * Copies in which each table has the result's uuid and column ids, and some objects are one
   * side's.
   */
  Sides aligned(List<TableMatch> tables, Map<String, Boolean> takenFromOurs) {
    Sides copy =
        new Sides(
            aligned(base, tables, TableMatch::base),
            aligned(ours, tables, TableMatch::ours),
            aligned(theirs, tables, TableMatch::theirs),
            toOurs,
            toTheirs);
    takenFromOurs.forEach(
        (uuid, fromOurs) ->
            copy.all()
                .forEach(side -> side.state().take(uuid, (fromOurs ? ours : theirs).state())));
    return copy;
  }

  private static CatalogState aligned(
      CatalogState side, List<TableMatch> tables, Function<TableMatch, TableMatch.Part> part) {
    Map<String, String> uuids =
        tables.stream()
            .filter(TableMatch::isRebuilt)
            .collect(toMap(table -> part.apply(table).uuid(), TableMatch::uuid));
    CatalogState copy = side.renamed(uuids);
    tables.forEach(table -> table.renumber(part.apply(table), copy));
    return copy;
  }
}
