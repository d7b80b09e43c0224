package dev.fdl.internal.ops;

import static java.util.Objects.requireNonNull;

import dev.fdl.FdlException;
import dev.fdl.VersionId;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.merge.Replay;
import dev.fdl.internal.repo.History;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.state.CatalogState;
import dev.fdl.internal.state.LakeState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What two versions have in common. After crossed merges they have several best common ancestors,
 * and any one alone would bring deleted rows back, so the base is those merged in turn.
 *
 * @param ancestors none if the histories are unrelated
 * @param between for each ancestor after the first, its base with those before it
 */
record MergeBase(List<VersionId> ancestors, List<MergeBase> between) {
  static MergeBase find(Versions versions, VersionId one, VersionId other) throws IOException {
    return find(new History(versions), List.of(one), other);
  }

  private static MergeBase find(History history, List<VersionId> merged, VersionId other)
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
    return new MergeBase(best, between);
  }

  /** Every version whose catalog is needed. */
  List<VersionRecord> liveVersions(Versions versions) throws IOException {
    List<VersionRecord> needed = new ArrayList<>();
    for (VersionId id : ancestors) {
      VersionRecord version = versions.get(id);
      if (versions.isExpired(id)) {
        throw new FdlException(
            "The merge base, v%d (%s), has expired, so what each side changed is not known"
                .formatted(version.seq(), id),
            "Attach both versions, and copy over what you need with SQL.");
      }
      needed.add(version);
    }
    for (MergeBase inner : between) {
      needed.addAll(inner.liveVersions(versions));
    }
    return needed;
  }

  LakeState state(Map<VersionId, CatalogState> states) {
    LakeState state = LakeState.empty();
    for (int i = 0; i < ancestors.size(); i++) {
      LakeState next = requireNonNull(states.get(ancestors.get(i))).state();
      state = i == 0 ? next : Replay.combine(between.get(i - 1).state(states), state, next);
    }
    return state;
  }
}
