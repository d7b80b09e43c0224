package dev.fdl.internal.merge;

import dev.fdl.Conflict;
import dev.fdl.Conflict.Reason;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.ducklake.state.LakeState;
import dev.fdl.internal.ducklake.state.LakeState.FileId;
import dev.fdl.internal.ducklake.state.LakeState.MacroKey;
import dev.fdl.internal.ducklake.state.LakeState.Name;
import dev.fdl.internal.ducklake.state.LakeState.Setting;
import dev.fdl.lake.Named;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Merges the definitions of two states that have a common base: for each, the side that changed it
 * wins.
 */
final class ThreeWay {
  private final LakeState base;
  private final LakeState ours;
  private final LakeState theirs;
  private final LakeState merged = LakeState.empty();
  private final Settlement settlement;
  private final Doubts doubts;

  /** Schemas, tables and views that the base has, and at least one side does not. */
  private final Set<String> dropped = new HashSet<>();

  private ThreeWay(Sides sides, Settlement settlement, Doubts doubts) {
    this.doubts = doubts;
    this.base = sides.base().state();
    this.ours = sides.ours().state();
    this.theirs = sides.theirs().state();
    this.settlement = settlement;
  }

  /**
   * Where both sides changed a table's shape or one of its files, {@link TableMerge} has the last
   * word.
   */
  static LakeState merge(Sides sides, Settlement settlement, Doubts doubts) {
    ThreeWay merge = new ThreeWay(sides, settlement, doubts);
    merge.findDrops();
    merge.findRebuildsOfDropped(sides);
    merge.mergeAll();
    merge.checkNames();
    return merge.merged;
  }

  /**
   * The value of the side that changed it or, if both did differently, of the one that the test
   * picks.
   */
  static <V extends @Nullable Object> V pick(V base, V ours, V theirs, BooleanSupplier oursWins) {
    if (Objects.equals(ours, base)) {
      return theirs;
    }
    return Objects.equals(theirs, base) || Objects.equals(theirs, ours) || oursWins.getAsBoolean()
        ? ours
        : theirs;
  }

  private void findDrops() {
    base.uuids()
        .filter(uuid -> ours.nameOf(uuid).isEmpty() || theirs.nameOf(uuid).isEmpty())
        .forEach(dropped::add);
  }

  /**
   * A table that one side dropped and the other rebuilt is a conflict, though both lack its uuid.
   */
  private void findRebuildsOfDropped(Sides sides) {
    for (String uuid : base.tables().keySet()) {
      List<String> successors =
          Stream.of(sides.ours(), sides.theirs())
              .flatMap(side -> sides.successor(side, uuid).stream())
              .toList();
      if (successors.size() == 1 && !successors.contains(uuid)) {
        settlement.conflictOver(droppedAndChanged(uuid), successors.get(0));
      }
    }
  }

  private void mergeAll() {
    Function<String, Optional<Conflict>> renamedByBoth =
        uuid -> differ(nameOf(uuid), "named it differently");
    mergeMap(LakeState::schemas, uuid -> uuid, renamedByBoth);
    mergeMap(LakeState::tables, uuid -> uuid, renamedByBoth);
    mergeMap(LakeState::views, uuid -> uuid, renamedByBoth);
    mergeMap(LakeState::shapes, uuid -> uuid, uuid -> Optional.empty());
    mergeMap(LakeState::files, FileId::table, file -> Optional.empty());
    mergeMap(
        LakeState::macros,
        MacroKey::schema,
        key -> differ(nameOf(key.schema()) + "." + key.name(), "changed this macro differently"));
    mergeMap(
        LakeState::settings,
        Setting::owner,
        key ->
            Declared.isDeclaration(key)
                ? differ(
                    Declared.tableOf(key.key()).orElse("lake"),
                    "declared its " + Declared.nameOf(key.key()) + " differently")
                : differ(nameOf(key.owner()), "gave its " + key.key() + " different values"));
    Setting encrypted = Setting.option("encrypted");
    if ("true".equals(ours.settings().get(encrypted))
        != "true".equals(theirs.settings().get(encrypted))) {
      throw new CatalogMerge.Conflicts(
          List.of(new Conflict("lake", Reason.DEFINITION, "the sides differ in encryption")));
    }
  }

