package dev.fdl.merge;

import dev.fdl.merge.Model.Field;
import java.util.*;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The rules for merging one table, on plain maps. <i>Onto</i> is the side whose catalog is
 * continued.
 */
final class ModelMerge {
  enum Winner {
    ONTO,
    INCOMING,
    BASE
  }

  private static final String COPIED = "a merge copied the row";

  /** Why fdl must refuse, unless a side is chosen. */
  final Set<String> conflicts = new TreeSet<>();

  /** Why fdl may refuse all the same, and then give more rows to the chosen side. */
  final Set<String> excuses = new TreeSet<>();

  /** Empty where the rules do not say what choosing a side gives. */
  final Optional<Model> result;

  /** The result, or the nearest thing to one. */
  final Model combined;

  private final Model base;
  final Model onto;
  final Model incoming;
  private final boolean strict;
  private final Winner winner;
  private final Map<String, Field> fields = new TreeMap<>();
  private boolean unspecified;

  /** {@code strict} is for a rebase, where any row that both changed conflicts. */
  ModelMerge(Model base, Model onto, Model incoming, boolean strict, Winner winner) {
    this.base = base;
    this.onto = onto;
    this.incoming = incoming;
    this.strict = strict;
    this.winner = winner;
    this.combined = merge();
    this.result = unspecified ? Optional.empty() : Optional.of(combined);
  }

  private Model merge() {
    if (onto.equals(base) || incoming.equals(base) || onto.equals(incoming)) {
      return onto.equals(base) ? copiedFrom(incoming) : onto;
    }
    if (onto.origin() != incoming.origin()
        && !(base.keyed() && onto.exists() && incoming.exists())) {
      return replaced();
    }
    for (String key :
        union(base.fields().keySet(), onto.fields().keySet(), incoming.fields().keySet())) {
      mergeField(key);
    }
    if (fields.values().stream().map(Field::name).distinct().count() < fields.size()) {
      conflicts.add("columns of one name and two types");
      unspecified = true;
    }
    Map<Long, String> lostIds = new TreeMap<>(onto.lostIds());
    lostIds.putAll(incoming.lostIds());
    // The base of crossed merges is itself a merge, and may hold a copy of the row.
    lostIds.putAll(base.lostIds());
    if (!base.keyed()) {
      excuseLostIds(lostIds, onto, incoming);
      excuseLostIds(lostIds, incoming, onto);
    }
    Model merged =
        new Model(
            pick(base.name(), onto.name(), incoming.name()),
            onto.origin() == base.origin() ? incoming.origin() : onto.origin(),
            onto.keyed(),
            fields,
            pick(base.layout(), onto.layout(), incoming.layout()),
            mergeRows(),
            union(onto.writes(), incoming.writes()),
            lostIds);
    if (merged.layout().partition().startsWith("bucket")
        && !onto.layout().partition().equals(incoming.layout().partition())) {
      excuses.add("one side partitioned by bucket");
    }
    for (Field field : fields.values()) {
      if (field.notNull() && !field.equals(base.fields().get(field.key()))) {
        excuses.add("NOT NULL is checked by statistics");
        if (merged.rows().values().stream().anyMatch(row -> field.of(row) == null)) {
          conflicts.add("null in a NOT NULL column");
        }
      }
    }
    return copiedFrom(merged);
  }

  /**
   * A row that comes from a file with ids in it is copied, and DuckLake cannot insert a row under a
   * given id.
   */
  private Model copiedFrom(Model merged) {
    return merged.losing(
        merged.rows().keySet().stream().filter(id -> !onto.rows().containsKey(id)).toList(),
        COPIED);
  }

  /** One side dropped the table, or rebuilt it with no key. */
  private Model replaced() {
    boolean ontoKept = onto.contents().equals(base.contents());
    if (ontoKept || incoming.contents().equals(base.contents())) {
      excuses.add("the table was written to and dropped");
      return ontoKept ? incoming : onto;
    }
    conflicts.add("dropped or rebuilt");
    unspecified = winner == Winner.BASE;
    return winner == Winner.ONTO ? onto : incoming;
  }

  private void mergeField(String key) {
    Field was = base.fields().get(key);
    Field field = pick(was, onto.fields().get(key), incoming.fields().get(key));
    Model keeper = onto.fields().containsKey(key) ? onto : incoming;
    if (field == null
        && was != null
        && keeper.fields().containsKey(key)
        && (!replacedBy(keeper).isEmpty()
            || base.rows().keySet().stream()
                .anyMatch(id -> keeper.rows().containsKey(id) && changed(keeper, id, was)))) {
      conflicts.add("cells of a dropped column");
      unspecified |= winner == Winner.BASE;
      field = winning().equals(keeper) ? was : null;
      // A row that was inserted before the drop may show its old value again.
      unspecified |=
          field != null
              && !base.rows()
                  .keySet()
                  .containsAll((keeper.equals(onto) ? incoming : onto).rows().keySet());
    }
    if (field != null) {
      fields.put(key, field);
    }
  }

  /** With no key, the rows that a side deleted if it also inserted any. */
  private List<Long> replacedBy(Model side) {
    return base.keyed() || base.rows().keySet().containsAll(side.rows().keySet())
        ? List.of()
        : base.rows().keySet().stream().filter(id -> !side.rows().containsKey(id)).toList();
  }

