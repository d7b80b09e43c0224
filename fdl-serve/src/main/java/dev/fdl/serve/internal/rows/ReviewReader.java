package dev.fdl.serve.internal.rows;

import dev.fdl.Change;
import dev.fdl.LakeDiff;
import dev.fdl.MergePreview;
import dev.fdl.Repo;
import dev.fdl.RowCounts;
import dev.fdl.VersionId;
import dev.fdl.common.threads.Caches;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares the rows of versions, and remembers the latest results. */
public final class ReviewReader {
  private static final int REMEMBERED = 32;
  private static final int TABLES_WITH_CELLS = 10;

  /**
   * What a review found.
   *
   * @param conflicts empty unless a merge was tried
   * @param failure why it has only what the catalogs tell
   */
  public record Findings(
      List<Change> changes,
      List<RowCounts> counts,
      List<ChangedCells> cells,
      Optional<List<ConflictCard>> conflicts,
      Optional<Refusal> failure) {
    static Findings ofCatalogs(List<Change> changes, @Nullable Refusal failure) {
      return new Findings(
          changes, List.of(), List.of(), Optional.empty(), Optional.ofNullable(failure));
    }

    public String note() {
      return failure.map(Refusal::reason).orElse("");
    }

    /** Whether another try would find the same. */
    public boolean isFinal() {
      return failure.map(Refusal::isPastLimit).orElse(true);
    }
  }

  private record Question(List<VersionId> sources, boolean isMerge, boolean withRows) {}

  private final Repo repo;

  private final RowWork work;
  private final Map<Question, Findings> recent = Caches.ofRecent(REMEMBERED);

  public ReviewReader(Repo repo, RowWork work) {
    this.repo = repo;

    this.work = work;
  }

  /** None of its sources may have expired. Without rows, this needs no extension. */
  public Findings read(Review review, boolean withRows) {
    Question key = new Question(review.sources(), review.isMerge(), withRows);
    try {
      return work.remembered(recent, key, () -> compare(review, withRows), Findings::isFinal);
    } catch (Refusal e) {
      return Findings.ofCatalogs(List.of(), e);
    }
  }

  private Findings compare(Review review, boolean withRows) {
    try (LakeDiff diff =
        review.isMerge()
            ? repo.compareSinceMergeBase(review.earlier(), review.later())
            : repo.compare(review.earlier(), review.later())) {
      try {
        return work.isAvailable()
            ? work.onDiff(diff, () -> findings(review, diff, withRows))
            : Findings.ofCatalogs(diff.changes(), null);
      } catch (Refusal e) {
        return Findings.ofCatalogs(diff.changes(), e);
      }
    }
  }

  private Findings findings(Review review, LakeDiff diff, boolean withRows) {
    review.sources().forEach(repo.hosting()::requireNoHiddenFiles);
    List<RowCounts> counts = withRows ? diff.counts() : List.of();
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
}
