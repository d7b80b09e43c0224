package dev.fdl;

import java.nio.file.Path;
import java.util.List;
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

  /**
   * Merges this into the branch before the job. A conflict is settled if the job makes its table
   * anew, or by the resolution in the commit's push. The result is one version with two parents.
   */
  public abstract Optional<Revision> merge();

  /** Other repositories for the job to read. The version records them. */
  public abstract List<Input.Attached> inputs();

  /**
   * Skips the job if the branch's last version with this message and these facts has read the same
   * inputs.
   */
  @Value.Default.Boolean(false)
  public abstract boolean ifInputsChanged();

  /**
   * Runs the job and the checks, and leaves nothing. A check that fails is then a result, not an
   * exception.
   */
  @Value.Default.Boolean(false)
  public abstract boolean dryRun();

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
