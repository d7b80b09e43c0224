package dev.fdl.serve.internal.rows;

import dev.fdl.Repo;
import dev.fdl.Version;
import dev.fdl.VersionId;
import java.util.List;
import java.util.stream.Stream;

/**
 * Two versions to compare: one with its first parent or, for a merge, a branch's tip with the
 * default branch's.
 *
 * @param sources every version whose values the result can hold, the later one first
 */
public record Review(Version earlier, Version later, boolean isMerge, List<VersionId> sources) {
  public static Review withParent(Version parent, Version version) {
    return new Review(parent, version, false, List.of(version.id(), parent.id()));
  }

  public static Review ofMerge(Repo repo, Version onto, Version tip) {
    Stream<VersionId> sources =
        Stream.concat(Stream.of(tip.id(), onto.id()), repo.mergeBase(onto, tip).stream());
    return new Review(onto, tip, true, sources.distinct().toList());
  }
}
