package dev.fdl.internal.ducklake.state;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One table in two states: the same table, or a later one that took the earlier one's name. */
public record TablePair(TableState before, TableState after) {
  /** Pairs by uuid, and the rest by name, since {@code CREATE OR REPLACE} makes a new table. */
  public static List<TablePair> all(CatalogState before, CatalogState after) {
    return match(before.state(), after.state(), LakeState::tables).entrySet().stream()
        .map(pair -> new TablePair(before.table(pair.getValue()), after.table(pair.getKey())))
        .toList();
  }

  /**
   * Pairs the tables whose rows continue each other, by the later one's uuid. It differs from
   * {@link #all} in one case: a table that was built beside a keyed one, and then took its name,
   * continues that one.
   */
  public static Map<String, TablePair> ofRows(CatalogState before, CatalogState after) {
    Map<String, TablePair> pairs = new LinkedHashMap<>();
    all(before, after).forEach(pair -> pairs.put(pair.after.uuid(), pair));
    Map<String, TableState> byName = new HashMap<>();
    before.tables().forEach(table -> byName.put(table.qualifiedName(), table));
    for (TableState table : after.tables()) {
      TableState namesake = byName.get(table.qualifiedName());
      boolean hadOwnKey =
          before.state().tables().containsKey(table.uuid())
              && !before.table(table.uuid()).key().isEmpty();
      if (namesake != null && !hadOwnKey && !table.key().isEmpty()) {
        pairs.put(table.uuid(), new TablePair(namesake, table));
      }
    }
    return pairs;
  }

  /**
   * Pairs schemas, tables or views as {@link #all} does. Returns the earlier uuid for each later
   * one that has any.
   */
  public static Map<String, String> match(
      LakeState before, LakeState after, Function<LakeState, Map<String, ?>> objects) {
    Set<String> earlier = objects.apply(before).keySet();
    Set<String> later = objects.apply(after).keySet();
    Map<Optional<String>, String> gone = new HashMap<>();
    earlier.stream()
        .filter(id -> !later.contains(id))
        .forEach(id -> gone.put(before.nameOf(id), id));
    Map<String, String> matched = new LinkedHashMap<>();
    for (String uuid : later) {
      String counterpart = earlier.contains(uuid) ? uuid : gone.remove(after.nameOf(uuid));
      if (counterpart != null) {
        matched.put(uuid, counterpart);
      }
    }
    return matched;
  }

  public boolean isReplaced() {
    return !before.uuid().equals(after.uuid());
  }

  /** The earlier table's id for each column or nested field of the later one that it has. */
  public IdMap earlierIds() {
    Map<Long, Long> ids = new HashMap<>();
    matchChildren(Shape.TOP, Shape.TOP, ids);
    return IdMap.of(ids);
  }

  private void matchChildren(long oldParent, long parent, Map<Long, Long> ids) {
    List<Shape.Field> candidates = before.shape().children(oldParent);
    for (Shape.Field field : after.shape().children(parent)) {
      Optional<Shape.Field> old = counterpart(field, candidates);
      old.ifPresent(found -> ids.put(field.id(), found.id()));
      if (old.isPresent() && field.isNested()) {
        matchChildren(old.get().id(), field.id(), ids);
      }
    }
  }

  /**
   * Two branches can give one id to different columns, so an id counts only if it has had one name
   * in both. Otherwise the name counts, as when both branches added the column, but not when it was
   * dropped and added again.
   */
  private Optional<Shape.Field> counterpart(Shape.Field field, List<Shape.Field> candidates) {
    Predicate<Shape.Field> byId = old -> old.id() == field.id() && isKnownToBoth(old);
    Predicate<Shape.Field> byName =
        old -> old.name().equals(field.name()) && !isKnownToBoth(old) && !isKnownToBoth(field);
    return Stream.of(byId, byName)
        .flatMap(test -> candidates.stream().filter(test))
        .filter(old -> old.type().equals(field.type()) || (!old.isNested() && !field.isNested()))
        .findFirst();
  }

  private boolean isKnownToBoth(Shape.Field field) {
    return !isReplaced()
        && !Collections.disjoint(before.namesOf(field.id()), after.namesOf(field.id()));
  }
}
