package dev.fdl.internal.publish;

import dev.fdl.Author;
import dev.fdl.Change;
import dev.fdl.CommitOptions;
import dev.fdl.Size;
import dev.fdl.VersionId;
import dev.fdl.common.files.LocalFiles;
import dev.fdl.common.json.ChangeJson;
import dev.fdl.common.json.JsonObject;
import dev.fdl.common.threads.Background;
import dev.fdl.internal.checks.Checks;
import dev.fdl.internal.ducklake.append.PlainTable;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.CatalogTable;
import dev.fdl.internal.ducklake.catalog.FileChanges;
import dev.fdl.internal.ducklake.catalog.LakeFiles;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.state.Comparison;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.format.Assurance;
import dev.fdl.internal.format.DeclaredRetention;
import dev.fdl.internal.format.Digest;
import dev.fdl.internal.format.Draft;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.Manifest;
import dev.fdl.internal.format.Pins;
import dev.fdl.internal.format.Provenance;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.rows.RowEngine;
import dev.fdl.internal.storage.Ancestry;
import dev.fdl.internal.storage.Staged;
import dev.fdl.internal.storage.Storage;
import dev.fdl.internal.storage.Versions;
import dev.fdl.lake.Macro;
import dev.fdl.lake.View;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Builds a whole version around a frozen catalog, in the catalog's own folder. A verb describes it
 * here, and adds it to a {@link Stage}.
 */
public final class NewVersion {
  /** The version would hold other files or snapshots than its catalog does now. */
  public static final class MustRewrite extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private record Appended(List<PlainTable> tables, long lastSnapshot) {}

  private record Summary(DuckLake ducklake, Size size) {}

  /**
   * {@code snapshots} holds the first and last that this version adds, if it adds any. {@code
   * portableSql} says that no view or macro needs the database to be called lake.
   */
  private record DuckLake(
      String format, long snapshotId, Optional<List<Long>> snapshots, boolean portableSql) {}

  private final Versions versions;
  private final Storage repo;
  private final Author author;
  private final String message;
  private final List<VersionRecord> parents = new ArrayList<>();
  private final NewFiles files;
  private final List<Record> notes = new ArrayList<>();
  private Optional<Catalog> parentCatalog = Optional.empty();

  private Optional<Appended> appended = Optional.empty();
  private boolean runsChecks;
  private boolean mayRewrite = true;

  /** Refuses a bad author or message at once, so make this before doing the work. */
  public NewVersion(Versions versions, Author author, String message) {
    CommitOptions.of(message).withAuthor(author).requireValid();
    this.versions = versions;
    this.repo = versions.repo();
    this.author = author;
    this.message = message;
    this.files = new NewFiles(versions);
    this.runsChecks = repo.runsChecks();
  }

  /** Sets the first parent. Its catalog must be open in the same DuckDB as the new one. */
  public NewVersion after(VersionRecord parent, Catalog itsCatalog) {
    parents.add(0, parent);
    parentCatalog = Optional.of(itsCatalog);
    return withFilesOf(parent);
  }

  /** Whether a version is known to be sound, and its record tells all that an append builds on. */
  public static boolean vouchesForAppends(VersionRecord version) {
    Assurance assured = Assurance.of(version);
    return assured.hasTrueStatistics()
        && assured.opens()
        && version.size().isPresent()
        && version.manifest().isPresent()
        && version.snapshotId().isPresent();
  }

  /**
   * Sets the only parent, for a catalog that declares no check and differs from the parent's just
   * by the files that were appended to these tables. Nothing then needs comparing or correcting.
   */
  public NewVersion appending(VersionRecord parent, List<PlainTable> tables, long lastSnapshot) {
    parents.add(parent);
    appended =
        Optional.of(
            new Appended(
                tables.stream().filter(table -> !table.added().isEmpty()).toList(), lastSnapshot));
    return this;
  }

  /** Adds a second parent. */
  public NewVersion merging(VersionRecord source) {
    parents.add(source);
    return withFilesOf(source);
  }

