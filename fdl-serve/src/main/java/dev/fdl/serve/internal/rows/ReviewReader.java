package dev.fdl.serve.internal.rows;

import static java.util.stream.Collectors.toSet;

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
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Compares the rows of versions, and remembers the latest results. */
public final class ReviewReader {
  private static final int REMEMBERED = 32;
  private static final int TABLES_WITH_CELLS = 10;

  /**
   * What a review found. For a merge that was tried, the changes are those that it would make.
   *
   * @param conflicts empty unless a merge was tried
   * @param checks of a merge's result, if it has no conflict and they could be run
   * @param failure why some of this is missing
   */
  public record Findings(
      List<Change> changes,
      List<RowCounts> counts,
      List<ChangedCells> cells,
      Optional<List<ConflictCard>> conflicts,
      Optional<List<CheckLine>> checks,
      Optional<Refusal> failure) {
    static Findings ofCatalogs(List<Change> changes, @Nullable Refusal failure) {
      return new Findings(
          changes,
          List.of(),
          List.of(),
          Optional.empty(),
          Optional.empty(),
          Optional.ofNullable(failure));
    }

    Findings with(Optional<List<CheckLine>> checks, Optional<Refusal> failure) {
      return new Findings(changes, counts, cells, conflicts, checks, failure);
    }

    public String note() {
      return failure.map(Refusal::reason).orElse("");
    }

    /** Whether another try would find the same. */
    public boolean isFinal() {
      return failure.map(Refusal::isFinal).orElse(true);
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

  /** None of its sources may have expired. Without rows, it has counts but no cells. */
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
            ? withChecks(work.onDiff(diff, limiter -> findings(review, diff, withRows)), diff)
            : Findings.ofCatalogs(diff.changes(), null);
      } catch (Refusal e) {
        return Findings.ofCatalogs(diff.changes(), e);
      }
    }
  }

  private Findings findings(Review review, LakeDiff compared, boolean withRows) {
    review.sources().forEach(repo.hosting()::requireNoHiddenFiles);
    LakeDiff diff = compared instanceof MergePreview merge ? merge.result() : compared;
    List<RowCounts> counts = diff.counts();
    List<ChangedCells> cells = new ArrayList<>();
    for (RowCounts table : counts) {
      if (withRows && table.total() > 0) {
        cells.add(
            cells.size() < TABLES_WITH_CELLS
                ? ChangedCells.of(diff, table)
                : ChangedCells.unlisted(
                    table.table(), "Only the first " + TABLES_WITH_CELLS + " tables are listed."));
      }
    }
    if (!(compared instanceof MergePreview merge)) {
      return new Findings(
          diff.changes(), counts, cells, Optional.empty(), Optional.empty(), Optional.empty());
    }
    // A merge may store rows anew that were there already.
    Set<String> same =
        counts.stream().filter(table -> table.total() == 0).map(RowCounts::table).collect(toSet());

    List<Change> changes =
        diff.changes().stream()
            .filter(change -> change.isOfDefinition() || !same.contains(change.name()))
            .toList();
    return new Findings(
        changes,
        counts,
        cells,
        Optional.of(merge.conflicts().stream().map(ConflictCard::of).toList()),
        Optional.empty(),
        Optional.empty());
  }

  /** The checks have a time limit of their own, so that a slow one does not hide the changes. */
  private Findings withChecks(Findings found, LakeDiff diff) {
    if (!(diff instanceof MergePreview merge) || !merge.conflicts().isEmpty()) {
      return found;
    }
    try {
      List<CheckLine> checks =
          work.onDiff(
              merge, limiter -> merge.checks(limiter).stream().map(CheckLine::ofPreview).toList());
      return found.with(Optional.of(checks), Optional.empty());
    } catch (Refusal e) {
      return found.with(
          Optional.empty(),
          Optional.of(
              new Refusal(
                  e.status(),
                  "The checks could not be run here. Run them with fdl merge --dry-run.",
                  e.getCause())));
    }
  }
}
