package dev.fdl.internal.ops;

import dev.fdl.Change;
import dev.fdl.ExpiredException;
import dev.fdl.TableInfo;
import dev.fdl.internal.catalog.Catalog;
import dev.fdl.internal.catalog.Catalogs;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.io.Scratch;
import dev.fdl.internal.repo.Versions;
import dev.fdl.internal.state.CatalogState;
import dev.fdl.internal.state.Diff;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** Opens checked copies of versions' catalogs, to read what they hold without any extension. */
public final class Inspection implements AutoCloseable {
  private final Versions versions;
  private final Scratch scratch;
  private final Catalogs catalogs;

  private Inspection(Versions versions, Scratch scratch, Catalogs catalogs) {
    this.versions = versions;
    this.scratch = scratch;
    this.catalogs = catalogs;
  }

  public static Inspection start(Versions versions) throws IOException, SQLException {
    Catalogs catalogs = Catalogs.open();
    try {
      return new Inspection(versions, Scratch.create(), catalogs);
    } catch (IOException e) {
      catalogs.close();
      throw e;
    }
  }

  public static List<TableInfo> tables(Versions versions, VersionRecord version)
      throws IOException, SQLException {
    try (Inspection inspection = start(versions)) {
      return inspection.states(version).get(0).tables();
    }
  }

  public static List<Change> diff(Versions versions, VersionRecord from, VersionRecord to)
      throws IOException, SQLException {
    try (Inspection inspection = start(versions)) {
      List<CatalogState> states = inspection.states(from, to);
      return Diff.between(states.get(0), states.get(1));
    }
  }

  /** What a version changed: as recorded or, where the record lacks any of that, worked out. */
  public static List<Change> changes(Versions versions, VersionRecord version)
      throws IOException, SQLException {
    if (version.json().has("changes") && !version.json().has("changes_omitted")) {
      return version.changes();
    }
    try (Inspection inspection = start(versions)) {
      if (version.parents().isEmpty()) {
        return Diff.fromNothing(inspection.states(version).get(0));
      }
      List<CatalogState> both = inspection.states(versions.get(version.parents().get(0)), version);
      return Diff.between(both.get(0), both.get(1));
    } catch (ExpiredException cannotBeWorkedOut) {
      return version.changes();
    }
  }

  public Catalogs catalogs() {
    return catalogs;
  }

  /** A path for a file that lasts as long as this. */
  public Path scratch(String name) {
    return scratch.resolve(name);
  }

  public Catalog catalog(VersionRecord version) throws IOException, SQLException {
    Path file = scratch.resolve(version.id() + ".duckdb");
    if (!Files.exists(file)) {
      versions.download(versions.requireLive(version), version.catalog(), file);
    }
    return catalogs.read(file);
  }

  public List<CatalogState> states(VersionRecord... records) throws IOException, SQLException {
    Catalog[] opened = new Catalog[records.length];
    for (int i = 0; i < records.length; i++) {
      opened[i] = catalog(records[i]);
    }
    return CatalogState.read(versions.repo().config().dataDir(), opened);
  }

  @Override
  public void close() throws IOException, SQLException {
    try (scratch) {
      catalogs.close();
    }
  }
}
