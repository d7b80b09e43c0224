package dev.fdl;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A repository's refs at one moment, and the versions behind them. It goes on past a ref or a
 * record that cannot be read, and lists those in {@link #damage}. Records are read on demand, once.
 * Safe to share between threads. Only fdl implements this interface.
 */
public interface History {
  /** The name of the branch that {@code HEAD} names. It may have no version yet. */
  String defaultBranch();

  /** All branches, then all tags, each sorted by name. */
  List<Ref> refs();

  /** The paths, such as {@code refs/tags/v1}, of the refs that exist but cannot be read. */
  List<String> damagedRefs();

  /** The version of the default branch. */
  default Optional<VersionId> tip() {
    return refs().stream()
        .filter(ref -> ref.kind() == Ref.Kind.BRANCH && ref.name().equals(defaultBranch()))
        .map(Ref::version)
        .findFirst();
  }

  /** Empty if the version's record is missing or damaged. */
  Optional<Version> find(VersionId id);

  /** The newest of these versions and their ancestors, each before its parents. */
  List<Version> walk(Collection<VersionId> tips, int limit);

  /** Walks all the versions that any ref reaches. */
  default List<Version> walk(int limit) {
    return walk(refs().stream().map(Ref::version).toList(), limit);
  }

  /** Each of these versions with the refs that name it, and whether it has expired by now. */
  List<LogEntry> entries(List<Version> versions);

  /**
   * Those of these versions that have not expired, and whose catalog is there at its recorded size.
   */
  List<Version> attachable(List<Version> versions);

  /** What is wrong with each file that could not be read so far, by its path in the repository. */
  Map<String, String> damage();

  /** Like {@link Repo#names}, using the records that were read. */
  VersionNames names();

  /**
   * Reads the refs again. The result keeps the records that were read, since those never change.
   */
  History refreshed();
}
