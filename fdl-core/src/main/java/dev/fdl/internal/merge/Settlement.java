package dev.fdl.internal.merge;

import dev.fdl.Conflict;
import dev.fdl.Resolution;
import dev.fdl.internal.ducklake.state.TableNames;
import dev.fdl.lake.Named;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Decides who wins each conflict of one merge, and collects those that the user has not settled.
 */
final class Settlement {
  private final MergeRules rules;
  private final Set<Conflict> unsettled = new LinkedHashSet<>();
  private final Set<String> reportedEarlier = new HashSet<>();
  private final Map<String, Boolean> takenWhole = new LinkedHashMap<>();
  private final Set<String> fought = new HashSet<>();
  private final Map<String, Resolution.Side> declared = new HashMap<>();
  private boolean stale;

  Settlement(MergeRules rules) {
    this.rules = rules;
  }

  /** Whether a name that the user typed stands for this qualified one. */
  static boolean means(String typed, String name) {
    return Stream.of(typed, TableNames.unquoted(typed))
        .flatMap(text -> Stream.of(text, "main." + text))
        .map(Named::fold)
        .anyMatch(Named.fold(name)::equals);
  }

  private Optional<Resolution.Side> sideFor(String name) {
    return rules.resolution().tables().entrySet().stream()
        .filter(table -> means(table.getKey(), name))
        .map(Map.Entry::getValue)
        .findFirst()
        .or(() -> Optional.ofNullable(declared.get(name)))
        .or(rules.resolution()::everywhere);
  }

  /** Gives a table's conflicts to a side, unless the user has named that very table. */
  void declare(String name, Resolution.Side side) {
    declared.put(name, side);
  }

  boolean isSettled(String name) {
    return sideFor(name).isPresent();
  }

  /**
   * Tells who wins a conflict over something. Where the user has not chosen, their own side does,
   * so that the merge can go on and find the other conflicts.
   */
  boolean oursWins(String name) {
    return rules.translate(sideFor(name).orElse(Resolution.Side.OURS)) == Resolution.Side.OURS;
  }

  /** Notes a conflict over one value, and tells whether ours stands. */
  boolean oursWins(Conflict conflict) {
    // Taking an object whole can make it conflict in a new way, which would only confuse.
    if (!isSettled(conflict.name()) && !reportedEarlier.contains(Named.fold(conflict.name()))) {
      unsettled.add(conflict);
    }
    return oursWins(conflict.name());
  }

  /** Notes a conflict that only the winner's whole tables, views or schemas can settle. */
  void conflictOver(Conflict conflict, String... uuids) {
    boolean ours = oursWins(conflict);
    Stream.of(uuids).forEach(uuid -> takeWhole(uuid, ours));
    fought.addAll(List.of(uuids));
  }

  /** Gives one side the whole of an object, unless that is already decided. */
  void takeWhole(String uuid, boolean fromOurs) {
    stale |= takenWhole.putIfAbsent(uuid, fromOurs) == null;
  }

  /** For each object that one side gives whole, whether that is ours. */
  Map<String, Boolean> takenWhole() {
    return Map.copyOf(takenWhole);
  }

  /** The part of {@link #takenWhole} that a conflict brought about. */
  Map<String, Boolean> wonWhole() {
    Map<String, Boolean> won = new HashMap<>(takenWhole);
    won.keySet().retainAll(fought);
    return won;
  }

  /**
   * Whether an object was taken whole since the merge last started, so that it must start again.
   */
  boolean isStale() {
    return stale;
  }

  void startAgain() {
    stale = false;
    unsettled.forEach(conflict -> reportedEarlier.add(Named.fold(conflict.name())));
  }

  List<Conflict> unsettled() {
    return unsettled.stream().sorted(Comparator.comparing(Conflict::name)).toList();
  }
}
