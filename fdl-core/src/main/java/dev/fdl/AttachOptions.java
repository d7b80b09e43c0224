package dev.fdl;

import java.util.Optional;
import org.immutables.value.Value;

/** What {@link Repo#attachment} writes SQL for. */
@Value.Immutable
public abstract class AttachOptions implements WithAttachOptions {
  public static AttachOptions of(Revision revision) {
    return ImmutableAttachOptions.of(revision);
  }

  @Value.Parameter
  public abstract Revision revision();

  /** The database's name, instead of the repository's. */
  public abstract Optional<String> name();

  /** The URL or path at which readers find the repository's root. It is not contacted. */
  public abstract Optional<String> base();

  /** Makes the SQL read the branch each time it runs. The revision must be a branch. */
  @Value.Default.Boolean(false)
  public abstract boolean follow();
}
