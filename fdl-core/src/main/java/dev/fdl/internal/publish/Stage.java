package dev.fdl.internal.publish;

import dev.fdl.VersionId;
import dev.fdl.common.errors.Errors;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.RefName;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.internal.work.WorkingCatalog;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Where a verb builds new versions, with the catalogs and the row engine that it needs. Nothing
 * reaches the repository until {@link CommitLoop} publishes it, or {@link #storeFiles} is called.
 */
public final class Stage implements AutoCloseable {
  /** The ref to publish on, and what it named when it was read. */
  record Target(RefName ref, Optional<VersionId> tip, Errors.Action lastStep) {}

  private final Optional<WorkingCatalog> work;
  private final Versions versions;
  private final OpenVersions open;
  private final RowEngine rows;
  private final List<Staged> staged = new ArrayList<>();
  private final List<VersionRecord> copied = new ArrayList<>();
  private final Set<Key> unstored = new HashSet<>();
  private Optional<Target> target = Optional.empty();
  private boolean hasBuilt;

  private Stage(Versions versions, Optional<WorkingCatalog> work) throws IOException {
    this.work = work;
    this.versions = versions;
    this.open = OpenVersions.start(versions);
    this.rows = new RowEngine(versions.repo(), open.catalogs());
  }

  static Stage of(Storage repo) throws IOException {
    return new Stage(repo.versions(), Optional.empty());
  }

  /** Keeps its versions beside a working catalog, where they can wait to be pushed. */
  public static Stage of(WorkingCatalog work) throws IOException {
    return new Stage(work.versions(), Optional.of(work));
  }

  public Versions versions() {
    return versions;
  }

  public OpenVersions open() {
    return open;
  }

  public Catalogs catalogs() {
    return open.catalogs();
  }

  public RowEngine rows() {
    return rows;
  }

  /** A path for a new version's catalog, in a folder of its own. */
  public Path newCatalog() throws IOException {
    Path folder =
        work.isPresent()
            ? work.get().folder().draft()
            : Files.createTempDirectory(open.scratch(""), "new");
    return folder.resolve(Layout.CATALOG);
  }

  /** Opens a copy of a catalog for changing, with the repository's present data path. */
  public Catalog copy(Catalog catalog) throws IOException, SQLException {
    Catalog copy = catalogs().copy(catalog.file(), newCatalog());
    copy.setDataPath(versions.repo().dataPath());
    return copy;
  }

  /** Builds and checks a version around a catalog at a {@link #newCatalog} path. */
  public VersionRecord add(NewVersion version, Catalog catalog) throws IOException, SQLException {
    Staged built = version.build(catalog, rows);
    VersionRecord record = built.record();
    if (work.isPresent()) {
      built = work.get().keep(catalog.file(), record.id());
    }
    versions.remember(built);
    for (Key draft : rows.drafts().keys()) {
      if (versions.manifest(record).orElseThrow().hashOf(draft) != null) {
        unstored.add(draft);
      }
    }
    staged.add(built);
    hasBuilt = true;
    return record;
  }

  /** Adds versions that were built earlier, parents first. */
  public void addBuilt(List<Staged> earlier) {
    staged.addAll(earlier);
  }

  /**
   * Has the publish also hold ancestors that were copied from another repository, and that no ref
   * reaches yet.
   */
  public void addCopied(List<VersionRecord> ancestors) {
    copied.addAll(ancestors);
  }

  List<VersionRecord> copied() {
    return copied;
  }

  /** The data files that the row engine wrote for these versions, and that the repository lacks. */
  public Set<Key> unstoredFiles() {
    return Set.copyOf(unstored);
  }

  public void storeFiles() throws IOException {
    rows.drafts().store(unstored);
    unstored.clear();
  }

  /**
   * Has the loop publish the versions. Without this call, it is a dry run.
   *
   * @param tip the version that they follow; empty to make the ref
   */
  public void publishOn(RefName ref, Optional<VersionId> tip) {
    publishOn(ref, tip, () -> {});
  }

  /** Also runs a step just before the upload, such as noting what to look for after a crash. */
  public void publishOn(RefName ref, Optional<VersionId> tip, Errors.Action lastStep) {
    target = Optional.of(new Target(ref, tip, lastStep));
  }

  Optional<WorkingCatalog> work() {
    return work;
  }

  Optional<Target> target() {
    return target;
  }

  List<Staged> staged() {
    return staged;
  }

  boolean hasBuilt() {
    return hasBuilt;
  }

  @Override
  public void close() throws IOException, SQLException {
    try (open) {
      rows.close();
    }
  }
}
