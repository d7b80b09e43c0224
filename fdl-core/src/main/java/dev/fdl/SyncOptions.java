package dev.fdl;

import org.immutables.value.Value;

/** How a sync merges. <i>Ours</i> is the clone's side. */
@Value.Immutable
public abstract class SyncOptions implements WithSyncOptions {
  /** Refuses any conflict, and merges under the login name. */
  public static SyncOptions defaults() {
    return ImmutableSyncOptions.of(Resolution.none(), Author.login(), false);
  }

  @Value.Parameter
  public abstract Resolution resolution();

  @Value.Parameter
  public abstract Author author();

  /** Changes neither side, but fails wherever a merge would. */
  @Value.Parameter
  public abstract boolean dryRun();
}
