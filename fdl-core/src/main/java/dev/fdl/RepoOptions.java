package dev.fdl;

import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.Random;
import org.immutables.value.Value;

/** What a {@link Repo} takes from its surroundings. */
@Value.Immutable
public abstract class RepoOptions implements WithRepoOptions {
  public static RepoOptions defaults() {
    return ImmutableRepoOptions.of(Progress.none(), Clock.systemUTC(), Duration.ofMinutes(5));
  }

  @Value.Parameter
  public abstract Progress progress();

  @Value.Parameter
  public abstract Clock clock();

  /** How long each declared check may run, from a second to a day. The default is five minutes. */
  @Value.Parameter
  public abstract Duration checkTimeLimit();

  /**
   * Loads DuckDB's extensions, signed or not, from {@code <name>.duckdb_extension} files in a
   * folder. Otherwise DuckDB installs its own signed builds.
   */
  public abstract Optional<Path> extensionDir();

  /**
   * How much memory DuckDB may use to compare and merge rows, such as {@code 4GB}. The rest spills
   * to disk.
   */
  public abstract Optional<String> memoryLimit();

  /** The folder for the data files of a new repository, instead of {@code data/}. */
  public abstract Optional<String> dataDir();

  /** Leaves the store for the caller to close, even if the repository cannot be opened. */
  @Value.Default.Boolean(false)
  public abstract boolean keepStoreOpen();

  /** Makes ids repeatable, for tests. Two writers must never use the same seed. */
  public abstract Optional<Random> random();

  @Value.Check
  void check() {
    if (checkTimeLimit().toSeconds() < 1 || checkTimeLimit().toSeconds() > 86_400) {
      throw new FdlException(
          "The time limit of a check is not between a second and a day",
          "Write FDL_CHECK_SECONDS like 600.");
    }
  }
}
