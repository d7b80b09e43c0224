package dev.fdl;

import dev.fdl.store.Store;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.immutables.value.Value;

/** Which DuckLake {@link Repo#adopt} takes in, and what its version says. */
@Value.Immutable
public abstract class AdoptOptions implements WithAdoptOptions {
  /** Adopts the lake whose catalog is this DuckDB or SQLite file. */
  public static AdoptOptions of(Path catalog) {
    return ImmutableAdoptOptions.of(CommitOptions.of("Adopt " + catalog.getFileName()))
        .withCatalog(catalog);
  }

  /**
   * Adopts the tip of a repository's default branch, with its keys. The Python tool may have
   * written it. The store is only read, and the caller closes it.
   */
  public static AdoptOptions ofTip(Store repository) {
    String folder = repository.location().replaceFirst("/$", "");
    String name = folder.substring(folder.lastIndexOf('/') + 1);
    return ImmutableAdoptOptions.of(CommitOptions.of("Adopt " + name)).withRepository(repository);
  }

  /** The message, the author, and whether an encrypted lake is allowed. It is always pushed. */
  @Value.Parameter
  public abstract CommitOptions commit();

  public abstract Optional<Path> catalog();

  /** What is adopted in place of a catalog file. */
  public abstract Optional<Store> repository();

  /** Where a catalog file's data is now, as a path or URL, if not at its recorded data path. */
  public abstract Optional<String> dataPath();

  /** Opens a root such as {@code s3://bucket/}, for data that is not on this machine. */
  public abstract Optional<Function<String, Store>> stores();

  @Value.Default.Boolean(true)
  public abstract boolean runsChecks();

  /** Adopts rows that break the lake's own keys or checks. The version's record says so. */
  public AdoptOptions withoutChecks() {
    return withRunsChecks(false);
  }
}