  /** What belongs to a dropped object goes with it, unless the side that kept it has changed it. */
  private <K, V> void mergeMap(
      Function<LakeState, Map<K, V>> part,
      Function<K, String> owner,
      Function<K, Optional<Conflict>> clash) {
    Set<K> keys = new LinkedHashSet<>(part.apply(ours).keySet());
    keys.addAll(part.apply(theirs).keySet());
    keys.addAll(part.apply(base).keySet());
    for (K key : keys) {
      V was = part.apply(base).get(key);
      String uuid = owner.apply(key);
      if (!dropped.contains(uuid)) {
        V value =
            this.<@Nullable V>choose(
                was,
                part.apply(ours).get(key),
                part.apply(theirs).get(key),
                () -> clash.apply(key));
        if (value != null) {
          part.apply(merged).put(key, value);
        }
      } else if (Stream.of(ours, theirs)
          .anyMatch(
              side ->
                  side.nameOf(uuid).isPresent()
                      && !Objects.equals(part.apply(side).get(key), was))) {
        settlement.conflictOver(droppedAndChanged(uuid), uuid);
      }
    }
  }

  /**
   * Like {@link #pick}, but it heeds the {@link Doubts}. {@code clash} gives the conflict in case
   * both sides changed the value, or none if that is settled later.
   */
  private <V extends @Nullable Object> V choose(
      V was, V ourValue, V theirValue, Supplier<Optional<Conflict>> clash) {
    if (Objects.equals(ourValue, theirValue)) {
      return ourValue;
    }
    Optional<Conflict> conflict = clash.get();
    Optional<String> doubted =
        conflict.map(Conflict::name).filter(name -> doubts.definitions().test(Named.fold(name)));
    if (doubted.isPresent()) {
      return doubts
              .onlyChanger(doubted.get())
              .orElseGet(() -> settlement.oursWins(doubts.over(doubted.get())))
          ? ourValue
          : theirValue;
    }
    return pick(was, ourValue, theirValue, () -> conflict.map(settlement::oursWins).orElse(true));
  }

  private void checkNames() {
    Map<String, Name> relations = new LinkedHashMap<>(merged.tables());
    merged.views().forEach((uuid, view) -> relations.put(uuid, view.name()));
    Map<Name, String> taken = new HashMap<>();
    relations.forEach(
        (uuid, name) -> {
          if (!merged.schemas().containsKey(name.schema())) {
            settlement.conflictOver(droppedAndChanged(name.schema()), name.schema(), uuid);
          }
          String rival = taken.put(new Name(name.schema(), Named.fold(name.name())), uuid);
          if (rival != null) {
            settlement.conflictOver(
                new Conflict(
                    merged.qualify(name),
                    Reason.NAME_TAKEN,
                    "both sides gave this name to something new"),
                rival,
                uuid);
          }
        });
  }

  private Conflict droppedAndChanged(String uuid) {
    Name name = base.tables().get(uuid);
    boolean rebuilt =
        name != null && ours.tables().containsValue(name) && theirs.tables().containsValue(name);
    return new Conflict(
        nameOf(uuid),
        Reason.DROPPED,
        "one side dropped or replaced it, and the other changed it"
            + (rebuilt ? TableRows.SUGGEST_KEY : ""));
  }

  private static Optional<Conflict> differ(String name, String how) {
    return Optional.of(new Conflict(name, Reason.DEFINITION, "the sides " + how));
  }

  private String nameOf(String uuid) {
    return base.nameOf(uuid)
        .or(() -> ours.nameOf(uuid))
        .or(() -> theirs.nameOf(uuid))
        .orElse("lake");
  }
}
