package dev.fdl.testing;

import dev.fdl.RepoOptions;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.engine.Engines;
import dev.fdl.store.MemoryStore;

/** For tests that open catalogs outside any repository. */
public final class TestEngines {
  private TestEngines() {}

  public static Catalogs catalogs() {
    return new Catalogs(new Engines(new MemoryStore(), RepoOptions.defaults()));
  }
}
