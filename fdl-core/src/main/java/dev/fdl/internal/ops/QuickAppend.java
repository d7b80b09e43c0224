package dev.fdl.internal.ops;

import dev.fdl.CommitOptions;
import dev.fdl.Version;
import dev.fdl.common.threads.Caches;
import dev.fdl.internal.ducklake.append.PlainFile;
import dev.fdl.internal.ducklake.append.PlainTable;
import dev.fdl.internal.ducklake.catalog.Catalog;
import dev.fdl.internal.ducklake.catalog.Catalogs;
import dev.fdl.internal.ducklake.catalog.Snapshot;
import dev.fdl.internal.ducklake.state.Declared;
import dev.fdl.internal.format.CommitNote;
import dev.fdl.internal.format.Layout;
import dev.fdl.internal.format.VersionRecord;
import dev.fdl.internal.publish.NewVersion;
import dev.fdl.internal.publish.Stage;
import dev.fdl.internal.reading.OpenVersions;
import dev.fdl.internal.storage.Storage;
import dev.fdl.store.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A transaction for as long as it only appends plain files to plain tables. Those go straight into
 * a copy of the base's catalog, with no working catalog and no DuckLake.
 */
final class QuickAppend implements AutoCloseable {
  /** A copy of one version's catalog, and the tables that were looked up in it. */
  private final class Patch {
    private final Catalog catalog;
    private final Map<String, PlainTable> byName = new HashMap<>();
    private final Map<String, PlainTable> byUuid = new HashMap<>();
    private final boolean isPlain;
    private final boolean hasChecks;
    private Snapshot last;

    Patch(VersionRecord parent) throws IOException, SQLException {
      Path file = Files.createTempDirectory(open.scratch(""), "new").resolve(Layout.CATALOG);
      this.catalog =
          open.catalogs().edit(repo.versions().download(parent, parent.catalog(), file), true);
      Known earlier = MADE.get(keyOf(parent));
      this.isPlain =
          earlier != null
              || (NewVersion.vouchesForAppends(parent)
                  && Catalogs.hasSmallGroups(catalog)
                  && catalog.takesPlainFilesAt(repo.dataPath()));
      this.hasChecks = earlier == null && Declared.read(catalog).hasChecks();
      this.last = earlier == null ? Snapshot.last(catalog) : earlier.last();
      if (earlier != null) {
        earlier.tables().forEach((name, table) -> add(name, table.in(catalog)));
      }
    }

    private void add(String name, PlainTable table) {
      byName.put(name, byUuid.computeIfAbsent(table.uuid(), uuid -> table));
    }

    Optional<PlainTable> table(String name) throws SQLException {
      if (isPlain && !byName.containsKey(name)) {
        PlainTable.find(catalog, name).ifPresent(table -> add(name, table));
      }
      return Optional.ofNullable(byName.get(name));
    }

    /** Returns false, with nothing changed, if the table is another or the files do not fit it. */
    boolean apply(Step step) throws SQLException {
      String dataDir = repo.config().dataDir();
      PlainTable table =
          table(step.table()).filter(found -> found.uuid().equals(step.uuid())).orElse(null);
      if (table == null || !step.files().stream().allMatch(file -> table.takes(file, dataDir))) {
        return false;
      }
      last = table.append(step.files(), last, dataDir, repo.options().clock().instant());
      return true;
    }
  }

  /** What an append knew of the catalog that it made, which declares no check. */
  private record Known(Snapshot last, Map<String, PlainTable> tables) {}

  /** Saves the next append a third of its time. A catalog's hash says that it is the same. */
  private static final Map<String, Known> MADE = Caches.ofRecent(16);

  /** One call's files, and the table by the name that it was given. */
  record Step(String table, String uuid, List<PlainFile> files) {}

  private final Storage repo;
  private final BranchCommit commit;
  private final VersionRecord base;
  private final OpenVersions open;
  private final List<Step> steps = new ArrayList<>();

  private @Nullable Patch patch;

  QuickAppend(Storage repo, BranchCommit commit, VersionRecord base) throws IOException {
    this.repo = repo;
    this.commit = commit;
    this.base = base;
    this.open = OpenVersions.start(repo.versions());
  }

  List<Step> steps() {
    return steps;
  }

  boolean isUnsettled() {
    return commit.isUnsettled();
  }

  /** A table's folder below the data folder; empty if the table is not plain. */
  Optional<String> folderOf(String table) throws IOException, SQLException {
    return patchOfBase().table(table).map(PlainTable::folder);
  }

  /** Returns false, with nothing changed, if this needs DuckLake. */
  boolean append(String table, List<Key> keys) throws IOException, SQLException {
    Patch patched = patchOfBase();
    Optional<PlainTable> target = patched.table(table);
    List<PlainFile> files = new ArrayList<>();
    for (Key key : target.isEmpty() ? List.<Key>of() : keys) {
      PlainFile.read(repo.store(), key, patched.catalog, open.scratch(repo.ids().next()))
          .ifPresent(files::add);
    }
    if (files.size() < keys.size()) {
      return false;
    }
    Step step = new Step(table, target.orElseThrow().uuid(), files);
    // A failure half way would leave the copy in doubt.
    patch = null;
    boolean fits = patched.apply(step);
    patch = patched;
    return fits && steps.add(step);
  }

  private String keyOf(VersionRecord version) {
    return repo.dataPath() + version.catalog().digest().sha256();
  }

  private Patch patchOfBase() throws IOException, SQLException {
    if (patch == null) {
      patch = patchOf(base).orElseThrow();
    }
    return patch;
  }

  /** Empty if the steps do not fit that version. */
  private Optional<Patch> patchOf(VersionRecord parent) throws IOException, SQLException {
    Patch fresh = new Patch(parent);
    for (Step step : steps) {
      if (!fresh.apply(step)) {
        return Optional.empty();
      }
    }
    return Optional.of(fresh);
  }

  /** Empty, with nothing published, if the branch has changed so that this needs a merge. */
  Optional<Version> commit(CommitOptions options, boolean mayRebase)
      throws IOException, SQLException {
    return commit.run(mayRebase, (stage, tip) -> build(stage, tip.orElseThrow(), options));
  }

  private Optional<VersionRecord> build(Stage stage, VersionRecord tip, CommitOptions options)
      throws IOException, SQLException {
    Patch next = tip.equals(base) ? patchOfBase() : patchOf(tip).orElse(null);
    if (next == null) {
      return Optional.empty();
    }
    patch = null;
    NewVersion version =
        new NewVersion(stage.versions(), options.author(), options.message())
            .noting(CommitNote.of(options));
    if (next.hasChecks) {
      version.after(tip, stage.open().catalog(tip));
    } else {
      version.appending(tip, List.copyOf(next.byUuid.values()), next.last.id());
    }
    VersionRecord made = stage.add(version, next.catalog);
    if (!next.hasChecks) {
      MADE.put(keyOf(made), new Known(next.last, Map.copyOf(next.byName)));
    }
    return Optional.of(made);
  }

  @Override
  public void close() throws IOException, SQLException {
    open.close();
  }
}
