package dev.fdl.internal.history;

import static java.util.Objects.requireNonNull;

import dev.fdl.VersionId;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.RefIndex;
import dev.fdl.internal.storage.Storage;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Guesses which version a lost or damaged ref named.
 *
 * @param candidates the likeliest first
 * @param certain whether it must be the first
 */
public record LostRef(List<VersionRecord> candidates, boolean certain) {
  /**
   * Starts from the ref's entry in {@code refs.json}. That can lag, so a later version that no ref
   * reaches is a candidate too, though it may only be the tip of a deleted branch.
   *
   * @param records all the records that can be read
   * @param tips the versions of the sound refs
   */
  public static LostRef of(
      Storage repo, RefName ref, Map<VersionId, VersionRecord> records, Collection<VersionId> tips)
      throws IOException {
    Set<VersionId> leaves = new TreeSet<>(Comparator.reverseOrder());
    leaves.addAll(records.keySet());
    leaves.removeAll(Ancestry.within(records, tips));
    records.values().forEach(record -> record.parents().forEach(leaves::remove));
    Optional<VersionRecord> indexed = new RefIndex(repo).entry(ref).map(records::get);
    Set<VersionRecord> candidates = new LinkedHashSet<>(indexed.stream().toList());
    for (VersionId leaf : leaves) {
      if (indexed.isEmpty()
          || (ref.isBranch()
              && Ancestry.within(records, List.of(leaf)).contains(indexed.get().id()))) {
        candidates.add(requireNonNull(records.get(leaf)));
      }
    }
    boolean certain = indexed.isPresent() && candidates.size() == 1;
    if (indexed.isEmpty()) {
      tips.stream().flatMap(tip -> Stream.ofNullable(records.get(tip))).forEach(candidates::add);
    }
    return new LostRef(List.copyOf(candidates), certain);
  }
}
