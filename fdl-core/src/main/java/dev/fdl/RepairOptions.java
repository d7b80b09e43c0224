package dev.fdl;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** What {@link Repo#repair} may do, and what the user knows that it cannot. */
@Value.Immutable
public abstract class RepairOptions implements WithRepairOptions {
  /** Only plans. */
  public static RepairOptions defaults() {
    return ImmutableRepairOptions.of(true);
  }

  @Value.Parameter
  public abstract boolean dryRun();

  /** The versions for branches and tags that cannot be read. A sound ref is never moved. */
  public abstract Map<String, Revision> refs();

  /** Gives the version for one more ref. */
  public RepairOptions withRef(String name, Revision version) {
    Map<String, Revision> more = new LinkedHashMap<>(refs());
    more.put(name, version);
    return withRefs(more);
  }

  /** Also mends a working catalog's state, and restores versions from the copies beside it. */
  public abstract Optional<Path> work();
}
