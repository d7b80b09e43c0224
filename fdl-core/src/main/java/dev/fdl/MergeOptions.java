package dev.fdl;

import java.util.Optional;
import org.immutables.value.Value;

/** What to merge, how to settle conflicts, and what the new version says. */
@Value.Immutable
public abstract class MergeOptions implements WithMergeOptions {
  /** What becomes of the result. */
  public enum Mode {
    PUBLISH,
    /** Nothing changes. The result tells what would, and what conflicts. */
    DRY_RUN,
    /**
     * It stays in the working catalog, with ours where the sides conflict, until the next commit.
     */
    NO_COMMIT
  }

  /** Publishes unless there is a conflict. */
  public static MergeOptions of(Revision source) {
    return ImmutableMergeOptions.of(source, Resolution.none(), Mode.PUBLISH);
  }

  @Value.Parameter
  public abstract Revision source();

  @Value.Parameter
  public abstract Resolution resolution();

  @Value.Parameter
  public abstract Mode mode();

  /** By default a pick keeps its version's author, and all else goes under the login name. */
  public abstract Optional<Author> author();

  public abstract Optional<String> message();

  /**
   * Moves the branch to the source, and refuses if that lacks any of the branch's versions. Only
   * for a merge.
   */
  @Value.Default.Boolean(false)
  public abstract boolean fastForwardOnly();
}