  /** Takes hashes from this version's manifest, instead of reading those files again. */
  public NewVersion withFilesOf(VersionRecord source) {
    files.trust(source);
    return this;
  }

  /** Takes the hashes of files that the caller has just written. */
  public NewVersion withHashes(Map<Key, String> hashes) {
    files.trust(hashes);
    return this;
  }

  /** Skips the declared checks, and has the record say so. */
  public NewVersion withoutChecks() {
    runsChecks = false;
    return this;
  }

  /**
   * Adds the components as members of the version's record. Read them with {@link JsonObject#as}.
   */
  public NewVersion noting(Record members) {
    notes.add(members);
    return this;
  }

  /** Has {@link #build} throw {@link MustRewrite} rather than change more than statistics. */
  public NewVersion withoutRewrites() {
    mayRewrite = false;
    return this;
  }

  /**
   * Corrects, checks, describes and finishes the catalog, hashes the new files, and writes manifest
   * and record. The catalog may name the engine's drafts, and a rewrite adds to them.
   */
  Staged build(Catalog draft, RowEngine rows) throws IOException, SQLException {
    repo.requireWritable(parents);
    if (appended.isPresent()) {
      return writeAppend(draft, parents.get(0), appended.get());
    }
    Optional<Assurance> assured = parents.stream().findFirst().map(Assurance::of);
    boolean isRedefined = Soundness.requireRules(draft, parentCatalog);
    Correction correction =
        new Correction(
            rows,
            files,
            draft,
            parentCatalog.filter(parent -> assured.orElseThrow().hasTrueStatistics()));
    if (correction.changesContents() && !mayRewrite) {
      throw new MustRewrite();
    }
    Catalog catalog = correction.finish();
    files.trust(rows.drafts().hashes(rows.drafts().keys()));
    files.distrust(correction.unreadable());
    catalog.seal();
    return checkAndWrite(catalog, rows, isRedefined || assured.filter(Assurance::opens).isEmpty());
  }

  private Staged checkAndWrite(Catalog catalog, RowEngine rows, boolean needsTrial)
      throws IOException, SQLException {
    try (Background<Digest, IOException> digest =
        Background.start(() -> Digest.of(catalog.file()))) {
      boolean opens = !needsTrial || Soundness.requireOpens(catalog, repo);
      Manifest manifest = manifest(catalog);
      Comparison compared = Comparison.of(repo.config().dataDir(), parentCatalog, catalog);
      boolean portableSql =
          compared.after().views().stream().noneMatch(View::needsLakeName)
              && compared.after().macros().stream().noneMatch(Macro::needsLakeName);
      JsonObject details =
          details(
                  new Summary(describe(catalog, portableSql), compared.after().totalSize()),
                  compared.changes(),
                  opens)
              .with(new DeclaredExport(Declared.of(compared.after().state()).iceberg()))
              .with(DeclaredRetention.of(Declared.of(compared.after().state()).retention()));
      boolean isMerge = parents.size() > 1 || Provenance.of(details).pickedFrom().isPresent();
      Checks checks = new Checks(rows, compared);
      details =
          details.with(
              runsChecks
                  ? checks.require(
                      parents.isEmpty() ? List.of() : Checks.passedBy(parents.get(0)), isMerge)
                  : checks.override());
      catalog.finish();
      Draft draft = new Draft(parents, repo.options().clock().instant(), author, message, details);
      return write(versions, catalog.file(), digest.get(), draft, manifest);
    }
  }