  private Map<Long, Map<String, String>> mergeRows() {
    boolean ontoAtStake = replacedBy(onto).stream().anyMatch(id -> changed(incoming, id));
    boolean incomingAtStake = replacedBy(incoming).stream().anyMatch(id -> changed(onto, id));
    Map<Long, Map<String, String>> rows = new TreeMap<>();
    for (long id : union(base.rows().keySet(), onto.rows().keySet(), incoming.rows().keySet())) {
      boolean was = base.rows().containsKey(id);
      boolean here = onto.rows().containsKey(id);
      boolean there = incoming.rows().containsKey(id);
      boolean stays = here == was ? there : here;
      boolean both = changed(onto, id) && changed(incoming, id);
      if (both && strict) {
        conflicts.add("one row in a rebase");
      }
      if ((both && here != there)
          || (!(here && there)
              && ((ontoAtStake && here != was) || (incomingAtStake && there != was)))) {
        conflicts.add(both && here != there ? "deleted and changed" : "part of a replacement");
        stays = winning().rows().containsKey(id);
      }
      if (stays) {
        Map<String, String> row = new HashMap<>(base.rows().getOrDefault(id, Map.of()));
        row.keySet().removeIf(key -> !isOriginal(key));
        fields.forEach((key, field) -> row.put(key, mergeCell(id, field)));
        rows.put(id, row);
      }
    }
    return rows;
  }

  private String mergeCell(long id, Field field) {
    List<String> values =
        Stream.of(onto, incoming)
            .filter(side -> side.rows().containsKey(id) && side.fields().containsKey(field.key()))
            .map(side -> field.of(side.rows().get(id)))
            .distinct()
            .toList();
    boolean inBase = base.rows().containsKey(id);
    String was = inBase ? inBase(id, field) : field.initial();
    if (values.isEmpty()
        || (winner == Winner.BASE
            && inBase
            && !(onto.rows().containsKey(id) && incoming.rows().containsKey(id)))) {
      return was;
    } else if (values.size() == 1) {
      return values.get(0);
    } else if (inBase && values.contains(was)) {
      return values.get(1 - values.indexOf(was));
    }
    conflicts.add(inBase ? "one cell" : "one new key");
    unspecified |= winner == Winner.BASE && !inBase;
    return winner == Winner.BASE ? was : values.get(winner == Winner.ONTO ? 0 : 1);
  }

  /**
   * A row with no id is known by its values. So a change to it looks like a delete and an insert.
   */
  private void excuseLostIds(Map<Long, String> lostIds, Model side, Model other) {
    List<Long> blurred =
        lostIds.keySet().stream()
            .filter(
                id ->
                    base.rows().containsKey(id)
                        && side.rows().containsKey(id)
                        && looksChanged(side, id))
            .toList();
    if (!blurred.isEmpty()
        && (!other.fields().keySet().containsAll(base.fields().keySet())
            || base.rows().keySet().stream()
                .filter(id -> blurred.contains(id) || !side.rows().containsKey(id))
                .anyMatch(id -> looksChanged(other, id)))) {
      excuses.add(lostIds.get(blurred.get(0)));
    }
  }

  /** Equal rows are told apart by nothing. */
  private boolean looksChanged(Model side, long id) {
    String u = base.rows().get(id).get("u");
    return !side.rows().containsKey(id)
        || side.fields().values().stream().anyMatch(field -> changed(side, id, field))
        || Stream.of(base, side)
            .anyMatch(
                state ->
                    state.rows().values().stream().filter(row -> row.get("u").equals(u)).count()
                        > 1);
  }

  private boolean changed(Model side, long id) {
    boolean has = side.rows().containsKey(id);
    return has != base.rows().containsKey(id)
        || (has
            && fields.values().stream()
                .anyMatch(
                    field -> side.fields().containsKey(field.key()) && changed(side, id, field)));
  }

  private boolean changed(Model side, long id, Field field) {
    return !Objects.equals(inBase(id, field), field.of(side.rows().get(id)));
  }

  private String inBase(long id, Field field) {
    return base.fields().containsKey(field.key()) || isOriginal(field.key())
        ? field.of(base.rows().get(id))
        : field.initial();
  }

  /**
   * Whether the table was made with the column. Rows keep its values, which a revert brings back.
   */
  private static boolean isOriginal(String key) {
    return key.length() == 1;
  }

  /**
   * Whether both sides hold a row with no key that the base lacks, as after crossed merges that
   * were settled alike. If one then deletes such a row, it looks as if the other had inserted it.
   */
  boolean sharesNewRows() {
    return !base.keyed()
        && onto.rows().keySet().stream()
            .anyMatch(id -> incoming.rows().containsKey(id) && !base.rows().containsKey(id));
  }

  Model winning() {
    return winner == Winner.BASE ? base : winner == Winner.ONTO ? onto : incoming;
  }

  private <T> T pick(T was, T one, T other) {
    if (Objects.equals(one, was)) {
      return other;
    } else if (!Objects.equals(other, was) && !Objects.equals(other, one)) {
      conflicts.add("a definition");
      unspecified = true;
    }
    return one;
  }

  @SafeVarargs
  private static <T> Set<T> union(Set<T>... sets) {
    Set<T> all = new TreeSet<>();
    for (Set<T> set : sets) {
      all.addAll(set);
    }
    return all;
  }
}
