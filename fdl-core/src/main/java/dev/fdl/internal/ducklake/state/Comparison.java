package dev.fdl.internal.ducklake.state;

import dev.fdl.Change;
import dev.fdl.internal.ducklake.catalog.Catalog;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The state of a catalog, read together with that of the catalog before it, if there is one. */
public record Comparison(Optional<CatalogState> before, CatalogState after) {
  public static Comparison of(String dataDir, Optional<Catalog> before, Catalog after)
      throws SQLException {
    if (before.isEmpty()) {
      return new Comparison(Optional.empty(), CatalogState.read(dataDir, after).get(0));
    }
    List<CatalogState> both = CatalogState.read(dataDir, before.get(), after);
    return new Comparison(Optional.of(both.get(0)), both.get(1));
  }

  public List<Change> changes() {
    return Diff.between(before.orElseGet(this::newLake), after);
  }

  /** What every new lake has is no change of the first version. */
  private CatalogState newLake() {
    CatalogState start = CatalogState.empty(after.catalog(), after.dataDir());
    start.state().schemas().putAll(after.state().schemas());
    start.state().schemas().values().removeIf(name -> !name.equals("main"));
    start.state().settings().put(LakeState.Setting.option("encrypted"), "false");
    return start;
  }
}