  private Staged writeAppend(Catalog catalog, VersionRecord parent, Appended append)
      throws IOException, SQLException {
    List<PlainTable> tables = append.tables();
    List<Long> snapshots = List.of(parent.snapshotId().orElseThrow() + 1, append.lastSnapshot());
    DuckLake ducklake =
        new DuckLake(
            CatalogTable.FORMAT,
            append.lastSnapshot(),
            Optional.of(snapshots),
            parent.takesAnyName());
    Map<Key, Long> sizes = new LinkedHashMap<>();
    tables.forEach(table -> table.added().forEach(file -> sizes.put(file.key(), file.bytes())));
    Size size =
        tables.stream().map(PlainTable::addedSize).reduce(parent.size().orElseThrow(), Size::plus);
    List<Change> changes =
        tables.stream().map(PlainTable::change).sorted(Comparator.comparing(Change::name)).toList();
    JsonObject details =
        details(new Summary(ducklake, size), changes, true)
            .with(DeclaredExport.of(parent))
            .with(DeclaredRetention.of(parent));
    try (Background<Manifest, IOException> manifest =
        Background.start(
            () ->
                versions
                    .manifest(parent)
                    .orElseThrow()
                    .edit(List.of(parent.catalog().key()), files.hash(sizes)))) {
      catalog.finish();
      Draft draft = new Draft(parents, repo.options().clock().instant(), author, message, details);
      return write(versions, catalog.file(), Digest.of(catalog.file()), draft, manifest.get());
    }
  }

  private JsonObject details(Summary summary, List<Change> changes, boolean opens) {
    JsonObject details =
        JsonObject.of(summary).with(ChangeJson.forRecord(changes)).with(Assurance.ofNew(opens));
    for (Record note : notes) {
      details = details.with(note);
    }
    return details;
  }

  /** Gives a copy of a version's catalog a new id, on other parents. */
  public static Staged reissue(
      Versions versions, VersionRecord old, List<VersionRecord> parents, Path catalog)
      throws IOException {
    Manifest files =
        versions.manifest(old).orElseThrow().edit(List.of(old.catalog().key()), Map.of());
    return write(versions, catalog, Digest.of(catalog), Draft.copyOf(old, parents), files);
  }

  /** The first parent's manifest with the changes, where it has one; the whole list otherwise. */
  private Manifest manifest(Catalog catalog) throws IOException, SQLException {
    String dataDir = repo.config().dataDir();
    Optional<Manifest> start =
        parentCatalog.isEmpty() ? Optional.empty() : versions.manifest(parents.get(0));
    Optional<FileChanges> changes =
        start.isEmpty()
            ? Optional.empty()
            : FileChanges.between(parentCatalog.orElseThrow(), catalog, dataDir);
    if (changes.isEmpty()) {
      return new Manifest(files.hash(LakeFiles.sizes(catalog, dataDir)));
    }
    files.requireUnchanged(changes.get().addedAgain(), start.orElseThrow());
    List<Key> removed = new ArrayList<>(changes.get().removed());
    removed.add(parents.get(0).catalog().key());
    return start.orElseThrow().edit(removed, files.hash(changes.get().added()));
  }

  private static Staged write(
      Versions versions, Path catalog, Digest digest, Draft draft, Manifest files)
      throws IOException {
    Path folder = LocalFiles.parent(catalog);
    VersionId id = versions.repo().ids().after(draft.parents());
    Manifest manifest =
        files.edit(List.of(), Map.of(Layout.inVersion(id, Layout.CATALOG), digest.sha256()));
    byte[] text = manifest.toBytes();
    Files.write(folder.resolve(Layout.MANIFEST), text);
    Pins pins = Pins.of(new Ancestry(versions).toPin(draft.parents()));
    VersionRecord record = draft.noting(pins).toRecord(id, digest, Digest.of(text));
    Files.write(folder.resolve(Layout.RECORD), record.toBytes());
    versions.remember(id, manifest);
    return Staged.read(folder, id);
  }

  private DuckLake describe(Catalog catalog, boolean portableSql) throws SQLException {
    long before = parents.isEmpty() ? -1 : parents.get(0).snapshotId().orElse(-1);
    long last = Snapshot.last(catalog).id();
    Optional<List<Long>> added =
        last > before
            ? Optional.of(List.of(Snapshot.firstAfter(catalog, before), last))
            : Optional.empty();
    return new DuckLake(CatalogTable.FORMAT, last, added, portableSql);
  }
}
