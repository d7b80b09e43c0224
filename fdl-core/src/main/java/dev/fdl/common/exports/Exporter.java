package dev.fdl.common.exports;

import dev.fdl.Ref;
import dev.fdl.RepoOptions;
import dev.fdl.store.Store;
import java.util.Optional;

/** Exports a ref after each publish. Core finds the one in fdl-iceberg as a service. */
public interface Exporter {
  /** The store stays the caller's to close. */
  void export(Store store, RepoOptions options, Ref ref, Optional<String> base);
}
