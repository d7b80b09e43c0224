package dev.fdl;

import java.util.List;
import java.util.Map;

/**
 * The most that an expire or a prune will remove. It is safe to carry out however stale it is: what
 * has come into use since is spared. Only fdl implements this interface.
 */
public interface SweepPlan {
  /** The versions to expire, newest first, apart from the {@link #unreachable} ones. */
  List<Version> expiring();

  /** The versions to expire that no ref reaches, and uploads that were never finished. */
  List<VersionId> unreachable();

  /** The size of each data file to delete, by its path below the repository's root. */
  Map<String, Long> files();

  /** The size of those files, and of the catalogs to delete. */
  long bytes();

  /** The size of the files that stay only because old snapshots in kept catalogs name them. */
  long pinnedBytes();

  /** The size of the unused files that stay because they are younger than the grace period. */
  long youngBytes();

  /** Whether an earlier sweep is past recall but not finished. It will be finished first. */
  boolean resumes();

  /** What no kept version needs, and stays all the same, because someone may. */
  default Spared spared() {
    return new Spared(Map.of(), List.of(), List.of(), 0);
  }

  /**
   * The first two go only with {@link RetentionOptions#withGrace}. A retired version goes only when
   * it is expired by name.
   *
   * @param strays the size, by path, of each file that may belong to unpushed work
   * @param unreachable versions that no ref reaches, such as those of a deleted branch
   * @param retired the versions that a repair has retired, newest first
   * @param retiredBytes the size of the data files that stay for them
   */
  record Spared(
      Map<String, Long> strays,
      List<VersionId> unreachable,
      List<VersionId> retired,
      long retiredBytes) {}
}
