package dev.fdl.internal.format;

import dev.fdl.Resolution;
import dev.fdl.VersionId;
import dev.fdl.common.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The members by which a record says that it repeats, undoes or goes back to another version.
 *
 * @param settled how the conflicts of a pick or an undo were decided
 */
public record Provenance(
    Optional<VersionId> pickedFrom,
    Optional<VersionId> undoes,
    Optional<VersionId> revertedTo,
    Optional<Settled> settled) {
  /**
   * The sides that were chosen.
   *
   * @param ours names, as they were typed
   * @param keptWhole the uuids of the objects that stayed as they were, because of a conflict
   * @param takenWhole the uuids of those that became the other side's
   */
  public record Settled(
      List<String> ours,
      List<String> theirs,
      boolean theirsElsewhere,
      List<String> keptWhole,
      List<String> takenWhole) {
    public static final Settled NOTHING =
        new Settled(List.of(), List.of(), false, List.of(), List.of());

    /**
     * Records a merge's choices. {@code whole} tells, by uuid, whether our side's object stayed.
     */
    public static Settled of(Resolution sides, Map<String, Boolean> whole) {
      return new Settled(
          keysOf(sides.tables(), Resolution.Side.OURS),
          keysOf(sides.tables(), Resolution.Side.THEIRS),
          sides.everywhere().equals(Optional.of(Resolution.Side.THEIRS)),
          keysOf(whole, true),
          keysOf(whole, false));
    }

    private static <V> List<String> keysOf(Map<String, V> map, V value) {
      return map.keySet().stream().filter(key -> value.equals(map.get(key))).sorted().toList();
    }

    public Resolution resolution() {
      Resolution sides =
          Resolution.of(theirsElsewhere ? Resolution.Side.THEIRS : Resolution.Side.OURS);
      for (String name : ours) {
        sides = sides.with(name, Resolution.Side.OURS);
      }
      for (String name : theirs) {
        sides = sides.with(name, Resolution.Side.THEIRS);
      }
      return sides;
    }
  }

  public static Provenance of(JsonObject record) {
    return record.asLenient(Provenance.class);
  }

  public static Provenance ofPick(VersionId picked, Settled settled) {
    return new Provenance(Optional.of(picked), Optional.empty(), Optional.empty(), ifAny(settled));
  }

  public static Provenance ofUndo(VersionId undone, Settled settled) {
    return new Provenance(Optional.empty(), Optional.of(undone), Optional.empty(), ifAny(settled));
  }

  public static Provenance ofRevertTo(VersionId old) {
    return new Provenance(Optional.empty(), Optional.empty(), Optional.of(old), Optional.empty());
  }

  private static Optional<Settled> ifAny(Settled settled) {
    return settled.equals(Settled.NOTHING) ? Optional.empty() : Optional.of(settled);
  }

  /** Whether the version is a pick or an undo. */
  public boolean isReplay() {
    return pickedFrom.isPresent() || undoes.isPresent();
  }
}
