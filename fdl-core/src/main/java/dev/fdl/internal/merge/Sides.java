package dev.fdl.internal.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.fdl.internal.ducklake.state.CatalogState;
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
 * The three states of a merge, which were read together. It finds which of their objects are the
 * same.
 *
 * @param toOurs our ids for the base's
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

  /** For each object that only the first has, the uuid of an equal one that only the second has. */
  private static Map<String, String> twins(Map<String, ?> first, Map<String, ?> second) {
    Map<Object, String> unmatched = new HashMap<>();
    second.keySet().stream()
        .filter(uuid -> !first.containsKey(uuid))
        .forEach(uuid -> unmatched.put(second.get(uuid), uuid));
    return first.keySet().stream()
        .filter(uuid -> !second.containsKey(uuid) && unmatched.containsKey(first.get(uuid)))
        .collect(toMap(uuid -> uuid, uuid -> requireNonNull(unmatched.get(first.get(uuid)))));
  }

  /** Matches the tables that both sides have, except those that one side gives whole. */
  List<TableMatch> tables(Set<String> takenWhole) {
    List<TableMatch> matches = new ArrayList<>();
    Set<String> uuids = new LinkedHashSet<>(base.state().tables().keySet());
    uuids.addAll(ours.state().tables().keySet());
    for (String uuid : uuids) {
      String ourId = successor(ours, uuid).orElse(null);
      String theirId = successor(theirs, uuid).orElse(null);
      if (ourId != null
          && theirId != null
          && Stream.of(uuid, ourId, theirId).noneMatch(takenWhole::contains)
          && (ourId.equals(theirId) ? ourId.equals(uuid) : needsKeyedMerge(uuid, ourId, theirId))) {
        Map<String, Shape> shapes = base.state().shapes();
        matches.add(
            TableMatch.of(
                shapes.containsKey(uuid) ? uuid : "",
                shapes.getOrDefault(uuid, Shape.EMPTY),
                side(ours, ourId, uuid, toOurs),
                side(theirs, theirId, uuid, toTheirs)));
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

  /**
   * A rebuilt table is merged only if the other side changed it too, and only by a key. Otherwise
   * it counts as one table dropped and another made.
   */
  private boolean needsKeyedMerge(String uuid, String ourId, String theirId) {
    LakeState was = base.state().only(uuid);
    return !was.equals(ours.state().only(uuid))
        && !was.equals(theirs.state().only(uuid))
        && !(ours.table(ourId).key().isEmpty() && theirs.table(theirId).key().isEmpty());
  }

  /**
   * Returns copies in which each table has the result's uuid and column ids. An object that one
   * side gives whole is that side's in all three, so that it merges with no conflict.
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
