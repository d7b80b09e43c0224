package dev.fdl;

import java.util.List;
import java.util.Optional;

/**
 * Where a working catalog stands.
 *
 * @param base the published version that its work started from
 * @param tip what its branch names now
 * @param unpushed its commits that the branch lacks, oldest first
 * @param dirty whether a commit would make a version. It can be true with no {@code changes}, as
 *     after expiring snapshots.
 * @param changes since its last commit or checkout
 * @param merge one that was made without committing
 */
public record Status(
    Optional<String> branch,
    Optional<Version> base,
    Optional<Version> tip,
    List<Version> unpushed,
    boolean dirty,
    List<Change> changes,
    Optional<OpenMerge> merge) {
  /** Whether the branch has moved, or has been deleted, since the work started. */
  public boolean isStale() {
    return branch.isPresent() && !tip.equals(base);
  }
}
