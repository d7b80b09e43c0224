package dev.fdl.serve;

import dev.fdl.Change;
import dev.fdl.FdlException;
import dev.fdl.LakeDiff;
import dev.fdl.MergePreview;
import dev.fdl.Repo;
import dev.fdl.Revision;
import dev.fdl.RowCounts;
import dev.fdl.VersionId;
import dev.fdl.common.threads.Caches;
import dev.fdl.lake.DataFile;
import dev.fdl.lake.LakeView;
import dev.fdl.lake.Table;
import dev.fdl.store.Key;
import dev.fdl.store.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Compares the rows of versions, and remembers the latest results. */
final class ReviewReader {
  private static final int REMEMBERED = 32;
  private static final int TABLES_WITH_CELLS = 10;

  /**
   * What a review found.
   *
   * @param conflicts empty unless a merge was tried
   * @param failure why it has only what the catalogs tell
   */
  record Findings(
      List<Change> changes,
      List<RowCounts> counts,
      List<ChangedCells> cells,
      Optional<List<ConflictCard>> conflicts,
      Optional<Refusal> failure) {
    static Findings ofCatalogs(LakeDiff diff, Optional<Refusal> failure) {
      return new Findings(diff.changes(), List.of(), List.of(), Optional.empty(), failure);
    }

    String note() {
      return failure.map(Refusal::reason).orElse("");
    }

    /** Whether another try would find the same. */
    boolean isFinal() {
      return failure.map(Refusal::isPastLimit).orElse(true);
    }
  }

  private record Question(List<VersionId> sources, boolean isMerge, boolean withRows) {}

  private final Repo repo;
  private final Store served;
  private final RowWork work;
  private final Map<Question, Findings> recent = Caches.ofRecent(REMEMBERED);

  ReviewReader(Repo repo, Store served, RowWork work) {
    this.repo = repo;
    this.served = served;
    this.work = work;
  }

  /** None of its sources may have expired. Without rows, this needs no extension. */
  Findings read(Review review, boolean withRows) {
    Question key = new Question(review.sources(), review.isMerge(), withRows);
    Findings known = recent.get(key);
    return known != null
        ? known
        : work.inTurn(
            () -> {
              // Another request may have read it during the wait.
              Findings found = recent.get(key);
              if (found == null) {
                found = compare(review, withRows);
                if (found.isFinal()) {
                  recent.put(key, found);
                }
              }
              return found;
            });
  }

  private Findings compare(Review review, boolean withRows) {
    try (LakeDiff diff =
        review.isMerge()
            ? repo.compareSinceMergeBase(review.earlier(), review.later())
            : repo.compare(review.earlier(), review.later())) {
      try {
        return !work.isAvailable()
            ? Findings.ofCatalogs(diff, Optional.empty())
            : work.onDiff(
                diff,
                () -> {
                  requireNoLinkOut(review);
                  return findings(diff, withRows ? diff.counts() : List.of());
                });
      } catch (Refusal e) {
        return Findings.ofCatalogs(diff, Optional.of(e));
      }
    }
  }

  private static Findings findings(LakeDiff diff, List<RowCounts> counts) {
    List<ChangedCells> cells = new ArrayList<>();
    for (RowCounts table : counts) {
      if (table.total() > 0) {
        cells.add(
            cells.size() < TABLES_WITH_CELLS
                ? ChangedCells.of(diff, table)
                : ChangedCells.unlisted(
                    table.table(), "Only the first " + TABLES_WITH_CELLS + " tables are listed."));
      }
    }
    return new Findings(
        diff.changes(),
        counts,
        cells,
        diff instanceof MergePreview merge
            ? Optional.of(merge.conflicts().stream().map(ConflictCard::of).toList())
            : Optional.empty(),
        Optional.empty());
  }

  /**
   * A comparison's DuckDB is not confined, and would follow a symbolic link that the server does
   * not.
   */
  private void requireNoLinkOut(Review review) throws IOException {
    if (served.folder().isEmpty()) {
      return;
    }
    Set<Key> files = new HashSet<>();
    for (VersionId id : review.sources()) {
      try (LakeView lake = repo.read(repo.resolve(Revision.of(id)))) {
        for (Table table : lake.tables()) {
          for (DataFile file : lake.files(table, List.of())) {
            files.add(file.key());
            file.deletes().ifPresent(deletes -> files.add(deletes.key()));
          }
        }
      }
    }
    for (Key file : files) {
      if (served.stat(file).isEmpty()) {
        throw new FdlException(
            served.location() + file + " is missing, or is a link that leads out of the repository",
            "Run verify on the repository.");
      }
    }
  }
}
