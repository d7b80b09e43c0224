package dev.fdl.internal.merge;

import dev.fdl.FdlException;
import dev.fdl.Resolution;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import dev.fdl.internal.ducklake.state.Declared;
import java.util.Optional;
import java.util.Set;

/**
 * What a merge is for, and how the user has settled its conflicts.
 *
 * @param declared what the result will declare, if that is not what the sides do
 */
public record MergeRules(Purpose purpose, Resolution resolution, Optional<Declared> declared) {
  public MergeRules(Purpose purpose, Resolution resolution) {
    this(purpose, resolution, Optional.empty());
  }

  /** What the result is for. */
  public enum Purpose {
    /** A version on our branch. */
    MERGE,
    /** A merge whose result follows their version, as that of a sync follows the origin's. */
    MERGE_INTO_THEIRS,
    /** A merge in which a conflict gets our value and is reported with the result. */
    PREVIEW,
    /**
     * Like a preview, for a job to finish. The derived tables that both sides changed are left out.
     */
    BEFORE_JOB,
    /**
     * Our work on top of theirs. It puts racing programs in an order, so any row that both changed
     * conflicts: if each adds 1 to a cell, the result must not have gained only 1.
     */
    REBASE,
    /**
     * The base of crossed merges. A conflicting row stays as it was, so that the sides must agree
     * on it. Any other conflict becomes one of the {@link Doubts}.
     */
    BASE
  }

  /**
   * Refuses a choice for a table that has none of these names, since that must be a typing error.
   */
  public void requireAmong(Set<String> names) {
    for (String typed : resolution.tables().keySet()) {
      if (!typed.equals("lake")
          && names.stream().noneMatch(name -> Settlement.means(typed, name))) {
        throw new FdlException(
            "Neither side has a table " + Text.quote(typed),
            NearMatches.hint(
                typed,
                names.stream().map(name -> name.replaceFirst("^main\\.", "")).sorted().toList()));
      }
    }
  }

  boolean stopsAtConflicts() {
    return purpose == Purpose.MERGE || swapsSides();
  }

  boolean swapsSides() {
    return purpose == Purpose.REBASE || purpose == Purpose.MERGE_INTO_THEIRS;
  }

  boolean makesBase() {
    return purpose == Purpose.BASE;
  }

  boolean isRebase() {
    return purpose == Purpose.REBASE;
  }

  /**
   * Translates between the user's word for a side and the merge's, in either direction.
   *
   * <p>To users, and to all callers of this package, ours is the working catalog's side. A merge
   * always patches a copy of our catalog, and a rebase must patch the branch's. So {@link
   * CatalogMerge} runs a rebase as a merge in which the sides have changed places. It swaps its
   * input, and this swaps the user's choices and the conflicts' labels. Nothing else needs to know.
   */
  Resolution.Side translate(Resolution.Side side) {
    return swapsSides() == (side == Resolution.Side.OURS)
        ? Resolution.Side.THEIRS
        : Resolution.Side.OURS;
  }
}
