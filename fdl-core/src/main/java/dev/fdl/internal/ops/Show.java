package dev.fdl.internal.ops;

import dev.fdl.Change;
import dev.fdl.ExpiredException;
import dev.fdl.TableInfo;
import dev.fdl.Version;
import dev.fdl.VersionId;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.reading.VersionView;
import dev.fdl.internal.storage.Versions;
import dev.fdl.lake.LakeView;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Tells what versions hold and what they changed, from their catalogs alone. */
public final class Show {
  private Show() {}

  /** Sorted by name. */
  public static List<TableInfo> tables(Versions versions, Version version)
      throws IOException, SQLException {
    try (LakeView lake = VersionView.open(versions, version)) {
      return lake.outline();
    }
  }

  public static List<Change> diff(Versions versions, Optional<VersionRecord> from, VersionRecord to)
      throws IOException, SQLException {
    try (OpenVersions open = OpenVersions.start(versions)) {
      Optional<Catalog> before =
          from.isEmpty() ? Optional.empty() : Optional.of(open.catalog(from.get()));
      return Comparison.of(versions.repo().config().dataDir(), before, open.catalog(to)).changes();
    }
  }

  /** What a version changed: as recorded or, where the record lacks any of that, worked out. */
  public static List<Change> changes(Versions versions, VersionRecord version)
      throws IOException, SQLException {
    if (version.json().has("changes") && !version.json().has("changes_omitted")) {
      return version.changes();
    }
    try {
      List<VersionId> parents = version.parents();
      return diff(
          versions,
          parents.isEmpty() ? Optional.empty() : Optional.of(versions.get(parents.get(0))),
          version);
    } catch (ExpiredException cannotBeWorkedOut) {
      return version.changes();
    }
  }
}
