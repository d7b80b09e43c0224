package dev.fdl;

import java.nio.file.Path;
import java.util.Optional;
import org.immutables.value.Value;

/** Where a {@link Job} starts, and how its result is published. */
@Value.Immutable
public abstract class RunOptions implements WithRunOptions {
  public static RunOptions of(String message) {
    return of(CommitOptions.of(message));
  }

  /**
   * Starts from the default branch, commits only what changed, and keeps only DuckLake's last
   * snapshot.
   */
  public static RunOptions of(CommitOptions commit) {
    return ImmutableRunOptions.of(
        commit.withIfChanged(true).withForgetSnapshots(true), Revision.head());
  }

  @Value.Parameter
  public abstract CommitOptions commit();

  @Value.Parameter
  public abstract Revision revision();

  /** Uses this working catalog and keeps it, with the work of a job that fails. */
  public abstract Optional<Path> work();

  /** Replaces the declarations with those in a TOML text, once the job has run. */
  public abstract Optional<String> declarations();

  /** Tags the resulting tip, be it new or not, unless the tag exists. */
  public abstract Optional<String> tag();

  public RunOptions withKeepSnapshots(boolean keep) {
    return withCommit(commit().withForgetSnapshots(!keep));
  }

  @Value.Check
  void check() {
    if (commit().push().isEmpty()) {
      throw new IllegalArgumentException("A run always pushes");
    }
  }
}
