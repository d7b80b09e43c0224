package dev.fdl.internal.merge;

import dev.fdl.Change;
import dev.fdl.Conflict;
import dev.fdl.VersionId;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.lake.Named;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The things of which a merge's base does not tell the truth, since it has expired or was itself
 * merged with conflicts. Where the sides differ in such a thing, nobody knows who changed it, so it
 * conflicts as a whole. Each test takes a name in lower case, or a uuid.
 *
 * @param objects the schemas, tables and views that are in doubt
 * @param definitions the objects whose name, macro, comments, options or declarations are in doubt
 * @param weKept what our side is known to have left as it was
 * @param why ends the sentence of a conflict
 */
public record Doubts(
    Predicate<String> objects,
    Predicate<String> definitions,
    Predicate<String> weKept,
    Predicate<String> theyKept,
    String why) {
  private static final Predicate<String> NOTHING = Set.of()::contains;
  static final Doubts NONE = new Doubts(NOTHING, NOTHING, NOTHING, NOTHING, "");

  /**
   * For an expired base. All is in doubt, but the records since then still name what each side
   * changed.
   */
  static Doubts ofExpired(
      Ancestry history, List<VersionId> bases, VersionRecord ours, VersionRecord theirs)
      throws IOException {
    return new Doubts(
        name -> true,
        name -> true,
        keptSince(history, bases, ours),
        keptSince(history, bases, theirs),
        "their merge base has expired");
  }

  private static Predicate<String> keptSince(
      Ancestry history, List<VersionId> bases, VersionRecord tip) throws IOException {
    Set<String> changed = new HashSet<>();
    for (Optional<VersionRecord> at = Optional.of(tip);
        at.isPresent();
        at = history.firstParent(at.get())) {
      List<Change> changes = at.get().changes();
      if (bases.equals(List.of(at.get().id()))) {
        return name -> !changed.contains(name);
      } else if (changes.isEmpty() || at.get().isRepaired()) {
        break;
      }
      for (Change change : changes) {
        changed.add(Named.fold(change.name()));
        change.from().map(Named::fold).ifPresent(changed::add);
      }
    }
    return NOTHING;
  }

  /** Adds what conflicted while the base of crossed merges was made, which has no right value. */
  Doubts with(List<Conflict> conflicts, Set<String> uuids) {
    Set<String> whole = new HashSet<>(uuids);
    Set<String> values = new HashSet<>();
    for (Conflict conflict : conflicts) {
      (conflict.reason() == Conflict.Reason.DEFINITION ? values : whole)
          .add(Named.fold(conflict.name()));
    }
    return new Doubts(
        objects.or(whole::contains),
        definitions.or(values::contains),
        NOTHING,
        NOTHING,
        "crossed merges each settled a conflict over it");
  }

  /** Whether our value stands, if just one side can have changed the thing that has these names. */
  Optional<Boolean> onlyChanger(String... names) {
    boolean ours = Stream.of(names).map(Named::fold).allMatch(weKept);
    boolean theirs = Stream.of(names).map(Named::fold).allMatch(theyKept);
    return ours == theirs ? Optional.empty() : Optional.of(theirs);
  }

  Doubts swapped() {
    return new Doubts(objects, definitions, theyKept, weKept, why);
  }

  Conflict over(String name) {
    return new Conflict(
        name,
        Conflict.Reason.NO_BASE,
        "the sides differ, and " + why + ". The side that you choose gives all of it");
  }
}
