package dev.fdl.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.fdl.Conflict;
import dev.fdl.Resolution;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.TableState;
import dev.fdl.lake.Declarations.MergeRule;
import dev.fdl.lake.Named;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Settles the tables that do not merge by rows: by their declarations, or as conflicts. */
final class WholeTables {
  private final Sides sides;
  private final RebuiltTables rebuilt;
  private final Settlement settlement;
  private final Declared declared;
  private final List<TableState> derived = new ArrayList<>();

  WholeTables(Sides sides, RebuiltTables rebuilt, Settlement settlement, Optional<Declared> given) {
    this.sides = sides;
    this.rebuilt = rebuilt;
    this.settlement = settlement;
    this.declared = given.orElseGet(this::mergedDeclarations);
  }

  private Declared mergedDeclarations() {
    List<Map<String, String>> all =
        sides.all().stream()
            .<Map<String, String>>map(side -> Declared.of(side.state()).options())
            .toList();
    SortedMap<String, String> options = new TreeMap<>();
    for (String key : all.stream().flatMap(side -> side.keySet().stream()).toList()) {
      String value =
          ThreeWay.<@Nullable String>pick(
              all.get(0).get(key), all.get(1).get(key), all.get(2).get(key), () -> true);
      if (value != null) {
        options.put(key, value);
      }
    }
    return new Declared(options);
  }

  /** Returns the derived tables that both sides changed. */
  List<TableState> settle() {
    Map<String, TableState> theirsByName = new HashMap<>();
    sides
        .theirs()
        .tables()
        .forEach(table -> theirsByName.put(Named.fold(table.qualifiedName()), table));
    Set<String> paired = new HashSet<>();
    for (TableState base : sides.base().tables()) {
      Optional<TableState> ours =
          sides.successor(sides.ours(), base.uuid()).map(sides.ours()::table);
      Optional<TableState> theirs =
          sides.successor(sides.theirs(), base.uuid()).map(sides.theirs()::table);
      Stream.concat(ours.stream(), theirs.stream()).forEach(table -> paired.add(table.uuid()));
      if (ours.isPresent()
          && theirs.isPresent()
          && differ(base, ours.get())
          && differ(base, theirs.get())) {
        settle(Optional.of(base), ours.get(), theirs.get());
      }
    }
    for (TableState ours : sides.ours().tables()) {
      TableState theirs = theirsByName.get(Named.fold(ours.qualifiedName()));
      if (theirs != null && !paired.contains(ours.uuid()) && !paired.contains(theirs.uuid())) {
        settle(Optional.empty(), ours, theirs);
      }
    }
    return derived;
  }

  private static boolean differ(TableState one, TableState other) {
    return !one.uuid().equals(other.uuid()) || !one.files().equals(other.files());
  }

  private void settle(Optional<TableState> base, TableState ours, TableState theirs) {
    if (!differ(ours, theirs) || declared.ignores(ours.schema(), ours.name())) {
      return;
    }
    String name = base.orElse(ours).qualifiedName();
    String[] uuids =
        Stream.concat(base.stream(), Stream.of(ours, theirs))
            .map(TableState::uuid)
            .toArray(String[]::new);
    Optional<MergeRule> rule = declared.mergeRuleOf(ours).or(() -> declared.mergeRuleOf(theirs));
    if (rule.isEmpty()) {
      if (base.isPresent()
          && isRebuilt(base.get(), ours, rebuilt.ours())
          && isRebuilt(base.get(), theirs, rebuilt.theirs())) {
        settlement.conflictOver(
            new Conflict(
                name,
                Conflict.Reason.REBUILT,
                "both sides rebuilt it. Build it again with run --merge, declare how it merges, or choose the side that gives the whole table"),
            uuids);
      }
    } else if (rule.get() != MergeRule.ROWS) {
      if (rule.get() == MergeRule.DERIVED) {
        derived.addAll(List.of(ours, theirs));
      } else {
        settlement.declare(
            name, rule.get() == MergeRule.OURS ? Resolution.Side.OURS : Resolution.Side.THEIRS);
      }
      settlement.conflictOver(
          new Conflict(
              name,
              Conflict.Reason.REBUILT,
              "it is derived, and both sides changed it. Build it again with run --merge"),
          uuids);
    }
  }

  private static boolean isRebuilt(TableState base, TableState side, Set<String> recorded) {
    return !side.uuid().equals(base.uuid()) || recorded.contains(base.uuid());
  }

  /** The schemas, tables and views of any side that the result must not have. */
  Set<String> ignored() {
    Set<String> uuids = new HashSet<>();
    for (CatalogState side : declared.ignore().isEmpty() ? List.<CatalogState>of() : sides.all()) {
      LakeState state = side.state();
      state
          .uuids()
          .filter(
              uuid -> {
                LakeState.Name name =
                    state.views().containsKey(uuid)
                        ? requireNonNull(state.views().get(uuid)).name()
                        : state.tables().get(uuid);
                return name == null
                    ? declared.ignores(requireNonNull(state.schemas().get(uuid)))
                    : declared.ignores(state.schemaOf(name), name.name());
              })
          .forEach(uuids::add);
    }
    return uuids;
  }
}
