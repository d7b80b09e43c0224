package dev.fdl.internal.history;

import dev.fdl.VersionId;
import dev.fdl.internal.storage.Ancestry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What two versions have in common. After crossed merges they have several best common ancestors,
 * and any one alone would bring deleted rows back, so the base is those merged in turn.
 *
 * @param ancestors none if the histories are unrelated
 * @param between for each ancestor after the first, its base with those before it
 * @param picks changes that both sides got by cherry-picks or undos, which the base must have too
 */
public record MergeBase(
    List<VersionId> ancestors, List<MergeBase> between, List<Picks.Shared> picks) {
  public static MergeBase find(Ancestry history, VersionId one, VersionId other)
      throws IOException {
    return find(history, List.of(one), other);
  }

  private static MergeBase find(Ancestry history, List<VersionId> merged, VersionId other)
      throws IOException {
    Set<VersionId> candidates = new LinkedHashSet<>();
    for (VersionId one : merged) {
      candidates.addAll(history.mergeBases(one, other));
    }
    List<VersionId> best = history.independent(List.copyOf(candidates));
    List<MergeBase> between = new ArrayList<>();
    for (int i = 1; i < best.size(); i++) {
      between.add(find(history, best.subList(0, i), best.get(i)));
    }
    return new MergeBase(best, between, new Picks(history).shared(merged, List.of(other), best));
  }

  /** Every version that a merge of any two of these needs. */
  public static Set<VersionId> ofEachPair(Ancestry history, List<VersionId> tips)
      throws IOException {
    Set<VersionId> bases = new HashSet<>();
    for (int i = 0; i < tips.size(); i++) {
      for (int j = 0; j < i; j++) {
        bases.addAll(find(history, tips.get(i), tips.get(j)).versions());
      }
    }
    return bases;
  }

  /** Every version whose catalog a merge needs. */
  public Set<VersionId> versions() {
    Set<VersionId> needed = new LinkedHashSet<>(ancestors);
    between.forEach(inner -> needed.addAll(inner.versions()));
    for (Picks.Shared pick : picks) {
      pick.from().ifPresent(needed::add);
      needed.add(pick.to());
    }
    return needed;
  }
}
