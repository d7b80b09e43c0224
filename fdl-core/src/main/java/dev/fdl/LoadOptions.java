package dev.fdl;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** Which rows {@link Repo#load} puts where. */
@Value.Immutable
public abstract class LoadOptions implements WithLoadOptions {
  /** What becomes of the rows that the table has. */
  public enum Mode {
    /** They stay. */
    APPEND,
    /** They go. The table keeps its definition. */
    OVERWRITE,
    /** Those whose key the file has get the file's values. */
    UPSERT
  }

  /** Loads into the default branch. */
  public static LoadOptions of(Mode mode, String table, Path file, CommitOptions commit) {
    return ImmutableLoadOptions.of(mode, table, file, commit);
  }

  @Value.Parameter
  public abstract Mode mode();

  @Value.Parameter
  public abstract String table();

  @Value.Parameter
  public abstract Path file();

  /** The message, the author and the facts to record. */
  @Value.Parameter
  public abstract CommitOptions commit();

  public abstract Optional<String> branch();

  /** The columns by which an upsert finds rows, instead of the table's declared key. */
  public abstract List<String> key();

  /**
   * Earlier tries whose outcome is unknown. If one was published, or is meanwhile, it is returned
   * and nothing is loaded again.
   */
  public abstract List<VersionId> unless();
}
