package dev.fdl.internal.merge;

import dev.fdl.FdlException;
import dev.fdl.Resolution;
import dev.fdl.common.text.NearMatches;
import dev.fdl.common.text.Text;
import java.util.Set;

/**
 * How two lines of work are combined. <i>Onto</i> is the side whose catalog is continued, and
 * <i>incoming</i> the side whose changes are brought to it.
 */
public record MergeRules(Purpose purpose, Resolution resolution) {
  /** What the result is for. */
  public enum Purpose {
    /** A version on our branch. */
    MERGE,
    /** A merge in which a conflict gets our value and is reported with the result. */
    PREVIEW,
    /**
     * Our work on top of theirs. It orders racing programs, so any row that both changed conflicts:
     * two that each add 1 to a cell must not count once.
     */
    REBASE,
    /**
     * The base of crossed merges. A conflicting row stays as it was, so that the sides must agree
     * on it. Any other conflict becomes one of the {@link Doubts}.
     */
    BASE
  }

  /** Refuses a side that is chosen for none of these names, since that must be a typing error. */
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
    return purpose == Purpose.MERGE || purpose == Purpose.REBASE;
  }

  boolean ontoIsOurs() {
    return purpose != Purpose.REBASE;
  }
}
