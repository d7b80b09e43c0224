package dev.fdl.internal.reading;

import dev.fdl.common.files.Scratch;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.state.CatalogState;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.storage.Versions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Opens checked copies of versions' catalogs, to read what they hold without any extension. */
public final class OpenVersions implements AutoCloseable {
  private final Versions versions;
  private final Scratch scratch;
  private final Catalogs catalogs;

  private OpenVersions(Versions versions, Scratch scratch, Catalogs catalogs) {
    this.versions = versions;
    this.scratch = scratch;
    this.catalogs = catalogs;
  }

  public static OpenVersions start(Versions versions) throws IOException {
    return new OpenVersions(versions, Scratch.create(), versions.repo().catalogs());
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
      declareKeys(version, file);
    }
    return catalogs.read(file);
  }

  /** Puts the Python tool's keys into the private copy, where fdl keeps its own. */
  private void declareKeys(VersionRecord version, Path file) throws IOException, SQLException {
    Map<String, List<String>> keys = PythonKeys.of(versions.repo(), version);
    if (!keys.isEmpty()) {
      Catalog copy = catalogs.edit(file, false);
      Declared.read(copy).withKeys(copy, keys).writeTo(copy);
      copy.finish();
    }
  }

  /** Closes and deletes a catalog that was opened, so that a long walk holds only a few. */
  public void release(VersionRecord version) throws IOException, SQLException {
    Catalog catalog = catalog(version);
    catalog.finish();
    Files.delete(catalog.file());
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
